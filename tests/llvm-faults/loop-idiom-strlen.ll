; RUN: opt -passes=loop-idiom -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The loop is replaced by `strlen` and left to run one trip, with its records intact.
;
; warning[dbg-order]: with f(object1) (where object1 holds 2, object1+1 holds 1, object1+2 holds 2, …), at `ret void`, `p` shows object1 but is object1+5
; in @f, `p`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(ptr %p) !dbg !0 {
entry:
  br label %loop, !dbg !1

loop:
  %p2 = phi ptr [ %p, %entry ], [ %address, %loop ], !dbg !2
    #dbg_value(ptr %p2, !3, !DIExpression(), !4)
  %load = load i8, ptr %p2, !dbg !5
  %test = icmp eq i8 %load, 0, !dbg !6
  %address = getelementptr i8, ptr %p2, i64 1, !dbg !7
  br i1 %test, label %exit, label %loop, !dbg !8

exit:
  ret void, !dbg !9
}

!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}

!0 = distinct !DISubprogram(name: "f", file: !12, line: 1, type: !13, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocalVariable(name: "p", scope: !0, file: !12, line: 1, type: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64))
!4 = !DILocation(line: 0, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !DILocation(line: 8, scope: !0)
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C11, file: !12, isOptimized: true, emissionKind: FullDebug)
!12 = !DIFile(filename: "test", directory: "")
!13 = !DISubroutineType(types: !{})
