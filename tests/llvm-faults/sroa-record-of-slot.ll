; RUN: opt -passes=sroa -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A slot is promoted, and the value record that reads it through `DW_OP_deref` is dropped, not
; ended.
;
; warning[dbg-order]: with f(), at `ret void`, `v` shows 0 but is 4
; in @f, `v`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f() !dbg !0 {
entry:
  %v = alloca i32
    #dbg_value(i32 0, !1, !DIExpression(), !2)
  store i32 0, ptr %v, !dbg !3
    #dbg_value(ptr %v, !1, !DIExpression(DW_OP_deref), !2)
  store i32 4, ptr %v, !dbg !4
  ret void, !dbg !5
}

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = distinct !DISubprogram(name: "f", file: !8, line: 1, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!1 = !DILocalVariable(name: "v", scope: !0, file: !8, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!2 = !DILocation(line: 0, scope: !0)
!3 = !DILocation(line: 2, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, isOptimized: true, emissionKind: FullDebug)
!8 = !DIFile(filename: "test", directory: "")
!9 = !DISubroutineType(types: !{})
