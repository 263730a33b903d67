; passes: dce

define void @arithmetic(i32 %a, i32 %b, i64 %x, i64 %y) !dbg !3 {
  %sum = add i32 %a, %b
  %triple = mul i32 %sum, 3
  %score = sub i32 %triple, 4
    #dbg_value(i32 %score, !6, !DIExpression(), !4)
  %quarter = ashr i32 %a, 2
    #dbg_value(i32 %quarter, !7, !DIExpression(), !4)
  %next = add i32 %a, 1
  %wide = zext i32 %next to i64
    #dbg_value(i64 %wide, !9, !DIExpression(), !4)
    #dbg_value(i32 %next, !11, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !4)
  %fits = icmp ult i64 %x, %y
    #dbg_value(i1 %fits, !13, !DIExpression(), !4)
  %ratio = udiv i64 %x, %y
    #dbg_value(i64 %ratio, !14, !DIExpression(), !4)
  call void @use(i32 0), !dbg !4
  ret void
}

define void @addresses(ptr %p, i32 %i) !dbg !15 {
  %field = getelementptr { i8, [4 x i16] }, ptr %p, i64 1, i32 1, i32 %i
    #dbg_value(ptr %field, !17, !DIExpression(), !16)
  %fixed = getelementptr i32, ptr %p, i64 3
    #dbg_value(ptr %fixed, !18, !DIExpression(DW_OP_deref), !16)
    #dbg_declare(ptr %fixed, !19, !DIExpression(), !16)
    #dbg_declare(ptr %field, !20, !DIExpression(), !16)
    #dbg_assign(i32 %i, !22, !DIExpression(), !21, ptr %field, !DIExpression(), !16)
  call void @use(i32 0), !dbg !16
  ret void
}

define void @ended(ptr %p, double %d) !dbg !23 {
    #dbg_value(i32 0, !25, !DIExpression(), !24)
  call void @use(i32 0), !dbg !24
  %old = load i32, ptr %p
    #dbg_value(i32 %old, !25, !DIExpression(), !24)
  %twice = fadd double %d, %d
    #dbg_value(double %twice, !27, !DIExpression(), !24)
  %kept = load volatile i32, ptr %p
  ret void
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "arithmetic", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "score", scope: !3, type: !5)
!7 = !DILocalVariable(name: "quarter", scope: !3, type: !5)
!8 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!9 = !DILocalVariable(name: "wide", scope: !3, type: !8)
!10 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!11 = !DILocalVariable(name: "half", scope: !3, type: !10)
!12 = !DIBasicType(name: "_Bool", size: 8, encoding: DW_ATE_boolean)
!13 = !DILocalVariable(name: "fits", scope: !3, type: !12)
!14 = !DILocalVariable(name: "ratio", scope: !3, type: !8)
!15 = distinct !DISubprogram(name: "addresses", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!16 = !DILocation(line: 1, scope: !15)
!17 = !DILocalVariable(name: "pointer", scope: !15, type: !8)
!18 = !DILocalVariable(name: "in_memory", scope: !15, type: !5)
!19 = !DILocalVariable(name: "declared", scope: !15, type: !5)
!20 = !DILocalVariable(name: "indexed", scope: !15, type: !5)
!21 = distinct !DIAssignID()
!22 = !DILocalVariable(name: "assigned", scope: !15, type: !5)
!23 = distinct !DISubprogram(name: "ended", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!24 = !DILocation(line: 1, scope: !23)
!25 = !DILocalVariable(name: "old", scope: !23, type: !5)
!26 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!27 = !DILocalVariable(name: "twice", scope: !23, type: !26)
