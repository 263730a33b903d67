; passes: loop-rotate
; passes: loop-rotate<naive>
; The copy of `phase = 0` looks like the preheader's, but `phase = 1` comes between: it stays.
; Only the high half of `pair` is still right in the body, so its whole is not restated there.

declare void @use(i32)
declare void @wide(i64)
declare i1 @more()

define void @look_alike(i64 %start) !dbg !11 {
entry:
    #dbg_value(i32 0, !13, !DIExpression(), !12)
  br label %head
head:
  %pair = phi i64 [ %start, %entry ], [ %next, %body ]
    #dbg_value(i64 %pair, !14, !DIExpression(), !12)
    #dbg_value(i32 1, !13, !DIExpression(), !12)
  call void @use(i32 100), !dbg !12
    #dbg_value(i32 0, !13, !DIExpression(), !12)
    #dbg_value(i32 7, !14, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !12)
  %test = call i1 @more(), !dbg !12
  br i1 %test, label %body, label %done
body:
  call void @wide(i64 %pair), !dbg !12
  %next = add i64 %pair, 1
  br label %head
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
!11 = distinct !DISubprogram(name: "look_alike", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "phase", scope: !11, type: !3)
!14 = !DILocalVariable(name: "pair", scope: !11, type: !4)
