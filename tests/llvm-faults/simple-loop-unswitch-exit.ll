; RUN: opt -passes=simple-loop-unswitch -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; An invariant exit is taken before the loop, past the record that came before its test.
;
; warning[dbg-order]: with f(true, 6), at `ret void`, `x` shows 0 but is 6
; in @f, `x`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(i1 %cond, i32 %a) !dbg !0 {
entry:
    #dbg_value(i32 0, !1, !DIExpression(), !2)
  br label %loop, !dbg !8
loop:
    #dbg_value(i32 %a, !1, !DIExpression(), !2)
  br i1 %cond, label %exit, label %body, !dbg !9
body:
  call void @stop(), !dbg !10
  br label %loop, !dbg !11
exit:
  ret void, !dbg !12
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
