; RUN: opt -passes=loop-reduce -S %s -o %t
; RUN: irlens audit %s %t | not grep -F dbg-line-lost
; END.
;
; A narrow counter is replaced by a `trunc` of a wide one, which has no location.
;
; info[dbg-line-lost]: with f(7), a debugger steps through lines 2, 3, 5, 6, 7, 8, 3, 5, …; the program runs 2, 3, 4, 5, 6, 7, 8, 3, …, but no instruction has line 4 any more
; in @f
; cause (LLVM 22.1.8): a replacement has no location

target datalayout = "n8:16:32:64"

target triple = "x86_64-unknown-linux-gnu"

define void @f(i64 %n) !dbg !5 {
entry:
  br label %loop, !dbg !6

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %other, %loop ]
  call void @wide(i64 %i), !dbg !7
  %other = add i32 %j, 1, !dbg !8
  call void @use(i32 %other), !dbg !9
  %next = add i64 %i, 1, !dbg !10
  %more = icmp slt i64 %next, %n, !dbg !11
  br i1 %more, label %loop, label %exit, !dbg !12

exit:
  ret void, !dbg !13
}

declare void @use(i32)
declare void @wide(i64)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, isOptimized: true, emissionKind: FullDebug)
!2 = !DIFile(filename: "test", directory: "")
!3 = !DISubroutineType(types: !4)
!4 = !{}
!5 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1)
!6 = !DILocation(line: 2, scope: !5)
!7 = !DILocation(line: 3, scope: !5)
!8 = !DILocation(line: 4, scope: !5)
!9 = !DILocation(line: 5, scope: !5)
!10 = !DILocation(line: 6, scope: !5)
!11 = !DILocation(line: 7, scope: !5)
!12 = !DILocation(line: 8, scope: !5)
!13 = !DILocation(line: 9, scope: !5)
