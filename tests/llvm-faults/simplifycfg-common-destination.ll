; RUN: opt -passes=simplifycfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Two branches to one block are merged, and the record between them runs whatever the first
; condition.
;
; warning[dbg-wrong-value]: with f(7, 6, true), at `ret void`, `t` shows 13 but is 1
; in @f, `t`
; cause (LLVM 22.1.8): the record names the result of `add` where it named a constant

define void @f(i32 %x, i32 %x2, i1 %cond) !dbg !0 {
entry:
    #dbg_value(i32 1, !1, !DIExpression(), !2)
  br i1 %cond, label %exit, label %block, !dbg !3

block:
  %t = add i32 %x, %x2, !dbg !4
    #dbg_value(i32 %t, !1, !DIExpression(), !2)
  %test = icmp sgt i32 %t, 3, !dbg !5
  br i1 %test, label %block2, label %exit, !dbg !6

block2:
  br label %exit, !dbg !7

exit:
  ret void, !dbg !7
}

!llvm.module.flags = !{!8}
!llvm.dbg.cu = !{!9}

!0 = distinct !DISubprogram(name: "f", file: !10, line: 1, type: !11, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !9)
!1 = !DILocalVariable(name: "t", scope: !0, file: !10, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!2 = !DILocation(line: 0, scope: !0)
!3 = !DILocation(line: 2, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = distinct !DICompileUnit(language: DW_LANG_C11, file: !10, isOptimized: true, emissionKind: FullDebug)
!10 = !DIFile(filename: "test", directory: "")
!11 = !DISubroutineType(types: !{})
