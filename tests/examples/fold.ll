; RUN: opt -S -passes=instcombine < %s | FileCheck %s

define i32 @eight_times(i32 %x) {
; CHECK-LABEL: @eight_times(
; CHECK-NEXT:    [[R:%.*]] = shl i32 %x, 2
; CHECK-NEXT:    ret i32 [[R]]
  %r = mul i32 %x, 8
  ret i32 %r
}
