; RUN: opt -passes=loop-simplify -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; An invariant operand of a second exit test moves to the preheader with its line.
;
; warning[dbg-line-wrong]: with f(0, 6), a debugger steps through lines 6, 2, 3, 4, 5, 11; the program runs 2, 3, 4, 5, 11, and never 6
; in @f
; cause (LLVM 22.1.8): an instruction keeps its line where that line need not run

define void @f(i32 %n, i32 %m) !dbg !5 {
entry:
  br label %loop, !dbg !6

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @use(i32 %i), !dbg !7
  %stop = icmp sge i32 %i, %n, !dbg !8
  br i1 %stop, label %exit, label %second, !dbg !9

second:
  %k = add i32 %m, 5, !dbg !10
  %other = icmp eq i32 %i, %k, !dbg !11
  br i1 %other, label %exit, label %latch, !dbg !12

latch:
  %next = add i32 %i, 1, !dbg !13
  br label %loop, !dbg !14

exit:
  ret void, !dbg !15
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
!15 = !DILocation(line: 11, scope: !5)
