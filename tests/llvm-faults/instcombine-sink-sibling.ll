; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; An instruction sinks into one arm, and its record in the other arm is neither salvaged nor
; ended.
;
; warning[dbg-dominance]: this record of `bits` names `%bits`, which is not defined on every path to it
; in @f, `bits`
; cause (LLVM 22.1.8): a record names a value that does not dominate it

define void @f(ptr %p, ptr %out, i1 %cond) !dbg !0 {
entry:
  %bits = ptrtoint ptr %p to i64, !dbg !2
  br i1 %cond, label %block, label %block2, !dbg !2

block:
    #dbg_value(i64 %bits, !1, !DIExpression(), !2)
  br label %exit, !dbg !2

block2:
  store i64 %bits, ptr %out, !dbg !2
  br label %exit, !dbg !2

exit:
  ret void, !dbg !2
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}

!0 = distinct !DISubprogram(name: "f", file: !5, line: 1, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !4)
!1 = !DILocalVariable(name: "bits", scope: !0, file: !5, line: 1, type: !DIBasicType(name: "unsigned64", size: 64, encoding: DW_ATE_unsigned))
!2 = !DILocation(line: 2, scope: !0)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, isOptimized: true, emissionKind: FullDebug)
!5 = !DIFile(filename: "test", directory: "")
!6 = !DISubroutineType(types: !{})
