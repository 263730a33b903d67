; RUN: opt -passes=simplifycfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A block is threaded for one predecessor, and the copy of its record gets the phi's value from
; the other.
;
; warning[dbg-dominance]: this record of `k` names `%test`, which is not defined on every path to it
; in @f, `k`
; cause (LLVM 22.1.8): a record names a value that does not dominate it

define void @f(i32 %x, i1 %cond) !dbg !0 {
entry:
  br i1 %cond, label %block2, label %block, !dbg !1

block:
  call void @stop(), !dbg !2
  br label %join, !dbg !3

block2:
  %test = icmp eq i32 %x, 1, !dbg !4
  br label %join

join:
  %k = phi i1 [ true, %block ], [ %test, %block2 ], !dbg !5
    #dbg_value(i1 %k, !6, !DIExpression(DW_OP_LLVM_convert, 1, DW_ATE_signed, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !7)
  br i1 %k, label %block3, label %exit, !dbg !8

block3:
  call void @stop(), !dbg !9
  br label %exit, !dbg !10

exit:
  ret void, !dbg !10
}

declare void @stop()

!llvm.module.flags = !{!11}
!llvm.dbg.cu = !{!12}

!0 = distinct !DISubprogram(name: "f", file: !13, line: 1, type: !14, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !12)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocation(line: 4, scope: !0)
!4 = !DILocation(line: 5, scope: !0)
!5 = !DILocation(line: 6, scope: !0)
!6 = !DILocalVariable(name: "k", scope: !0, file: !13, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!7 = !DILocation(line: 0, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !DILocation(line: 8, scope: !0)
!10 = !DILocation(line: 9, scope: !0)
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = distinct !DICompileUnit(language: DW_LANG_C11, file: !13, isOptimized: true, emissionKind: FullDebug)
!13 = !DIFile(filename: "test", directory: "")
!14 = !DISubroutineType(types: !{})
