; passes: instcombine-sink

; `low` is overwritten by an overlapping fragment, `high` only by a disjoint one.
define void @fragments(i32 %a, i1 %c) !dbg !3 {
entry:
  %m = add i32 %a, 3
    #dbg_value(i32 %m, !6, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !4)
    #dbg_value(i32 %m, !7, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !4)
    #dbg_value(i16 0, !6, !DIExpression(DW_OP_LLVM_fragment, 16, 16), !4)
    #dbg_value(i32 0, !7, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !4)
  br i1 %c, label %then, label %exit
then:
  call void @use(i32 %m), !dbg !4
  br label %exit
exit:
  ret void
}

define void @declare_and_assign_are_not_cloned(ptr %p, i1 %c) !dbg !8 {
entry:
  %field = getelementptr i32, ptr %p, i64 2
    #dbg_declare(ptr %field, !11, !DIExpression(), !9)
    #dbg_assign(i32 0, !13, !DIExpression(), !12, ptr %field, !DIExpression(), !9)
  br i1 %c, label %then, label %exit
then:
  store i32 1, ptr %field
  br label %exit
exit:
  ret void
}

; A load cannot be salvaged. The record below it stays, the one on the other arm is ended.
define void @load(ptr %p, i1 %c) !dbg !14 {
entry:
  %v = load i32, ptr %p
    #dbg_value(i32 %v, !16, !DIExpression(), !15)
  br i1 %c, label %then, label %else
then:
    #dbg_value(i32 %v, !17, !DIExpression(), !15)
  call void @use(i32 %v), !dbg !15
  ret void
else:
    #dbg_value(i32 %v, !18, !DIExpression(), !15)
  ret void
}

; `x` is assigned in a block on the way, `y` only beside it.
define void @through_blocks(i32 %a, i1 %c, i1 %d) !dbg !19 {
entry:
  %m = add i32 %a, 1
    #dbg_value(i32 %m, !21, !DIExpression(), !20)
    #dbg_value(i32 %m, !22, !DIExpression(), !20)
  br i1 %c, label %aside, label %between
aside:
    #dbg_value(i32 0, !22, !DIExpression(), !20)
  br label %exit
between:
    #dbg_value(i32 0, !21, !DIExpression(), !20)
  br i1 %d, label %far, label %exit
far:
  call void @use(i32 %m), !dbg !20
  br label %exit
exit:
  ret void
}

define i32 @to_the_exit_past_an_assignment(i32 %a, i1 %c) !dbg !23 {
entry:
  %m = add i32 %a, 1
    #dbg_value(i32 %m, !25, !DIExpression(), !24)
    #dbg_value(i32 %m, !26, !DIExpression(), !24)
  br i1 %c, label %then, label %exit
then:
    #dbg_value(i32 0, !25, !DIExpression(), !24)
  br label %exit
exit:
  ret i32 %m
}

; Each record is cloned once, however many of its operands follow.
define void @chain(i32 %a, i1 %c) !dbg !27 {
entry:
  %one = add i32 %a, 1
    #dbg_value(i32 %one, !29, !DIExpression(), !28)
  %two = add i32 %one, 2
    #dbg_value(i32 %two, !30, !DIExpression(), !28)
  br i1 %c, label %then, label %exit
then:
  call void @use(i32 %two), !dbg !28
  br label %exit
exit:
  ret void
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "fragments", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "low", scope: !3, type: !5)
!7 = !DILocalVariable(name: "high", scope: !3, type: !5)
!8 = distinct !DISubprogram(name: "declare_and_assign_are_not_cloned", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!9 = !DILocation(line: 1, scope: !8)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = !DILocalVariable(name: "x", scope: !8, type: !10)
!12 = distinct !DIAssignID()
!13 = !DILocalVariable(name: "y", scope: !8, type: !10)
!14 = distinct !DISubprogram(name: "load", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!15 = !DILocation(line: 1, scope: !14)
!16 = !DILocalVariable(name: "x", scope: !14, type: !10)
!17 = !DILocalVariable(name: "y", scope: !14, type: !10)
!18 = !DILocalVariable(name: "z", scope: !14, type: !10)
!19 = distinct !DISubprogram(name: "through_blocks", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!20 = !DILocation(line: 1, scope: !19)
!21 = !DILocalVariable(name: "x", scope: !19, type: !10)
!22 = !DILocalVariable(name: "y", scope: !19, type: !10)
!23 = distinct !DISubprogram(name: "to_the_exit_past_an_assignment", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!24 = !DILocation(line: 1, scope: !23)
!25 = !DILocalVariable(name: "x", scope: !23, type: !10)
!26 = !DILocalVariable(name: "y", scope: !23, type: !10)
!27 = distinct !DISubprogram(name: "chain", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!28 = !DILocation(line: 1, scope: !27)
!29 = !DILocalVariable(name: "x", scope: !27, type: !10)
!30 = !DILocalVariable(name: "y", scope: !27, type: !10)
