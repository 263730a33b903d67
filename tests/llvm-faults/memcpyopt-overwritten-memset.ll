; RUN: opt -passes=memcpyopt -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A `memset` that a later `memcpy` overwrites is removed, and the declare stays.
;
; warning[dbg-wrong-value]: with f(object1), at `call @stop()`, `b.a[0]` shows memory that was never written but is 0
; in @f, `b`
; cause (LLVM 22.1.8): the variable's memory is never written

%struct.type = type { [6 x i64] }

define void @f(ptr %p) !dbg !0 {
entry:
  %b = alloca %struct.type
    #dbg_declare(ptr %b, !1, !DIExpression(), !2)
  call void @llvm.memset.p0.i64(ptr %b, i8 0, i64 48, i1 false), !dbg !3
  call void @stop(), !dbg !4
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %p, i64 48, i1 false), !dbg !5
  ret void, !dbg !6
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @stop()

!llvm.module.flags = !{!7}
!llvm.dbg.cu = !{!8}

!0 = distinct !DISubprogram(name: "f", file: !9, line: 1, type: !10, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !8)
!1 = !DILocalVariable(name: "b", scope: !0, file: !9, line: 1, type: !11)
!2 = !DILocation(line: 2, scope: !0)
!3 = !DILocation(line: 3, scope: !0)
!4 = !DILocation(line: 4, scope: !0)
!5 = !DILocation(line: 5, scope: !0)
!6 = !DILocation(line: 6, scope: !0)
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = distinct !DICompileUnit(language: DW_LANG_C11, file: !9, isOptimized: true, emissionKind: FullDebug)
!9 = !DIFile(filename: "test", directory: "")
!10 = !DISubroutineType(types: !{})
!11 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "B", file: !9, line: 39, size: 384, elements: !12)
!12 = !{!13}
!13 = !DIDerivedType(tag: DW_TAG_member, name: "a", scope: !11, file: !9, line: 39, baseType: !14, size: 384)
!14 = !DICompositeType(tag: DW_TAG_array_type, baseType: !15, size: 384, elements: !16)
!15 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!16 = !{!17}
!17 = !DISubrange(count: 6)
