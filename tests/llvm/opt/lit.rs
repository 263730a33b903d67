//! lit tests: `irlens test`, a preview of a RUN line, and a test that is run as it is typed.

use irlens_harness::{Client, Output, Value, irlens, json};

use crate::{URI, assert_has, case, each, server};

const RUN: &str = "opt -S -passes=instcombine < %s | FileCheck %s";
const BODY: &str = "
define i32 @f(i32 %x) {
; CHECK-LABEL: @f(
; CHECK-NEXT: shl i32 %x, 3
  %r = mul i32 %x, 8
  ret i32 %r
}
";

fn test(text: &str, options: &[&str]) -> Output {
    irlens!().run(&[&["test", "--opt=opt-22", "--format=json", "-"], options].concat(), text)
}

#[track_caller]
fn check(head: &str, status: &str, words: &str) {
    let output = test(&format!("; RUN: {head}\n{BODY}"), &["--no-audit"]);
    let verdict = &output.json()["tests"][0];
    assert_eq!(verdict["status"], status, "{head}: {verdict}");
    assert_has(verdict, words);
    assert_eq!(output.status, i32::from(status == "failed"), "{head}");
}

#[test]
fn follows_the_rules_of_lit() {
    let broken = "opt -S -passes=dce < %s | FileCheck %s";
    check(RUN, "passed", "");
    check(broken, "failed", "%r = mul i32 %x, 8");
    check(
        "opt -S %s \\\r\n; RUN: -passes instcombine|FileCheck %s --implicit-check-not='a|mul'",
        "passed",
        "",
    );
    check("opt -passes=instcombine %s -o %t.bc && llvm-dis < %t.bc | FileCheck %s", "passed", "");
    check("opt -passes=instcombine,print -disable-output %s 2>&1 | FileCheck %s", "passed", "");
    check("opt -passes=instcombine,print -disable-output %s | FileCheck %s", "failed", "is empty");
    check(&format!("not {RUN}"), "failed", "did not fail");
    check("opt -S -passes=dce %s | not FileCheck %s", "passed", "");
    check("opt -passes=nonesuch %s | not FileCheck %s --allow-empty", "failed", "nonesuch");
    check(&format!("{broken}\n; XFAIL: *"), "expected-failure", "");
    check(&format!("{RUN}\n; XFAIL: *"), "failed", "XFAIL");
    check(&format!("{RUN}\n; XFAIL: target={{{{.*}}}}-aix{{{{.*}}}}"), "passed", "");
    check(&format!("{RUN}\n; REQUIRES: x86-registered-target, !asserts"), "passed", "");
    check(&format!("{broken}\n; REQUIRES: asserts"), "skipped", "does not meet");
    check(&format!("{RUN}\n; UNSUPPORTED: made-up"), "skipped", "cannot tell");
    check(&format!("{RUN}\n; END.\n; RUN: {broken}"), "passed", "");
    check(&format!("{RUN}\n; RUN: llc %s"), "skipped", "line 2: irlens does not run `llc`");
    check(&format!("llc %s\n; RUN: {broken}"), "failed", "");
    check("llc %s -o %t\n; RUN: FileCheck %s < %t", "skipped", "no line that ran");
    check(&format!("{RUN} \\"), "skipped", "continues");
}

#[test]
fn runs_and_writes_nothing_that_the_file_names() {
    let folder = tempfile::tempdir().unwrap();
    let victim = folder.path().join("victim").display().to_string();
    for line in [
        "touch VICTIM",
        "opt %s -o VICTIM",
        "opt %s > VICTIM",
        "opt %s 2>> VICTIM",
        "opt -S %s; touch VICTIM",
        "opt -S %s -mtriple=$(touch VICTIM)",
        "opt -S %s -pass-remarks-output=VICTIM",
        "opt -S %s -stats -info-output-file VICTIM",
        "opt -S %s -load-pass-plugin=VICTIM",
        "opt -S %s -passes=dot-cfg",
        "opt -S %s -print-changed=diff",
        "opt -S %s -sample-profile-file=%S/../x",
        "opt -S @VICTIM",
        "llvm-as %s",
        "./opt -S %s",
        "opt -S %s | FileCheck @VICTIM",
    ] {
        check(&line.replace("VICTIM", &victim), "skipped", "line 1");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_wrong_value_fails_a_passing_test_only_if_it_is_denied() {
    let head = "; RUN: opt -S -passes=bdce %s | FileCheck %s\n; CHECK: zext\n";
    let text = head.to_owned() + &case("bdce-sext-to-zext");
    let output = test(&text, &[]);
    assert_eq!((output.status, &output.json()["tests"][0]["status"]), (0, &json!("passed")));
    assert!(each(&output.json()["findings"], "code").contains(&"dbg-wrong-value"));
    assert_eq!(test(&text, &["--deny=dbg-wrong-value"]).status, 1);
}

#[test]
fn a_preview_takes_the_run_line() {
    let preview = |text: &str| irlens!().run(&["preview", "--opt=opt-22", "-"], text);
    assert_has(preview(&format!("; RUN: {RUN}\n{BODY}")).success(), "+  %r = shl i32 %x, 3");
    let without = preview(BODY);
    assert_eq!(without.status, 2);
    assert_has(without.stderr, "name the passes with -p");
}

/// The first diagnostic with `code` that is published for the current text.
fn published(client: &mut Client, code: &str) -> Value {
    loop {
        if let Some(found) = client.diagnostics(URI).into_iter().find(|it| it["code"] == code) {
            return found;
        }
    }
}

#[test]
fn marks_a_failing_directive_in_unsaved_text() {
    let mut client = server(json!({"opt": "opt-22"}), &format!("; RUN: {RUN}\n{BODY}"));
    client.replace(URI, "%x, 8", "%x, 16");
    let found = published(&mut client, "check-fails");
    assert_eq!(found["range"]["start"], json!({"line": 4, "character": 2}));
    assert_has(&found["message"], "shl i32 %x, 4`");
    client.replace(URI, "%x, 3", "%x, 4");
    assert_eq!(client.diagnostics(URI), [] as [Value; 0]);

    client.replace(URI, "CHECK-NEXT", "CHECK-NXT");
    assert_has(&published(&mut client, "check-ignored")["message"], "did you mean `CHECK-NEXT:`");
    client.run_action(URI, "CHECK-NXT", "Change to `CHECK-NEXT:`");
    let params = json!({"textDocument": {"uri": URI}});
    let result = client.request("irlens/test", params);
    assert_eq!(result["status"], "passed");

    client.replace(URI, "CHECK-NEXT", "FAST-NEXT");
    client.run_action(URI, "FAST", "Check `FAST` in the run of line 1");
    client.replace(URI, "%x, 4", "%x, 5");
    assert_has(&published(&mut client, "check-fails")["message"], "FAST-NEXT");
}
