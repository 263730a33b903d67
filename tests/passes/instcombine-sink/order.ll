; passes: instcombine-sink
; passes: instcombine-sink<naive>

; Only the last record of each variable is cloned, in the original order.
define void @last_of_each(i32 %a, i1 %c) !dbg !3 {
entry:
  %m = mul i32 %a, 3
    #dbg_value(i32 %m, !6, !DIExpression(), !4)
  call void @use(i32 0), !dbg !4
    #dbg_value(i32 %m, !7, !DIExpression(), !4)
    #dbg_value(i32 %m, !6, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !4)
  br i1 %c, label %then, label %exit
then:
  call void @use(i32 %m), !dbg !4
  br label %exit
exit:
  ret void
}

define void @later_assignment(i32 %a, i1 %c) !dbg !8 {
entry:
  %m = mul i32 %a, 3
    #dbg_value(i32 %m, !10, !DIExpression(), !9)
  call void @use(i32 0), !dbg !9
    #dbg_value(i32 100, !10, !DIExpression(), !9)
  br i1 %c, label %then, label %exit
then:
  call void @use(i32 %m), !dbg !9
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
!3 = distinct !DISubprogram(name: "last_of_each", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "x", scope: !3, type: !5)
!7 = !DILocalVariable(name: "y", scope: !3, type: !5)
!8 = distinct !DISubprogram(name: "later_assignment", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!9 = !DILocation(line: 1, scope: !8)
!10 = !DILocalVariable(name: "state", scope: !8, type: !5)
