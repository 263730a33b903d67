; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A declare becomes value records for direct stores only, so a store through a `select` is missed.
;
; warning[dbg-order]: with f(false, object1), at `ret void`, `b` shows 2 but is 5
; in @f, `b`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(i1 %cond, ptr %p) !dbg !0 {
entry:
  %b = alloca i32
    #dbg_declare(ptr %b, !1, !DIExpression(), !2)
  store i32 2, ptr %b, !dbg !3
  %select = select i1 %cond, ptr %p, ptr %b, !dbg !4
  store i32 5, ptr %select, !dbg !5
  ret void, !dbg !6
}

!llvm.module.flags = !{!7}
!llvm.dbg.cu = !{!8}

!0 = distinct !DISubprogram(name: "f", file: !9, line: 1, type: !10, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !8)
!1 = !DILocalVariable(name: "b", scope: !0, file: !9, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!2 = !DILocation(line: 2, scope: !0)
!3 = !DILocation(line: 3, scope: !0)
!4 = !DILocation(line: 4, scope: !0)
!5 = !DILocation(line: 5, scope: !0)
!6 = !DILocation(line: 6, scope: !0)
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = distinct !DICompileUnit(language: DW_LANG_C11, file: !9, isOptimized: true, emissionKind: FullDebug)
!9 = !DIFile(filename: "test", directory: "")
!10 = !DISubroutineType(types: !{})
