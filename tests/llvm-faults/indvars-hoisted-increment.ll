; RUN: opt -passes=indvars -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Two equal counters become one, whose increment moves above an exit with its line.
;
; warning[dbg-line-wrong]: with f(0), a debugger steps through lines 2, 7, 4, 5, 6, 10; the program runs 2, 3, 4, 5, 6, 10, and never 7
; in @f
; cause (LLVM 22.1.8): merged instructions keep the line of one of them

target datalayout = "n8:16:32:64"

define void @f(i32 %n) !dbg !5 {
entry:
  br label %loop, !dbg !6

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %j = phi i32 [ 0, %entry ], [ %other, %latch ]
  %other = add i32 %j, 1, !dbg !7
  call void @use(i32 %other), !dbg !8
  %stop = icmp sge i32 %i, %n, !dbg !9
  br i1 %stop, label %exit, label %latch, !dbg !10

latch:
  %next = add i32 %i, 1, !dbg !11
  call void @use(i32 %next), !dbg !12
  br label %loop, !dbg !13

exit:
  ret void, !dbg !14
}

declare void @use(i32)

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
