; RUN: opt -passes='require<profile-summary>,function(codegenprepare)' -S %s -o %t
; RUN: irlens audit %s %t | not grep -F dbg-line-lost
; END.
;
; Two extensions become one, which has no location.
;
; info[dbg-line-lost]: with f(true, 6), a debugger steps through lines 2, 3, 5, 7, 8; the program runs 2, 3, 4, 5, 6, 7, 8, but no instruction has line 4 any more
; in @f
; cause (LLVM 22.1.8): a replacement has no location

target triple = "x86_64-unknown-linux-gnu"

define void @f(i1 %c, i8 %a) !dbg !5 {
entry:
  %p = alloca i8
  store i8 %a, ptr %p, !dbg !6
  %v = load i8, ptr %p, !dbg !7
  %x = zext i8 %v to i32, !dbg !8
  %y = add nuw nsw i32 %x, 4, !dbg !9
  %w = sext i32 %y to i64, !dbg !10
  call void @wide(i64 %w), !dbg !11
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
