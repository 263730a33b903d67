use std::ops::ControlFlow;

use expect_test::expect;
use irlens_ir::Module;
use irlens_reduce::{Subject, shrink};

const INPUT: &str = r#"
source_filename = "secret.c"
target triple = "x86_64-unknown-linux-gnu"
%struct.Secret = type { i32, i32 }
$secret = comdat any
@table = internal constant [1 x ptr] [ptr blockaddress(@secret, %9)]

define dso_local i32 @secret(ptr noundef %0, i32 %1) #0 comdat personality ptr @unwinder !dbg !4 {
  %3 = getelementptr inbounds %struct.Secret, ptr %0, i64 0, i32 1
  %4 = invoke i32 @helper(i32 %1) to label %5 unwind label %14, !dbg !8
5: ; a comment
  %6 = phi i32 [ 0, %2 ], [ %10, %9 ], [ %10, %9 ]
  #dbg_value(i32 %6, !9, !DIExpression(), !8)
  %7 = load i32, ptr %3, align 4, !noundef !{}
  %8 = icmp slt i32 %6, %7
  br i1 %8, label %9, label %12
9:
  %10 = udiv exact i32 %6, %4, !dbg !8
  #dbg_value(i32 %10, !7, !DIExpression(), !8)
  %11 = tail call i32 @helper(i32 %10), !dbg !8
  switch i32 %11, label %5 [ i32 1, label %5 i32 2, label %12 ]
12:
  %13 = add nsw i32 %6, 1
  ret i32 %13
14:
  %15 = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %15
}

define internal i32 @helper(i32 %x) {
  ret i32 %x
}
declare i32 @unwinder(...)
attributes #0 = { nounwind }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, producer: "secret", emissionKind: FullDebug)
!1 = !DIFile(filename: "secret.c", directory: "/secret")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "secret", scope: !1, file: !1, line: 40, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{!6})
!6 = !DIDerivedType(tag: DW_TAG_typedef, name: "secret_t", baseType: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!7 = !DILocalVariable(name: "share", scope: !10, file: !1, line: 41, type: !6)
!8 = !DILocation(line: 42, column: 3, scope: !10)
!9 = !DILocalVariable(name: "i", scope: !10, file: !1, line: 41, type: !6)
!10 = distinct !DILexicalBlock(scope: !4, file: !1, line: 41)
"#;

fn shrunk(input: &str, wanted: &[&str]) -> Option<Subject> {
    let mut judge =
        |it: &Subject| ControlFlow::Continue(wanted.iter().all(|text| it.text.contains(text)));
    shrink(&Module::parse(input), &"secret".into(), Some("share"), &mut judge)
}

#[test]
fn only_what_the_judge_wants_is_left() {
    let result = shrunk(INPUT, &["%share = udiv", "#dbg_value(i32 %share"]).unwrap();
    expect![[r#"
        define void @f(i32 %x, i32 %x2) !dbg !0 {
        entry:
          %share = udiv i32 %x2, %x, !dbg !1
            #dbg_value(i32 %share, !2, !DIExpression(), !1)
          ret void, !dbg !1
        }

        !llvm.dbg.cu = !{!3}
        !llvm.module.flags = !{!4}

        !0 = distinct !DISubprogram(name: "f", file: !5, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !3)
        !1 = !DILocation(line: 2, scope: !0)
        !2 = !DILocalVariable(name: "share", scope: !0, file: !5, line: 1, type: !DIBasicType(name: "signed32", size: 32, encoding: DW_ATE_signed))
        !3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !5, emissionKind: FullDebug)
        !4 = !{i32 2, !"Debug Info Version", i32 3}
        !5 = !DIFile(filename: "test", directory: "")
        !6 = !DISubroutineType(types: !{})
    "#]].assert_eq(&result.text);
    assert_eq!(result.instruction_count(), 2);
}

#[test]
fn a_loop_stays_valid() {
    let result = shrunk(INPUT, &["phi", "], [", "loop:"]).unwrap();
    assert_eq!(result.instruction_count(), 3, "{}", result.text);
}

#[test]
fn line_ends_make_no_difference() {
    let text = |input: &str| shrunk(input, &["switch", "invoke"]).unwrap().text;
    assert_eq!(text(&INPUT.replace('\n', "\r\n")), text(INPUT));
}

#[test]
fn an_input_that_the_judge_refuses_gives_nothing() {
    assert!(shrunk(INPUT, &["fadd"]).is_none());
}

#[test]
fn a_search_that_is_stopped_keeps_its_best() {
    let mut calls = 0;
    let mut judge = |_: &Subject| {
        calls += 1;
        if calls > 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(true) }
    };
    let result = shrink(&Module::parse(INPUT), &"secret".into(), None, &mut judge).unwrap();
    assert!(result.text.contains("declare i32 @helper(i32)") && result.text.contains("udiv"));
    assert_eq!(calls, 3);
}
