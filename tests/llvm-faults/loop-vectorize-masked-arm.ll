; RUN: opt -passes=loop-vectorize -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; An arm is computed for all lanes under its own line, though no lane takes it.
;
; warning[dbg-line-wrong]: with f(7), a debugger steps through lines 2, 3, 5, 7, 8, 10, 3, 5, …; the program runs 2, 3, 4, 7, 8, 9, 10, 3, …, and never 5
; in @f
; cause (LLVM 22.1.8): an instruction takes a line that need not run

define i32 @f(i32 %a) !dbg !7 {
entry:
  br label %loop, !dbg !8

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %c = icmp sgt i32 %i, %a, !dbg !9
  br i1 %c, label %arm, label %latch, !dbg !10

arm:
  %x = mul i32 %i, %a, !dbg !11
  br label %latch, !dbg !12

latch:
  %v = phi i32 [ %x, %arm ], [ 1, %loop ]
  %new = add i32 %sum, %v, !dbg !13
  %next = add i32 %i, 1, !dbg !14
  %more = icmp ult i32 %next, 4, !dbg !15
  br i1 %more, label %loop, label %exit, !dbg !16, !llvm.loop !0

exit:
  ret i32 %new, !dbg !17
}

!llvm.module.flags = !{!2}
!llvm.dbg.cu = !{!3}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !4, isOptimized: true, emissionKind: FullDebug)
!4 = !DIFile(filename: "test", directory: "")
!5 = !DISubroutineType(types: !6)
!6 = !{}
!7 = distinct !DISubprogram(name: "f", file: !4, line: 1, type: !5, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!8 = !DILocation(line: 2, scope: !7)
!9 = !DILocation(line: 3, scope: !7)
!10 = !DILocation(line: 4, scope: !7)
!11 = !DILocation(line: 5, scope: !7)
!12 = !DILocation(line: 6, scope: !7)
!13 = !DILocation(line: 7, scope: !7)
!14 = !DILocation(line: 8, scope: !7)
!15 = !DILocation(line: 9, scope: !7)
!16 = !DILocation(line: 10, scope: !7)
!17 = !DILocation(line: 11, scope: !7)
