; RUN: opt -passes='simplifycfg<sink-common-insts>' -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A call common to two arms is sunk below a record that followed it.
;
; warning[dbg-order]: with f(1), at `br label %exit.sink.split`, `s` shows 2 but is 0
; in @f, `s`
; cause (LLVM 22.1.8): a later assignment shows too soon

define void @f(i32 %x) !dbg !0 {
entry:
    #dbg_value(i32 0, !1, !DIExpression(), !2)
  switch i32 %x, label %exit [
    i32 0, label %block
    i32 1, label %block2
  ], !dbg !3

block:
  tail call void @use(i64 0), !dbg !4
  br label %exit, !dbg !5

block2:
  tail call void @use(i64 1), !dbg !6
    #dbg_value(i32 2, !1, !DIExpression(), !2)
  br label %exit, !dbg !7

exit:
  ret void, !dbg !8
}

declare void @use(i64)

!llvm.module.flags = !{!9}
!llvm.dbg.cu = !{!10}

!0 = distinct !DISubprogram(name: "f", file: !11, line: 1, type: !12, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !10)
!1 = !DILocalVariable(name: "s", scope: !0, file: !11, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!2 = !DILocation(line: 0, scope: !0)
!3 = !DILocation(line: 2, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, isOptimized: true, emissionKind: FullDebug)
!11 = !DIFile(filename: "test", directory: "")
!12 = !DISubroutineType(types: !{})
