; From LLVM 15 to 22
define i32 @f(i1 %c, i32 %i, ptr %p) {
entry:
  switch i32 %i, label %left [ i32 0, label %join  i32 1, label %join ]
left:
  %only = add i32 %i, 1
  br label %join
join:
  ;fine: %r = phi i32 [ %only, %left ], [ 0, %entry ], [ 0, %entry ]
  ;error: %r = phi i32 [ 0, %entry ], [ 0, %entry ] ;; this phi has no entry for `%left`
  ;error: %r = phi i32 [ 0, %left ], [ 0, %entry ] ;; `%entry` needs an entry for each edge: 2, not 1
  ;error: %r = phi i32 [ 0, %left ], [ 0, %entry ], [ 1, %entry ] ;; must be equal
  ;error: %r = phi i32 [ 0, %left ], [ 0, %entry ], [ 0, %entry ], [ 0, %join ] ;; `%join` does not branch
  ;error: %r = phi token [ none, %left ], [ none, %entry ], [ none, %entry ] ;; a phi cannot have type
  %sum = add i32 %i, 2
  ;error: %r = phi i32 [ 0, %left ], [ 0, %entry ], [ 0, %entry ] ;; phis must come first
  ;error: %r = add i32 %only, 1 ;; `%only` does not dominate this use
  ;error: %r = add i32 %r, 1 ;; `%r` does not dominate this use
  ;error: %sum = add i32 %i, 3 ;; `%sum` is defined twice
  ;error: %r = add i32 %summ, 1 ;; did you mean `%sum`?
  ;error: %r = store i32 0, ptr %p ;; has no result to name
  ;before 18: %5 = add i32 %i, 1 ;; the next number is `%0`
  ret i32 %sum
  ;fine: dead: %r = add i32 %r, %only  br label %dead
  ;error: dead: ret void ;; the function returns `i32`, not `void`
  ;error: dead: ret i64 0 ;; the function returns `i32`, not `i64`
  ;error: dead: br label %entry ;; no branch may go to the entry
  ;error: dead: br label %nowhere ;; undefined label `%nowhere`
  ;error: dead: br i32 %i, label %dead, label %dead ;; a branch tests an `i1`
  ;error: dead: br i1 %c, i32 %i, label %dead ;; expected a `label`
  ;error: dead: switch ptr %p, label %dead [] ;; a `switch` tests an integer
  ;error: dead: switch i32 %i, label %dead [ i64 0, label %dead ] ;; a case must be a constant
  ;error: dead: switch i32 %i, label %dead [ i32 %i, label %dead ] ;; a case must be a constant
  ;error: dead: switch i8 0, label %dead [ i8 255, label %dead  i8 -1, label %dead ] ;; listed twice
  ;error: dead: indirectbr i32 %i, [] ;; takes a pointer
  ;error: dead: %r = add i32 1, 1 ;; does not end in a terminator
  ;fine: uselistorder i32 %i, { 2, 0, 1 }
  ;error: uselistorder i32 %i, { 2, 0, 1 }  dead: unreachable ;; only another `uselistorder` may follow
  ;error: uselistorder i32 %i, { 1, 0 } ;; this orders 2 uses, but there are 3
  ;error: uselistorder i32 %i, { 0, 1, 2 } ;; in a new order
  ;error: uselistorder i32 %i, { 1, 1, 0 } ;; each once
}

;error: define void @g() { entry: store ptr blockaddress(@g, %entry), ptr null  ret void } ;; cannot name the entry
;error: uselistorder_bb @missing, %join, { 1, 0 } ;; a function that is defined here
;fine: uselistorder_bb @f, %join, { 1, 0, 2 }
;fine: ^0 = gv: (name: "f")
;error: ^0 = gv: (name: "g") ;; undefined global `@g`
;error: ^0 = modul: (path: "a") ;; did you mean `module`?
