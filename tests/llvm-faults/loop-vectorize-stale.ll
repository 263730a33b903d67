; RUN: opt -passes=loop-vectorize -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The vector loop has no records, and nothing ends the value from before the loop.
;
; warning[dbg-order]: with f(object1, 6), at `ret void`, `i` shows 0 but is 63
; in @f, `i`
; cause (LLVM 22.1.8): an earlier assignment still shows

target triple = "x86_64-pc-linux-gnu"

define void @f(ptr %p, i32 %x) !dbg !0 {
entry:
    #dbg_value(i32 0, !1, !DIExpression(), !2)
  br label %loop, !dbg !3

loop:
  %i = phi i64 [ 0, %entry ], [ %add, %loop ]
    #dbg_value(i64 %i, !1, !DIExpression(), !2)
  %address = getelementptr i32, ptr %p, i64 %i, !dbg !4
  store i32 %x, ptr %address, !dbg !5
  %add = add i64 %i, 1, !dbg !6
  %test = icmp eq i64 %add, 64, !dbg !7
  br i1 %test, label %exit, label %loop, !dbg !8

exit:
  ret void, !dbg !9
}

!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}

!0 = distinct !DISubprogram(name: "f", file: !12, line: 1, type: !13, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11)
!1 = !DILocalVariable(name: "i", scope: !0, file: !12, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!2 = !DILocation(line: 0, scope: !0)
!3 = !DILocation(line: 2, scope: !0)
!4 = !DILocation(line: 3, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !DILocation(line: 8, scope: !0)
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C11, file: !12, isOptimized: true, emissionKind: FullDebug)
!12 = !DIFile(filename: "test", directory: "")
!13 = !DISubroutineType(types: !{})
