; RUN: opt -passes=loop-deletion -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Of two records of a variable in a deleted loop, the first is kept and not the last.
;
; warning[dbg-order]: with f(object1), at `ret void`, `p` shows object1 but is object1+1
; in @f, `p`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(ptr %p) !dbg !0 {
entry:
  br label %loop, !dbg !1

loop:
    #dbg_value(ptr %p, !2, !DIExpression(), !3)
    #dbg_value(ptr %p, !2, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !3)
  br i1 true, label %exit, label %loop, !dbg !4

exit:
  ret void, !dbg !5
}

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = distinct !DISubprogram(name: "f", file: !8, line: 1, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocalVariable(name: "p", scope: !0, file: !8, line: 1, type: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64))
!3 = !DILocation(line: 0, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, isOptimized: true, emissionKind: FullDebug)
!8 = !DIFile(filename: "test", directory: "")
!9 = !DISubroutineType(types: !{})
