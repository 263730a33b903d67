; passes: loop-rotate
; Headers that must not be copied.

declare void @use(i32)
declare i1 @more()
declare void @barrier() convergent
declare token @llvm.call.preallocated.setup(i32)
declare void @llvm.call.preallocated.teardown(token)

define void @convergent() {
entry:
  br label %head
head:
  call void @barrier()
  %test = call i1 @more()
  br i1 %test, label %body, label %done
body:
  br label %head
done:
  ret void
}

define void @noduplicate() {
entry:
  br label %head
head:
  call void @use(i32 0) noduplicate
  %test = call i1 @more()
  br i1 %test, label %body, label %done
body:
  br label %head
done:
  ret void
}

define void @token() {
entry:
  br label %head
head:
  %t = call token @llvm.call.preallocated.setup(i32 0)
  %test = call i1 @more()
  br i1 %test, label %body, label %done
body:
  call void @llvm.call.preallocated.teardown(token %t)
  br label %head
done:
  ret void
}

define void @alloca() {
entry:
  br label %head
head:
  %slot = alloca i32
  %test = call i1 @more()
  br i1 %test, label %body, label %done
body:
  br label %head
done:
  ret void
}

define void @address_taken() {
entry:
  indirectbr ptr blockaddress(@address_taken, %head), [label %head]
head:
  %test = call i1 @more()
  br i1 %test, label %body, label %done
body:
  br label %head
done:
  ret void
}

define void @callbr() {
entry:
  callbr void asm "", "!i"() to label %done [label %head]
head:
  %test = call i1 @more()
  br i1 %test, label %body, label %done
body:
  br label %head
done:
  ret void
}

define void @irreducible(i1 %side) {
entry:
  br i1 %side, label %left, label %right
left:
  %test = call i1 @more()
  br i1 %test, label %right, label %done
right:
  br label %left
done:
  ret void
}
