; passes: mem2reg
; passes: mem2reg<naive>
; What becomes of a declare depends on its expression and on the size of what is stored.

define i32 @no_expression(i32 %a) !dbg !3 {
  %slot = alloca i32
    #dbg_declare(ptr %slot, !6, !DIExpression(), !4)
  store i32 %a, ptr %slot
  %v = load i32, ptr %slot
  ret i32 %v
}

; The slot holds the address of a variable that is wider than an address.
define void @lone_deref(ptr %p) !dbg !7 {
  %slot = alloca ptr
    #dbg_declare(ptr %slot, !10, !DIExpression(DW_OP_deref), !8)
  store ptr %p, ptr %slot
  call void @use(i32 0), !dbg !8
  ret void
}

; The slot holds the address of the variable's address, as for what a Rust closure borrows.
define void @two_derefs(ptr %p) !dbg !24 {
  %slot = alloca ptr
    #dbg_declare(ptr %slot, !26, !DIExpression(DW_OP_deref, DW_OP_deref), !25)
  store ptr %p, ptr %slot
  call void @use(i32 0), !dbg !25
  ret void
}

define void @other_deref(ptr %p) !dbg !11 {
  %slot = alloca ptr
    #dbg_declare(ptr %slot, !13, !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 8), !12)
  store ptr %p, ptr %slot
  %first = load i64, ptr %p
  call void @use(i32 0), !dbg !12
  ret void
}

define void @offset(i64 %a) !dbg !14 {
  %slot = alloca i64
    #dbg_declare(ptr %slot, !16, !DIExpression(DW_OP_plus_uconst, 4), !15)
  store i64 %a, ptr %slot
  call void @use(i32 0), !dbg !15
  ret void
}

define void @narrow_store(i32 %a) !dbg !17 {
  %slot = alloca i64
    #dbg_declare(ptr %slot, !20, !DIExpression(), !18)
  store i32 %a, ptr %slot
  call void @use(i32 0), !dbg !18
  ret void
}

define void @fragment(i32 %a) !dbg !21 {
  %slot = alloca i32
    #dbg_declare(ptr %slot, !23, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !22)
  store i32 %a, ptr %slot
  call void @use(i32 0), !dbg !22
  ret void
}

declare void @use(i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "no_expression", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "x", scope: !3, type: !5)
!7 = distinct !DISubprogram(name: "lone_deref", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILocation(line: 1, scope: !7)
!9 = !DIBasicType(name: "__int128", size: 128, encoding: DW_ATE_signed)
!10 = !DILocalVariable(name: "wide", scope: !7, type: !9)
!11 = distinct !DISubprogram(name: "other_deref", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "field", scope: !11, type: !5)
!14 = distinct !DISubprogram(name: "offset", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!15 = !DILocation(line: 1, scope: !14)
!16 = !DILocalVariable(name: "high", scope: !14, type: !5)
!17 = distinct !DISubprogram(name: "narrow_store", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!18 = !DILocation(line: 1, scope: !17)
!19 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!20 = !DILocalVariable(name: "big", scope: !17, type: !19)
!21 = distinct !DISubprogram(name: "fragment", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!22 = !DILocation(line: 1, scope: !21)
!23 = !DILocalVariable(name: "pair", scope: !21, type: !19)
!24 = distinct !DISubprogram(name: "two_derefs", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!25 = !DILocation(line: 1, scope: !24)
!26 = !DILocalVariable(name: "borrowed", scope: !24, type: !5)
