; From LLVM 15
!0 = !{}
!1 = !{!"root"}
!2 = !{!"int", !1, i64 0}
!3 = distinct !{!3}
!4 = distinct !{!4, !3}
!5 = !{i32 1, !"set", i32 1}

define void @f(ptr %p, i1 %c) {
  ;error: %r = load i8, ptr %p, !ours !9 ;; undefined metadata `!9`
  ;fine: %r = load i8, ptr %p, !range !{i8 -4, i8 0, i8 2, i8 -100}
  ;error: %r = load i8, ptr %p, !range !{i32 0, i32 4} ;; of the result's type
  ;since 17: %r = load i8, ptr %p, !range !{i8 1, i8 1} ;; must differ
  ;error: %r = load i8, ptr %p, !range !{i8 0, i8 2, i8 2, i8 4} ;; must rise and not touch
  ;error: %r = add i8 0, 0, !range !{i8 0, i8 2} ;; applies only to a load or a call
  ;error: %r = load i8, ptr %p, !nonnull !0 ;; a load of a pointer
  ;since 16: %r = load ptr, ptr %p, !nonnull !1 ;; holds nothing
  ;error: %r = load ptr, ptr %p, !align !{i64 3} ;; a power of two
  ;error: %r = load ptr, ptr %p, !dereferenceable !{i32 4} ;; one `i64`
  ;error: %r = fneg float 1.0, !fpmath !{float 0.0} ;; one positive `float`
  ;error: %r = add i8 0, 0, !fpmath !{float 1.0} ;; a floating-point result
  ;error: %r = add i8 0, 0, !annotation !0 ;; one or more strings
  ;error: %r = add i8 0, 0, !invariant.group !0 ;; a load or a store
  ;fine: %r = load i8, ptr %p, !tbaa !{!2, !2, i64 0, i64 1}
  ;fine: %r = load i8, ptr %p, !tbaa !{!"int", !1}
  ;error: %r = load i8, ptr %p, !tbaa !{!2, !2, i64 4} ;; at offset 0
  ;error: %r = load i8, ptr %p, !tbaa !{!2, !1, i64 0} ;; is a scalar
  ;error: %r = load i8, ptr %p, !tbaa !{!2, !2, i64 0, i64 2} ;; a flag that is 0 or 1
  ;error: %r = add i8 0, 0, !tbaa !{!2, !2, i64 0} ;; an access to memory
  ;fine: %r = load i8, ptr %p, !alias.scope !{!4}, !noalias !0
  ;error: %r = load i8, ptr %p, !alias.scope !{!3} ;; a list of scopes
  ;error: %r = load i8, ptr %p, !llvm.access.group !{!1} ;; `distinct !{}`
  ;fine: %r = select i1 %c, i8 0, i8 1, !prof !{!"branch_weights", !"expected", i32 1, i32 9}
  ;error: %r = select i1 %c, i8 0, i8 1, !prof !{!"branch_weights", i32 1} ;; expected 2 branch weights, not 1
  ;error: %r = add i8 0, 0, !prof !{!"branch_weights", i32 1} ;; has no branch weights
  ;error: %r = add i8 0, 0, !callsite !{i64 1} ;; applies only to a call
  ret void
}

;error: declare !prof !{!"function_entry_count", i64 1} void @g() ;; a declaration has no `!prof`
;error: define void @g() !prof !{!"count", i64 1} { ret void } ;; and a count
;since 16: define void @g() !kcfi_type !{i64 1} { ret void } ;; one `i32`
;since 17: @g = global i8 0, !associated !{ptr @g} ;; one other global
;error: !llvm.ident = !{!0} ;; holds one string
;error: !llvm.module.flags = !{!1} ;; a behaviour, a name and a value
;error: !llvm.module.flags = !{!5, !5} ;; the flag "set" is set twice
;error: !llvm.module.flags = !{!9}  !9 = !{i32 9, !"a", i32 1} ;; 1 to 8
;error: !llvm.module.flags = !{!9}  !9 = !{i32 7, !"a", !"b"} ;; takes an integer
;error: !llvm.module.flags = !{!9}  !9 = !{i32 5, !"a", i32 1} ;; takes a node
;fine: !llvm.module.flags = !{!5, !9}  !9 = !{i32 3, !"a", !{!"set", i32 1}}
;error: !llvm.module.flags = !{!5, !9}  !9 = !{i32 3, !"a", !{!"set", i32 2}} ;; the required value
;error: !llvm.module.flags = !{!9}  !9 = !{i32 5, !"CG Profile", !{!1}} ;; two functions and a count

;error: !9 = !DILocation(line: 1) ;; `!DILocation` needs `scope`
;error: !9 = !DILocation(scope: null) ;; `scope` takes a node
;error: !9 = !DIBasicType(column: 1) ;; `!DIBasicType` has no field `column`
;error: !9 = !DIBasicType(nmae: "a") ;; did you mean `name`?
;error: !9 = !DIBasicType(name: "a", name: "b") ;; `name` is given twice
;error: !9 = !DIBasicType(name: 1) ;; takes a string in quotes
;error: !9 = !DIBasicType(align: 4294967296) ;; a number from 0 to 4294967295
;error: !9 = !DIBasicType(encoding: DW_ATE_singed) ;; did you mean `DW_ATE_signed`?
;error: !9 = !DIBasicType(flags: DIFlagPublic | DIFlagNew) ;; unknown flag `DIFlagNew`
;fine: !9 = !DIBasicType(tag: 36, encoding: 5, flags: DIFlagPublic | 64)
;error: !9 = !DISubrange(count: -2) ;; -1 or more
;error: !9 = !DIEnumerator(name: "a", value: -1, isUnsigned: true) ;; unsigned but negative
;fine: !9 = !DIEnumerator(name: "a", value: 340282366920938463463374607431768211455)
;error: !9 = !DIFile(filename: "a", directory: "", checksum: "0") ;; together
;error: !9 = !DISubprogram(type: !DISubroutineType(types: !{}), name: "f") ;; must be `distinct`
;error: !9 = !DIAssignID() ;; must be `distinct`
;error: !9 = !DIArgList(i8 0) ;; only in a debug record
