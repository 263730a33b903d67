; RUN: opt -passes=loop-rotate -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A new phi gets a copy of the header's first record, which overrides the header's second.
;
; warning[dbg-order]: with f(7, false), at `call @stop()`, `n` shows 7 but is 6
; in @f, `n`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(i32 %x, i1 %cond) !dbg !0 {
entry:
  br label %loop, !dbg !1

loop:
  %n = phi i32 [ %x, %entry ], [ %add, %block ]
    #dbg_value(i32 %n, !2, !DIExpression(), !3)
    #dbg_value(i32 %n, !2, !DIExpression(DW_OP_constu, 1, DW_OP_minus, DW_OP_stack_value), !3)
  br i1 %cond, label %exit, label %block, !dbg !4

block:
  %add = add i32 %n, -1, !dbg !5
  call void @stop(), !dbg !6
  br label %loop, !dbg !1

exit:
  ret void, !dbg !7
}

declare void @stop()

!llvm.module.flags = !{!8}
!llvm.dbg.cu = !{!9}

!0 = distinct !DISubprogram(name: "f", file: !10, line: 1, type: !11, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !9)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocalVariable(name: "n", scope: !0, file: !10, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!3 = !DILocation(line: 0, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = distinct !DICompileUnit(language: DW_LANG_C11, file: !10, isOptimized: true, emissionKind: FullDebug)
!10 = !DIFile(filename: "test", directory: "")
!11 = !DISubroutineType(types: !{})
