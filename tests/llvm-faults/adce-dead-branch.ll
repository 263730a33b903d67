; RUN: opt -passes=adce -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A dead branch is folded to one arm, whose record then runs on both paths.
;
; warning[dbg-order]: with f(false), at `ret void`, `v` shows 2 but is 3
; in @f, `v`
; cause (LLVM 22.1.8): an assignment from another path shows

define void @f(i1 %cond) !dbg !0 {
entry:
  br i1 %cond, label %block, label %block2, !dbg !1

block:
    #dbg_value(i32 2, !2, !DIExpression(), !3)
  br label %exit, !dbg !4

block2:
    #dbg_value(i32 3, !2, !DIExpression(), !3)
  br label %exit

exit:
  ret void, !dbg !5
}

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = distinct !DISubprogram(name: "f", file: !8, line: 1, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocalVariable(name: "v", scope: !0, file: !8, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!3 = !DILocation(line: 0, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, isOptimized: true, emissionKind: FullDebug)
!8 = !DIFile(filename: "test", directory: "")
!9 = !DISubroutineType(types: !{})
