; RUN: opt -passes=slp-vectorizer -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A vector of invariants is built before the loop, under a line of the arm that uses it.
;
; warning[dbg-line-wrong]: with f(false, 3.5, 2.0, object1), a debugger steps through lines 7, 2, 3, 12, 13, 14, …; the program runs 2, 3, 12, 13, 14, 3, …, and never 7
; in @f
; cause (LLVM 22.1.8): an instruction takes a line that need not run

target triple = "x86_64-unknown-linux-gnu"

define void @f(i1 %c, double %a, double %b, ptr %p) !dbg !5 {
entry:
  br label %loop, !dbg !6

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %arm, label %latch, !dbg !7

arm:
  %q = getelementptr double, ptr %p, i64 1, !dbg !8
  %u = load double, ptr %p, !dbg !9
  %v = load double, ptr %q, !dbg !10
  %x = fmul double %u, %a, !dbg !11
  %y = fmul double %v, %b, !dbg !12
  store double %x, ptr %p, !dbg !13
  store double %y, ptr %q, !dbg !14
  br label %latch, !dbg !15

latch:
  %next = add i32 %i, 1, !dbg !16
  %more = icmp slt i32 %next, 2, !dbg !17
  br i1 %more, label %loop, label %exit, !dbg !18

exit:
  ret void, !dbg !19
}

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
!16 = !DILocation(line: 12, scope: !5)
!17 = !DILocation(line: 13, scope: !5)
!18 = !DILocation(line: 14, scope: !5)
!19 = !DILocation(line: 15, scope: !5)
