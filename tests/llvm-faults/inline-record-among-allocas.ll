; RUN: opt -passes=inline -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The callee's allocas move to the top of the caller, and take a record between them along.
;
; warning[dbg-dominance]: this record of `x` names `%sum`, which is defined only further down
; in @f, `x`
; cause (LLVM 22.1.8): a record names a value that does not dominate it

define void @f(i32 %a) !dbg !0 {
entry:
  %sum = add i32 %a, 1, !dbg !1
  call void @other(i32 %sum), !dbg !1
  ret void, !dbg !2
}

define void @other(i32 %x) !dbg !3 {
entry:
  %slot = alloca i32
    #dbg_value(i32 %x, !4, !DIExpression(), !5)
  %slot2 = alloca i32
  call void @use(ptr %slot, ptr %slot2, i32 %x), !dbg !5
  ret void, !dbg !5
}

declare void @use(ptr, ptr, i32)

!llvm.module.flags = !{!6}
!llvm.dbg.cu = !{!7}

!0 = distinct !DISubprogram(name: "f", file: !8, line: 1, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = distinct !DISubprogram(name: "other", file: !8, line: 4, type: !9, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7)
!4 = !DILocalVariable(name: "x", scope: !3, file: !8, line: 4, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 5, scope: !3)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = distinct !DICompileUnit(language: DW_LANG_C11, file: !8, isOptimized: true, emissionKind: FullDebug)
!8 = !DIFile(filename: "test", directory: "")
!9 = !DISubroutineType(types: !{})
