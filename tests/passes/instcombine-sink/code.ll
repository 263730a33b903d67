; passes: instcombine-sink

define void @stays(ptr %p, i32 %a, i1 %c) {
entry:
  %clobbered = load i32, ptr %p
  store i32 0, ptr %p
  %into_loop = add i32 %a, 1
  %two_blocks = add i32 %a, 2
  %effect = call i32 @unknown()
  %together = call i32 @convergent()
  br i1 %c, label %then, label %loop
then:
  call void (...) @use(i32 %clobbered, i32 %two_blocks, i32 %effect, i32 %together)
  ret void
loop:
  call void (...) @use(i32 %into_loop, i32 %two_blocks)
  br label %loop
}

define i32 @moves(i32 %0, i1 %1) {
  %3 = call i32 @llvm.smax.i32(i32 %0, i32 0)
  br i1 %1, label %4, label %5
4:
  br label %5
5:
  %6 = phi i32 [ %3, %4 ], [ 0, %2 ]
  ret i32 %6
}

declare void @use(...)
declare i32 @unknown()
declare i32 @convergent() convergent nounwind readnone willreturn
declare i32 @llvm.smax.i32(i32, i32)
