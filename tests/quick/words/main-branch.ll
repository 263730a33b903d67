define b32 @f(b32 %b, ptr nofreeobj %p, ptr addrspace(3) %q, i32 %x) !dbg !1 {
  %low = bitextract i8, b32 %b, i32 0
  %swapped = bitinsert b32 %b, i8 %low, i32 24
  %dead = bitextract float, b32 %b, i32 %x
  %lanes = load atomic elementwise <2 x i32>, ptr %p monotonic, align 4
  store atomic elementwise <2 x i32> %lanes, ptr %p monotonic, align 4
  %flat = addrspacecast nonnull ptr addrspace(3) %q to ptr
  %high = call i32 @llvm.umulh.i32(i32 %x, i32 10)
  %unused = call i32 @llvm.smulh.i32(i32 %x, i32 10)
  store i32 %high, ptr %flat, !dbg !5
  ret b32 %swapped
}
!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DISubprogram(name: "f", file: !3, type: !4, spFlags: DISPFlagDefinition, unit: !2)
!2 = distinct !DICompileUnit(language: DW_LANG_C99, file: !3, emissionKind: FullDebug)
!3 = !DIFile(filename: "a.c", directory: "/")
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, scope: !1, irlayers: !6)
!6 = !DILayerLocList(!7)
!7 = !DILayerLoc(line: 9, column: 3, file: !3, kind: "middle")
!8 = !DIProperty(name: "width", file: !3, line: 1, type: !9, backing_storage: !10)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DIDerivedType(tag: DW_TAG_member, name: "stored", baseType: !9, size: 32)
