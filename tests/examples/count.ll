; int count(int n) {
;   int i;
;   for (i = 0; i < n; i++) use(i);
;   return n;
; }
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"

define i32 @count(i32 %n) !dbg !4 {
entry:
  %n.addr = alloca i32, align 4
  %i = alloca i32, align 4
  store i32 %n, ptr %n.addr, align 4
    #dbg_declare(ptr %n.addr, !8, !DIExpression(), !10)
    #dbg_declare(ptr %i, !9, !DIExpression(), !11)
  store i32 0, ptr %i, align 4, !dbg !12
  br label %for.cond, !dbg !12

for.cond:                                         ; preds = %for.body, %entry
  %0 = load i32, ptr %i, align 4, !dbg !12
  %1 = load i32, ptr %n.addr, align 4, !dbg !12
  %cmp = icmp slt i32 %0, %1, !dbg !12
  br i1 %cmp, label %for.body, label %for.end, !dbg !12

for.body:                                         ; preds = %for.cond
  %2 = load i32, ptr %i, align 4, !dbg !13
  call void @use(i32 %2), !dbg !13
  %inc = add nsw i32 %2, 1, !dbg !12
  store i32 %inc, ptr %i, align 4, !dbg !12
  br label %for.cond, !dbg !12

for.end:                                          ; preds = %for.cond
  %3 = load i32, ptr %n.addr, align 4, !dbg !14
  ret i32 %3, !dbg !14
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "count.c", directory: ".")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "count", scope: !1, file: !1, line: 1, type: !5, scopeLine: 1, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !6)
!6 = !{!7, !7}
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "n", arg: 1, scope: !4, file: !1, line: 1, type: !7)
!9 = !DILocalVariable(name: "i", scope: !4, file: !1, line: 2, type: !7)
!10 = !DILocation(line: 1, column: 15, scope: !4)
!11 = !DILocation(line: 2, column: 7, scope: !4)
!12 = !DILocation(line: 3, column: 3, scope: !4)
!13 = !DILocation(line: 3, column: 27, scope: !4)
!14 = !DILocation(line: 4, column: 3, scope: !4)
