; RUN: opt -passes=gvn -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A load is moved up to serve two successors, under the line of one of them.
;
; warning[dbg-line-wrong]: with f(false, false), a debugger steps through lines 2, 3, 4, 7, 12, 8, 10, 11; the program runs 2, 3, 4, 7, 8, 9, 10, 11, and never 12
; in @f
; cause (LLVM 22.1.8): merged instructions keep the line of one of them

define i32 @f(i1 %c, i1 %d) !dbg !5 {
entry:
  %p = alloca i32
  store i32 0, ptr %p, !dbg !6
  call void @use(i32 0), !dbg !7
  br i1 %c, label %set, label %test, !dbg !8

set:
  store i32 1, ptr %p, !dbg !9
  br label %join, !dbg !10

test:
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 2, i1 false), !dbg !11
  br i1 %d, label %join, label %other, !dbg !12

other:
  %y = load i32, ptr %p, !dbg !13
  call void @use(i32 %y), !dbg !14
  ret i32 0, !dbg !15

join:
  %x = load i32, ptr %p, !dbg !16
  ret i32 %x, !dbg !17
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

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
