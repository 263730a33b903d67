; From LLVM 19
declare i32 @llvm.umin.i32(i32, i32)
declare void @llvm.ours(i32 immarg)
declare void @llvm.x86.sse.sfence()
declare void @llvm.arm.hint(i32)
declare i32 @llvm.arm.mrc(i32 immarg, i32 immarg, i32 immarg, i32 immarg, i32 immarg)
declare i32 @personality(...)
;fine to 22: declare void @llvm.smax.i8(ptr)
;error: define void @llvm.trap() { ret void } ;; an intrinsic cannot be defined
;error: declare void @llvm.theirs(i32 immarg signext) ;; goes with no other attribute

define void @f(ptr %p, i32 %i, i1 %c, float %x, <4 x i32> %v, <4 x i1> %m) personality ptr @personality {
  %slot = alloca i32
  ;fine: %r = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %v, <4 x i32> %v)
  ;error: %r = call i32 @llvm.smax.i32(i32 %i, i64 0) ;; `llvm.smax` takes `i32` here
  ;error: %r = call i32 @llvm.smax.i32(i32 %i) ;; the arguments do not fit `llvm.smax`: anyint (T0, T0)
  ;error: %r = call float @llvm.smax.f32(float %x, float %x) ;; the result does not fit
  ;error: %r = call i8 @llvm.umin.i32(i8 0, i8 0) ;; the callee has type `i32 (i32, i32)`
  ;error: %r = call i32 @llvm.smaxx.i32(i32 %i, i32 %i) ;; did you mean `@llvm.smax.i32`?
  ;error: %r = call i32 @llvm.ctlz.i32(i32 %i, i1 %c) ;; `llvm.ctlz` takes a literal here
  ;error: call void @llvm.ours(i32 %i) ;; takes a literal here
  ;error: %r = call i32 @llvm.arm.mrc(i32 0, i32 %i, i32 0, i32 0, i32 0) ;; takes a literal here
  ;fine: %r = call i32 @llvm.ctlz.i32(i32 %i)
  ;fine: call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %p, i32 %i, i32 1, i1 false)
  ;fine: %r = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 %i)
  ;error: %r = call { i32, i32 } @llvm.sadd.with.overflow.i32(i32 %i, i32 %i) ;; the result does not fit
  ;fine: call void @llvm.lifetime.start.p0(i64 4, ptr %p)
  ;before 22: call void @llvm.lifetime.start.p0(ptr %slot) ;; the arguments do not fit
  ;error: call void @llvm.lifetime.start.p0(ptr %p) ;; expected an `alloca` or `poison`
  ;since 22: %r = call i1 @llvm.coro.end(ptr null, i1 false, token none) ;; returns `void`
  ;error: %r = call i8 @llvm.bswap.i8(i8 0) ;; an even number of bytes
  ;error: %r = call i1 @llvm.scmp.i1.i32(i32 %i, i32 %i) ;; at least two bits
  ;error: %r = call i32 @llvm.smul.fix.i32(i32 %i, i32 %i, i32 32) ;; a scale that fits
  ;fine: %r = call i32 @llvm.umul.fix.i32(i32 %i, i32 %i, i32 32)
  ;error: %r = call i1 @llvm.is.fpclass.f32(float %x, i32 1024) ;; a mask of ten bits
  ;error: call void @llvm.prefetch.p0(ptr %p, i32 2, i32 0, i32 1) ;; 0 to read or 1 to write
  ;error: %r = call ptr @llvm.ptrmask.p0.i32(ptr %p, i32 %i) ;; the mask must have 64 bits
  ;error: %r = call i32 @llvm.vector.reduce.fmax.v4i32(<4 x i32> %v) ;; a vector of floats
  ;error: %r = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 1) ;; a multiple of
  ;error: %r = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 4) ;; inside the whole
  ;fine: %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 4, <4 x i1> %m, <4 x i32> %v)
  ;before 22: call i32 @llvm.masked.store.v4i32.p0(<4 x i32> %v, ptr %p, i32 4, <4 x i1> %m) ;; the result does not fit
  ;error: %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 3, <4 x i1> %m, <4 x i32> %v) ;; a power of two
  ;error: %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 0, <4 x i1> %m, <4 x i32> %v) ;; a power of two
  ;error: %r = call <4 x i32> @llvm.vp.add.v4i32(<4 x i32> %v, <4 x i32> %v, <2 x i1> undef, i32 %i) ;; takes `<4 x i1>` here
  ;error: %r = call <4 x i8> @llvm.vp.zext.v4i8.v4i32(<4 x i32> %v, <4 x i1> %m, i32 %i) ;; makes an integer wider
  ;error: %r = call <4 x i32> @llvm.matrix.transpose.v4i32(<4 x i32> %v, i32 2, i32 3) ;; each row and column
  ;error: %r = call float @llvm.experimental.constrained.sqrt.f32(float %x, metadata !"round.up", metadata !"fpexcept.strict") ;; round.upward
  ;fine: %r = call float @llvm.experimental.constrained.trunc.f32(float %x, metadata !"fpexcept.strict")
  ;error: call void @llvm.memset.element.unordered.atomic.p0.i32(ptr align 2 %p, i8 0, i32 4, i32 4) ;; an `align` of at least
  ;error: call void @llvm.gcroot(ptr %slot, ptr null) ;; needs a function with a `gc`
  ;error: call void @llvm.stackprotector(ptr %p, ptr %p) ;; expected an `alloca`
  ;error: call void (...) @llvm.localescape()  call void (...) @llvm.localescape() ;; is called once
  ;error: call void (i1, ...) @llvm.experimental.guard(i1 %c) ;; needs a `"deopt"` bundle
  ;error: %r = call i32 @llvm.experimental.gc.result.i32(token none) ;; the token of a statepoint
  ;fine: call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %p), "cold"() ]
  ;error: call void @llvm.assume(i1 true) [ "align"(ptr %p) ] ;; an alignment and perhaps an offset
  ;error: call void @llvm.assume(i1 true) [ "ours"(ptr %p) ] ;; is no attribute
  ;since 22: call void @llvm.assume(i1 %c) [ "nonnull"(ptr %p) ] ;; the condition is `true`
  ret void
  ;error: a: invoke void @llvm.trap() to label %a unwind label %b  b: landingpad i8 cleanup  ret void ;; cannot be invoked
  ;fine: a: invoke void @llvm.donothing() to label %a unwind label %b  b: landingpad i8 cleanup  ret void
}

;fine: define void @g(ptr %p) gc "statepoint-example" { %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (i8)) %p, i32 1, i32 0, i8 1, i32 0, i32 0)  ret void }
;error: define void @g(ptr %p) gc "statepoint-example" { %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (i8)) %p, i32 0, i32 0, i32 0, i32 0)  ret void } ;; the number of the target's arguments
