; passes: lcssa
; A lifetime marker must go on naming the alloca itself.

declare i1 @more()
declare void @llvm.lifetime.end.p0(ptr)

define void @slot_in_loop() {
entry:
  br label %loop
loop:
  %slot = alloca i32
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  store i32 0, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}
