; passes: mem2reg

define i32 @address_kept_in_a_slot(i32 %a) noinline optnone !dbg !3 {
  %x = alloca i32
  %p = alloca ptr
    #dbg_declare(ptr %x, !6, !DIExpression(), !4)
    #dbg_declare(ptr %p, !8, !DIExpression(), !4)
  call void @llvm.lifetime.start.p0(i64 4, ptr %x)
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 %a, ptr %q
  %v = load i32, ptr %x
  call void @llvm.lifetime.end.p0(i64 4, ptr %x)
  ret i32 %v
}

define void @stays(ptr %out) !dbg !9 {
  %escapes = alloca i32
  %volatile = alloca i32
  %punned = alloca i32
  %parts = alloca [2 x i32]
  store ptr %escapes, ptr %out
  store volatile i32 0, ptr %volatile
  store i32 0, ptr %punned
  %f = load float, ptr %punned
  %second = getelementptr i32, ptr %parts, i64 1
  ret void
}

; The second store has no assign, and the third assign has lost its value.
define void @assigns(i32 %a, i32 %b) !dbg !11 {
  %s = alloca i32, !DIAssignID !13
    #dbg_assign(i1 poison, !14, !DIExpression(), !13, ptr %s, !DIExpression(), !12)
  store i32 %a, ptr %s, !DIAssignID !15
    #dbg_assign(i32 %a, !14, !DIExpression(), !15, ptr %s, !DIExpression(), !12)
  call void @use(i32 1), !dbg !12
  store i32 7, ptr %s
  call void @use(i32 2), !dbg !12
  store i32 %b, ptr %s, !DIAssignID !16
    #dbg_assign(i32 poison, !14, !DIExpression(), !16, ptr %s, !DIExpression(), !12)
  call void @use(i32 3), !dbg !12
  ret void
}

declare void @use(i32)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "address_kept_in_a_slot", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "x", scope: !3, type: !5)
!7 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!8 = !DILocalVariable(name: "p", scope: !3, type: !7)
!9 = distinct !DISubprogram(name: "stays", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!10 = !DILocation(line: 1, scope: !9)
!11 = distinct !DISubprogram(name: "assigns", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = distinct !DIAssignID()
!14 = !DILocalVariable(name: "x", scope: !11, type: !5)
!15 = distinct !DIAssignID()
!16 = distinct !DIAssignID()
