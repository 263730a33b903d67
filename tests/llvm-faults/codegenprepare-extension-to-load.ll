; RUN: opt -passes='require<profile-summary>,function(codegenprepare)' -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; An extension moves up to its load, above a branch, and keeps its line.
;
; warning[dbg-line-wrong]: with f(false, 6), a debugger steps through lines 2, 3, 5, 4, 8; the program runs 2, 3, 4, 8, and never 5
; in @f
; cause (LLVM 22.1.8): an instruction keeps its line where that line need not run

target triple = "x86_64-unknown-linux-gnu"

define void @f(i1 %c, i16 %a) !dbg !5 {
entry:
  %p = alloca i16
  store i16 %a, ptr %p, !dbg !6
  %v = load i16, ptr %p, !dbg !7
  br i1 %c, label %arm, label %exit, !dbg !8

arm:
  %w = zext i16 %v to i64, !dbg !9
  call void @wide(i64 %w), !dbg !10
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
