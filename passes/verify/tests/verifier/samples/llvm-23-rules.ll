; From LLVM 23.
;error: module asm(cpu: "a") "nop" ;; `target_cpu:`
;error: @a = global b0 0 ;; out of range
;error: declare void @g() prefalign(3) ;; a power of two
;error: declare void @g(ptr dead_on_return(0)) ;; at least one byte
;error: declare void @g() denormal_fpenv(ieee, ieee) ;; takes modes
;fine: declare void @g(b8 signext) denormal_fpenv(float : positivezero)

define void @f(ptr %p, b8 %b, b64 %w) {
  ;fine: %r = bitcast b64 %w to <2 x float>
  ;fine: %r = bitcast b64 %w to ptr
  ;error: %r = bitcast b64 %w to i8 ;; keeps the number of bits
  ;error: %r = add b8 %b, 1 ;; takes integers
  ;error: %r = trunc b64 %w to b8 ;; makes an integer narrower
  ;error: %r = atomicrmw xchg ptr %p, b8 %b monotonic ;; not `b8`
  ;error: %r = atomicrmw elementwise add ptr %p, i8 1 monotonic ;; takes a vector
  ;error: %r = atomicrmw elementwise add ptr %p, <2 x i8> poison seq_cst ;; cannot be `seq_cst`
  ;error: call void @f(ptr %p, b8 0, b64 -1) denormal_fpenv(ieee) ;; not of a call
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_HIP, file: !2, dialect: DW_LLVM_LANG_DIALECT_tile)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "h", type: !DISubroutineType(types: !{}), unit: !1, retainedNodes: !{!4, !6})
!4 = !DIGlobalVariableExpression(var: !5, expr: !DIExpression())
!5 = distinct !DIGlobalVariable(name: "count", scope: !3, type: !6, isLocal: true, isDefinition: true)
!6 = !DIBasicType(name: "local", scope: !3, file: !2, line: 1, size: 8)
!kept = !{!3}
