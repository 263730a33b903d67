; RUN: opt -passes=reassociate -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A sum is negated in place and moved down, and its record stays above it.
;
; warning[dbg-dominance]: this record of `x` names `%x4.neg`, which is defined only further down
; in @f, `x`
; cause (LLVM 22.1.8): a record names a value that does not dominate it

define i32 @f(i32 %x, i32 %x2, i32 %x3) !dbg !0 {
entry:
  %x4 = add i32 %x2, %x, !dbg !1
    #dbg_value(i32 %x4, !2, !DIExpression(), !3)
  %sub = sub i32 %x3, %x4, !dbg !4
  ret i32 %sub, !dbg !5
}

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = distinct !DISubprogram(name: "f", file: !8, line: 1, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocalVariable(name: "x", scope: !0, file: !8, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!3 = !DILocation(line: 0, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, isOptimized: true, emissionKind: FullDebug)
!8 = !DIFile(filename: "test", directory: "")
!9 = !DISubroutineType(types: !{})
