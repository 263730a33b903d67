; RUN: opt -passes=bdce -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A mask of bits that no instruction reads is removed, and the record gets the unmasked value.
;
; warning[dbg-order]: with f(-1), at `call @use(i64 7)`, `s.y` shows 31 but is 0
; in @f, `s`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(i16 %s) !dbg !0 {
entry:
    #dbg_value(i16 %s, !1, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !2)
  %s2 = and i16 %s, -249, !dbg !3
    #dbg_value(i16 %s2, !1, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !2)
  %and = and i16 %s2, 7, !dbg !4
  %zext = zext i16 %and to i32, !dbg !4
  %zext2 = zext i32 %zext to i64, !dbg !5
  call void @use(i64 %zext2), !dbg !6
  ret void, !dbg !7
}

declare void @use(i64)

!llvm.module.flags = !{!8}
!llvm.dbg.cu = !{!9}

!0 = distinct !DISubprogram(name: "f", file: !10, line: 1, type: !11, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !9)
!1 = !DILocalVariable(name: "s", scope: !0, file: !10, line: 1, type: !12)
!2 = !DILocation(line: 0, scope: !0)
!3 = !DILocation(line: 2, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = distinct !DICompileUnit(language: DW_LANG_C11, file: !10, isOptimized: true, emissionKind: FullDebug)
!10 = !DIFile(filename: "test", directory: "")
!11 = !DISubroutineType(types: !{})
!12 = distinct !DICompositeType(tag: DW_TAG_structure_type, file: !10, line: 78, size: 32, elements: !13)
!13 = !{!14, !15, !16}
!14 = !DIDerivedType(tag: DW_TAG_member, name: "x", scope: !12, file: !10, line: 78, baseType: !17, size: 3, flags: DIFlagBitField, extraData: i64 0)
!15 = !DIDerivedType(tag: DW_TAG_member, name: "y", scope: !12, file: !10, line: 78, baseType: !17, size: 5, offset: 3, flags: DIFlagBitField, extraData: i64 0)
!16 = !DIDerivedType(tag: DW_TAG_member, name: "z", scope: !12, file: !10, line: 78, baseType: !17, size: 8, offset: 8, flags: DIFlagBitField, extraData: i64 0)
!17 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
