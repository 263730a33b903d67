; RUN: opt -passes=simplifycfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Two cases of a `switch` with the same code are merged under the line of one.
;
; warning[dbg-line-wrong]: with f(5, 6), a debugger steps through lines 2, 3, 5, 6; the program runs 2, 4, 5, 6, and never 3
; in @f
; cause (LLVM 22.1.8): merged instructions keep the line of one of them

define i32 @f(i32 %k, i32 %a) !dbg !5 {
entry:
  switch i32 %k, label %join [
    i32 1, label %one
    i32 5, label %five
  ], !dbg !6

one:
  br label %join, !dbg !7

five:
  br label %join, !dbg !8

join:
  %v = phi i32 [ %a, %one ], [ %a, %five ], [ 9, %entry ]
  call void @use(i32 %v), !dbg !9
  ret i32 %v, !dbg !10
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
