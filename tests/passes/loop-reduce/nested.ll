; passes: loop-reduce
; The row offset becomes an induction variable of the outer loop.

declare void @at(ptr)

define void @rows(ptr %p, i32 %width) !dbg !11 {
entry:
  br label %outer
outer:
  %row = phi i32 [ 0, %entry ], [ %row.next, %latch ]
    #dbg_value(i32 %row, !13, !DIExpression(), !12)
  br label %inner
inner:
  %column = phi i32 [ 0, %outer ], [ %column.next, %inner ]
    #dbg_value(i32 %column, !14, !DIExpression(), !12)
  %above = mul nsw i32 %row, %width
  %cell = add nsw i32 %above, %column
  %index = sext i32 %cell to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %index
  call void @at(ptr %at), !dbg !12
  %column.next = add nsw i32 %column, 1
  %test = icmp slt i32 %column.next, %width
  br i1 %test, label %inner, label %latch
latch:
  %row.next = add nsw i32 %row, 1
  %again = icmp slt i32 %row.next, 3
  br i1 %again, label %outer, label %done
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "loops.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DISubroutineType(types: !{})
!11 = distinct !DISubprogram(name: "rows", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "row", scope: !11, type: !3)
!14 = !DILocalVariable(name: "column", scope: !11, type: !3)
