; RUN: opt -passes=licm -S %s -o %t
; RUN: irlens audit %s %t | not grep -F dbg-line-lost
; END.
;
; An invariant factor is moved into the terms of a sum, and the new products have no location.
;
; info[dbg-line-lost]: with f(7, 6, true), a debugger steps through lines 2, 3, 6, 8, 9, 10, 11, 12, …; the program runs 2, 3, 4, 5, 6, 7, 8, 9, …, but no instruction has line 4 any more
; in @f
; cause (LLVM 22.1.8): a replacement has no location

define void @f(i32 %a, i32 %b, i1 %c) !dbg !5 {
entry:
  br label %loop, !dbg !6

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %arm, label %latch, !dbg !7

arm:
  %x = mul i32 %i, %a, !dbg !8
  %u = mul i32 %i, %b, !dbg !9
  %s = add i32 %x, %u, !dbg !10
  %y = mul i32 %s, %b, !dbg !11
  call void @use(i32 %y), !dbg !12
  br label %latch, !dbg !13

latch:
  %next = add nsw i32 %i, 1, !dbg !14
  %more = icmp slt i32 %next, 2, !dbg !15
  br i1 %more, label %loop, label %exit, !dbg !16

exit:
  ret void, !dbg !17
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
!14 = !DILocation(line: 10, scope: !5)
!15 = !DILocation(line: 11, scope: !5)
!16 = !DILocation(line: 12, scope: !5)
!17 = !DILocation(line: 13, scope: !5)
