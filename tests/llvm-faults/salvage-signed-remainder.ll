; RUN: opt -passes=adce -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; `srem` is salvaged as `DW_OP_mod`, which gdb computes without sign.
;
; warning[dbg-wrong-value]: with f(-1), at `ret void`, `k` shows 5 but is -1
; in @f, `k`
; cause (LLVM 22.1.8): the expression gains DW_OP_mod

define void @f(i64 %x) !dbg !0 {
entry:
  %k = srem i64 %x, 10, !dbg !1
    #dbg_value(i64 %k, !2, !DIExpression(), !3)
  ret void, !dbg !4
}

!llvm.module.flags = !{!5}
!llvm.dbg.cu = !{!6}

!0 = distinct !DISubprogram(name: "f", file: !7, line: 1, type: !8, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !6)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocalVariable(name: "k", scope: !0, file: !7, line: 1, type: !DIBasicType(name: "signed64", size: 64, encoding: DW_ATE_signed))
!3 = !DILocation(line: 0, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = distinct !DICompileUnit(language: DW_LANG_C11, file: !7, isOptimized: true, emissionKind: FullDebug)
!7 = !DIFile(filename: "test", directory: "")
!8 = !DISubroutineType(types: !{})
