; RUN: opt -passes=flatten-cfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The second of two tests is merged into the first, and keeps its lines.
;
; warning[dbg-line-wrong]: with f(0, 6), a debugger steps through lines 2, 4, 5, 8; the program runs 2, 3, 8, and never 4
; in @f
; cause (LLVM 22.1.8): an instruction keeps its line where that line need not run

define void @f(i32 noundef %a, i32 noundef %b) !dbg !5 {
entry:
  %c = icmp sgt i32 %a, 0, !dbg !6
  br i1 %c, label %second, label %exit, !dbg !7

second:
  %d = icmp sgt i32 %b, 9, !dbg !8
  br i1 %d, label %arm, label %exit, !dbg !9

arm:
  call void @use(i32 1), !dbg !10
  br label %exit, !dbg !11

exit:
  ret void, !dbg !12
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
