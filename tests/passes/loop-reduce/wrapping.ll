; passes: loop-reduce
; `%k` wraps within a few iterations, so no division gives `i`. An odd step has an inverse;
; an even one has lost a bit for good, and `i` is ended.

declare void @use(i32)
declare i1 @more()

define void @odd() !dbg !11 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
    #dbg_value(i32 %i, !13, !DIExpression(), !12)
  call void @use(i32 %k), !dbg !12
  %next = add i32 %i, 1
  %k.next = add i32 %k, 2000000001
  %test = call i1 @more(), !dbg !12
  br i1 %test, label %loop, label %done
done:
  ret void
}

define void @even() !dbg !14 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
    #dbg_value(i32 %i, !16, !DIExpression(), !15)
  call void @use(i32 %k), !dbg !15
  %next = add i32 %i, 1
  %k.next = add i32 %k, 2000000002
  %test = call i1 @more(), !dbg !15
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
!11 = distinct !DISubprogram(name: "odd", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "i", scope: !11, type: !3)
!14 = distinct !DISubprogram(name: "even", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!15 = !DILocation(line: 1, scope: !14)
!16 = !DILocalVariable(name: "i", scope: !14, type: !3)
