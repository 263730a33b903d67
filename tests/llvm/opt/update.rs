//! Rewriting CHECK lines: `irlens test --update`, the code action, and the offer after a rename.

use std::fs;
use std::path::{Path, PathBuf};

use irlens_harness::{Output, corpus, irlens, json};

use crate::{URI, assert_has, server};

const TEST: &str = "; RUN: opt -S -passes=instcombine < %s | FileCheck %s

define i32 @f(i32 %x) {
  %r = mul i32 %x, 8
  ret i32 %r
}
";
const CHECK: &str = "; CHECK-NEXT:    [[R:%.*]] = shl i32 [[X]], 3\n";

fn test(path: &Path, options: &[&str]) -> Output {
    irlens!().run(&[&["test", path.to_str().unwrap()], options].concat(), "")
}

#[test]
fn updates_a_folder_and_leaves_alone_what_it_should() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let others = [
        ("hand.ll", format!("{TEST}; CHECK: shl\n")),
        ("broken.ll", TEST.replace("instcombine", "nonesuch")),
        ("llc.ll", format!("; RUN: llc < %s | FileCheck %s\n{TEST}")),
    ];
    for (name, text) in
        [("new.ll", TEST.to_owned()), ("crlf.ll", windows(TEST))].iter().chain(&others)
    {
        fs::write(path(name), text).unwrap();
    }
    let update = ["--update", "--opt=opt-22"];
    let output = test(folder.path(), &update);
    assert_has(&output.stdout, "2 updated, 1 left to --force, 1 skipped, 1 failed");
    assert_has(&output.stderr, "nonesuch");
    assert_eq!(output.status, 2);
    let text = |name: &str| fs::read_to_string(path(name)).unwrap();
    others.iter().for_each(|(name, before)| assert_eq!(text(name), *before));
    assert_has(text("new.ll"), CHECK);
    assert_eq!(text("crlf.ll"), windows(&text("new.ll")));
    assert_has(test(&path("new.ll"), &["--opt=opt-22"]).success(), "1 passed");

    let modified = || path("new.ll").metadata().unwrap().modified().unwrap();
    let before = modified();
    assert_eq!(test(&path("new.ll"), &update).success(), "0 updated, 1 up to date\n");
    assert_eq!(modified(), before);

    assert_has(test(&path("hand.ll"), &update).stderr, "--force replaces them");
    test(&path("hand.ll"), &["--update", "--force", "--opt=opt-22"]).success();
    assert_eq!(text("hand.ll"), text("new.ll"));
}

#[test]
fn an_action_writes_the_checks_and_a_rename_offers_to_follow() {
    let mut client = server(json!({"opt": "opt-22"}), TEST);
    client.run_action(URI, "RUN", "Generate CHECK lines");
    assert_has(&client.text(URI).text, CHECK);
    client.replace(URI, "%x, 8", "%x, 16");
    client.run_action(URI, "mul", "Update the CHECK lines");
    assert_has(&client.text(URI).text, "shl i32 [[X]], 4");

    let mut params = client.at(URI, "%r = mul");
    params["newName"] = json!("product");
    let edit = client.request("textDocument/rename", params);
    assert!(client.apply(&edit));
    client.wait_for("window/showMessageRequest", |_| true);
    client.wait_for("workspace/applyEdit", |params| params.to_string().contains("PRODUCT"));
    assert_has(&client.text(URI).text, "ret i32 [[PRODUCT]]");
}

#[test]
fn hand_written_checks_are_replaced_only_by_an_action_that_says_so() {
    let mut client = server(json!({"opt": "opt-22"}), &format!("{TEST}; CHECK: shl\n"));
    assert!(!json!(client.actions(URI, "mul")).to_string().contains("CHECK lines"));
    client.run_action(
        URI,
        "CHECK: shl",
        "Replace the hand-written CHECK lines with generated ones",
    );
    assert_has(&client.text(URI).text, CHECK);
}

/// Without its directives, and the `;` that ends each group of them.
fn without_checks(text: &str) -> String {
    let is_directive = |line: &str| {
        let word = line.trim().strip_prefix(';').and_then(|rest| rest.trim().split_once(':'));
        let stem = word.map(|(word, _)| word.split('-').next().unwrap());
        let runs = || text.lines().filter(|line| line.contains("RUN:"));
        stem.is_some_and(|stem| {
            let is_given =
                |run: &str| run.split_once("-prefix").is_some_and(|it| it.1.contains(stem));
            stem == "CHECK" || (stem.starts_with(char::is_uppercase) && runs().any(is_given))
        })
    };
    let (mut is_enabled, mut is_dropped) = (true, false);
    let kept = text.split_inclusive('\n').filter(|line| {
        is_enabled = line.contains("UTC_ARGS: --enable")
            || (is_enabled && !line.contains("UTC_ARGS: --disable"));
        is_dropped = is_enabled && (is_directive(line) || (is_dropped && line.trim() == ";"));
        !is_dropped
    });
    kept.collect()
}

/// Many of LLVM's tests were written by an older script, or for an older output that still matches,
/// so not all can come back byte for byte.
#[test]
fn llvms_own_tests_come_back() {
    let step = if std::env::var_os("IRLENS_THOROUGH").is_some() { 1 } else { 5 };
    let is_of_19 = |path: &PathBuf| path.iter().any(|part| part == "llvm19");
    let texts = corpus().into_iter().map(|row| row.0).filter(is_of_19).flat_map(fs::read_to_string);
    let texts = texts.filter(|text| text.contains("by utils/update_test_checks.py"));
    let texts: Vec<String> = texts.step_by(step).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = |index: usize| folder.path().join(format!("{index:03}.ll"));
    for (index, text) in texts.iter().enumerate() {
        fs::write(path(index), without_checks(text)).unwrap();
    }
    let output = test(folder.path(), &["--update", "--opt=opt-19"]);
    let report = test(folder.path(), &["--no-audit", "--format=json", "--opt=opt-19"]).json();
    let tests = report["tests"].as_array().unwrap();
    let count = |status: &str| tests.iter().filter(|test| test["status"] == status).count();
    let is_back =
        |(index, text): &(usize, &String)| fs::read_to_string(path(*index)).unwrap() == **text;
    let back = texts.iter().enumerate().filter(is_back).count();
    let (all, passed, failed) = (texts.len(), count("passed"), count("failed"));
    println!(
        "{}{}{all} tests: {passed} pass, {failed} fail, {back} are back",
        output.stdout, output.stderr
    );
    assert!(
        passed * 50 >= (passed + failed) * 49 && passed * 20 >= all * 19 && back * 3 >= all * 2
    );
}
