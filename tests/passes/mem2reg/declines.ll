; passes: mem2reg

define i32 @has_an_error() {
  %s = alloca i32
  store i32 %missing, ptr %s
  ret i32 0
}

define i32 @pinned(i32 %a) {
  %s = alloca i32
  store i32 %a, ptr %s
  ret i32 %a
  uselistorder i32 %a, { 1, 0 }
}

define void @fine() {
  %s = alloca i32
  ret void
}
