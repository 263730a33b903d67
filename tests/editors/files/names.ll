define void @"<img src=x onerror=alert(1)>"() {
"<b>entry</b>":
  ret void
}
