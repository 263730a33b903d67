//! The faults of LLVM 22 in tests/llvm-faults are still there, and `reduce` still makes such tests.

use std::fs;
use std::path::{Path, PathBuf};

use irlens_harness::{Output, Value, irlens, root, tool};

fn faults() -> Vec<(PathBuf, String)> {
    let paths =
        fs::read_dir(root().join("tests/llvm-faults")).unwrap().map(|it| it.unwrap().path());
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn between<'a>(text: &'a str, start: &str, end: char) -> &'a str {
    text.split_once(start).unwrap().1.split(end).next().unwrap()
}

fn pipeline(test: &str) -> &str {
    between(test, "-passes=", ' ').trim_matches('\'')
}

fn instructions(test: &str) -> usize {
    test.lines().filter(|line| line.starts_with("  ") && !line[2..].starts_with([' ', ']'])).count()
}

/// Does what the RUN lines of a test say, and expects the finding that it quotes.
fn assert_fails_alone(path: &Path, test: &str) {
    let start = if test.contains("; info[") { "; info[" } else { "; warning[" };
    let (code, file) = (between(test, start, ']'), path.to_str().unwrap());
    let passes = pipeline(test).trim_start_matches("require<profile-summary>,");
    assert!(!passes.contains(','), "{file} runs more than one pass");
    let report = if code == "dbg-variance" {
        irlens!().run(
            &["preview", file, "-p", pipeline(test), "--opt", "opt-22", "--format", "json"],
            "",
        )
    } else {
        let after =
            tool("opt-22", &[&format!("-passes={}", pipeline(test)), "-S", file], "").success();
        irlens!().run(&["audit", file, "-", "--format", "json"], after)
    };
    let has_code = |finding: &Value| finding["code"] == code;
    assert!(
        report.json()["findings"].as_array().unwrap().iter().any(has_code),
        "{file}: {report:?}"
    );
    assert_eq!(irlens!().run(&["check", file], "").status, 0, "{file} has a flaw of its own");
}

fn confirm(paths: impl Iterator<Item = PathBuf>) -> Output {
    let arguments = ["-B".into(), root().join("tests/confirm/confirm.py")].into_iter().chain(paths);
    tool("python3", &arguments.collect::<Vec<PathBuf>>(), "")
}

#[test]
fn each_fault_shows_with_its_pass_alone() {
    faults().iter().for_each(|(path, test)| assert_fails_alone(path, test));
}

/// gdb takes a second for each wrong line, so it gets every third, or with `IRLENS_THOROUGH` all.
#[test]
fn each_fault_is_confirmed_without_irlens() {
    let (mut of_lines, others): (Vec<_>, Vec<_>) =
        faults().into_iter().partition(|fault| fault.1.contains("[dbg-line-"));
    of_lines.sort();
    let step = if std::env::var_os("IRLENS_THOROUGH").is_some() { 1 } else { 3 };
    let chosen = Vec::from_iter(of_lines.into_iter().step_by(step).chain(others).map(|it| it.0));
    let count = chosen.len();
    assert_eq!(confirm(chosen.into_iter()).success().matches(": confirmed: ").count(), count);
}

#[test]
fn the_independent_check_confirms_nothing_in_the_clean_cases() {
    let folder = tempfile::tempdir().unwrap();
    let cases = fs::read_dir(root().join("tests/cases")).unwrap().map(|it| it.unwrap());
    let clean = cases.filter(|case| case.file_name().to_string_lossy().starts_with("clean-"));
    let as_test = |case: fs::DirEntry| {
        let read = |name: &str| fs::read_to_string(case.path().join(name)).unwrap();
        let label: Value = serde_json::from_str(&read("case.json")).unwrap();
        let [passes, variable] = ["passes", "variable"].map(|key| label[key].as_str().unwrap());
        let header = format!(
            "; RUN: opt -passes='{passes}' -S %s\n; warning[dbg-order]\n; in @f, `{variable}`\n"
        );
        let path = folder.path().join(case.file_name());
        fs::write(&path, header + &read("before.ll")).unwrap();
        path
    };
    let tests: Vec<PathBuf> = clean.map(as_test).collect();
    let printed = confirm(tests.iter().cloned()).stdout;
    assert!(!tests.is_empty());
    assert_eq!(printed.matches(": not confirmed\n").count(), tests.len(), "{printed}");
}

#[test]
fn the_manual_lists_each_fault_with_its_pipeline() {
    let page = fs::read_to_string(root().join("docs/llvm-faults.md")).unwrap();
    for (path, test) in faults() {
        let link = format!("/{})", path.file_name().unwrap().to_string_lossy());
        let row = page.lines().find(|line| line.contains(&link));
        assert!(row.is_some_and(|row| row.contains(&format!("`{}`", pipeline(&test)))), "{link}");
    }
}

#[test]
fn a_whole_pipeline_reduces_to_one_pass_and_a_few_instructions() {
    let cases = [
        ("instcombine-sink-resurrects", "default<O2>", "instcombine"),
        ("lsr-scev-cache", "sroa,loop(loop-reduce)", "loop-reduce"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (case, passes, guilty) in cases {
        let input = format!("tests/cases/{case}/before.ll");
        let test =
            irlens!().run(&["reduce", &input, "-p", passes, "--opt", "opt-22"], "").success();
        assert!(pipeline(&test).contains(guilty) && instructions(&test) <= 20, "{test}");
        let path = folder.path().join(case);
        fs::write(&path, &test).unwrap();
        assert_fails_alone(&path, &test);
        confirm([path].into_iter()).success();
    }
}

#[test]
fn a_wrong_line_is_blamed_on_one_pass_saved_and_reduced() {
    let input = "tests/cases/div-rem-pairs-hoist-keeps-line/before.ll";
    let passes = ["-p", "div-rem-pairs,instnamer,reassociate,reg2mem,sroa", "--opt", "opt-22"];
    let folder = tempfile::tempdir().unwrap();
    let blame = ["blame", input, "--format", "json", "--save", folder.path().to_str().unwrap()];
    let report = irlens!().run(&[&blame[..], &passes].concat(), "").json();
    let [found] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&found["code"], &found["pass"]], ["dbg-line-wrong", "div-rem-pairs"]);
    let saved = Path::new(found["test"].as_str().unwrap());
    assert_fails_alone(saved, &fs::read_to_string(saved).unwrap());

    let test = irlens!().run(&[&["reduce", input][..], &passes].concat(), "").success();
    assert!(test.contains("; warning[dbg-line-wrong]") && instructions(&test) < 7, "{test}");
    let path = folder.path().join("reduced.ll");
    fs::write(&path, &test).unwrap();
    assert_fails_alone(&path, &test);
    confirm([path].into_iter()).success();
}

#[test]
fn a_fault_past_a_call_of_a_defined_function_can_be_reduced() {
    let fault = root().join("tests/llvm-faults/instcombine-offset-moved.ll");
    let call = "entry:\n  %result = call i32 @other(ptr %p), !dbg !2\n";
    let other = "define i32 @other(ptr %p) {\n  %value = load i32, ptr %p\n  ret i32 %value\n}\n";
    let input = fs::read_to_string(fault).unwrap().replace("entry:\n", call) + other;
    let arguments = ["reduce", "-", "-p", "instcombine", "--function", "f", "--opt", "opt-22"];
    assert!(irlens!().run(&arguments, input).success().contains("; warning[dbg-wrong-value]"));
}

#[test]
fn a_fault_that_inlining_makes_in_a_callee_first_can_be_reduced_from_its_caller() {
    let fault = root().join("tests/llvm-faults/inline-record-among-allocas.ll");
    let caller = "define void @top(i32 %a) !dbg !20 {
          call void @f(i32 %a), !dbg !DILocation(line: 9, scope: !20)
          ret void
        }
        !20 = distinct !DISubprogram(name: \"top\", file: !8, line: 8, type: !9, spFlags: DISPFlagDefinition, unit: !7)\n";
    let arguments =
        ["reduce", "-", "-p", "inline", "--function=top", "--variable=x", "--opt=opt-22"];
    let test = irlens!().run(&arguments, fs::read_to_string(fault).unwrap() + caller).success();
    assert!(test.contains("; warning[dbg-dominance]"), "{test}");
}

#[test]
fn a_reduced_test_fails_for_an_audit_that_would_run_its_callees() {
    let fault = root().join("tests/llvm-faults/loop-rotate-latch.ll");
    let other = "define i32 @other(ptr writeonly %p) {\n  unreachable\n}\n";
    let body = "define void @f() !dbg !0 {
          %slot = alloca i32
          store i32 0, ptr %slot
          #dbg_value(ptr %slot, !90, !DIExpression(DW_OP_deref), !91)
          %result = call i32 @other(ptr %slot), !dbg !91
          ret void, !dbg !91
        }
        !90 = !DILocalVariable(name: \"size\", scope: !0, type: !DIBasicType(size: 32, encoding: DW_ATE_signed))
        !91 = !DILocation(line: 2, scope: !0)\n";
    let text = fs::read_to_string(fault).unwrap();
    let input = [other, body, &text[text.find("!llvm.module.flags").unwrap()..]].concat();
    let arguments = ["reduce", "-", "-p", "dse", "--function=f", "--opt=opt-22"];
    let test = irlens!().run(&arguments, input).success();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &test).unwrap();
    assert_fails_alone(file.path(), &test);
}
