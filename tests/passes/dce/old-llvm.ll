; passes: dce
; Releases that write intrinsics may reject DW_OP_lt and its kin.

define void @compare(i32 %a) !dbg !3 {
  %small = icmp ult i32 %a, 10
  call void @llvm.dbg.value(metadata i1 %small, metadata !6, metadata !DIExpression()), !dbg !4
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "compare", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "_Bool", size: 8, encoding: DW_ATE_boolean)
!6 = !DILocalVariable(name: "small", scope: !3, type: !5)
