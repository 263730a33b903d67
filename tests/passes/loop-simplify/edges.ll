; passes: loop-simplify
; A preheader, one latch that takes over the loop metadata, and exits of its own, a landing pad too.

declare void @use(i32)
declare i1 @more()

define i32 @all_three(i32 %x, i1 %skip) {
entry:
  switch i32 %x, label %done [ i32 0, label %loop i32 1, label %loop ]
loop:
  %i = phi i32 [ %x, %entry ], [ %x, %entry ], [ 1, %loop ], [ 2, %other ]
  br i1 %skip, label %loop, label %other, !llvm.loop !100
other:
  %test = call i1 @more()
  br i1 %test, label %loop, label %done, !llvm.loop !100
done:
  %result = phi i32 [ 0, %entry ], [ %i, %other ]
  ret i32 %result
}

define void @landing_pad() personality ptr @more {
entry:
  invoke void @use(i32 0) to label %loop unwind label %pad
loop:
  invoke void @use(i32 1) to label %loop unwind label %pad
pad:
  %which = phi i32 [ 0, %entry ], [ 1, %loop ]
  %caught = landingpad { ptr, i32 } cleanup
  call void @use(i32 %which)
  resume { ptr, i32 } %caught
}

define void @funclet(ptr %target) personality ptr @more {
entry:
  invoke void @use(i32 0) to label %jump unwind label %pad
jump:
  indirectbr ptr %target, [label %loop]
loop:
  invoke void @use(i32 1) to label %loop unwind label %pad
pad:
  %token = cleanuppad within none []
  cleanupret from %token unwind to caller
}

!100 = distinct !{!100, !101}
!101 = !{!"llvm.loop.mustprogress"}
