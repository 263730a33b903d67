; RUN: opt -passes=adce -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A dead branch is folded to one arm, whose jump then runs on both paths.
;
; warning[dbg-line-wrong]: with f(false, 6), a debugger steps through lines 2, 4, 7, 8; the program runs 2, 5, 6, 7, 8, and never 4
; in @f
; cause (LLVM 22.1.8): an instruction keeps its line where that line need not run

define void @f(i1 %c, i32 %a) !dbg !5 {
entry:
  br i1 %c, label %left, label %right, !dbg !6

left:
  %x = add i32 %a, 1, !dbg !7
  br label %exit, !dbg !8

right:
  %y = add i32 %a, 2, !dbg !9
  br label %exit, !dbg !10

exit:
  call void @use(i32 %a), !dbg !11
  ret void, !dbg !12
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
