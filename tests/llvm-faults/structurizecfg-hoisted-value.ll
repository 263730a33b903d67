; RUN: opt -passes=structurizecfg -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A `zext` that two paths share is hoisted, and reaches the result on only one: a miscompile.
;
; warning[behaviour-differs]: with f(true, false, true, 1, 1), `ret i64 1` becomes `ret i64 poison`
; in @f
; cause (LLVM 22.1.8): a value becomes poison

target triple = "x86_64-unknown-linux-gnu"

define i64 @f(i1 %first, i1 %second, i1 %third, i32 %a, i64 %b) {
entry:
  br i1 %first, label %outer, label %away

away:
  br label %exit

outer:
  br i1 %second, label %join, label %inner

inner:
  br i1 %third, label %join, label %other

join:
  %wide = zext i32 %a to i64
  br label %exit

other:
  %part = udiv i64 %b, 3
  br label %exit

exit:
  %phi = phi i64 [ %wide, %join ], [ %part, %other ], [ %b, %away ]
  ret i64 %phi
}
