; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A compare is folded into a phi, and the variable is described as the extended result of the
; compare.
;
; warning[dbg-wrong-value]: with f(7, false), at `ret void`, `k` shows 0 but is 7
; in @f, `k`
; cause (LLVM 22.1.8): the expression gains DW_OP_LLVM_convert

define void @f(i32 %x, i1 %cond) !dbg !0 {
entry:
  br i1 %cond, label %block, label %block2, !dbg !1

block:
  br label %join, !dbg !2

block2:
  br label %join

join:
  %k = phi i32 [ 1, %block ], [ %x, %block2 ], !dbg !3
    #dbg_value(i32 %k, !4, !DIExpression(), !5)
  %test = icmp eq i32 %k, 1, !dbg !6
  br i1 %test, label %exit, label %exit2, !dbg !7

exit:
  ret void, !dbg !8

exit2:
  ret void, !dbg !9
}

!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}

!0 = distinct !DISubprogram(name: "f", file: !12, line: 1, type: !13, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocation(line: 4, scope: !0)
!4 = !DILocalVariable(name: "k", scope: !0, file: !12, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 0, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !DILocation(line: 8, scope: !0)
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C11, file: !12, isOptimized: true, emissionKind: FullDebug)
!12 = !DIFile(filename: "test", directory: "")
!13 = !DISubroutineType(types: !{})
