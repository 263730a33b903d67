; The average of two numbers, without the wider type.
define i32 @src(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %half = lshr i64 %sum, 1
  %r = trunc i64 %half to i32
  ret i32 %r
}

define i32 @tgt(i32 %a, i32 %b) {
  %both = and i32 %a, %b
  %either = xor i32 %a, %b
  %half = lshr i32 %either, 1
  %r = add nuw i32 %both, %half
  ret i32 %r
}
