; From LLVM 13
@g = global [2 x i8] zeroinitializer
declare void @callee(i8)
!0 = !DIBasicType()

define void @f(i8 %i, float %x, i8* %p, float* %q) {
  ;before 15: %r = atomicrmw fmax float* %q, float %x seq_cst ;; `fmax` needs LLVM 15
  ;before 16: %r = atomicrmw uinc_wrap i8* %p, i8 %i seq_cst ;; `uinc_wrap` needs LLVM 16
  ;before 20: %r = atomicrmw usub_sat i8* %p, i8 %i seq_cst ;; `usub_sat` needs LLVM 20
  ;before 21: %r = atomicrmw fmaximum float* %q, float %x seq_cst ;; `fmaximum` needs LLVM 21
  ;before 14: %r = alloca i8, align 1073741824 ;; too large
  ;before 18: %r = zext nneg i8 %i to i16 ;; `nneg` needs LLVM 18
  ;before 18: %r = or disjoint i8 %i, 1 ;; `disjoint` needs LLVM 18
  ;before 18: %r = add <2 x i8> splat (i8 1), undef ;; `splat` needs LLVM 18
  ;before 19: %r = uitofp nneg i8 %i to float ;; `uitofp nneg` needs LLVM 19
  ;before 19: %r = trunc nuw i8 %i to i1 ;; `trunc nuw` needs LLVM 19
  ;before 19: %r = getelementptr nuw i8, i8* %p, i8 1 ;; `getelementptr nuw` needs LLVM 19
  ;before 18: call void @llvm.trap() ;; undefined global `@llvm.trap`
  ;before 20: %r = icmp samesign ult i8 %i, 1 ;; `samesign` needs LLVM 20
  ;before 20: %r = fpext fast float %x to double ;; `fast` needs LLVM 20
  ;before 22: %r = ptrtoaddr i8* %p to i64 ;; `ptrtoaddr` needs LLVM 22
  ;since 14: call void asm "", "*m"(i8* %p) ;; an `elementtype`
  ret void
}

;since 20: declare void @h(x86_mmx) ;; `x86_mmx` was removed in LLVM 20
;since 18: declare webkit_jscc void @h() ;; `webkit_jscc` was removed in LLVM 18
;since 19: @c = global i8* getelementptr ([2 x i8], [2 x i8]* @g, i32 0, inrange i32 1) ;; `inrange` was removed
;before 19: @c = global i8* getelementptr inrange(0, 1) ([2 x i8], [2 x i8]* @g, i32 0, i32 1) ;; needs LLVM 19
;before 16: declare void @h(target("a")) ;; `target(…)` needs LLVM 16
;before 16: declare void @h(i8 addrspace("A")*) ;; needs LLVM 16
;before 15: declare void @h() uwtable(sync) ;; `uwtable(…)` needs LLVM 15
;before 20: /* note */ declare void @h() ;; needs LLVM 20
;before 14: @c = global void (i8)* no_cfi @callee ;; needs LLVM 14
;before 15: @c = global i8 0, no_sanitize_address ;; needs LLVM 15
;before 18: @c = global i8 0, code_model "small" ;; needs LLVM 18
;before 17: declare void @h(float nofpclass(nan)) ;; needs LLVM 17
;before 19: declare void @h(i8 range(i8 0, 2)) ;; needs LLVM 19
;before 20: declare void @h(i8 noext) ;; needs LLVM 20
;before 15: declare void @h(i8* allocptr) ;; needs LLVM 15
;before 18: declare void @h(i8* writable) ;; needs LLVM 18
;before 18: declare void @h(i8* dead_on_unwind) ;; needs LLVM 18
;before 19: declare void @h(i8* initializes((0, 1))) ;; needs LLVM 19
;before 20: declare void @h(i8* captures(none)) ;; needs LLVM 20
;before 21: declare void @h(i8* dead_on_return) ;; needs LLVM 21
;before 14: declare void @h() disable_sanitizer_instrumentation ;; needs LLVM 14
;before 15: declare void @h() nosanitize_bounds ;; needs LLVM 15
;before 16: declare void @h() memory(none) ;; needs LLVM 16
;before 16: declare void @h() skipprofile ;; needs LLVM 16
;before 18: declare void @h() optdebug ;; needs LLVM 18
;before 18: declare void @h() coro_only_destroy_when_complete ;; needs LLVM 18
;before 19: declare void @h() hybrid_patchable ;; needs LLVM 19
;before 20: declare void @h() nodivergencesource ;; needs LLVM 20
;before 20: declare void @h() coro_elide_safe ;; needs LLVM 20
;before 20: declare void @h() sanitize_realtime ;; needs LLVM 20
;before 20: declare void @h() sanitize_type ;; needs LLVM 20
;before 22: declare void @h() nocreateundeforpoison ;; needs LLVM 22
;before 17: declare amdgpu_cs_chain void @h() ;; needs LLVM 17
;before 18: declare graalcc void @h() ;; needs LLVM 18
;before 18: declare m68k_rtdcc void @h() ;; needs LLVM 18
;before 19: declare preserve_nonecc void @h() ;; needs LLVM 19
;before 19: declare riscv_vector_cc void @h() ;; needs LLVM 19
;before 19: declare aarch64_sme_preservemost_from_x1 void @h() ;; needs LLVM 19
;before 21: declare riscv_vls_cc(32) void @h() ;; needs LLVM 21
;before 14: !1 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !0, annotations: !{}) ;; has no field `annotations`
;before 15: !1 = !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, targetFuncName: "a") ;; has no field `targetFuncName`
;before 16: !1 = distinct !DIAssignID() ;; there is no `!DIAssignID`
;before 19: !1 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !0, ptrAuthKey: 1) ;; has no field
;before 20: !1 = !DIBasicType(num_extra_inhabitants: 1) ;; has no field
;before 20: !1 = !DICompositeType(tag: DW_TAG_class_type, specification: !0) ;; has no field
;before 21: !1 = !DICompositeType(tag: DW_TAG_class_type, enumKind: 0) ;; has no field
;before 21: !1 = !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: 0, keyInstructions: true) ;; has no field
;before 21: !1 = !DISubrangeType() ;; there is no `!DISubrangeType`
;before 21: !1 = !DIBasicType(size: !DIExpression()) ;; takes a number of bits
;before 22: !1 = !DIBasicType(dataSize: 1) ;; has no field
