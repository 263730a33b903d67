; passes: loop-rotate
; Phis that swap, a first test that is known to pass, a nest with a shared exit, and loop metadata.

declare void @use(i32)
declare i1 @more()

define i32 @swap(i32 %x, i32 %y) {
entry:
  br label %head
head:
  %a = phi i32 [ %x, %entry ], [ %b, %body ]
  %b = phi i32 [ %y, %entry ], [ %a, %body ]
  %stop = call i1 @more()
  br i1 %stop, label %done, label %body
dead:
  br label %body
body:
  call void @use(i32 %a)
  br label %head
done:
  ret i32 %b
}

define void @unguarded() !dbg !11 {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %test = icmp ult i32 %i, 10
  br i1 %test, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head, !llvm.loop !100
done:
    #dbg_value(i32 %i, !13, !DIExpression(), !12)
  call void @use(i32 -1), !dbg !12
  ret void
}

define i32 @nest(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %test = icmp slt i32 %i, %n
  br i1 %test, label %inner, label %done
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %body ]
  %found = icmp eq i32 %j, 7
  br i1 %found, label %done, label %body
body:
  %j.next = add i32 %j, 1
  %again = call i1 @more()
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add i32 %i, %j
  br label %outer
done:
  ret i32 %i
}

!100 = distinct !{!100, !101}
!101 = !{!"llvm.loop.mustprogress"}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "loops.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DISubroutineType(types: !{})
!11 = distinct !DISubprogram(name: "unguarded", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "last", scope: !11, type: !3)
