; RUN: opt -passes=gvn-sink -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Like instructions of two arms are merged below the join, and the record above names the result.
;
; warning[dbg-dominance]: this record of `v` names `%add`, which is not defined on every path to it
; in @f, `v`
; cause (LLVM 22.1.8): a record names a value that does not dominate it

@global = external global i32

define void @f(i32 %x, i1 %cond) !dbg !0 {
entry:
  br i1 %cond, label %block, label %block2, !dbg !1

block:
  %v = add i32 %x, 1, !dbg !2
    #dbg_value(i32 %v, !3, !DIExpression(), !4)
  store i32 %v, ptr @global, !dbg !5
  br label %exit, !dbg !6

block2:
  %add = add i32 %x, 2, !dbg !7
  store i32 %add, ptr @global, !dbg !8
  br label %exit

exit:
  ret void, !dbg !9
}

!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}

!0 = distinct !DISubprogram(name: "f", file: !12, line: 1, type: !13, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocalVariable(name: "v", scope: !0, file: !12, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!4 = !DILocation(line: 0, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !DILocation(line: 8, scope: !0)
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C11, file: !12, isOptimized: true, emissionKind: FullDebug)
!12 = !DIFile(filename: "test", directory: "")
!13 = !DISubroutineType(types: !{})
