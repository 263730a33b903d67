define i32 @sum(i32 %n) !dbg !5 {
entry:
  %total = alloca i32
  %i = alloca i32
    #dbg_declare(ptr %total, !7, !DIExpression(), !10)
    #dbg_declare(ptr %i, !8, !DIExpression(), !10)
  store i32 1000, ptr %total
  store i32 0, ptr %i
  br label %test

test:
  %index = load i32, ptr %i
  %more = icmp slt i32 %index, %n
  br i1 %more, label %body, label %done

body:
  %old = load i32, ptr %total
  %new = add i32 %old, %index
  store i32 %new, ptr %total
  %next = add i32 %index, 1
  store i32 %next, ptr %i
  br label %test

done:
    #dbg_value(i32 %new, !9, !DIExpression(), !10)
  %result = load i32, ptr %total
  ret i32 %result, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sum.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{!3, !3})
!5 = distinct !DISubprogram(name: "sum", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocalVariable(name: "total", scope: !5, file: !1, line: 2, type: !3)
!8 = !DILocalVariable(name: "i", scope: !5, file: !1, line: 3, type: !3)
!9 = !DILocalVariable(name: "last", scope: !5, file: !1, line: 4, type: !3)
!10 = !DILocation(line: 2, column: 3, scope: !5)
