; passes: strip-debug

@count = global i32 0, align 4, !dbg !8

define void @spin(i32 %a) !dbg !3 {
entry:
  call void @llvm.dbg.value(metadata i32 %a, metadata !5, metadata !DIExpression()), !dbg !4
  br label %loop
loop:
  store i32 %a, ptr @count, !dbg !4, !nontemporal !12
  br label %loop, !dbg !4, !llvm.loop !10
}

declare !dbg !13 void @elsewhere()
declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !7)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "spin", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "a", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !{!8}
!8 = !DIGlobalVariableExpression(var: !9, expr: !DIExpression())
!9 = distinct !DIGlobalVariable(name: "count", scope: !0, file: !1, type: !6, isDefinition: true)
!10 = distinct !{!10, !4, !11}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{i32 1}
!13 = !DISubprogram(name: "elsewhere", file: !1, spFlags: DISPFlagOptimized)
