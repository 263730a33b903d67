; RUN: opt -passes=adce -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A 32-bit sum is salvaged onto the 64-bit stack unmasked, so a later shift brings its carry down.
;
; warning[dbg-wrong-value]: with f(-2), at `ret void`, `sh` shows 2147483649 but is 1
; in @f, `sh`
; cause (LLVM 22.1.8): the expression gains DW_OP_shr

define void @f(i32 %x) !dbg !0 {
entry:
  %add = add i32 %x, 5, !dbg !1
  %sh = lshr i32 %add, 1, !dbg !2
    #dbg_value(i32 %sh, !3, !DIExpression(), !4)
  ret void, !dbg !5
}

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = distinct !DISubprogram(name: "f", file: !8, line: 1, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocalVariable(name: "sh", scope: !0, file: !8, line: 1, type: !DIBasicType(name: "unsigned32", size: 32, encoding: DW_ATE_unsigned))
!4 = !DILocation(line: 0, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, isOptimized: true, emissionKind: FullDebug)
!8 = !DIFile(filename: "test", directory: "")
!9 = !DISubroutineType(types: !{})
