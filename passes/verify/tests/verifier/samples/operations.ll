; From LLVM 15
%pair = type { i32, float }
%hidden = type opaque

define void @f(i32 %i, i64 %l, float %x, ptr %p, i1 %c, <4 x i32> %v, <2 x ptr> %ps, %pair %s) {
  ;error: %r = add float %x, %x ;; `add` takes integers, not `float`
  ;error: %r = fmul i32 %i, %i ;; `fmul` takes floats
  ;error: %r = fneg <4 x i32> %v ;; `fneg` takes floats
  ;error: %r = add i32 %i, %l ;; `%l` has type `i64`, not `i32`
  ;error: %r = icmp eq float %x, %x ;; takes integers or pointers
  ;error: %r = icmp oeq i32 %i, %i ;; `oeq` is not a predicate of `icmp`
  ;error: %r = fcmp slt float %x, %x ;; `slt` is not a predicate of `fcmp`
  ;fine: %r = fcmp true float %x, %x
  ;fine: %r = icmp ult <2 x ptr> %ps, zeroinitializer
  ;error: %r = trunc i32 %i to i32 ;; makes an integer narrower
  ;error: %r = zext i64 %l to i32 ;; makes an integer wider
  ;error: %r = sext <4 x i32> %v to <2 x i64> ;; keeps the number of lanes
  ;error: %r = fpext float %x to half ;; makes a float wider
  ;error: %r = fptrunc half 1.0 to bfloat ;; makes a float narrower
  ;error: %r = fptosi i32 %i to i32 ;; turns a float into an integer
  ;error: %r = ptrtoint i32 %i to i64 ;; turns a pointer into an integer
  ;error: %r = addrspacecast ptr %p to ptr ;; another address space
  ;error: %r = bitcast i32 %i to double ;; keeps the number of bits
  ;error: %r = bitcast ptr %p to i64 ;; between pointers and other types
  ;error: %r = bitcast ptr %p to ptr addrspace(1) ;; keeps the address space
  ;error: %r = bitcast %pair %s to i64 ;; takes scalars and vectors
  ;fine: %r = bitcast <4 x i32> %v to fp128
  ;fine: %r = bitcast ptr %p to <1 x ptr>
  ;error: %r = ptrtoaddr ptr %p to i32 ;; an address is an `i64`
  ;error: %r = select i32 %i, i32 %i, i32 %i ;; expected `i1`, not `i32`
  ;error: %r = select i1 %c, i32 %i, i64 %l ;; expected `i32`, not `i64`
  ;error: %r = select <2 x i1> undef, <4 x i32> %v, <4 x i32> %v ;; expected `<4 x i1>`
  ;error: %r = select i1 %c, token none, token none ;; a token cannot be selected
  ;error: %r = select fast i1 %c, i32 %i, i32 %i ;; fast-math flags need
  ;fine: %r = select nnan i1 %c, [2 x float] undef, [2 x float] undef
  ;error: %r = extractelement i32 %i, i32 0 ;; expected a vector
  ;error: %r = extractelement <4 x i32> %v, float %x ;; the index of a lane
  ;error: %r = insertelement <4 x i32> %v, i64 %l, i32 0 ;; expected `i32`, not `i64`
  ;fine: %r = extractelement <4 x i32> %v, i8 9
  ;error: %r = shufflevector <4 x i32> %v, <4 x i32> %v, <4 x i32> %v ;; the mask must be a constant
  ;error: %r = shufflevector <4 x i32> %v, <4 x i32> %v, <1 x i32> <i32 8> ;; picks lane 8
  ;fine: %r = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> <i32 7, i32 poison>
  ;error: %r = extractvalue %pair %s, 2 ;; `%pair` has no member 2
  ;error: %r = extractvalue [2 x i8] undef, 2 ;; has no member 2
  ;error: %r = extractvalue <4 x i32> %v, 0 ;; has no member 0
  ;error: %r = insertvalue %pair %s, i32 %i, 1 ;; expected `float`, not `i32`
  ;error: %r = getelementptr i8, i32 %i, i32 1 ;; expected a pointer
  ;error: %r = getelementptr i8, ptr %p, float %x ;; an index cannot be `float`
  ;error: %r = getelementptr i8, ptr %p, i32 0, i32 0 ;; cannot index into `i8`
  ;error: %r = getelementptr %pair, ptr %p, i32 0, i32 %i ;; one `i32` constant
  ;error: %r = getelementptr %pair, ptr %p, i32 0, i64 1 ;; one `i32` constant
  ;error: %r = getelementptr %pair, ptr %p, i32 0, i32 2 ;; `%pair` has no field 2
  ;error: %r = getelementptr %hidden, ptr %p, i32 1 ;; which has no size
  ;error: %r = getelementptr i8, <2 x ptr> %ps, <4 x i32> %v ;; differ in length
  ;error: %r = getelementptr { <vscale x 1 x i8> }, ptr %p, i32 0 ;; a struct of scalable vectors
  ;fine: %r = getelementptr %pair, <2 x ptr> %ps, i32 0, <2 x i32> <i32 1, i32 1>
  ;fine: %r = getelementptr %pair, ptr %p, i32 0, i32 add (i32 0, i32 1)
  ;error: va_arg ptr %p, void ;; `va_arg` cannot give `void`
  ret void
}
