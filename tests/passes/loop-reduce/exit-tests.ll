; passes: loop-reduce
; A bound that changes is widened. A test that cannot be scaled goes by the trip count, which may
; be 2^32, unless its counter may wrap past the bound.

declare void @use(i32)
declare void @at(ptr)

define void @changing_bound(ptr %p) !dbg !11 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i32 %i, !13, !DIExpression(), !12)
  %index = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %index
  %n = load i32, ptr %at
  call void @use(i32 %i), !dbg !12
  %next = add nsw i32 %i, 1
  %test = icmp slt i32 %next, %n
  br i1 %test, label %loop, label %done
done:
  ret void
}

define void @long(ptr %p, i64 %n) !dbg !14 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i64 %i, !16, !DIExpression(), !15)
  %at = getelementptr inbounds i64, ptr %p, i64 %i
  call void @at(ptr %at), !dbg !15
  %next = add nuw i64 %i, 1
  %test = icmp ult i64 %next, %n
  br i1 %test, label %loop, label %done
done:
  ret void
}

define void @stride(i32 %n) !dbg !17 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i32 %i, !19, !DIExpression(), !18)
  call void @use(i32 0), !dbg !18
  %next = add nsw i32 %i, 3
  %test = icmp sle i32 %next, %n
  br i1 %test, label %loop, label %done
done:
  ret void
}

define void @full_circle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %scaled = mul i32 %i, 12
  call void @use(i32 %scaled)
  %next = add i32 %i, 1
  %test = icmp ne i32 %next, %n
  br i1 %test, label %loop, label %done
done:
  ret void
}

define void @may_wrap(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 0)
  %next = add i32 %i, 3
  %test = icmp slt i32 %next, %n
  br i1 %test, label %loop, label %done
done:
  ret void
}

define void @wrapping_index(ptr %p, i32 %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %index
  call void @at(ptr %at)
  %next = add i32 %i, 1
  %test = icmp ne i32 %next, %n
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
!11 = distinct !DISubprogram(name: "changing_bound", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = !DILocation(line: 1, scope: !11)
!13 = !DILocalVariable(name: "i", scope: !11, type: !3)
!14 = distinct !DISubprogram(name: "long", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!15 = !DILocation(line: 1, scope: !14)
!16 = !DILocalVariable(name: "i", scope: !14, type: !4)
!17 = distinct !DISubprogram(name: "stride", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!18 = !DILocation(line: 1, scope: !17)
!19 = !DILocalVariable(name: "i", scope: !17, type: !3)
