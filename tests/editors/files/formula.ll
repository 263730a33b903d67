define i32 @scale(i32 %i) !dbg !5 {
    #dbg_value(i32 %i, !6, !DIExpression(), !8)
    #dbg_value(i32 %i, !7, !DIExpression(DW_OP_constu, 3, DW_OP_mul, DW_OP_plus_uconst, 1, DW_OP_stack_value), !8)
  ret i32 %i, !dbg !8
}

define i32 @load(ptr %p) !dbg !9 {
    #dbg_value(ptr %p, !10, !DIExpression(DW_OP_plus_uconst, 8), !11)
  ret i32 0, !dbg !11
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "formula.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{!3, !3})
!5 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "index", scope: !5, file: !1, line: 1, type: !3)
!7 = !DILocalVariable(name: "offset", scope: !5, file: !1, line: 2, type: !3)
!8 = !DILocation(line: 2, column: 3, scope: !5)
!9 = distinct !DISubprogram(name: "load", scope: !1, file: !1, line: 5, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!10 = !DILocalVariable(name: "field", scope: !9, file: !1, line: 6, type: !3)
!11 = !DILocation(line: 6, column: 3, scope: !9)
