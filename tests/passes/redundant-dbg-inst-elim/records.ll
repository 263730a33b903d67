; passes: redundant-dbg-inst-elim

define void @records(i32 %a) !dbg !3 {
    #dbg_value(i32 %a, !6, !DIExpression(), !4)
    #dbg_value(i32 0, !7, !DIExpression(), !4)
  call void @use(i32 0), !dbg !4
    #dbg_value(i32 5, !6, !DIExpression(), !4)
    #dbg_value(i32 %a, !6, !DIExpression(), !4)
    #dbg_value(i32 1, !7, !DIExpression(), !4)
  call void @use(i32 1), !dbg !4
    #dbg_value(i32 0, !7, !DIExpression(), !4)
  ret void
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "records", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "x", scope: !3, type: !5)
!7 = !DILocalVariable(name: "phase", scope: !3, type: !5)
