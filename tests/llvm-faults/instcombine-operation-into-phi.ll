; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; An operation in an arm is folded into a phi above the branch, and its copy keeps the line.
;
; warning[dbg-line-wrong]: with f(true, false, 1), a debugger steps through lines 2, 3, 6, 4, 5, 9; the program runs 2, 3, 4, 5, 9, and never 6
; in @f
; cause (LLVM 22.1.8): an instruction keeps its line where that line need not run

define i32 @f(i1 %c, i1 %d, i32 %a) !dbg !5 {
entry:
  br i1 %c, label %left, label %join, !dbg !6

left:
  call void @use(i32 1), !dbg !7
  br label %join, !dbg !8

join:
  %v = phi i32 [ 4, %entry ], [ %a, %left ]
  br i1 %d, label %arm, label %exit, !dbg !9

arm:
  %x = mul i32 %v, 7, !dbg !10
  call void @use(i32 %x), !dbg !11
  br label %exit, !dbg !12

exit:
  ret i32 0, !dbg !13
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
