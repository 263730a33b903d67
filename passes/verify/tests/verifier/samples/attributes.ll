; From LLVM 15
%hidden = type opaque
attributes #0 = { optnone }
attributes #1 = { noinline "frame-pointer"="all" }

;error: declare void @f(i32 cold) ;; `cold` does not apply to a parameter
;error: declare nocapture ptr @f() ;; does not apply to a result
;error: declare void @f() nonnull ;; does not apply to a function
;error: declare void @f(i32 #1) ;; a group cannot stand on a parameter
;error: attributes #2 = { zeroext } ;; does not apply to a function
;error: attributes #2 = { } ;; cannot be empty
;error: declare noundef void @f() ;; `noundef` applies to a value
;error: declare void @f(ptr zeroext) ;; applies to an integer, not to `ptr`
;error: declare void @f(i32 align 4) ;; applies to a pointer
;fine: declare void @f(<2 x ptr> align 4)
;error: declare void @f(i64 range(i32 0, 4)) ;; an integer of its type
;error: declare void @f(i32 range(i32 4, 4)) ;; must differ
;error: declare void @f(i32 nofpclass(nan)) ;; applies to floats
;error: declare void @f(ptr byval(%hidden)) ;; needs a type with a size
;error: declare void @f(ptr byval(i8) sret(i8)) ;; `byval` and `sret` exclude each other
;fine: declare void @f(ptr inreg sret(i8))
;error: declare void @f(i8 zeroext signext) ;; exclude each other
;error: declare void @f(ptr readonly writeonly) ;; exclude each other
;error: declare void @f(ptr nest, ptr nest) ;; only one parameter can be `nest`
;error: declare void @f(i8, i8, ptr sret(i8)) ;; on the first or second parameter
;error: declare i8 @f(ptr sret(i8)) ;; a function that returns `void`
;error: declare i8 @f(i16 returned) ;; needs the result's type
;error: declare void @f(ptr inalloca(i8), i8) ;; on the last parameter
;error: declare void @f(i8 immarg) ;; is only for intrinsics
;error: declare void @f(ptr align 3) ;; a power of two
;error: declare void @f(ptr dereferenceable(0)) ;; at least one byte
;error: declare void @f(ptr captures(adress)) ;; did you mean `address`?
;fine: declare void @f(ptr captures(address, ret: address, provenance))
;error: declare void @f(ptr initializes((0, 4), (4, 8))) ;; rising ranges that do not touch
;fine: declare void @f(ptr initializes((-4, 0), (4, 8)))
;error: declare void @f(float nofpclass(big)) ;; `big` is none of
;error: declare void @f() memory(stack: read) ;; `stack` is none of
;error: declare void @f() memory() ;; needs an argument
;fine: declare void @f() memory(read, argmem : readwrite)
;error: declare void @f(ptr writable) memory(read) ;; contradicts `writable`
;error: declare void @f(ptr writable) memory(write, argmem: read) ;; contradicts `writable`
;fine: declare void @f(ptr writable) memory(argmem: write)
;error: declare void @f() uwtable(always) ;; is none of sync, async
;error: declare void @f() #0 ;; `optnone` needs `noinline` too
;fine: declare void @f() #0 #1
;fine: declare void @f() #9
;fine: declare void @f() alwaysinline #1  attributes #1 = { cold }
;error: declare void @f() alwaysinline #1 ;; exclude each other
;error: declare void @f() builtin ;; applies only to a call
;error: declare void @f() jumptable ;; needs `unnamed_addr`
;error: declare ptr @f(ptr) allocsize(0) ;; names integer parameters
;error: declare ptr @f(i64) allocsize(0, 0) ;; two different parameters
;error: declare ptr @f() allockind("zeroed") ;; one of alloc, realloc and free
;error: declare void @f() vscale_range(4, 2) ;; must rise
;since 17: declare void @f() vscale_range(3, 4) ;; powers of two
;error: declare void @f() "frame-pointer"="some" ;; not "some"
;error: declare void @f() "no-jump-tables"="yes" ;; not "yes"
;error: declare void @f() "warn-stack-size"="-1" ;; an unsigned number
;since 18: declare void @f() "sign-return-address"="some" ;; not "some"
;since 20: declare void @f() "denormal-fp-math"="flush" ;; not "flush"
;since 16: declare void @f() "aarch64_pstate_sm_enabled" "aarch64_pstate_sm_compatible" ;; exclude each other
;since 20: define void @f(i8 %a) naked { store i8 %a, ptr null  unreachable } ;; cannot use parameters
