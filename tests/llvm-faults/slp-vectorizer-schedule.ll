; RUN: opt -passes=slp-vectorizer -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; Scheduling moves an instruction down, and its record stays above it.
;
; warning[dbg-dominance]: this record of `x` names `%x`, which is defined only further down
; in @f, `x`
; cause (LLVM 22.1.8): a record names a value that does not dominate it

target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %p, i32 %a, i32 %b) !dbg !0 {
entry:
  %x = call i32 @llvm.abs.i32(i32 %a, i1 true), !dbg !8
    #dbg_value(i32 %x, !1, !DIExpression(), !2)
  %part = udiv i32 %x, 1000, !dbg !9
  %rest1 = urem i32 %part, 10, !dbg !10
  %byte1 = trunc i32 %rest1 to i8, !dbg !11
  %digit1 = or i8 %byte1, 48, !dbg !12
  %place1 = getelementptr i8, ptr %p, i64 1, !dbg !13
  store i8 %digit1, ptr %place1, !dbg !14
  %rest2 = urem i32 %x, 10, !dbg !15
  %byte2 = trunc i32 %rest2 to i8, !dbg !16
  %digit2 = or i8 %byte2, 48, !dbg !17
  %place2 = getelementptr i8, ptr %p, i64 2, !dbg !18
  store i8 %digit2, ptr %place2, !dbg !19
  %rest3 = urem i32 %b, 10, !dbg !20
  %byte3 = trunc i32 %rest3 to i8, !dbg !21
  %digit3 = or i8 %byte3, 48, !dbg !22
  %place3 = getelementptr i8, ptr %p, i64 3, !dbg !23
  store i8 %digit3, ptr %place3, !dbg !24
  %rest0 = urem i32 %x, 10, !dbg !25
  %byte0 = trunc i32 %rest0 to i8, !dbg !26
  %digit0 = or i8 %byte0, 48, !dbg !27
  store i8 %digit0, ptr %p, !dbg !28
  ret void, !dbg !29
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}

!0 = distinct !DISubprogram(name: "f", file: !5, line: 1, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !4)
!1 = !DILocalVariable(name: "x", scope: !0, file: !5, line: 1, type: !7)
!2 = !DILocation(line: 0, scope: !0)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, isOptimized: true, emissionKind: FullDebug)
!5 = !DIFile(filename: "test", directory: "")
!6 = !DISubroutineType(types: !{})
!7 = !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 2, scope: !0)
!9 = !DILocation(line: 3, scope: !0)
!10 = !DILocation(line: 4, scope: !0)
!11 = !DILocation(line: 5, scope: !0)
!12 = !DILocation(line: 6, scope: !0)
!13 = !DILocation(line: 7, scope: !0)
!14 = !DILocation(line: 8, scope: !0)
!15 = !DILocation(line: 9, scope: !0)
!16 = !DILocation(line: 10, scope: !0)
!17 = !DILocation(line: 11, scope: !0)
!18 = !DILocation(line: 12, scope: !0)
!19 = !DILocation(line: 13, scope: !0)
!20 = !DILocation(line: 14, scope: !0)
!21 = !DILocation(line: 15, scope: !0)
!22 = !DILocation(line: 16, scope: !0)
!23 = !DILocation(line: 17, scope: !0)
!24 = !DILocation(line: 18, scope: !0)
!25 = !DILocation(line: 19, scope: !0)
!26 = !DILocation(line: 20, scope: !0)
!27 = !DILocation(line: 21, scope: !0)
!28 = !DILocation(line: 22, scope: !0)
!29 = !DILocation(line: 23, scope: !0)
