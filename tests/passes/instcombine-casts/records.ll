; passes: instcombine-casts
; passes: instcombine-casts<naive>

define i64 @zero_extended(i8 %a) !dbg !3 {
  %mid = zext i8 %a to i32
    #dbg_value(i32 %mid, !6, !DIExpression(), !4)
  call void @use(i32 0), !dbg !4
  %big = sext i32 %mid to i64
    #dbg_value(i64 %big, !8, !DIExpression(), !4)
  ret i64 %big
}

define i64 @sign_extended(i8 %a) !dbg !9 {
  %mid = sext i8 %a to i32
    #dbg_value(i32 %mid, !11, !DIExpression(), !10)
  call void @use(i32 0), !dbg !10
  %big = sext i32 %mid to i64
  ret i64 %big
}

; The result has lost bits that `word` still has.
define i8 @high_bits(i64 %a) !dbg !12 {
  %word = trunc i64 %a to i32
    #dbg_value(i32 %word, !14, !DIExpression(), !13)
  call void @use(i32 0), !dbg !13
  %byte = trunc i32 %word to i8
  ret i8 %byte
}

define float @undone(float %a) !dbg !15 {
  %wide = fpext float %a to double
    #dbg_value(double %wide, !18, !DIExpression(), !16)
  call void @use(i32 0), !dbg !16
  %back = fptrunc double %wide to float
  ret float %back
}

; The source shows all of `%wide` and is there in time, so nothing can go wrong.
define i8 @harmless(i8 %a) !dbg !19 {
  %wide = zext i8 %a to i32
    #dbg_value(i32 %wide, !21, !DIExpression(), !20)
  call void @use(i32 0), !dbg !20
  %back = trunc i32 %wide to i8
  ret i8 %back
}

; The result is there in time, but has lost bits.
define i8 @late_record(i64 %a) !dbg !22 {
  %word = trunc i64 %a to i32
  %byte = trunc i32 %word to i8
    #dbg_value(i32 %word, !24, !DIExpression(), !23)
  call void @use(i32 0), !dbg !23
  ret i8 %byte
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "zero_extended", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "mid", scope: !3, type: !5)
!7 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "big", scope: !3, type: !7)
!9 = distinct !DISubprogram(name: "sign_extended", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!10 = !DILocation(line: 1, scope: !9)
!11 = !DILocalVariable(name: "mid", scope: !9, type: !5)
!12 = distinct !DISubprogram(name: "high_bits", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!13 = !DILocation(line: 1, scope: !12)
!14 = !DILocalVariable(name: "word", scope: !12, type: !5)
!15 = distinct !DISubprogram(name: "undone", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!16 = !DILocation(line: 1, scope: !15)
!17 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!18 = !DILocalVariable(name: "wide", scope: !15, type: !17)
!19 = distinct !DISubprogram(name: "harmless", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!20 = !DILocation(line: 1, scope: !19)
!21 = !DILocalVariable(name: "wide", scope: !19, type: !5)
!22 = distinct !DISubprogram(name: "late_record", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!23 = !DILocation(line: 1, scope: !22)
!24 = !DILocalVariable(name: "word", scope: !22, type: !5)
