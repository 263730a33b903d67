//! `--baseline`, `--deny` and `--allow`.

use std::fs;
use std::process::Command;

use irlens_harness::{Output, irlens, json, run};

use super::{DOMINANCE, utf16};

const RECORD: &str = "    #dbg_value(i32 %product, !7, !DIExpression(), !8)\n";
const SINK: &str = "tests/cases/instcombine-sink-resurrects/before.ll";
const BDCE: [&str; 2] =
    ["tests/cases/bdce-sext-to-zext/before.ll", "tests/cases/bdce-sext-to-zext/after.ll"];

fn against(baseline: impl AsRef<[u8]>, arguments: &[&str], stdin: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, baseline).unwrap();
    irlens!().run(&[arguments, &["--baseline", file.path().to_str().unwrap()]].concat(), stdin)
}

fn report_of(text: &str) -> String {
    irlens!().run(&["check", "-", "--format", "json"], text).stdout
}

#[test]
fn every_command_passes_with_its_own_report_or_with_its_codes_allowed() {
    let commands: [&[&str]; 4] = [
        &["check", "tests/examples/dominance.ll"],
        &["preview", SINK, "-p", "instcombine-sink<naive>"],
        &["blame", SINK, "-p", "instcombine-sink<naive>"],
        &["audit", BDCE[0], BDCE[1]],
    ];
    for command in commands {
        let first = irlens!().run(&[command, &["--format", "json"]].concat(), "");
        assert_eq!((first.status, &first.json()["formatVersion"]), (1, &json!(1)));
        let text = against(&first.stdout, command, "").success();
        assert!(!text.contains("warning[") && text.contains("more in the baseline"), "{text}");
        let page = against(&first.stdout, &[command, &["--format", "html"]].concat(), "").success();
        assert!(!page.contains("<figure>") && page.contains("more in the baseline"), "{page}");

        let allow = ["--allow", "dbg-order,dbg-dominance", "--allow", "dbg-wrong-value"];
        for format in ["text", "json", "sarif", "html"] {
            let out = irlens!().run(&[command, &allow, &["--format", format]].concat(), "");
            let out = out.success();
            let codes = ["dbg-order", "dbg-dominance", "dbg-wrong-value"];
            assert!(!codes.iter().any(|code| out.contains(code)), "{out}");
        }
    }
}

/// Never make these files again: they stand for the reports that users have kept.
#[test]
fn reports_of_version_1_still_open() {
    let of_check = include_str!("reports/check.v1.json");
    against(of_check, &["check", "-"], DOMINANCE).success();
    against(utf16(of_check), &["check", "-"], DOMINANCE).success();
    against(include_str!("reports/audit.v1.json"), &["audit", BDCE[0], BDCE[1]], "").success();
}

#[test]
fn what_is_no_baseline_is_refused_with_the_reason() {
    let sarif = irlens!().run(&["check", "-", "--format", "sarif"], DOMINANCE).stdout;
    let cases = [
        ("", "it is empty"),
        (DOMINANCE, "not a report"),
        (&sarif, "not a report"),
        (r#"{"formatVersion": 1, "findings": [{}]}"#, "not a report"),
        (r#"{"formatVersion": 2, "findings": {}}"#, "format version 2"),
        (r#"{"checked": 1, "findings": [{"code": "dbg-order"}]}"#, "make it again"),
    ];
    for (baseline, reason) in cases {
        let output = against(baseline, &["check", "-"], DOMINANCE);
        assert_eq!((output.status, output.stdout.as_str()), (2, ""));
        assert!(output.stderr.contains(reason), "{}", output.stderr);
    }
}

#[test]
fn a_finding_stays_known_when_lines_numbers_and_hashes_change() {
    let named = |hash: &str, value: &str| {
        DOMINANCE.replace("@area", &format!("@_ZN3geo4area17h{hash}E")).replace("%product", value)
    };
    let later = named("fedcba9876543210", "%7").replace("!7", "!70").replace("line: 2", "line: 9");
    let baseline = report_of(&named("0123456789abcdef", "%0"));
    against(&baseline, &["check", "-"], &format!("\n\n{later}").replace('\n', "\r\n")).success();
    assert_eq!(against(&baseline, &["check", "-"], &later.replace("3geo", "3map")).status, 1);
}

#[test]
fn of_two_like_faults_the_added_one_is_new() {
    let added = RECORD.replace("!8", "!9") + "  call void @use(i32 0)\n";
    let text = DOMINANCE.replace(RECORD, &(added + RECORD))
        + "!9 = !DILocation(line: 1, column: 1, scope: !4)\n";
    let run = |format| against(report_of(DOMINANCE), &["check", "-", "--format", format], &text);
    let (report, sarif, shown) = (run("json").json(), run("sarif").json(), run("text"));
    for (index, (state, fails)) in [("new", true), ("unchanged", false)].into_iter().enumerate() {
        let found = &report["findings"][index];
        assert_eq!((&found["baselineState"], &found["fails"]), (&json!(state), &json!(fails)));
        assert_eq!(sarif["runs"][0]["results"][index]["baselineState"], state);
    }
    assert_eq!((shown.status, shown.stdout.matches("warning[").count()), (1, 1));
    assert!(shown.stdout.contains("<stdin>:4:"), "{}", shown.stdout);
}

#[test]
fn a_finding_moves_with_its_file_but_excuses_none_in_another() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let check = |arguments: &[&str]| {
        run(Command::new(irlens!().0).current_dir(&folder).arg("check").args(arguments), "")
    };
    write("a.ll", DOMINANCE);
    write("known.json", &check(&[folder.path().to_str().unwrap(), "--format", "json"]).stdout);
    let status = || check(&[".", "--baseline", "known.json"]).status;
    assert_eq!(status(), 0);
    write("b.ll", DOMINANCE);
    assert_eq!(status(), 1);
    write("a.ll", &DOMINANCE.replace(RECORD, ""));
    assert_eq!(status(), 1);
    fs::remove_file(folder.path().join("a.ll")).unwrap();
    assert_eq!(status(), 0);
}

#[test]
fn a_denied_code_fails_the_run_unless_it_is_known() {
    let twice = RECORD.replace("%product", "%width").repeat(2);
    let text = DOMINANCE.replace(RECORD, &twice);
    irlens!().run(&["check", "-"], &text).success();
    let deny = ["check", "-", "--deny", "dbg-redundant"];
    let denied = irlens!().run(&deny, &text);
    assert_eq!(denied.status, 1);
    assert!(denied.stdout.contains("--deny dbg-redundant: the run fails"), "{}", denied.stdout);
    against(report_of(&text), &deny, &text).success();
    assert_eq!(irlens!().run(&[&deny[..], &["--allow", "dbg-redundant"]].concat(), "").status, 2);
    assert_eq!(irlens!().run(&["check", "-", "--deny", "dbg-nothing"], "").status, 2);
}
