; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The addresses of two arms become one below the join, under the line of the first.
;
; warning[dbg-line-wrong]: with f(false, object1, 1), a debugger steps through lines 2, 7, 4, 8, 9, 10; the program runs 2, 6, 7, 8, 9, 10, and never 4
; in @f
; cause (LLVM 22.1.8): merged instructions keep the line of one of them

define void @f(i1 %c, ptr %p, i64 %a) !dbg !5 {
entry:
  br i1 %c, label %left, label %right, !dbg !6

left:
  call void @use(i32 1), !dbg !7
  %x = getelementptr i8, ptr %p, i64 32, !dbg !8
  br label %join, !dbg !9

right:
  %y = getelementptr i8, ptr %p, i64 16, !dbg !10
  br label %join, !dbg !11

join:
  %v = phi ptr [ %x, %left ], [ %y, %right ]
  %z = getelementptr i8, ptr %v, i64 %a, !dbg !12
  call void @take(ptr %z), !dbg !13
  ret void, !dbg !14
}

declare void @use(i32)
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
!11 = !DILocation(line: 7, scope: !5)
!12 = !DILocation(line: 8, scope: !5)
!13 = !DILocation(line: 9, scope: !5)
!14 = !DILocation(line: 10, scope: !5)
