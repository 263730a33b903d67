; One of nearly everything in the grammar. LLVM 22 accepts it.
source_filename = "tour.c"
target datalayout = "e-p1:32:32-i64:64"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"

%pair = type { i32, [2 x <4 x float>] }
%"odd name" = type <{ i8, ptr addrspace(1) }>
%hidden = type opaque
$shared = comdat any

@text = private unnamed_addr constant [3 x i8] c"é\00", section "a;b{", align 1
@table = weak_odr thread_local(localexec) global { ptr, i64 } { ptr getelementptr inbounds (i8, ptr @text, i64 1), i64 u0xFF }, comdat($shared)
@target = global ptr blockaddress(@jump, %there)
@same = alias i8, ptr @text
@chosen = ifunc void (), ptr @resolve

declare i32 @personality(...)
declare void @sink(ptr nocapture, ...) #0
define ptr @resolve() { ret ptr null }

/* A block comment can hide
define void @nothing() {
*/
define void @jump(ptr %to) {
  indirectbr ptr %to, [label %there]
there:
  ret void
}

define internal fastcc noundef range(i32 0, 9) i32 @tour(ptr byval(%pair) %p, i32 %0) #0 personality ptr @personality !dbg !4 {
  %2 = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
    #dbg_value(!DIArgList(i32 %2, i32 %0), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
  %old = cmpxchg weak ptr %p, i32 %2, i32 1 seq_cst monotonic
  %was = extractvalue { i32, i1 } %old, 0
  atomicrmw umax ptr %p, i32 %was release
  %"a b" = fadd nnan float 1.5e+00, 0x3FF0000000000000
  %lanes = shufflevector <2 x i8> splat (i8 1), <2 x i8> poison, <2 x i32> zeroinitializer
  switch i32 %was, label %call [
    i32 -1, label %done
  ]

call:                                             ; preds = %1
  invoke void (ptr, ...) @sink(ptr align 4 %p, i8 1) [ "deopt"(i32 %0) ]
          to label %done unwind label %pad, !dbg !7

pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
  call void asm sideeffect "nop", "~{memory}"()
  resume { ptr, i32 } %caught

done:
  %result = phi i32 [ %3, %call ], [ 0, %1 ]
  ret i32 %result
}

attributes #0 = { nounwind memory(argmem: read) "key"="value" alignstack=16 }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "tour.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "tour", file: !1, type: !3, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "sum", scope: !4, type: !5)
!7 = !DILocation(line: 1, scope: !4)

^0 = module: (path: "", hash: (0, 0, 0, 0, 0))
