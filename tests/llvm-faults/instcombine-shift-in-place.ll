; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A shift is pushed into the expression that feeds it, which changes in place under its record.
;
; warning[dbg-wrong-value]: with f(7), at `call @use(i64 7)`, `o` shows 7 but is 1792
; in @f, `o`
; cause (LLVM 22.1.8): the record still names the result of `or`, but its value has changed

define void @f(i32 %x) !dbg !0 {
entry:
  %shl = shl i32 %x, 8, !dbg !1
  %o = or i32 %shl, 768, !dbg !2
    #dbg_value(i32 %o, !3, !DIExpression(), !4)
  %lshr = lshr i32 %o, 8, !dbg !5
  %zext = zext i32 %lshr to i64, !dbg !6
  call void @use(i64 %zext), !dbg !7
  ret void, !dbg !8
}

declare void @use(i64)

!llvm.module.flags = !{!9}
!llvm.dbg.cu = !{!10}

!0 = distinct !DISubprogram(name: "f", file: !11, line: 1, type: !12, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !10)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocalVariable(name: "o", scope: !0, file: !11, line: 1, type: !DIBasicType(name: "unsigned32", size: 32, encoding: DW_ATE_unsigned))
!4 = !DILocation(line: 0, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, isOptimized: true, emissionKind: FullDebug)
!11 = !DIFile(filename: "test", directory: "")
!12 = !DISubroutineType(types: !{})
