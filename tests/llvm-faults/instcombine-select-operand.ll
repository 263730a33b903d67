; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; An operand of a `select` arm is replaced by what the condition implies, though a record sees it
; on both arms.
;
; warning[dbg-wrong-value]: with f(1, 6), at `call @use(i64 5)`, `t` shows 42 but is 6
; in @f, `t`
; cause (LLVM 22.1.8): the record still names the result of `mul`, but its value has changed

define void @f(i32 %x, i32 %x2) !dbg !0 {
entry:
  %t = mul i32 %x, %x2, !dbg !1
    #dbg_value(i32 %t, !2, !DIExpression(), !3)
  %test = icmp eq i32 %x, 7, !dbg !4
  %select = select i1 %test, i32 %t, i32 5, !dbg !5
  %sext = sext i32 %select to i64, !dbg !6
  call void @use(i64 %sext), !dbg !7
  ret void, !dbg !8
}

declare void @use(i64)

!llvm.module.flags = !{!9}
!llvm.dbg.cu = !{!10}

!0 = distinct !DISubprogram(name: "f", file: !11, line: 1, type: !12, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !10)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocalVariable(name: "t", scope: !0, file: !11, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!3 = !DILocation(line: 0, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, isOptimized: true, emissionKind: FullDebug)
!11 = !DIFile(filename: "test", directory: "")
!12 = !DISubroutineType(types: !{})
