; From LLVM 15
declare i32 @print(ptr, ...)
declare void @g(i32)
declare fastcc void @fast(i32)

define void @f(ptr %p, i32 %i, ptr addrspace(1) %far) {
  %slot = alloca i32
  ;fine: call i32 (ptr, ...) @print(ptr %p, i32 %i, double 1.0)
  ;fine: call i64 @g(ptr %p, ptr %p)
  ;error: call i32 (ptr, ...) @print() ;; expected at least 1 argument, not 0
  ;error: call void (i32) @g(i32 1, i32 2) ;; expected 1 argument, not 2
  ;error: call i32 (ptr, ...) @print(i32 %i) ;; expected `ptr` here, not `i32`
  ;error: call void %i() ;; the callee has type `i32`, not `ptr`
  ;error: call void %far() ;; the callee has type `ptr addrspace(1)`
  ;fine: call addrspace(1) void %far()
  ;error: call addrspace(1) void @g(i32 0) ;; `@g` is in address space 0, not 1
  ;error: call void @missing() ;; undefined global `@missing`
  ;error: call void %p(token none) ;; only an intrinsic takes `token`
  ;error: call void %p(metadata !"a") ;; only an intrinsic takes `metadata`
  ;error: %r = call token %p() ;; only an intrinsic returns `token`
  ;error: call fast void @g(i32 0) ;; fast-math flags need
  ;error: call void @g(i32 0) speculatable ;; only if its callee is
  ;error: call void @g(i32 0) align 4 ;; does not apply to a call
  ;error: call void @g(i32 nonnull 0) ;; `nonnull` applies to a pointer, not to `i32`
  ;error: call void @g(i32 immarg 0) ;; is only for intrinsics
  ;error: call void %p(ptr elementtype(i8) %p) ;; is only for calls of intrinsics
  ;error: call void %p(ptr inalloca(i32) %slot) ;; needs an `alloca inalloca`
  ;error: call void %p(ptr preallocated(i32) %p) ;; needs its bundle
  ;error: call i32 (ptr, ...) @print(ptr %p, ptr sret(i8) %p) ;; cannot be passed through `...`
  ;since 21: call amdgpu_kernel void %p() ;; is never called
  ;error: call void @g(i32 0) [ "deopt"(), "deopt"() ] ;; this bundle is repeated
  ;fine: call void @g(i32 0) [ "ours"(), "ours"(i32 %i) ]
  ;error: call void %p() [ "cfguardtarget"() ] ;; takes one value
  ;since 16: call void %p() [ "kcfi"(i32 %i) ] ;; takes one `i32` constant
  ;error: call void @g(i32 0) [ "ptrauth"(i32 0, i64 0) ] ;; on an indirect call
  ;error: call void @g(i32 0, ...) ;; `...` ends the arguments of a `musttail` call

  ;fine: %r = call { i32, i32 } asm "", "=&r,=*m,={ax},0,r|m,~{memory}"(ptr elementtype(i8) %p, i32 0, i32 %i)
  ;error: call void asm "", "=r"(i32 %i) ;; the constraints take 0 arguments, not 1
  ;error: %r = call i32 asm "", ""() ;; the number of outputs, 0
  ;error: %r = call i32 asm "", "=r,=r"() ;; the number of outputs, 2
  ;error: %r = call i32 asm "", "r,=r"(i32 0) ;; outputs, inputs, then clobbers
  ;error: call void asm "", "~memory"() ;; `~memory` is not a constraint
  ;error: call void asm "", "0"(i32 0) ;; `0` is not a constraint
  ;error: call void asm "", "*m"(ptr %p) ;; takes a pointer with an `elementtype`
  ;error: call void asm "", "r"(ptr elementtype(i8) %p) ;; needs a constraint with `*`
  ;error: call void asm "", "!i"() ;; 1 `!` constraints for 0 indirect labels
  ret void
  ;fine: a: callbr void asm "", "!i"() to label %a [label %b]  b: ret void
  ;error: a: callbr void asm "", ""() to label %a [label %b]  b: ret void ;; 0 `!` constraints for 1
  ;error: a: callbr void @g(i32 0) to label %a [] ;; `callbr` calls inline assembly
}

;fine: define void @t(i32 %i) { musttail call void @g(i32 %i)  ret void }
;fine: define i32 @t(ptr %p, ...) { %r = musttail call i32 (ptr, ...) @print(ptr %p, ...)  ret i32 %r }
;fine: define tailcc void @t(ptr %p) { musttail call tailcc void %p(i8 0, i8 0)  ret void }
;error: define void @t(i32 %i) { musttail call void @g(i32 %i)  unreachable } ;; followed by a `ret`
;error: define void @t(i64 %i) { musttail call void @g(i32 0)  ret void } ;; the same parameter types
;error: define void @t(i32 %i) { musttail call fastcc void @fast(i32 0)  ret void } ;; the same calling convention
;error: define void @t(i32 inreg %i) { musttail call void @g(i32 0)  ret void } ;; attributes for passing
;error: define tailcc void @t(ptr inreg %p) { musttail call tailcc void %p()  ret void } ;; rules out `inreg`
