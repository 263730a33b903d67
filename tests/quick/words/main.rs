//! Words that irlens does not know: each is reported once and kept, and all else still works.

mod made_up;
mod property;

use std::fs;

use fastrand::Rng;
use irlens_harness::{irlens, root};
use irlens_ir::Module;

use self::made_up::KINDS;
use self::property::{Seen, applied, check_with_words, errors, finds_planted};

#[test]
fn made_up_words_in_the_tests_of_passes() {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries(root().join("tests/passes")).flat_map(entries).collect();
    files.retain(|path| {
        path.extension().is_some_and(|it| it == "ll") && !path.ends_with("declines.ll")
    });
    files.sort();
    let (mut random, mut seen) = (Rng::with_seed(15), Seen::default());
    for path in &files {
        let plain = fs::read_to_string(path).unwrap();
        check_with_words(&path.to_string_lossy(), &plain, &mut random, 5, &mut seen);
    }
    assert!(seen.kinds.len() == KINDS && seen.changed > 10 && seen.planted > 10, "{seen:?}");
}

#[test]
fn a_variable_with_an_unknown_field_is_audited() {
    let text = fs::read_to_string(root().join("tests/examples/count.ll")).unwrap();
    let text =
        applied("mem2reg", &text).replace("!DILocalVariable(", "!DILocalVariable(fresh: 1, ");
    assert_eq!(errors(&text), ["unknown field `fresh`"]);
    assert!(finds_planted(&text, 0));
}

#[test]
fn a_misspelt_word_keeps_its_suggestion() {
    for (line, wanted) in [
        ("%b = add nws i8 %a, 1", "`nsw`"),
        ("%b = fadd flaot %f, %f", "`float`"),
        ("%b = icmp slr i8 %a, 1", "`sle`"),
        ("%b = load i8, ptr null, aling 1", "`align`"),
        ("call void @f(i8 nondef %a, float %f)", "`noundef`"),
        ("%b = call i8 @llvm.smaxx.i8(i8 %a, i8 %a)", "`@llvm.smax.i8`"),
    ] {
        let found =
            errors(&format!("define void @f(i8 %a, float %f) {{\n  {line}\n  ret void\n}}\n"));
        assert!(matches!(&found[..], [one] if one.ends_with(&format!("{wanted}?"))), "{found:?}");
    }
}

const DEAD: &str = "define zqcc void @f(i8 %a) #0 {
  %plain = add i8 %a, 1
  %flag = add zqflag i8 %a, 1
  %borrowed = and disjoint i8 %a, 1
  %group = call i8 @pure() #0
  %argument = call i8 @pure() memory(zqplace: read)
  %callee = call i8 @odd()
  %intrinsic = call i8 @llvm.zq.i8(i8 %a)
  %inline = add i8 %a, 2, !note !DIZq(zqfield: !{})
  ret void
}
declare i8 @pure() nounwind willreturn memory(none)
declare zqresult(1) i8 @odd() nounwind willreturn memory(none)
attributes #0 = { zqgroup=4 }
";

#[test]
fn only_what_is_known_to_be_dead_is_erased() {
    let is_kept = |line: &&str| !line.contains("%plain") && !line.contains("%inline");
    let wanted: Vec<&str> = DEAD.lines().filter(is_kept).collect();
    assert_eq!(applied("dce", DEAD).lines().collect::<Vec<&str>>(), wanted);
}

#[test]
fn the_words_of_a_header_and_of_each_instruction() {
    let module = Module::parse(DEAD);
    let function = module.function(&"f".into()).unwrap();
    let each = function.all_instructions().flat_map(|id| function.unknown_words(&module, id));
    let all = function.unknown_header_words(&module).into_iter().chain(each);
    let found: Vec<(&str, &str)> =
        all.map(|it| (it.text, &function.source.as_str()[it.span])).collect();
    let wanted = [
        ("zqcc", "zqcc"),
        ("zqgroup=4", "#0"),
        ("zqflag", "zqflag"),
        ("disjoint", "disjoint"),
        ("zqgroup=4", "#0"),
        ("memory", "memory(zqplace: read)"),
        ("zqresult(1)", "@odd"),
        ("llvm.zq.i8", "@llvm.zq.i8"),
    ];
    assert_eq!(found, wanted);
}

#[test]
fn metadata_that_is_printed_from_its_data_keeps_its_words() {
    for node in ["!DIZq(line: 1, zq: A | B)", "!DIZq(!0, 2)", "!DILocation(zq: !0, scope: !0)"] {
        let module = Module::parse(format!("!0 = {node}\n"));
        assert_eq!(module.node(&irlens_ir::Metadata::Id(0)).unwrap().to_string(), node);
    }
}

const MAIN_BRANCH: &str = include_str!("main-branch.ll");

#[test]
fn the_words_of_the_main_branch_are_read_by_it_alone() {
    let lines = |release: &str| {
        let arguments = ["check", "-", "--llvm-version", release, "--format", "json"];
        let report = irlens!().run(&arguments, MAIN_BRANCH).json();
        let all = report["findings"].as_array().unwrap().iter();
        all.map(|found| found["line"].as_u64().unwrap()).collect::<Vec<u64>>()
    };
    assert_eq!(lines("24"), [0; 0]);
    assert_eq!(lines("23"), [1, 2, 3, 5, 6, 7, 20, 21, 22, 23]);
    assert_eq!(errors(MAIN_BRANCH), [""; 0]);

    let live =
        MAIN_BRANCH.lines().filter(|line| !line.contains("%dead") && !line.contains("%unused"));
    assert_eq!(
        applied("dce", MAIN_BRANCH).lines().collect::<Vec<&str>>(),
        live.collect::<Vec<&str>>()
    );
}

#[test]
fn the_rules_of_the_main_branch() {
    for (old, new, wanted) in [
        ("i8, b32 %b, i32 0", "i8, i32 %x, i32 0", "expected a byte type, not `i32`"),
        ("i32 24", "i64 24", "expected `i32`, not `i64`"),
        ("bitextract float", "bitextract [1 x i8]", "a field of bits cannot be `[1 x i8]`"),
        ("store i32 %high", "store elementwise i32 %high", "`elementwise` needs `store atomic`"),
    ] {
        assert_eq!(errors(&MAIN_BRANCH.replace(old, new)), [wanted]);
    }
}
