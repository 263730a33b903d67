; passes: mem2reg

; %n needs a phi. %t is stored on both arms but dead at the join, and %k never changes.
define i32 @pruned(i32 %a, i1 %c) !dbg !3 {
entry:
  %n = alloca i32
  %t = alloca i32
  %k = alloca i32
    #dbg_declare(ptr %n, !6, !DIExpression(), !4)
    #dbg_declare(ptr %t, !7, !DIExpression(), !4)
  store i32 0, ptr %n
  store i32 %a, ptr %k
  br label %loop

loop:                                             ; preds = %join, %entry
  %old = load i32, ptr %n
  br i1 %c, label %left, label %right

left:                                             ; preds = %loop
  store i32 1, ptr %t
  %same = load i32, ptr %k
  store i32 %same, ptr %k
  br label %join

right:                                            ; preds = %loop
  store i32 2, ptr %t
  br label %join

join:                                             ; preds = %right, %left
  %step = load i32, ptr %k
  %new = add i32 %old, %step ; a comment that stays
  store i32 %new, ptr %n
  %more = icmp slt i32 %new, 9
  br i1 %more, label %loop, label %exit

exit:                                             ; preds = %join
  ret i32 %new
}

define i32 @landing_pad() personality ptr @use !dbg !8 {
entry:
  %s = alloca i32
    #dbg_declare(ptr %s, !10, !DIExpression(), !9)
  store i32 1, ptr %s
  invoke void @use(i32 1) to label %next unwind label %pad
next:
  store i32 2, ptr %s
  invoke void @use(i32 2) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  %v = load i32, ptr %s
  ret i32 %v
done:
  ret i32 0
}

define i32 @unreachable_and_uninitialised(i32 %a) !dbg !11 {
entry:
  %s = alloca i32
  switch i32 %a, label %set [ i32 0, label %exit
                              i32 1, label %exit ]
set:
  store i32 %a, ptr %s
  br label %exit
nowhere:
  %x = load i32, ptr %s
  store i32 %x, ptr %s
  br i1 true, label %nowhere, label %exit
exit:
  %v = load i32, ptr %s
  ret i32 %v
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "pruned", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "n", scope: !3, type: !5)
!7 = !DILocalVariable(name: "t", scope: !3, type: !5)
!8 = distinct !DISubprogram(name: "landing_pad", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!9 = !DILocation(line: 1, scope: !8)
!10 = !DILocalVariable(name: "s", scope: !8, type: !5)
!11 = distinct !DISubprogram(name: "unreachable_and_uninitialised", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
