; The multiply has moved into %report, but its record has stayed behind.
define void @area(i32 %width, i32 %height, i1 %wanted) !dbg !4 {
entry:
    #dbg_value(i32 %product, !7, !DIExpression(), !8)
  br i1 %wanted, label %report, label %done, !dbg !8

report:
  %product = mul i32 %width, %height, !dbg !8
  call void @use(i32 %product), !dbg !8
  br label %done, !dbg !8

done:
  ret void, !dbg !8
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "area.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{null}
!4 = distinct !DISubprogram(name: "area", scope: !1, file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !3)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocalVariable(name: "size", scope: !4, file: !1, line: 2, type: !6)
!8 = !DILocation(line: 2, column: 7, scope: !4)
