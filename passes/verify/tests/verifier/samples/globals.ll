; From LLVM 15
$group = comdat any
@defined = global i8 0
@declared = external global i8
@replaceable = weak alias i8, ptr @defined
define ptr @resolver() {
  ret ptr null
}

;error: @defined = global i8 1 ;; `@defined` is defined twice
;error: @g = internal hidden global i8 0 ;; what is `internal` cannot be `hidden`
;error: @g = hidden weak global i8 0 ;; `weak` cannot follow `hidden`
;error: @g = dllimport global i8 0 ;; neither defined nor local here
;error: @g = external dso_local dllimport global i8 ;; neither defined nor local here
;since 16: @g = hidden dllexport global i8 0 ;; `dllexport` cannot be `hidden`
;since 16: @g = private dllexport global i8 0 ;; is not exported
;error: @g = appending global i8 0 ;; a variable that is no array
;error: @g = common global i8 1 ;; starts as zero
;error: @g = common constant i8 0 ;; cannot be `constant`
;fine: @g = common global { i8, [1 x ptr] } { i8 0, [1 x ptr] [ptr null] }
;error: @g = common global i8 0, comdat($group) ;; is in no comdat
;error: @g = external global i8, comdat($group) ;; a declaration is in no comdat
;error: @g = global i8 0, comdat ;; undefined comdat `$g`
;error: @g = external global token ;; cannot have type `token`
;error: @g = external global <vscale x 1 x i8> ;; cannot have type
;error: @g = thread_local(fast) global i8 0 ;; `fast` is none of
;error: @g = global i8 0, align 3 ;; a power of two
;error: @llvm.used = global [1 x ptr] [ptr @defined] ;; must be `appending`
;error: @llvm.used = appending global [1 x ptr] [ptr null] ;; lists globals by name
;error: @llvm.global_ctors = appending global [0 x { i32, ptr }] [] ;; `{ i32, ptr, ptr }`
;error: @a = alias i8, ptr @declared ;; must lead to a definition
;error: @a = alias i8, ptr @a ;; leads back to itself
;error: @a = alias i8, ptr @replaceable ;; that the linker may replace
;error: @a = alias i8, ptr null ;; the address of a global
;error: @a = common alias i8, ptr @defined ;; an alias cannot be `common`
;fine: @a = alias i8, getelementptr (i8, ptr @defined, i32 1)
;fine: @a = ifunc void (), ptr @resolver
;error: @a = ifunc void (), ptr @defined ;; a resolver is a function
;error: declare internal void @f() ;; a declaration cannot be `internal`
;error: define extern_weak void @f() { ret void } ;; a definition cannot be `extern_weak`
;error: declare void @f() personality ptr null ;; has no `personality`
;error: declare void @f(i8 %a, i8 %a) ;; `%a` is defined twice
;error: declare void @f(token) ;; only an intrinsic takes `token`
;error: declare x86_amx @f() ;; only an intrinsic returns `x86_amx`
;since 21: declare void @f(label) ;; cannot be a `label`
;error: declare fastcc void @f(...) ;; cannot take `...`
;error: declare amdgpu_kernel i8 @f() ;; returns `void`
;error: declare amdgpu_ps void @f(ptr byval(i8)) ;; takes nothing `byval`
;error: declare x86_intrcc void @f(ptr) ;; takes its frame `byval`
;error: @"a\00b" = global i8 0 ;; cannot hold a zero byte
