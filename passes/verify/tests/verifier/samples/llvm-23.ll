; From LLVM 22, with what LLVM 23 brought and took away.
;before 23: target datalayout = "po1:32:32" ;; the bits of `null`
;before 23: target datalayout = "ve" ;; aligned as their elements
;error: target datalayout = "pzo1:32:32" ;; either all zeros or all ones
;before 23: module asm(target_cpu: "a", target_features: "+b") "nop" ;; `module asm(…)` needs LLVM 23
;before 23: module asm "nop" "nop" ;; needs LLVM 23

;before 23: @a = global float f0x3DCCCCCD ;; `f0x3DCCCCCD` needs LLVM 23
;before 23: @a = global double -0x1.8p+3 ;; needs LLVM 23
;before 23: @a = global float 0.1 ;; `0.1` needs LLVM 23
;before 23: @a = global fp128 1.5 ;; needs LLVM 23
;before 23: @a = global half +snan(0x1) ;; needs LLVM 23
;before 23: @a = global double -inf ;; needs LLVM 23
;before 23: @a = global bfloat 0xH3C00 ;; needs LLVM 23
;fine: @a = global { double, float } { double 0.1, float 0.5 }
;error: @a = global float 1.0e39 ;; not a constant of type `float`
;error: @a = global float 1.0e-46 ;; not a constant of type `float`
;error: @a = global float f0x0 ;; not a constant of type `float`
;before 23: @a = global [2 x b8] c"ab" ;; `b8` needs LLVM 23

;before 23: declare void @g() noipa ;; `noipa` needs LLVM 23
;before 23: declare void @g() flatten ;; needs LLVM 23
;before 23: declare void @g() nooutline ;; needs LLVM 23
;before 23: declare void @g() align 4 prefalign(16) ;; needs LLVM 23
;before 23: declare void @g(ptr dead_on_return(4)) ;; `dead_on_return(…)` needs LLVM 23
;before 23: declare void @g() memory(read, target_mem: none) ;; `target_mem` needs LLVM 23
;before 23: declare void @g() denormal_fpenv(ieee|dynamic, float: preservesign) ;; needs LLVM 23

define void @f(ptr %p, i8 %i, float %x) {
target_mem: ; a block, and no location of `memory`
  ;before 23: %r = fadd float %x, 1.0e-1 ;; needs LLVM 23
  ;before 23: %r = sitofp nsz i8 %i to float ;; `nsz` needs LLVM 23
  ;before 23: %r = uitofp nnan nneg i8 %i to float ;; `nnan` needs LLVM 23
  ;before 23: %r = bitcast ptr %p to b64 ;; needs LLVM 23
  ;before 23: %r = load atomic b8, ptr %p monotonic, align 1 ;; needs LLVM 23
  ;before 23: %r = atomicrmw fminimumnum ptr %p, float %x monotonic ;; needs LLVM 23
  ;before 23: %r = atomicrmw add ptr %p, <2 x i8> poison monotonic ;; takes no vector
  ;before 23: %r = atomicrmw elementwise xchg ptr %p, <2 x ptr> poison monotonic ;; needs LLVM 23
  ;since 23: %r = getelementptr <8 x i1>, ptr %p, i32 0, i32 1 ;; have no addresses
  ret void
}

;before 23: !0 = !DIBasicType(name: "int", file: !DIFile(filename: "a", directory: "")) ;; no field `file`
;since 23: !0 = !DISubprogram(name: "f", spFlags: 0) ;; needs a `type`
