; passes: debugify
; passes: debugify,instcombine-casts,dce
; passes: debugify,strip-debug

define i64 @widen(i8 %a, i1 %c){
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i8 [ %a, %entry ], [ 0, %then ]
  %q = phi i8 [ 1, %entry ], [ 2, %then ]
  %mid = zext i8 %p to i32
  %big = sext i32 %mid to i64
  ret i64 %big
}

define i64 @forward(i8 %a, i1 %c) {
  %r = musttail call i64 @widen(i8 %a, i1 %c)
  ret i64 %r
}
