//! Splicing, with texts that stand in for LLVM's. tests/llvm/opt does it with the real thing.

use expect_test::expect;
use irlens_ir::Module;
use irlens_llvm::{OptInput, Portion, extract, is_whole_print, splice};

fn spliced(document: &str, baseline: &str, result: &str) -> String {
    let document = Module::parse(document);
    let input = OptInput::new(&document, Portion::Module);
    let (baseline, result) = (Module::parse(baseline), Module::parse(result));
    let edits = splice(&document, &input, &baseline, &result).edits;
    document.pieces_with(&edits).collect()
}

#[test]
fn keeps_comments_layout_and_metadata_numbers() {
    let document = "\
define i32 @f(i32) #7 {
\t; CHECK: mul
\t%2 = add i32 %0,0 ; dead
\t%3 = mul i32 %2, 2, !note !40 ; doubled
\t%4 = xor i32 %3,1,!note !40
\tret i32 %4
}
attributes #7 = { noinline optnone }
!40 = !{!\"old\"}";
    let tail = "attributes #0 = { noinline }\n!irlens.anchors = !{!0}\n!0 = !{!\"old\"}\n";
    let baseline = format!(
        "define i32 @f(i32 %0) #0 {{\n  %2 = add i32 %0, 0\n  %3 = mul i32 %2, 2, !note !0\n  \
         %4 = xor i32 %3, 1, !note !0\n  ret i32 %4\n}}\n{tail}"
    );
    let result = format!(
        "define i32 @f(i32 %0) #0 {{\n  %2 = call i32 @twice(i32 %0) #1, !note !1\n  \
         %3 = xor i32 %2, 1, !note !0\n  ret i32 %3\n}}\ndeclare i32 @twice(i32)\n{tail}\
         attributes #1 = {{ nounwind }}\n!1 = !{{!0}}\n"
    );
    let text = spliced(document, &baseline, &result);
    expect![[r#"
        define i32 @f(i32) #7 {
        	; CHECK: mul
        	%2 = call i32 @twice(i32 %0) #8, !note !41 ; dead
        	; doubled
        	%3 = xor i32 %2,1,!note !40
        	ret i32 %3
        }

        declare i32 @twice(i32)
        attributes #7 = { noinline optnone }
        attributes #8 = { nounwind }
        !40 = !{!"old"}
        !41 = !{!40}
    "#]]
    .assert_eq(&text);
    let with_crlf = spliced(&document.replace('\n', "\r\n"), &baseline, &result);
    assert_eq!(with_crlf, text.replace('\n', "\r\n"));
}

#[test]
fn writes_records_as_the_calls_that_the_document_has() {
    let document = "define void @f(ptr %p) {\n  call void @llvm.dbg.declare(metadata ptr %p, \
                    metadata !5, metadata !DIExpression()), !dbg !5\n  ret void\n}\n\
                    declare void @llvm.dbg.declare(metadata, metadata, metadata)\n!5 = !{}\n";
    let printed = |record: &str| {
        format!(
            "define void @f(ptr %p) {{\n    {record}\n  ret void\n}}\n!irlens.anchors = !{{!0}}\n!0 = !{{}}\n"
        )
    };
    let baseline = printed("#dbg_declare(ptr %p, !0, !DIExpression(), !0)");
    let result =
        printed("#dbg_value(!DIArgList(ptr %p, i8 1), !0, !DIExpression(DW_OP_deref), !0)");
    expect![[r#"
        define void @f(ptr %p) {
          call void @llvm.dbg.value(metadata !DIArgList(ptr %p, i8 1), metadata !5, metadata !DIExpression(DW_OP_deref)), !dbg !5
          ret void
        }
        declare void @llvm.dbg.declare(metadata, metadata, metadata)

        declare void @llvm.dbg.value(metadata, metadata, metadata)
        !5 = !{}
    "#]].assert_eq(&spliced(document, &baseline, &result));
}

#[test]
fn a_print_that_is_cut_anywhere_is_not_whole() {
    let print = "; ModuleID = 'a'\ndefine void @f() {\n  ret void, !a !1\n}\n\
                 !irlens.anchors = !{!0}\n!0 = !{!\"!7\"}\n!1 = !{!2}\n!2 = !{}\n";
    let whole = (0..=print.len()).filter(|&end| is_whole_print(&Module::parse(&print[..end])));
    assert_eq!(whole.collect::<Vec<_>>(), [print.len()]);
}

#[test]
fn a_new_global_does_not_take_a_name_that_the_document_uses() {
    let function = |name: &str| format!("define ptr @f() {{\n  ret ptr {name}\n}}\n");
    let document = format!("@str = global i8 1\n{}", function("null"));
    let result = format!("@str = private constant i8 2\n{}", function("@str"));
    let expected =
        format!("@str = global i8 1\n@str.1 = private constant i8 2\n{}", function("@str.1"));
    assert_eq!(spliced(&document, &function("null"), &result), expected);
}

const PROGRAM: &str = "\
%0 = type { i32 }
%unused = type { i8 }
@0 = private constant i32 1
@other = global i32 2
define internal i32 @once() !dbg !3 {
  ret i32 1
}
define i32 @f(ptr) #0 {
  %2 = getelementptr %0, ptr %0
  %3 = call i32 @once()
  %4 = load i32, ptr @0
  ret i32 %4
}
define i32 @g() {
  %1 = call i32 @once()
  ret i32 %1
}
attributes #0 = { noinline optnone }
!3 = !{}
";

#[test]
fn a_slice_shows_what_a_pass_could_tell_from_the_module() {
    let portion = Portion::Function { name: &"f".into(), whole_types: false };
    expect![[r#"
        %irlens.numbered.0 = type { i32 }
        @irlens.numbered.0 = private constant i32 1
        define internal i32 @once() {
          unreachable
        }
        define i32 @f(ptr) #0 {
          %2 = getelementptr %irlens.numbered.0, ptr %0
          %3 = call i32 @once()
          %4 = load i32, ptr @irlens.numbered.0
          ret i32 %4
        }
        define i32 @g() {
          unreachable
        }
        attributes #0 = { noinline noinline }
        @irlens.outside = global { ptr } { ptr @once }

    "#]]
    .assert_eq(OptInput::new(&Module::parse(PROGRAM), portion).text());
}

#[test]
fn an_extract_is_as_the_user_wrote_it() {
    expect![[r#"
        %0 = type { i32 }

        @0 = private constant i32 1

        declare i32 @once()

        define i32 @f(ptr) #0 {
          %2 = getelementptr %0, ptr %0
          %3 = call i32 @once()
          %4 = load i32, ptr @0
          ret i32 %4
        }

        attributes #0 = { noinline optnone }
    "#]]
    .assert_eq(&extract(&Module::parse(PROGRAM), &"f".into()));
}

/// Each step adds one of the earlier values to a constant.
fn chain(steps: &[(u8, u8)], is_by_hand: bool) -> String {
    let mut text = "define i8 @f(i8 %0) {\n".to_owned();
    for (index, (from, constant)) in steps.iter().enumerate() {
        let source = match usize::from(*from) % (index + 1) {
            0 => 0,
            earlier => earlier + 1,
        };
        let line = format!("%{} = add i8 %{source}, {constant}", index + 2);
        text += &match is_by_hand {
            true => format!("; above {index}\n   {} ; beside {index}\n", line.replace(", ", ",")),
            false => format!("  {line}\n"),
        };
    }
    text + "  ret i8 %0\n}\n"
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn the_merge_has_the_code_of_the_result_and_the_comments_of_the_document(
        before in proptest::collection::vec((0..9u8, 0..3u8), 0..9),
        after in proptest::collection::vec((0..9u8, 0..3u8), 0..9),
    ) {
        let (document, result) = (chain(&before, true), chain(&after, false));
        let text = spliced(&document, &chain(&before, false), &result);
        let code = |text: &str| -> String {
            text.lines().flat_map(|line| line.split(';').next().unwrap().split_whitespace()).collect()
        };
        let comments = |text: &str| -> Vec<String> {
            text.lines().filter_map(|line| Some(line.split_once(';')?.1.to_owned())).collect()
        };
        proptest::prop_assert_eq!(code(&text), code(&result));
        proptest::prop_assert_eq!(comments(&text), comments(&document));
    }
}

#[test]
fn floats_of_llvm_23_are_written_only_where_there_are_some() {
    let function = |first: &str, second: &str| {
        format!(
            "define float @f(float %x) {{\n  %y = fadd float %x, {first}\n  ret float {second}\n}}\n"
        )
    };
    let (baseline, result) = (function("+inf", "%y"), function("+inf", "1.000000e-01"));
    let older = "0x7FF0000000000000";
    assert_eq!(
        spliced(&function(older, "%y"), &baseline, &result),
        function(older, "0x3FB99999A0000000")
    );
    assert_eq!(spliced(&baseline, &baseline, &result), result);
}
