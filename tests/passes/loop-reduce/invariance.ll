; passes: loop-reduce
; Only a record in the loop names `%first`, which equals what the new code needs. The code must
; not pick it up, since without debug info it would not have been looked at.

declare void @use(i32)

define void @named_by_a_record(i32 %start, i32 %n) !dbg !11 {
entry:
  %first = mul i32 %start, 6
  call void @use(i32 %first), !dbg !12
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
    #dbg_value(i32 %first, !13, !DIExpression(), !12)
    #dbg_value(i32 %i, !14, !DIExpression(), !12)
  %scaled = mul i32 %i, 6
  call void @use(i32 %scaled), !dbg !12
  %next = add i32 %i, 1
  %test = icmp ne i32 %next, %n
  br i1 %test, label %loop, label %done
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
!11 = distinct !DISubprogram(name: "named_by_a_record", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "first", scope: !11, type: !3)
!14 = !DILocalVariable(name: "i", scope: !11, type: !3)
