; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A phi is only compared with zero, so an incoming value that cannot be zero becomes 1 under its
; record.
;
; warning[dbg-wrong-value]: with f(-1, 6, 1, true), at `ret i1 false`, `x` shows 1 but is 255
; in @f, `x`
; cause (LLVM 22.1.8): the record still names the result of `phi`, but its value has changed

define i1 @f(i8 %byte, i32 %b, i32 %c, i1 %cond) !dbg !0 {
entry:
  %a = zext i8 %byte to i32, !dbg !8
  %large = icmp ugt i8 %byte, 9, !dbg !9
  br i1 %large, label %high, label %arm, !dbg !10
high:
  br label %exit, !dbg !11
arm:
  br i1 %cond, label %exit, label %other, !dbg !12
other:
  call void @stop(), !dbg !13
  br label %exit, !dbg !14
exit:
  %x = phi i32 [ %b, %arm ], [ %c, %other ], [ %a, %high ]
    #dbg_value(i32 %x, !1, !DIExpression(), !2)
  %test = icmp eq i32 %x, 0, !dbg !15
  ret i1 %test, !dbg !16
}

declare void @stop()

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}

!0 = distinct !DISubprogram(name: "f", file: !5, line: 1, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !4)
!1 = !DILocalVariable(name: "x", scope: !0, file: !5, line: 1, type: !7)
!2 = !DILocation(line: 0, scope: !0)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, isOptimized: true, emissionKind: FullDebug)
!5 = !DIFile(filename: "test", directory: "")
!6 = !DISubroutineType(types: !{})
!7 = !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 2, scope: !0)
!9 = !DILocation(line: 3, scope: !0)
!10 = !DILocation(line: 4, scope: !0)
!11 = !DILocation(line: 5, scope: !0)
!12 = !DILocation(line: 6, scope: !0)
!13 = !DILocation(line: 7, scope: !0)
!14 = !DILocation(line: 8, scope: !0)
!15 = !DILocation(line: 9, scope: !0)
!16 = !DILocation(line: 10, scope: !0)
