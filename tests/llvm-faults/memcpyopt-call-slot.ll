; RUN: opt -passes=memcpyopt -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A write to a declared slot is redirected to the slot that it was copied to, and the declare
; stays.
;
; warning[dbg-wrong-value]: with f(), at `ret void`, `a.a[0]` shows memory that was never written but is 72340172838076673
; in @f, `a`
; cause (LLVM 22.1.8): the variable's memory is never written

%struct.type = type { [6 x i64] }

define void @f() !dbg !0 {
entry:
  %a = alloca [6 x i64]
    #dbg_declare(ptr %a, !1, !DIExpression(), !2)
  %slot = alloca %struct.type
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 48, i1 false), !dbg !3
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %a, i64 48, i1 false), !dbg !4
  ret void, !dbg !5
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = distinct !DISubprogram(name: "f", file: !8, line: 1, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!1 = !DILocalVariable(name: "a", scope: !0, file: !8, line: 1, type: !10)
!2 = !DILocation(line: 2, scope: !0)
!3 = !DILocation(line: 3, scope: !0)
!4 = !DILocation(line: 4, scope: !0)
!5 = !DILocation(line: 5, scope: !0)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, isOptimized: true, emissionKind: FullDebug)
!8 = !DIFile(filename: "test", directory: "")
!9 = !DISubroutineType(types: !{})
!10 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "B", file: !8, line: 39, size: 384, elements: !11)
!11 = !{!12}
!12 = !DIDerivedType(tag: DW_TAG_member, name: "a", scope: !10, file: !8, line: 39, baseType: !13, size: 384)
!13 = !DICompositeType(tag: DW_TAG_array_type, baseType: !14, size: 384, elements: !15)
!14 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!15 = !{!16}
!16 = !DISubrange(count: 6)
