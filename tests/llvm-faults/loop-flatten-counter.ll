; RUN: opt -passes=loop-flatten -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; The inner counter becomes a constant and the outer one counts every trip, both under their
; records.
;
; warning[dbg-order]: with f(), at `ret void`, `j` shows 0 but is 9
; in @f, `j`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f() !dbg !0 {
entry:
  br label %loop, !dbg !1

loop:
  %phi = phi i32 [ 0, %entry ], [ %add2, %block ]
  br label %loop2, !dbg !2

loop2:
  %j = phi i32 [ 0, %loop ], [ %add, %loop2 ]
    #dbg_value(i32 %j, !3, !DIExpression(), !4)
  %add = add i32 %j, 1, !dbg !5
  %test = icmp slt i32 %add, 10, !dbg !6
  br i1 %test, label %loop2, label %block, !dbg !7

block:
  %add2 = add i32 %phi, 1, !dbg !8
  %test2 = icmp slt i32 %add2, 10, !dbg !9
  br i1 %test2, label %loop, label %exit, !dbg !10

exit:
  ret void, !dbg !11
}

!llvm.module.flags = !{!12}
!llvm.dbg.cu = !{!13}

!0 = distinct !DISubprogram(name: "f", file: !14, line: 1, type: !15, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !13)
!1 = !DILocation(line: 2, scope: !0)
!2 = !DILocation(line: 3, scope: !0)
!3 = !DILocalVariable(name: "j", scope: !0, file: !14, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
!4 = !DILocation(line: 0, scope: !0)
!5 = !DILocation(line: 4, scope: !0)
!6 = !DILocation(line: 5, scope: !0)
!7 = !DILocation(line: 6, scope: !0)
!8 = !DILocation(line: 7, scope: !0)
!9 = !DILocation(line: 8, scope: !0)
!10 = !DILocation(line: 9, scope: !0)
!11 = !DILocation(line: 10, scope: !0)
!12 = !{i32 2, !"Debug Info Version", i32 3}
!13 = distinct !DICompileUnit(language: DW_LANG_C11, file: !14, isOptimized: true, emissionKind: FullDebug)
!14 = !DIFile(filename: "test", directory: "")
!15 = !DISubroutineType(types: !{})
