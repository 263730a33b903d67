//! The crate's interface: pipelines, one function of many, very large functions, and the quick fix.

use std::fmt::Write;

use irlens_ir::{Module, Numbering, print_record};
use irlens_transforms::{Options, Outcome, Pipeline, run, salvage};

const TWO: &str = "\
define i64 @first(i8 %a) {
  %mid = zext i8 %a to i32
  %big = zext i32 %mid to i64
  ret i64 %big
}

define i64 @second(i8 %a) {
  %wide = sext i8 %a to i32
  %big = sext i32 %wide to i64
  ret i64 %big
}
";

fn outcome(text: &str, pipeline: &str, only: Option<&str>) -> Outcome {
    let options = Options { numbering: Numbering::Portable, explain: true };
    run(
        &Module::parse(text),
        &Pipeline::parse(pipeline).unwrap(),
        only.map(Into::into).as_ref(),
        options,
    )
}

fn result(text: &str, pipeline: &str, only: Option<&str>) -> String {
    let outcome = outcome(text, pipeline, only);
    assert!(
        outcome.reports.iter().all(|report| report.declined.is_none()),
        "{:?}",
        outcome.reports
    );
    outcome.base.pieces_with(&outcome.edits).collect()
}

#[test]
fn a_bad_pipeline_says_what_is_wrong() {
    let message = |text| Pipeline::parse(text).unwrap_err().to_string();
    assert_eq!(message("dce,mem2rag"), "unknown pass `mem2rag`; did you mean `mem2reg`?");
    assert_eq!(message("dce<naive>"), "`dce` has no `<naive>` form");
    assert_eq!(
        message("mem2reg<fast>"),
        "`mem2reg` takes no parameter but `<naive>`, found `<fast>`"
    );
    assert_eq!(message("mem2reg,"), "expected the name of a pass, such as `mem2reg`");
    assert_eq!(Pipeline::parse(" mem2reg<naive> , dce").unwrap().to_string(), "mem2reg<naive>,dce");
}

#[test]
fn a_hazard_points_into_the_text_that_was_passed_in() {
    let outcome = outcome(TWO, "debugify,strip-debug,debugify,instcombine-casts", None);
    let lines: Vec<&str> =
        outcome.reports.iter().map(|report| &TWO[report.hazards[0].span]).collect();
    assert_eq!(lines, ["%mid = zext i8 %a to i32", "%wide = sext i8 %a to i32"]);
}

#[test]
fn one_function_is_changed_and_the_rest_left_alone() {
    let (first, _) = TWO.split_once("\n\n").unwrap();
    let described = result(TWO, "debugify", Some("second"));
    assert!(described.starts_with(first) && described.contains("@second(i8 %a) !dbg !3 {"));
    let both = result(&described, "debugify", Some("first"));
    assert_eq!(both.matches("Debug Info Version").count(), 1);
    let stripped = result(&both, "strip-debug", Some("first"));
    assert!(stripped.starts_with(first) && stripped.contains("@second(i8 %a) !dbg !3 {"));
}

#[test]
fn debugify_leaves_a_function_that_is_called_without_a_location() {
    let caller = "define void @caller() !dbg !0 {\n  call i64 @first(i8 0)\n  ret void\n}\n\
                  !0 = distinct !DISubprogram(name: \"caller\")\n";
    let described = result(&format!("{TWO}{caller}"), "debugify", None);
    assert!(described.contains("@first(i8 %a) {") && described.contains("@second(i8 %a) !dbg"));
}

#[test]
fn the_quick_fix_salvages_a_record_above_its_value() {
    let fixed = |instruction: &str| {
        let module = Module::parse(format!(
            "define void @f(i64 %a, ptr %p) {{\n  #dbg_value(i64 %late, !0, !DIExpression(), !0)\n\
             %early = add i64 %a, 1\n  %late = {instruction}\n  ret void\n}}\n!0 = !{{}}\n"
        ));
        let mut function = module.function(&"f".into()).unwrap();
        let record = function.all_entries().next().unwrap();
        salvage::restore_dominance(&module, &mut function, record)
            .then(|| print_record(&module, &function, record))
    };
    assert_eq!(
        fixed("add i64 %early, 2").unwrap(),
        "#dbg_value(i64 %a, !0, !DIExpression(DW_OP_plus_uconst, 3, DW_OP_stack_value), !0)"
    );
    assert_eq!(fixed("load i64, ptr %p"), None);
}

/// Large enough that recursion would overflow a test's stack, and a quadratic pass take minutes.
const MANY: usize = 20_000;

#[test]
fn a_chain_sinks_through_many_blocks_with_one_clone_for_each_record() {
    let mut text = String::from("define i32 @f(i32 %v0, i1 %c) {\n");
    for (last, next) in (0..MANY).zip(1..) {
        writeln!(
            text,
            "  %v{next} = xor i32 %v{last}, %v0\n  br i1 %c, label %b{next}, label %out\nb{next}:"
        )
        .unwrap();
    }
    writeln!(text, "  ret i32 %v{MANY}\nout:\n  ret i32 0\n}}").unwrap();
    let sunk = result(&text, "debugify,instcombine-sink", None);
    let (above, below) = sunk.split_once(&format!("b{MANY}:")).unwrap();
    assert_eq!((above.matches(" = xor ").count(), below.matches(" = xor ").count()), (0, MANY));
    assert_eq!(sunk.matches("call void @llvm.dbg.value").count(), 2 * MANY);
}

#[test]
fn slots_are_promoted_through_deeply_nested_loops() {
    let mut text =
        String::from("define i32 @f(i1 %c) {\n  %changes = alloca i32\n  %stays = alloca i32\n");
    text.push_str("  store i32 0, ptr %changes\n  store i32 7, ptr %stays\n  br label %in0\n");
    (0..MANY).for_each(|depth| writeln!(text, "in{depth}:\n  br label %in{}", depth + 1).unwrap());
    writeln!(text, "in{MANY}:\n  %old = load i32, ptr %changes\n  %step = load i32, ptr %stays")
        .unwrap();
    text.push_str("  %new = add i32 %old, %step\n  store i32 %new, ptr %changes\n");
    for depth in (0..MANY).rev() {
        writeln!(text, "  br i1 %c, label %in{depth}, label %out{depth}\nout{depth}:").unwrap();
    }
    text.push_str("  store i32 8, ptr %stays\n  ret i32 %new\n}\n");
    let promoted = result(&text, "mem2reg", None);
    assert_eq!(promoted.matches(" = phi ").count(), MANY);
    assert!(promoted.contains("%new = add i32 %changes.0, 7"));
}
