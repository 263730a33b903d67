; passes: instcombine-sink
; passes: instcombine-sink<naive>

; %m loses its line, the call keeps a scope, and %s has a location that %then has too.
define i32 @f(i32 %a, i1 %c) !dbg !4 {
entry:
  %m = mul i32 %a, 3, !dbg !5
  %p = call i32 @pure(i32 %m), !dbg !6
  %s = add i32 %p, 1, !dbg !8
  br i1 %c, label %then, label %else, !dbg !7
then:
  ret i32 %s, !dbg !8
else:
  %x = xor i32 %a, 5, !dbg !9
  br label %next, !dbg !10
; This could be one block with %else, so %x keeps its line.
next:
  ret i32 %x, !dbg !10
}

declare i32 @pure(i32) nounwind willreturn memory(none)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "lines.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocation(line: 2, scope: !4)
!6 = !DILocation(line: 3, scope: !4)
!7 = !DILocation(line: 4, scope: !4)
!8 = !DILocation(line: 5, scope: !4)
!9 = !DILocation(line: 6, scope: !4)
!10 = !DILocation(line: 7, scope: !4)
