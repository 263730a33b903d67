; RUN: opt -passes=structurizecfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A cheap instruction moves above its branch with its line.
;
; warning[dbg-line-wrong]: with f(false, 6), a debugger steps through lines 3, 2, 5, 8; the program runs 2, 5, 8, and never 3
; in @f
; cause (LLVM 22.1.8): an instruction keeps its line where that line need not run

target triple = "x86_64-unknown-linux-gnu"

define void @f(i1 %c, i32 %a) !dbg !5 {
entry:
  br i1 %c, label %left, label %right, !dbg !6

left:
  %x = zext i32 %a to i64, !dbg !7
  br label %use, !dbg !8

right:
  br label %exit, !dbg !9

use:
  %v = phi i64 [ %x, %left ]
  call void @wide(i64 %v), !dbg !10
  br label %exit, !dbg !11

exit:
  ret void, !dbg !12
}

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
