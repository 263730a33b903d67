; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A pointer that a loop advances becomes an index, and the pointer is rebuilt below its record.
;
; warning[dbg-dominance]: this record of `next` names `%next.ptr`, which is defined only further down
; in @f, `next`
; cause (LLVM 22.1.8): a record names a value that does not dominate it

define void @f(ptr %p) !dbg !0 {
entry:
  %end = getelementptr inbounds i8, ptr %p, i64 16, !dbg !2
  br label %loop, !dbg !2

loop:
  %cursor = phi ptr [ %p, %entry ], [ %next, %loop ]
  %next = getelementptr inbounds i8, ptr %cursor, i64 1, !dbg !2
    #dbg_value(ptr %next, !1, !DIExpression(), !2)
  store i8 0, ptr %next, !dbg !2
  %test = icmp ult ptr %next, %end, !dbg !2
  br i1 %test, label %loop, label %exit, !dbg !2

exit:
  ret void, !dbg !2
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}

!0 = distinct !DISubprogram(name: "f", file: !5, line: 1, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !4)
!1 = !DILocalVariable(name: "next", scope: !0, file: !5, line: 1, type: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64))
!2 = !DILocation(line: 2, scope: !0)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, isOptimized: true, emissionKind: FullDebug)
!5 = !DIFile(filename: "test", directory: "")
!6 = !DISubroutineType(types: !{})
