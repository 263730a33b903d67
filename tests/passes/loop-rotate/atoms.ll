; passes: loop-rotate

; The copied test and branch share a new atom, and the new jumps are of none.
define void @f(ptr %p, i32 %n) !dbg !4 {
entry:
  br label %head, !dbg !5
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n, !dbg !6
  br i1 %more, label %body, label %done, !dbg !7
body:
  store i32 %i, ptr %p, !dbg !8
  %next = add i32 %i, 1, !dbg !5
  br label %head, !dbg !5
done:
  ret void, !dbg !9
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "lines.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0, keyInstructions: true)
!5 = !DILocation(line: 2, column: 3, scope: !4)
!6 = !DILocation(line: 2, column: 9, scope: !4, atomGroup: 1, atomRank: 2)
!7 = !DILocation(line: 2, column: 3, scope: !4, atomGroup: 1, atomRank: 1)
!8 = !DILocation(line: 3, column: 5, scope: !4, atomGroup: 2, atomRank: 1)
!9 = !DILocation(line: 4, column: 1, scope: !4, atomGroup: 3, atomRank: 1)
