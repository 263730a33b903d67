; RUN: opt -passes=separate-const-offset-from-gep -S %s -o %t
; RUN: irlens audit %s %t | not grep -F dbg-line-lost
; END.
;
; An index is rebuilt without its constant term, and with no location.
;
; info[dbg-line-lost]: with f(object1, 6, 1), a debugger steps through lines 4, 5, 6; the program runs 2, 3, 4, 5, 6, but no instruction has line 3 any more
; in @f
; cause (LLVM 22.1.8): a replacement has no location

target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %p, i64 %a, i64 %b) !dbg !5 {
entry:
  %x = add i64 %a, 5, !dbg !6
  %y = add i64 %x, %b, !dbg !7
  %q = getelementptr i32, ptr %p, i64 %y, !dbg !8
  call void @take(ptr %q), !dbg !9
  ret void, !dbg !10
}

declare void @take(ptr)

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
