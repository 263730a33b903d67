; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A `not` is folded into the vector compare behind a bit mask, and the mask's record gets the
; inverse.
;
; warning[dbg-wrong-value]: with f({7, 4, 7, 6, 1, 2, 5, 2, 2, 4, 3, 5, 2, 7, 1, 5, 1, 3, 7, 3, 6, 2, 5, 4, 6, 4, 7, 7, 6, 3, 0, 0}), at `ret i32 -1`, `x` shows -1 but is 0
; in @f, `x`
; cause (LLVM 22.1.8): the record names the result of `icmp` where it named the result of `bitcast`

define i32 @f(<32 x i8> %lanes) !dbg !0 {
entry:
  %test = icmp slt <32 x i8> %lanes, zeroinitializer, !dbg !8
  %x = bitcast <32 x i1> %test to i32, !dbg !9
    #dbg_value(i32 %x, !1, !DIExpression(), !2)
  %not = xor i32 %x, -1, !dbg !10
  ret i32 %not, !dbg !11
}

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
