; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A call of `free` moves above its test for null, and keeps its line.
;
; warning[dbg-line-wrong]: with f(null), a debugger steps through lines 2, 4, 3, 6; the program runs 2, 3, 6, and never 4
; in @f
; cause (LLVM 22.1.8): an instruction keeps its line where that line need not run

define void @f(ptr %p) minsize !dbg !5 {
entry:
  %c = icmp eq ptr %p, null, !dbg !6
  br i1 %c, label %exit, label %arm, !dbg !7

arm:
  call void @free(ptr %p), !dbg !8
  br label %exit, !dbg !9

exit:
  ret void, !dbg !10
}

declare void @free(ptr allocptr) allockind("free") "alloc-family"="malloc"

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
