; passes: loop-reduce
; passes: loop-reduce<naive>
; A removed counter is rebuilt from the induction variable that replaces it.

declare void @use(i32)
declare void @at(ptr)

define void @multiply(i32 %n, i32 %base) !dbg !11 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i32 %i, !13, !DIExpression(), !12)
  %scaled = mul nsw i32 %i, 12
    #dbg_value(i32 %scaled, !14, !DIExpression(), !12)
  %sum = add nsw i32 %scaled, %base
  call void @use(i32 %sum), !dbg !12
  %next = add nsw i32 %i, 1
  %test = icmp ne i32 %next, %n
  br i1 %test, label %loop, label %done
done:
  ret void
}

define void @address(ptr %p, i32 %from, i32 %to) !dbg !15 {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
    #dbg_value(i32 %i, !17, !DIExpression(), !16)
  %index = sext i32 %i to i64
  %field = getelementptr inbounds { i32, i32, i32 }, ptr %p, i64 %index, i32 1
  call void @at(ptr %field), !dbg !16
  %next = add nsw i32 %i, -1
  %test = icmp sge i32 %next, %to
  br i1 %test, label %loop, label %done
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "loops.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DISubroutineType(types: !{})
!11 = distinct !DISubprogram(name: "multiply", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "i", scope: !11, type: !3)
!14 = !DILocalVariable(name: "scaled", scope: !11, type: !3)
!15 = distinct !DISubprogram(name: "address", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!16 = !DILocation(line: 1, scope: !15)
!17 = !DILocalVariable(name: "i", scope: !15, type: !3)
