; From LLVM 15
%hidden = type opaque
declare void @throws(ptr swifterror)

define void @f(ptr %p, i32 %i, ptr swifterror %error) {
  %slot = alloca ptr
  ;error: %r = alloca %hidden ;; cannot `alloca` `%hidden`: it has no size
  ;error: %r = alloca { i8, <vscale x 1 x i8> } ;; it has no size
  ;error: %r = alloca i8, float 1.0 ;; a count cannot be `float`
  ;error: %r = alloca i8, align 3 ;; an alignment is a power of two
  ;error: %r = alloca i8, align 8589934592 ;; the largest alignment
  ;error: %r = alloca i8, addrspace(0), align 1 ;; a metadata attachment
  ;error: %r = load i8, ptr %p, !a !{}, align 1 ;; a metadata attachment
  ;error: %r = alloca swifterror i8 ;; holds one pointer
  ;error: %r = load %hidden, ptr %p ;; it has no size
  ;error: %r = load i8, i32 %i ;; expected a pointer, not `i32`
  ;error: store i8 0, i32 %i ;; expected a pointer, not `i32`
  ;error: store token none, ptr %p ;; it has no size
  ;error: %r = load i8, ptr %p acquire, align 1 ;; an ordering needs `load atomic`
  ;error: %r = load atomic i8, ptr %p, align 1 ;; needs one ordering
  ;error: %r = load atomic i8, ptr %p acquire ;; needs an `align`
  ;error: %r = load atomic i8, ptr %p release, align 1 ;; `load` cannot be `release`
  ;error: store atomic i8 0, ptr %p acquire, align 1 ;; `store` cannot be `acquire`
  ;error: %r = load atomic i24, ptr %p acquire, align 4 ;; 1, 2, 4, … bytes
  ;error: %r = load atomic { i8 }, ptr %p acquire, align 4 ;; an integer, a float or a pointer
  ;before 22: %r = load atomic <2 x i8>, ptr %p acquire, align 4 ;; takes no vector
  ;error: fence monotonic ;; `fence` cannot be `monotonic`
  ;fine: fence syncscope("agent") acq_rel
  ;error: %r = cmpxchg ptr %p, i32 0, i32 1 seq_cst ;; needs two orderings
  ;error: %r = cmpxchg ptr %p, i32 0, i32 1 seq_cst release ;; on failure cannot be `release`
  ;error: %r = cmpxchg ptr %p, i32 0, i64 1 seq_cst seq_cst ;; the new value must be `i32`
  ;error: %r = cmpxchg ptr %p, float 0.0, float 1.0 seq_cst seq_cst ;; an integer or a pointer
  ;fine: %r = cmpxchg weak volatile ptr %p, ptr null, ptr %p monotonic seq_cst
  ;error: %r = atomicrmw add ptr %p, float 1.0 seq_cst ;; takes an integer
  ;error: %r = atomicrmw fadd ptr %p, i32 1 seq_cst ;; takes a float
  ;error: %r = atomicrmw xchg ptr %p, i32 1 unordered ;; cannot be `unordered`
  ;before 19: %r = atomicrmw fadd ptr %p, <2 x half> undef seq_cst ;; takes no vector
  ;error: store ptr %error, ptr %p ;; cannot be used as a value
  ;error: call void @throws(ptr swifterror %slot) ;; must be a `swifterror` slot
  ;fine: call void @throws(ptr swifterror %error)
  ret void
}
