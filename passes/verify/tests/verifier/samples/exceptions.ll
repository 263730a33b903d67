; From LLVM 15
declare void @g()
declare i32 @personality(...)

define void @landing(ptr %p) personality ptr @personality {
entry:
  invoke void @g() to label %done unwind label %pad
pad:
  %caught = landingpad i32 catch ptr null
  resume i32 %caught
done:
  ret void
  ;fine: b: %r = landingpad i32 cleanup filter [0 x ptr] zeroinitializer  unreachable
  ;error: b: call void @g()  %r = landingpad i32 cleanup  unreachable ;; only phis may come before
  ;error: b: %r = landingpad i32  unreachable ;; needs `cleanup` or a clause
  ;error: b: %r = landingpad i64 cleanup  unreachable ;; exceptions have type `i32`
  ;error: b: %r = landingpad i32 catch i32 0  unreachable ;; `catch` takes a constant pointer
  ;error: b: %r = landingpad i32 catch ptr %p  unreachable ;; `catch` takes a constant pointer
  ;error: b: %r = landingpad i32 filter ptr null  unreachable ;; `filter` takes a constant array
  ;error: b: resume i64 0 ;; exceptions have type `i32`
  ;error: b: br label %pad ;; this edge cannot lead to a `landingpad`
  ;error: b: invoke void @g() to label %b unwind label %done ;; must unwind to an exception pad
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @g() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch []
  ;fine: call void @g() [ "funclet"(token %catch) ]
  ;error: call void @g() [ "funclet"(token %switch) ] ;; takes the token of a pad
  catchret from %catch to label %done
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
done:
  ret void
  ;error: b: catchret from %clean to label %done ;; a pad such as `catchpad`
  ;error: b: cleanupret from %catch unwind to caller ;; a pad such as `cleanuppad`
  ;error: b: cleanupret from %clean unwind label %done ;; expected a `catchswitch` or a `cleanuppad`
  ;error: b: %r = cleanuppad within %switch []  unreachable ;; expected the token of a pad
  ;error: b: %r = catchpad within none []  unreachable ;; a pad such as `catchswitch`
  ;error: b: %r = catchswitch within none [label %done] unwind to caller ;; must start with a `catchpad`
  ;error: b: invoke void @g() to label %done unwind label %handler ;; cannot lead to a `catchpad`
}

;error: define void @h() { resume i32 0 } ;; needs a function with a `personality`
;error: define void @h() personality ptr @personality { %r = cleanuppad within none []  unreachable } ;; the entry cannot be a pad
