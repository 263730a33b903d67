; RUN: opt -passes=loop-idiom -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A loop that counts bits becomes `ctpop` above its guard, under a line of the loop.
;
; warning[dbg-line-wrong]: with f(0), a debugger steps through lines 5, 3, 11; the program runs 2, 3, 11, and never 5
; in @f
; cause (LLVM 22.1.8): an instruction takes a line that need not run

target triple = "x86_64-unknown-linux-gnu"

define i32 @f(i32 %a) #0 !dbg !5 {
entry:
  %z = icmp eq i32 %a, 0, !dbg !6
  br i1 %z, label %exit, label %before, !dbg !7

before:
  br label %loop, !dbg !8

loop:
  %n = phi i32 [ 0, %before ], [ %next, %loop ]
  %v = phi i32 [ %a, %before ], [ %rest, %loop ]
  %next = add nsw i32 %n, 1, !dbg !9
  %less = add i32 %v, -1, !dbg !10
  %rest = and i32 %less, %v, !dbg !11
  %done = icmp eq i32 %rest, 0, !dbg !12
  br i1 %done, label %after, label %loop, !dbg !13

after:
  br label %exit, !dbg !14

exit:
  %r = phi i32 [ 0, %entry ], [ %next, %after ]
  ret i32 %r, !dbg !15
}
attributes #0 = { "target-features"="+popcnt" }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, isOptimized: true, emissionKind: FullDebug)
!2 = !DIFile(filename: "test", directory: "")
!3 = !DISubroutineType(types: !4)
!4 = !{}
!5 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1)
!6 = !DILocation(line: 2, scope: !5)
!7 = !DILocation(line: 3, scope: !5)
!8 = !DILocation(line: 4, scope: !5)
!9 = !DILocation(line: 5, scope: !5)
!10 = !DILocation(line: 6, scope: !5)
!11 = !DILocation(line: 7, scope: !5)
!12 = !DILocation(line: 8, scope: !5)
!13 = !DILocation(line: 9, scope: !5)
!14 = !DILocation(line: 10, scope: !5)
!15 = !DILocation(line: 11, scope: !5)
