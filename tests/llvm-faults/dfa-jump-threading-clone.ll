; RUN: opt -passes=dfa-jump-threading -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The records of a cloned block still name the original block's values.
;
; warning[dbg-order]: with f(7), at `ret void`, `i` shows 0 but is 7
; in @f, `i`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(i32 %x) !dbg !0 {
entry:
  br label %loop, !dbg !1

loop:
  %phi = phi i32 [ 0, %entry ], [ 1, %block ], !dbg !2
  %i = phi i32 [ 0, %entry ], [ %x, %block ], !dbg !3
    #dbg_value(i32 %i, !4, !DIExpression(), !5)
  switch i32 %phi, label %exit [
    i32 0, label %block
  ], !dbg !6

block:
  br label %loop, !dbg !7

exit:
  ret void, !dbg !8
}

!llvm.module.flags = !{!9}
!llvm.dbg.cu = !{!10}

!0 = distinct !DISubprogram(name: "f", file: !11, line: 1, type: !12, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !10)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocation(line: 4, scope: !0)
!4 = !DILocalVariable(name: "i", scope: !0, file: !11, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 0, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, isOptimized: true, emissionKind: FullDebug)
!11 = !DIFile(filename: "test", directory: "")
!12 = !DISubroutineType(types: !{})
