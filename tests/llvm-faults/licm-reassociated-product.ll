; RUN: opt -passes=licm -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Invariant factors are regrouped, and the record of the partial product gets the whole one.
;
; warning[dbg-order]: with f(7, 1, 0, 1), at `call @use(i64 0)`, `t` shows 0 but is 1
; in @f, `t`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(i64 %x, i64 %x2, i64 %x3, i64 %x4) !dbg !0 {
entry:
  %test = icmp slt i64 0, %x, !dbg !1
  br i1 %test, label %block, label %exit, !dbg !2

block:
  br label %loop, !dbg !2

loop:
  %phi = phi i64 [ 0, %block ], [ %x4, %loop ]
  %t = mul i64 %phi, %x2, !dbg !3
    #dbg_value(i64 %t, !4, !DIExpression(), !5)
  %mul = mul i64 %t, %x3, !dbg !6
  call void @use(i64 %mul), !dbg !7
  br label %loop, !dbg !8

exit:
  ret void, !dbg !9
}

declare void @use(i64)

!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}

!0 = distinct !DISubprogram(name: "f", file: !12, line: 1, type: !13, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocation(line: 4, scope: !0)
!4 = !DILocalVariable(name: "t", scope: !0, file: !12, line: 1, type: !DIBasicType(name: "signed64", size: 64, encoding: DW_ATE_signed))
!5 = !DILocation(line: 0, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !DILocation(line: 8, scope: !0)
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C11, file: !12, isOptimized: true, emissionKind: FullDebug)
!12 = !DIFile(filename: "test", directory: "")
!13 = !DISubroutineType(types: !{})
