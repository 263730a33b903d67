; RUN: opt -passes=licm -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A store to a declared slot is promoted out of the loop, and the declare stays.
;
; warning[dbg-wrong-value]: with f(7), at `call @stop()`, `v[0]` shows 0 but is 7
; in @f, `v`
; cause (LLVM 22.1.8): the variable's memory is out of date

define void @f(i32 %x) !dbg !0 {
entry:
  %v = alloca [2 x i32]
    #dbg_declare(ptr %v, !1, !DIExpression(), !2)
  store i32 0, ptr %v, !dbg !3
  br label %loop, !dbg !4

loop:
  %phi = phi i32 [ 0, %entry ], [ %x, %loop ], !dbg !5
  store i32 %phi, ptr %v, !dbg !6
  tail call void @stop(), !dbg !7
  br label %loop, !dbg !8
}

declare void @stop()

!llvm.module.flags = !{!9}
!llvm.dbg.cu = !{!10}

!0 = distinct !DISubprogram(name: "f", file: !11, line: 1, type: !12, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !10)
!1 = !DILocalVariable(name: "v", scope: !0, file: !11, line: 1, type: !13)
!2 = !DILocation(line: 2, scope: !0)
!3 = !DILocation(line: 3, scope: !0)
!4 = !DILocation(line: 4, scope: !0)
!5 = !DILocation(line: 5, scope: !0)
!6 = !DILocation(line: 6, scope: !0)
!7 = !DILocation(line: 7, scope: !0)
!8 = !DILocation(line: 8, scope: !0)
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, isOptimized: true, emissionKind: FullDebug)
!11 = !DIFile(filename: "test", directory: "")
!12 = !DISubroutineType(types: !{})
!13 = !DICompositeType(tag: DW_TAG_array_type, baseType: !14, size: 64, elements: !15)
!14 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!15 = !{!16}
!16 = !DISubrange(count: 2)
