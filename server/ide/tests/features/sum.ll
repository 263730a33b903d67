; RUN: opt -passes=mem2reg -S %s | FileCheck %s
; CHECK: [[N:%.*]] = add i32 {{.*}}, 1
; CHECK-NEXT: icmp slt i32 [[N]]
target datalayout = "e-i64:64"

%pair = type { i8, i64, i16 }

$_Z3sumi = comdat any

@"grüße" = global %pair zeroinitializer ; é😀

define i32 @_Z3sumi(i32 %n, ptr %out) #0 comdat !dbg !4 {
entry:
  %pair = alloca %pair
    #dbg_declare(ptr %pair, !12, !DIExpression(), !9)
  br label %loop, !dbg !9

loop:                                             ; preds = %loop, %entry
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(!DIArgList(i32 %i, i32 %n), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_consts, 18446744073709551615, DW_OP_div, DW_OP_stack_value), !9)
  %next = add nsw i32 %i, 1, !dbg !10
  call void @use(ptr @"grüße", i32 %next), !dbg !9
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit

exit:                                             ; preds = %loop
    #dbg_value(i32 poison, !8, !DIExpression(), !9)
  ret i32 %next
}

declare void @use(ptr noundef, i32)

attributes #0 = { nounwind "frame-pointer"="all" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sum.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "sum", scope: !1, file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !6)
!6 = !{!3, !3, !13}
!7 = distinct !DISubprogram(name: "step", scope: !1, file: !1, line: 20, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILocalVariable(name: "i", scope: !4, file: !1, line: 2, type: !3)
!9 = !DILocation(line: 3, column: 5, scope: !4)
!10 = !DILocation(line: 21, column: 9, scope: !7, inlinedAt: !11)
!11 = distinct !DILocation(line: 4, column: 7, scope: !4)
!12 = !DILocalVariable(name: "p", scope: !4, file: !1, line: 2, type: !13)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
!14 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !3)
