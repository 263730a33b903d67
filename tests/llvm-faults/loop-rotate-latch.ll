; RUN: opt -passes=loop-rotate -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The latch is speculated into the exiting block with its record, which then runs on the last trip
; too.
;
; warning[dbg-wrong-value]: with f(object1) (where object1 holds 2, object1+1 holds 1, object1+2 holds 2, …), at `ret void`, `p` shows object1+6 but is object1+5
; in @f, `p`
; cause (LLVM 22.1.8): the record still names the result of `getelementptr`, but its value has changed

define void @f(ptr %p) !dbg !0 {
entry:
  br label %loop, !dbg !1

loop:
  %phi = phi ptr [ %p, %entry ], [ %p2, %block ], !dbg !2
  %load = load i8, ptr %phi, !dbg !3
  %test = icmp eq i8 %load, 0, !dbg !4
  br i1 %test, label %exit, label %block, !dbg !5

block:
  %p2 = getelementptr i8, ptr %phi, i64 1, !dbg !6
    #dbg_value(ptr %p2, !7, !DIExpression(), !8)
  br label %loop, !dbg !1

exit:
  ret void, !dbg !9
}

!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}

!0 = distinct !DISubprogram(name: "f", file: !12, line: 1, type: !13, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocation(line: 4, scope: !0)
!4 = !DILocation(line: 5, scope: !0)
!5 = !DILocation(line: 6, scope: !0)
!6 = !DILocation(line: 7, scope: !0)
!7 = !DILocalVariable(name: "p", scope: !0, file: !12, line: 1, type: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64))
!8 = !DILocation(line: 0, scope: !0)
!9 = !DILocation(line: 8, scope: !0)
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C11, file: !12, isOptimized: true, emissionKind: FullDebug)
!12 = !DIFile(filename: "test", directory: "")
!13 = !DISubroutineType(types: !{})
