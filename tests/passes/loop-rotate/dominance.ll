; passes: loop-rotate
; passes: loop-rotate<naive>
; A record gets the value that is live in its block, is salvaged from one, or is ended.
; No phi is made for `final`.

declare void @use(i32)

define i32 @live_at_exit(i32 %n) !dbg !11 {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i32 %i, !13, !DIExpression(), !12)
  %twice = shl i32 %i, 1
  %test = icmp slt i32 %twice, %n
  br i1 %test, label %body, label %done
body:
    #dbg_value(i32 %i, !14, !DIExpression(), !12)
  call void @use(i32 %i), !dbg !12
  %next = add nsw i32 %i, 1
    #dbg_value(i32 %next, !13, !DIExpression(), !12)
  br label %head
done:
    #dbg_value(i32 %twice, !15, !DIExpression(), !12)
  call void @use(i32 -1), !dbg !12
  ret i32 %i
}

define void @dead_at_exit(i32 %n) !dbg !16 {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i32 %i, !19, !DIExpression(), !17)
  %test = icmp slt i32 %i, %n
  br i1 %test, label %body, label %done
body:
  call void @use(i32 %i), !dbg !17
  %next = add nsw i32 %i, 1
  br label %head
done:
    #dbg_value(i32 %i, !18, !DIExpression(), !17)
  call void @use(i32 -1), !dbg !17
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
!11 = distinct !DISubprogram(name: "live_at_exit", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "i", scope: !11, type: !3)
!14 = !DILocalVariable(name: "inner", scope: !11, type: !3)
!15 = !DILocalVariable(name: "final", scope: !11, type: !3)
!16 = distinct !DISubprogram(name: "dead_at_exit", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!17 = !DILocation(line: 1, scope: !16)
!18 = !DILocalVariable(name: "final", scope: !16, type: !3)
!19 = !DILocalVariable(name: "i", scope: !16, type: !3)
