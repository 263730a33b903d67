; RUN: opt -passes=reassociate -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The terms of a sum are regrouped, and its instructions move below the record of a partial sum.
;
; warning[dbg-dominance]: this record of `x` names `%x`, which is defined only further down
; in @f, `x`
; cause (LLVM 22.1.8): a record names a value that does not dominate it

define i32 @f(i32 %a, i32 %b, i32 %c) !dbg !0 {
entry:
  %add = add i32 %a, %b, !dbg !8
  %x = add i32 %add, 1, !dbg !9
    #dbg_value(i32 %x, !1, !DIExpression(), !2)
  %sub = sub i32 %x, %c, !dbg !10
  ret i32 %sub, !dbg !11
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}

!0 = distinct !DISubprogram(name: "f", file: !5, line: 1, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !4)
!1 = !DILocalVariable(name: "x", scope: !0, file: !5, line: 1, type: !7)
!2 = !DILocation(line: 0, scope: !0)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, isOptimized: true, emissionKind: FullDebug)
!5 = !DIFile(filename: "test", directory: "")
!6 = !DISubroutineType(types: !{})
!7 = !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 2, scope: !0)
!9 = !DILocation(line: 3, scope: !0)
!10 = !DILocation(line: 4, scope: !0)
!11 = !DILocation(line: 5, scope: !0)
