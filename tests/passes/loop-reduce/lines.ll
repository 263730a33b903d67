; passes: loop-reduce
; passes: loop-reduce<naive>

; The multiplication on line 4 runs only if %c, but the counter that replaces it steps each time.
define void @arm(ptr %p, i64 %n, i1 %c) !dbg !4 {
entry:
  br label %loop, !dbg !5
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch, !dbg !6
then:
  %m = mul i64 %i, 7, !dbg !7
  store i64 %m, ptr %p, !dbg !7
  br label %latch, !dbg !7
latch:
  %next = add i64 %i, 1, !dbg !5
  %more = icmp ult i64 %next, %n, !dbg !5
  br i1 %more, label %loop, label %done, !dbg !5
done:
  ret void, !dbg !8
}

; The first test is known to pass, so line 13 always runs, and there is no hazard.
define void @always(ptr %p, i64 %k) !dbg !9 {
entry:
  br label %loop, !dbg !10
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, 10, !dbg !10
  br i1 %more, label %body, label %done, !dbg !10
body:
  %j = add i64 %i, %k, !dbg !11
  %m = mul i64 %j, 7, !dbg !11
  store i64 %m, ptr %p, !dbg !11
  %next = add i64 %i, 1, !dbg !10
  br label %loop, !dbg !10
done:
  ret void, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "lines.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "arm", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocation(line: 2, scope: !4)
!6 = !DILocation(line: 3, scope: !4)
!7 = !DILocation(line: 4, scope: !4)
!8 = !DILocation(line: 5, scope: !4)
!9 = distinct !DISubprogram(name: "always", file: !1, line: 11, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!10 = !DILocation(line: 12, scope: !9)
!11 = !DILocation(line: 13, scope: !9)
