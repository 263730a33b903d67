; From LLVM 19
define void @f(i32 %i, ptr %p) !dbg !4 {
entry:
  %a = alloca i32
  %b = alloca i32
  #dbg_declare(ptr %a, !6, !DIExpression(), !7)
  ;fine: #dbg_value(i64 0, !8, !DIExpression(), !7)
  ;fine: #dbg_declare(ptr %p, !8, !DIExpression(DW_OP_deref), !7)
  ;fine: #dbg_value(i32 %i, !8, !DIExpression(DW_OP_LLVM_fragment, 16, 16), !7)
  ;fine: #dbg_value(!{}, !8, !DIExpression(), !7)
  ;fine: #dbg_value(!DIArgList(i32 %i, i32 1), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
  ;fine: #dbg_value(i32 %i, !11, !DIExpression(), !DILocation(scope: !10, inlinedAt: !7))
  ;warning: #dbg_value(i32 %i, !8, !DIExpression(DW_OP_LLVM_fragment, 24, 16), !7) ;; bits 24 to 40 lie outside
  ;warning: #dbg_value(i32 %i, !8, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !7) ;; the whole variable
  ;warning: #dbg_value(i32 %i, !8, !DIExpression(DW_OP_LLVM_fragment, 0, 8, DW_OP_deref), !7) ;; must come last
  ;warning: #dbg_value(i32 %i, !8, !DIExpression(DW_OP_plus_uconst), !7) ;; lacks an argument
  ;warning: #dbg_value(i32 %i, !8, !DIExpression(DW_OP_nop), !7) ;; is not allowed
  ;warning: #dbg_value(i32 %i, !8, !DIExpression(DW_OP_LLVM_entry_value, 1), !7) ;; `swiftasync`
  ;warning: #dbg_value(i32 %i, !8, !DIExpression(DW_OP_plus, DW_OP_stack_value), !7) ;; a debugger cannot evaluate
  ;warning: #dbg_value(!DIArgList(i32 %i), !8, !DIExpression(DW_OP_LLVM_arg, 1), !7) ;; a debugger cannot evaluate
  ;warning: #dbg_value(!DIArgList(i32 %i, i32 1), !8, !DIExpression(), !7) ;; a debugger cannot evaluate
  ;warning: #dbg_declare(ptr %b, !6, !DIExpression(), !7) ;; a debugger cannot tell this from the declare of `%a`
  ;warning: #dbg_declare(float 1.0, !8, !DIExpression(), !7) ;; takes an address
  ;warning: #dbg_value(i32 %i, !5, !DIExpression(), !7) ;; must describe a `!DILocalVariable`
  ;warning: #dbg_value(i32 %i, !8, !5, !7) ;; expected a `!DIExpression`
  ;warning to 22: #dbg_value(i32 %i, !8, !DIExpression(), !5) ;; must be a `!DILocation`
  ;warning: #dbg_value(i32 %i, !11, !DIExpression(), !7) ;; in another subprogram
  ;warning: #dbg_value(i32 %i, !DILocalVariable(name: "j", arg: 1, scope: !4), !DIExpression(), !7) ;; is parameter 1 too
  ;warning: #dbg_label(!8, !7) ;; must describe a `!DILabel`
  ;warning: #dbg_assign(i32 %i, !8, !DIExpression(), !5, ptr %b, !DIExpression(), !7) ;; must be a `!DIAssignID`
  ;error: call void @llvm.dbg.value(metadata i32 %i, metadata !8, metadata !DIExpression()), !dbg !7 ;; cannot be mixed
  ;warning: call void @g() ;; needs a `!dbg` location
  ;warning: store i32 0, ptr %a, !dbg !DILocation(scope: !10) ;; the subprogram of another function
  ;warning: %r = load i32, ptr %a, !DIAssignID !12 ;; assigns nothing
  br label %next
next:
  ;warning: #dbg_value(i32 %i, !8, !DIExpression(), !7) ;; cannot stand before a phi
  %same = phi i32 [ %i, %entry ]
  ret void
}

define void @g() !dbg !10 {
  ret void
}

;warning: define void @h() !dbg !4 { ret void } ;; `!4` already describes `@f`
;warning: define void @h() !dbg !5 { ret void } ;; must be a `distinct !DISubprogram`
;warning: declare !dbg !10 void @h() ;; that is not `distinct`
;warning: @v = global i8 0, !dbg !5 ;; must be a `!DIGlobalVariableExpression`
;warning: !llvm.dbg.cu = !{!1} ;; lists only compile units
;warning: !llvm.dbg.sp = !{!4} ;; a reserved name

; LLVM looks only at nodes that are used, so each of these hangs from a function.
;warning: define void @h() !dbg !20 { ret void }  !20 = distinct !DISubprogram(type: !DISubroutineType(types: !{}), name: "h") ;; needs a `unit`
;warning: define void @h() !dbg !20 { ret void }  !20 = distinct !DISubprogram(type: !DISubroutineType(types: !{}), unit: !0, line: 3) ;; a line needs a `file`
;warning: define void @h() !dbg !20 { ret void }  !20 = distinct !DISubprogram(unit: !0, type: !5) ;; `type` must be a `!DISubroutineType`
;warning: define void @h() !dbg !20 { ret void }  !20 = distinct !DISubprogram(type: !DISubroutineType(types: !{}), unit: !0, retainedNodes: !{!{}}) ;; `!{}` in `retainedNodes` must be
;warning: define void @h() !dbg !20 { ret void }  !20 = distinct !DISubprogram(type: !DISubroutineType(types: !{}), unit: !0, retainedNodes: !{!8}) ;; outside this subprogram
;warning: define void @h() !dbg !20 { ret void }  !20 = distinct !DISubprogram(type: !DISubroutineType(types: !{}), unit: !21)  !21 = distinct !DICompileUnit(language: DW_LANG_C, file: !1) ;; is not listed
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, unit: !0) void @h() ;; a declaration has no `unit`
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, scope: !DILexicalBlock(scope: !1)) void @h() ;; a subprogram or a lexical block
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, scope: !DILexicalBlock(scope: !4, column: 2)) void @h() ;; a column needs a line
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, scope: !DIBasicType(tag: DW_TAG_member)) void @h() ;; cannot have the tag
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, scope: !DICompositeType(tag: DW_TAG_array_type)) void @h() ;; needs a `baseType`
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, scope: !DICompositeType(tag: DW_TAG_class_type, rank: 1)) void @h() ;; only an array
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, scope: !DICompositeType(tag: DW_TAG_class_type, elements: !{null})) void @h() ;; `null` in `elements`
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, scope: !DIDerivedType(tag: DW_TAG_typedef, baseType: !1)) void @h() ;; `baseType` must be a type
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, scope: !DIDerivedType(tag: DW_TAG_typedef, baseType: !5, dwarfAddressSpace: 1)) void @h() ;; only a pointer
;warning: declare !dbg !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, file: !DIFile(filename: "a", directory: "", checksumkind: CSK_MD5, checksum: "00")) void @h() ;; 32 hexadecimal digits
;warning: @v = global i8 0, !dbg !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "v"), expr: !DIExpression()) ;; needs a `type`

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(type: !DISubroutineType(types: !{}), name: "f", spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "i", arg: 1, scope: !4, type: !5)
!7 = !DILocation(line: 1, scope: !4)
!8 = !DILocalVariable(name: "x", scope: !4, type: !5)
!10 = distinct !DISubprogram(type: !DISubroutineType(types: !{}), name: "g", spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "y", scope: !10, type: !5)
!12 = distinct !DIAssignID()
