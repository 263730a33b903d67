; RUN: opt -passes=simplifycfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Two cases of a `switch` with the same code are merged, and one's record runs for both.
;
; warning[dbg-order]: with f(5, 6), at `br label %join`, `x` shows 43 but is 0
; in @f, `x`
; cause (LLVM 22.1.8): an assignment from another path shows

define i32 @f(i32 %a, i32 %b) !dbg !0 {
entry:
    #dbg_value(i32 0, !1, !DIExpression(), !2)
  switch i32 %a, label %exit [
    i32 1, label %one
    i32 5, label %other
    i32 9, label %join
  ], !dbg !8
one:
    #dbg_value(i32 43, !1, !DIExpression(), !2)
  br label %join, !dbg !9
other:
  br label %join, !dbg !10
join:
  %phi = phi i32 [ 1, %entry ], [ %b, %one ], [ %b, %other ]
  call void @stop(), !dbg !11
  ret i32 %phi, !dbg !12
exit:
  unreachable, !dbg !13
}

declare void @stop()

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
!12 = !DILocation(line: 6, scope: !0)
!13 = !DILocation(line: 7, scope: !0)
