; RUN: opt -passes=instcombine -S %s -o %t
; RUN: irlens audit %s %t
; END.
;
; A declare becomes value records, and none follows the slot into an `invoke`, as one does into a
; `call`.
;
; warning[dbg-order]: with f(-1, object1) (where @use stores 2), at `call @stop()`, `count` shows -1 but is 2
; in @f, `count`
; cause (LLVM 22.1.8): an earlier assignment still shows

define void @f(i64 %x, ptr %p) personality ptr @personality !dbg !0 {
entry:
  %slot = alloca i64
    #dbg_declare(ptr %slot, !1, !DIExpression(), !2)
  store i64 %x, ptr %slot, !dbg !3
  invoke void @use(ptr %p, ptr %slot)
          to label %block unwind label %block2, !dbg !4

block:
  call void @stop(), !dbg !5
  %load = load i64, ptr %slot, !dbg !6
  br label %exit, !dbg !7

block2:
  %landingpad = landingpad { ptr, i32 }
          cleanup, !dbg !8
  br label %exit, !dbg !9

exit:
  ret void, !dbg !10
}

declare void @use(ptr, ptr)
declare i32 @personality(...)
declare void @stop()

!llvm.module.flags = !{!11}
!llvm.dbg.cu = !{!12}

!0 = distinct !DISubprogram(name: "f", file: !13, line: 1, type: !14, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !12)
!1 = !DILocalVariable(name: "count", scope: !0, file: !13, line: 1, type: !DIBasicType(name: "signed64", size: 64, encoding: DW_ATE_signed))
!2 = !DILocation(line: 2, scope: !0)
!3 = !DILocation(line: 3, scope: !0)
!4 = !DILocation(line: 4, scope: !0)
!5 = !DILocation(line: 5, scope: !0)
!6 = !DILocation(line: 6, scope: !0)
!7 = !DILocation(line: 7, scope: !0)
!8 = !DILocation(line: 8, scope: !0)
!9 = !DILocation(line: 9, scope: !0)
!10 = !DILocation(line: 10, scope: !0)
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !15, isOptimized: true, emissionKind: FullDebug)
!13 = !DIFile(filename: "test", directory: "")
!14 = !DISubroutineType(types: !{})
!15 = !DIFile(filename: "test", directory: "")
