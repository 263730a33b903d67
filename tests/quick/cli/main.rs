//! The command line, on good input and bad.

mod gate;
#[cfg(unix)]
mod output;

use std::fs;

use irlens_harness::{Value, irlens, json};

const COUNT: &str = include_str!("../../examples/count.ll");
const DOMINANCE: &str = include_str!("../../examples/dominance.ll");

fn findings(input: impl AsRef<[u8]>) -> Value {
    irlens!().run(&["check", "-", "--format", "json"], input).json()["findings"].take()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn check_shows_a_snippet_and_exits_with_1() {
    let output = irlens!().run(&["check", "tests/examples/dominance.ll"], "");
    assert_eq!(output.status, 1);
    for part in [
        "warning[dbg-dominance]",
        "tests/examples/dominance.ll:4:5",
        "`%product` is defined here",
        "1 warning",
    ] {
        assert!(output.stdout.contains(part), "no {part} in {}", output.stdout);
    }
}

#[test]
fn json_has_every_key() {
    let report = irlens!().run(&["check", "-", "--format", "json"], DOMINANCE).json();
    assert_eq!(
        (report.get("engine"), &report["checked"], &report["unchecked"]),
        (Some(&Value::Null), &json!(1), &json!([]))
    );
    let expected = json!({"code": "dbg-dominance", "severity": "warning", "file": "<stdin>", "line": 4, "column": 5, "function": "area", "variable": "size", "pass": null});
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(report["findings"][0].get(key), Some(value), "{key}");
    }
}

#[test]
fn a_function_with_errors_is_not_counted_as_checked() {
    let report = irlens!()
        .run(&["check", "-", "--format", "json"], COUNT.replace("add nsw", "ad nsw"))
        .json();
    assert_eq!(
        (&report["checked"], &report["unchecked"][0]["function"]),
        (&json!(0), &json!("count"))
    );
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
}

#[test]
fn files_as_people_save_them_give_the_same_findings() {
    let latin1 = [DOMINANCE.as_bytes(), b"; caf\xe9\n"].concat();
    let variants = [
        DOMINANCE.replace('\n', "\r\n").into(),
        DOMINANCE.replace('\n', "\r").into(),
        format!("\u{feff}{DOMINANCE}").into(),
        utf16(DOMINANCE),
        latin1,
    ];
    for variant in variants {
        assert_eq!(findings(variant), findings(DOMINANCE));
    }
}

#[test]
fn another_format_gets_one_message() {
    let files: [(&[u8], &str); 4] = [
        (b"--- |\n  define void @f() { ret void }\n...\n---\nname: f\nbody: |\n  bb.0:\n", "MIR"),
        (b"// test\nmodule {\n  func.func @f() {\n    return\n  }\n}\n", "MLIR"),
        (b"%{\n#include <stdio.h>\n%}\n%%\n[0-9]+ { return 1; }\n%%\n", "lex"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0", "binary"),
    ];
    for (bytes, cause) in files {
        let found = findings(bytes);
        assert_eq!(found.as_array().unwrap().len(), 1, "{found}");
        assert!(found[0]["message"].as_str().unwrap().contains(cause), "{found}");
    }
}

#[test]
fn text_from_a_file_cannot_drive_the_terminal() {
    let output = irlens!()
        .run(&["check", "-"], "define void @f() {\n  \u{1b}[2J bad ; \u{1b}]0;title\u{7}\n}\n");
    assert_eq!(output.status, 1);
    assert!(!output.stdout.contains(['\u{1b}', '\u{7}']), "{:?}", output.stdout);
}

#[test]
fn what_cannot_be_done_exits_with_2_and_names_the_nearest() {
    let cases: [(&[&str], &str); 3] = [
        (&["check", "tests/examples/cuont.ll"], "did you mean `count.ll`?"),
        (&["preview", "tests/examples/count.ll", "-p", "mem2rge"], "`mem2reg`"),
        (
            &["preview", "tests/examples/count.ll", "-p", "mem2reg", "--function", "cont"],
            "did you mean `count`?",
        ),
    ];
    for (arguments, hint) in cases {
        let output = irlens!().run(arguments, "");
        assert_eq!(output.status, 2, "{output:?}");
        assert!(output.stderr.contains(hint), "{output:?}");
    }
}

#[test]
fn check_carries_on_past_a_missing_file() {
    let output = irlens!().run(&["check", "missing.ll", "tests/examples/dominance.ll"], "");
    assert_eq!(output.status, 2);
    assert!(output.stdout.contains("dbg-dominance"));
}

#[test]
fn preview_names_variables_beside_their_numbers() {
    let diff =
        irlens!().run(&["preview", "tests/examples/count.ll", "-p", "mem2reg"], "").success();
    assert!(diff.contains("-  %i = alloca i32, align 4\n"), "{diff}");
    assert!(
        diff.lines()
            .any(|line| line.starts_with("+    #dbg_value(i32 %inc, !9")
                && line.ends_with("; !9 = i")),
        "{diff}"
    );
}

#[test]
fn a_pass_declines_a_function_with_errors() {
    for command in ["preview", "apply"] {
        let output = irlens!()
            .run(&[command, "-", "-p", "mem2reg"], COUNT.replace("%inc, ptr", "%inx, ptr"));
        assert_eq!((output.status, output.stdout.as_str()), (2, ""));
        assert!(output.stderr.contains("undefined value `%inx`"), "{}", output.stderr);
    }
}

#[test]
fn apply_keeps_the_encoding_and_line_ends() {
    let clean = irlens!().run(&["apply", "-", "-p", "mem2reg"], COUNT).success();
    assert!(!clean.contains("alloca"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ll");
    let forms: [fn(&str) -> Vec<u8>; 3] =
        [|text| text.replace('\n', "\r\n").into(), |text| format!("\u{feff}{text}").into(), utf16];
    for form in forms {
        fs::write(&path, form(COUNT)).unwrap();
        let name = path.to_str().unwrap();
        irlens!().run(&["apply", name, "-p", "mem2reg", "-o", name], "").success();
        assert_eq!(fs::read(&path).unwrap(), form(&clean));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn apply_refuses_to_alter_bytes_that_it_could_not_decode() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.ll");
    fs::write(&path, "old").unwrap();
    let output = irlens!().run(
        &["apply", "-", "-p", "mem2reg", "-o", path.to_str().unwrap()],
        [b"\n; caf\xe9\n", COUNT.as_bytes()].concat(),
    );
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("line 2 has bytes that are not UTF-8"), "{}", output.stderr);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_clean_exit() {
    let output = irlens!().run(&["apply", "-", "-p", "mem2reg", "-o", "/dev/full"], COUNT);
    assert_eq!(output.status, 2);
    assert!(
        output.stderr.starts_with("irlens: error: cannot write /dev/full"),
        "{}",
        output.stderr
    );
}
