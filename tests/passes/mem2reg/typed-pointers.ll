; passes: mem2reg
; LLVM 13 wants typed pointers, intrinsics that are declared, and numbers without gaps.

define i32 @pick(i32* %0, i32* %1, i1 %2) !dbg !3 {
  %4 = alloca i32*
  call void @llvm.dbg.declare(metadata i32** %4, metadata !6, metadata !DIExpression()), !dbg !4
  %5 = bitcast i32** %4 to i8*
  call void @llvm.lifetime.start.p0i8(i64 8, i8* %5)
  store i32* %0, i32** %4
  br i1 %2, label %6, label %7

6:                                                ; preds = %3
  store i32* %1, i32** %4
  br label %7

7:                                                ; preds = %6, %3
  %8 = load i32*, i32** %4
  %9 = load i32, i32* %8
  ret i32 %9
}

declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.dbg.declare(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "pick", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!6 = !DILocalVariable(name: "p", scope: !3, type: !5)
