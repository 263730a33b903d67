; RUN: opt -passes=simplifycfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Both arms become a `select`, their records are dropped, and nothing ends the earlier value.
;
; warning[dbg-order]: with f(true, 6), at `ret i32 7`, `k` shows 0 but is 1
; in @f, `k`
; cause (LLVM 22.1.8): an earlier assignment still shows

define i32 @f(i1 %cond, i32 %x) !dbg !0 {
entry:
    #dbg_value(i32 0, !1, !DIExpression(), !2)
  br i1 %cond, label %block, label %block2, !dbg !3

block:
    #dbg_value(i32 1, !1, !DIExpression(), !2)
  %add = add i32 %x, 1, !dbg !4
  br label %exit, !dbg !4

block2:
    #dbg_value(i32 2, !1, !DIExpression(), !2)
  %mul = mul i32 %x, 3, !dbg !4
  br label %exit, !dbg !4

exit:
  %phi = phi i32 [ %add, %block ], [ %mul, %block2 ]
  ret i32 %phi, !dbg !5
}

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = distinct !DISubprogram(name: "f", file: !8, line: 1, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!1 = !DILocalVariable(name: "k", scope: !0, file: !8, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!2 = !DILocation(line: 0, scope: !0)
!3 = !DILocation(line: 2, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, isOptimized: true, emissionKind: FullDebug)
!8 = !DIFile(filename: "test", directory: "")
!9 = !DISubroutineType(types: !{})
