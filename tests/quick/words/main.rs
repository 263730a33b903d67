//! Words that irlens does not know: each is reported once and kept, and all else still works.

mod made_up;

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use irlens_harness::{Value, irlens, root};
use irlens_ir::Module;

use self::made_up::{KINDS, Kind, Sprinkled, sprinkled};

const PIPELINE: &str = "mem2reg,instcombine-casts,instcombine-sink,loop-rotate,loop-reduce,dce";

fn report(arguments: &[&str], text: &str) -> Value {
    irlens!().run(&[arguments, &["--format", "json"]].concat(), text).json()
}

fn errors(text: &str) -> Vec<String> {
    let report = report(&["check", "-", "--all"], text);
    let all = report["findings"].as_array().unwrap().iter();
    let errors = all.filter(|found| found["severity"] == "error");
    errors.map(|found| found["message"].as_str().unwrap().to_owned()).collect()
}

fn applied(pipeline: &str, text: &str) -> String {
    irlens!().run(&["apply", "-", "-p", pipeline], text).success()
}

/// Whether the audit finds the wrong value that the record of the `nth` local `i32` is given.
fn finds_planted(text: &str, nth: usize) -> bool {
    const RECORD: &str = "#dbg_value(i32 %";
    let Some((at, _)) = text.match_indices(RECORD).nth(nth) else { return false };
    let value = at + RECORD.len() - 1..at + text[at..].find(',').unwrap();
    let after = [&text[..value.start], "12345", &text[value.end..]].concat();
    let header = &text[text[..at].rfind("define ").unwrap()..];
    let name = header.split('@').nth(1).unwrap().split('(').next().unwrap().trim_matches('"');
    let before = tempfile::NamedTempFile::new().unwrap();
    fs::write(&before, text).unwrap();
    let report =
        report(&["audit", before.path().to_str().unwrap(), "-", "--function", name], &after);
    let mut all = report["findings"].as_array().unwrap().iter();
    all.any(|found| found["code"] == "dbg-wrong-value" || found["code"] == "dbg-order")
}

/// What the checks of a test got to see.
#[derive(Debug, Default)]
struct Seen {
    kinds: BTreeSet<Kind>,
    changed: usize,
    planted: usize,
}

fn check_with_words(name: &str, plain: &str, random: &mut Rng, rarity: usize, seen: &mut Seen) {
    let Sprinkled { text, words } = sprinkled(plain, random, rarity);
    let errors = errors(&text);
    assert!(errors.iter().all(|error| error.contains("zqx")), "{name}: {errors:?}");
    assert_eq!(errors.len(), words.len(), "{name}: {errors:?}");

    let unchecked = |text: &str| {
        let report = report(&["preview", "-", "-p", PIPELINE], text);
        let all = report["unchecked"].as_array().unwrap().iter();
        all.map(|it| it["function"].to_string()).collect::<BTreeSet<String>>()
    };
    let more = &unchecked(&text) - &unchecked(plain);
    assert!(more.is_empty(), "{name}: {more:?}");

    let result = applied(PIPELINE, &text);
    for (kind, word) in &words {
        assert_eq!(result.matches(word).count(), 1, "{name}: {word}");
        seen.kinds.insert(*kind);
    }
    seen.changed += usize::from(result != text);

    for _ in 0..3 {
        let nth = random.usize(..plain.matches("#dbg_value(i32 %").count().max(1));
        if finds_planted(plain, nth) {
            assert!(finds_planted(&text, nth), "{name}: record {nth}");
            seen.planted += 1;
        }
    }
}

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

#[cfg(feature = "llvm-tests")]
#[test]
fn made_up_words_in_real_inputs() {
    let (mut random, mut seen) = (Rng::with_seed(15), Seen::default());
    for name in ["cpp.O0", "cpp.O2", "lua.O2", "rust.O2"] {
        let plain = fs::read_to_string(irlens_harness::input(name)).unwrap();
        check_with_words(name, &plain, &mut random, 40, &mut seen);
    }
    assert!(seen.kinds.len() == KINDS && seen.changed > 2 && seen.planted > 2, "{seen:?}");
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
        let module = Module::parse(&format!("!0 = {node}\n"));
        assert_eq!(module.node(&irlens_ir::Metadata::Id(0)).unwrap().to_string(), node);
    }
}
