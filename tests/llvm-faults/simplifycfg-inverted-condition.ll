; RUN: opt -passes=simplifycfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; To merge two branches, a compare is inverted in place under its record.
;
; warning[dbg-wrong-value]: with f(7, 6), at `ret void`, `x` shows 1 but is 0
; in @f, `x`
; cause (LLVM 22.1.8): the record still names the result of `icmp`, but its value has changed

define void @f(i32 %a, i32 %b) !dbg !0 {
entry:
  %x = icmp ugt i32 %a, 7, !dbg !8
    #dbg_value(i1 %x, !1, !DIExpression(DW_OP_LLVM_convert, 1, DW_ATE_unsigned, DW_OP_LLVM_convert, 32, DW_ATE_unsigned, DW_OP_stack_value), !2)
  br i1 %x, label %exit, label %second, !dbg !9
second:
  %test = icmp eq i32 %b, 0, !dbg !10
  br i1 %test, label %both, label %exit, !dbg !11
both:
  call void @stop(), !dbg !12
  br label %exit, !dbg !13
exit:
  ret void, !dbg !14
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
!14 = !DILocation(line: 8, scope: !0)
