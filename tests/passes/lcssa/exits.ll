; passes: lcssa
; `%x` leaves two loops, by two exits. No phi is made for `%y`, which only a record names.

declare i1 @more()

define i32 @two_exits(i32 %n) !dbg !11 {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %x = add i32 %n, 1
  %y = add i32 %n, 2
  %first = call i1 @more(), !dbg !12
  br i1 %first, label %left, label %latch
latch:
  %second = call i1 @more(), !dbg !12
  br i1 %second, label %inner, label %right
left:
  br label %join
right:
  br label %join
join:
  %third = call i1 @more(), !dbg !12
  br i1 %third, label %outer, label %done
done:
    #dbg_value(i32 %x, !13, !DIExpression(), !12)
    #dbg_value(i32 %y, !14, !DIExpression(), !12)
  ret i32 %x
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "loops.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DISubroutineType(types: !{})
!11 = distinct !DISubprogram(name: "two_exits", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "x", scope: !11, type: !3)
!14 = !DILocalVariable(name: "y", scope: !11, type: !3)
