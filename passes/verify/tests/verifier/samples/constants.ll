; From LLVM 15
%pair = type { i32, ptr }
%hidden = type opaque
@g = global i32 0
@far = addrspace(1) global i32 0
declare void @llvm.trap()
declare void @declared()

;error: @c = global [3 x i8] c"ab" ;; this string has type `[2 x i8]`, not `[3 x i8]`
;fine: @c = global [3 x i8] c"\C3\A9\\"
;error: @c = global [2 x i8] [i8 1] ;; has 2 elements, not 1
;error: @c = global [2 x i8] [i8 1, i16 2] ;; element 1 has type `i16`, not `i8`
;error: @c = global <2 x i8> [i8 1, i8 2] ;; is not written so
;error: @c = global %pair { i32 1, i32 2 } ;; element 1 has type `i32`, not `ptr`
;error: @c = global %pair <{ i32 1, ptr null }> ;; is not written so
;error: @c = global %hidden { i32 1 } ;; is not written so
;fine: @c = global [1 x %pair] [%pair { i32 1, ptr @g }]
;fine: @c = global [0 x i8] []
;error: @c = global i32 1.0 ;; is not a constant of type `i32`
;error: @x = global float 0x3FB999999999999A ;; not a constant of type `float`
;error: @c = global ptr @far ;; `@far` is in address space 1, not 0
;error: @c = global ptr @missing ;; undefined global `@missing`
;error: @c = global ptr @llvm.trap ;; an intrinsic can only be called
;error: @c = global i32 ptrtoint (ptr @g to i64) ;; this expression has type `i64`, not `i32`
;error: @c = global ptr bitcast (ptr addrspace(1) @far to ptr) ;; keeps the address space
;error: @c = global i32 add (i32 1, i64 2) ;; expected `i32`, not `i64`
;error: @c = global ptr getelementptr (%pair, ptr @g, i32 0, i32 2) ;; has no field 2
;error: @c = global ptr dso_local_equivalent @g ;; takes a function
;error: @c = global ptr blockaddress(@declared, %b) ;; only a function definition has blocks
;error: @c = global <2 x i8> splat (i16 1) ;; this expression has type `<2 x i16>`
;error: @c = global ptr ptrauth (ptr @g, i64 0) ;; `ptrauth` takes a pointer
;error: @c = global i32 udiv (i32 4, i32 2) ;; `udiv` is no constant expression
;since 16: @c = global float fneg (float 1.0) ;; `fneg` is no constant expression
;since 17: @c = global i8 select (i1 true, i8 1, i8 2) ;; `select` is no constant expression
;since 18: @c = global i8 and (i8 1, i8 2) ;; `and` is no constant expression
;since 18: @c = global i8 lshr (i8 1, i8 2) ;; `lshr` is no constant expression
;since 18: @c = global i16 zext (i8 1 to i16) ;; `zext` is no constant expression
;since 18: @c = global float sitofp (i8 1 to float) ;; `sitofp` is no constant expression
;since 19: @c = global i1 icmp eq (ptr @g, ptr null) ;; `icmp` is no constant expression
;since 19: @c = global i8 shl (i8 1, i8 2) ;; `shl` is no constant expression
;since 21: @c = global i8 mul (i8 1, i8 2) ;; `mul` is no constant expression
;since 20: %self = type { i8, [2 x %self] } ;; `%self` contains itself
;fine: %list = type { i8, %list* }
;error: %bad = type <0 x i8> ;; a vector has from 1

define void @f() {
  ;error: store ptr @far, ptr @g ;; `@far` is in address space 1, not 0
  ;error: store ptr @llvm.trap, ptr @g ;; an intrinsic can only be called
  ;error: store ptr asm "", "", ptr @g ;; inline assembly can only be called
  ;error: store <2 x i8> <i8 1>, ptr @g ;; has 2 elements, not 1
  ret void
}
