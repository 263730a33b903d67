; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A constant offset is moved from one address into the next, which changes the first under its
; record.
;
; warning[dbg-wrong-value]: with f(object1, 6), at `ret void`, `item` shows object1+144 but is object1+152
; in @f, `item`
; cause (LLVM 22.1.8): the record still names the result of `getelementptr`, but its value has changed

define void @f(ptr %p, i64 %index) !dbg !0 {
entry:
  %items = getelementptr i8, ptr %p, i64 8, !dbg !2
  %item = getelementptr [24 x i8], ptr %items, i64 %index, !dbg !2
    #dbg_value(ptr %item, !1, !DIExpression(), !2)
  %field = getelementptr i8, ptr %item, i64 4, !dbg !2
  store i32 0, ptr %field, !dbg !2
  ret void, !dbg !2
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}

!0 = distinct !DISubprogram(name: "f", file: !5, line: 1, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !4)
!1 = !DILocalVariable(name: "item", scope: !0, file: !5, line: 1, type: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64))
!2 = !DILocation(line: 2, scope: !0)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, isOptimized: true, emissionKind: FullDebug)
!5 = !DIFile(filename: "test", directory: "")
!6 = !DISubroutineType(types: !{})
