; RUN: opt -passes=licm -S %s -o %t
; RUN: irlens audit %s %t | not grep -F dbg-line-lost
; END.
;
; The invariant terms of a sum are added before the loop, and the sum that stays has no location.
;
; info[dbg-line-lost]: with f(7), a debugger steps through lines 2, 5, 6, 7, 8, 5, 6, …; the program runs 2, 3, 4, 5, 6, 7, 8, 3, …, but no instruction has line 4 any more
; in @f
; cause (LLVM 22.1.8): a replacement has no location

define void @f(i32 %a) !dbg !5 {
entry:
  br label %loop, !dbg !6

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = add i32 %i, 3, !dbg !7
  %y = add i32 %x, %a, !dbg !8
  call void @use(i32 %y), !dbg !9
  %next = add i32 %i, 1, !dbg !10
  %more = icmp slt i32 %next, 2, !dbg !11
  br i1 %more, label %loop, label %exit, !dbg !12

exit:
  ret void, !dbg !13
}

declare void @use(i32)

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
