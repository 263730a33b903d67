; passes: instcombine-casts

target datalayout = "p:64:64-p1:32:32-ni:7"

define void @folds(i8 %i8, i16 %i16, <2 x i8> %bytes, half %half, float %float, ptr %ptr, i64 %i64) {
  %m0 = zext i8 %i8 to i16
  %r0 = zext i16 %m0 to i32
  call void (...) @use(i32 %r0)
  %m1 = sext i8 %i8 to i32
  %r1 = trunc i32 %m1 to i16
  call void (...) @use(i16 %r1)
  %m2 = zext i16 %i16 to i32
  %r2 = trunc i32 %m2 to i8
  call void (...) @use(i8 %r2)
  %m3 = sext i16 %i16 to i32
  %r3 = trunc i32 %m3 to i16
  call void (...) @use(i16 %r3)
  %m4 = zext <2 x i8> %bytes to <2 x i16>
  %r4 = sext <2 x i16> %m4 to <2 x i32>
  call void (...) @use(<2 x i32> %r4)
  %m5 = zext i8 %i8 to i32
  %r5 = sitofp i32 %m5 to float
  call void (...) @use(float %r5)
  %m6 = sext i8 %i8 to i32
  %r6 = sitofp i32 %m6 to float
  call void (...) @use(float %r6)
  %m7 = fpext half %half to float
  %r7 = fpext float %m7 to double
  call void (...) @use(double %r7)
  %m8 = fpext half %half to double
  %r8 = fptrunc double %m8 to float
  call void (...) @use(float %r8)
  %m9 = fpext float %float to double
  %r9 = fptosi double %m9 to i32
  call void (...) @use(i32 %r9)
  %m10 = sitofp i16 %i16 to float
  %r10 = fpext float %m10 to double
  call void (...) @use(double %r10)
  %m11 = uitofp i16 %i16 to float
  %r11 = fptosi float %m11 to i32
  call void (...) @use(i32 %r11)
  %m12 = ptrtoint ptr %ptr to i64
  %r12 = trunc i64 %m12 to i32
  call void (...) @use(i32 %r12)
  %m13 = ptrtoint ptr %ptr to i64
  %r13 = inttoptr i64 %m13 to ptr
  call void (...) @use(ptr %r13)
  %m14 = zext i16 %i16 to i64
  %r14 = inttoptr i64 %m14 to ptr
  call void (...) @use(ptr %r14)
  %m15 = inttoptr i16 %i16 to ptr
  %r15 = ptrtoint ptr %m15 to i64
  call void (...) @use(i64 %r15)
  %m16 = inttoptr i64 %i64 to ptr addrspace(1)
  %r16 = ptrtoint ptr addrspace(1) %m16 to i16
  call void (...) @use(i16 %r16)
  %m17 = bitcast i64 %i64 to double
  %r17 = bitcast double %m17 to <2 x i32>
  call void (...) @use(<2 x i32> %r17)
  %m18 = addrspacecast ptr %ptr to ptr addrspace(1)
  %r18 = addrspacecast ptr addrspace(1) %m18 to ptr addrspace(2)
  call void (...) @use(ptr addrspace(2) %r18)
  ret void
}

define void @stays(i8 %i8, i32 %i32, double %double, half %half, ptr %ptr, i64 %i64, ptr addrspace(7) %opaque, <2 x i32> %words) {
  %m0 = sext i8 %i8 to i16
  %r0 = zext i16 %m0 to i32
  call void (...) @use(i32 %r0)
  %m1 = trunc i32 %i32 to i8
  %r1 = zext i8 %m1 to i32
  call void (...) @use(i32 %r1)
  %m2 = sext i8 %i8 to i32
  %r2 = uitofp i32 %m2 to float
  call void (...) @use(float %r2)
  %m3 = fptrunc double %double to float
  %r3 = fptrunc float %m3 to half
  call void (...) @use(half %r3)
  %m4 = fptrunc double %double to float
  %r4 = fpext float %m4 to double
  call void (...) @use(double %r4)
  %m5 = fpext half %half to float
  %r5 = fptrunc float %m5 to bfloat
  call void (...) @use(bfloat %r5)
  %m6 = sitofp i32 %i32 to float
  %r6 = fpext float %m6 to double
  call void (...) @use(double %r6)
  %m7 = uitofp i32 %i32 to float
  %r7 = fptoui float %m7 to i32
  call void (...) @use(i32 %r7)
  %m8 = fptosi double %double to i32
  %r8 = sext i32 %m8 to i64
  call void (...) @use(i64 %r8)
  %m9 = ptrtoint ptr %ptr to i32
  %r9 = zext i32 %m9 to i64
  call void (...) @use(i64 %r9)
  %m10 = ptrtoint ptr %ptr to i32
  %r10 = inttoptr i32 %m10 to ptr
  call void (...) @use(ptr %r10)
  %m11 = sext i32 %i32 to i64
  %r11 = inttoptr i64 %m11 to ptr
  call void (...) @use(ptr %r11)
  %m12 = inttoptr i64 %i64 to ptr addrspace(1)
  %r12 = ptrtoint ptr addrspace(1) %m12 to i64
  call void (...) @use(i64 %r12)
  %m13 = ptrtoint ptr addrspace(7) %opaque to i64
  %r13 = inttoptr i64 %m13 to ptr addrspace(7)
  call void (...) @use(ptr addrspace(7) %r13)
  %m14 = bitcast <2 x i32> %words to i64
  %r14 = trunc i64 %m14 to i32
  call void (...) @use(i32 %r14)
  ret void
}

declare void @use(...)
