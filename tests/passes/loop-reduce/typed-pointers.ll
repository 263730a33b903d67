; passes: loop-reduce
; With typed pointers, an offset in bytes needs casts.

define void @typed(i32* %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, i32* %p, i32 %i
  store i32 0, i32* %at
  %next = add nsw i32 %i, 1
  %test = icmp slt i32 %next, 100
  br i1 %test, label %loop, label %done
done:
  ret void
}
