//! The main job on real modules, held against LLVM 22.

use std::collections::BTreeSet;
use std::fs;

use irlens_harness::{input, inputs, irlens, json, tool};
use irlens_syntax::{ItemTree, items};
use rayon::prelude::*;

#[test]
fn real_inputs_round_trip_and_have_no_error() {
    for name in inputs() {
        let text = fs::read_to_string(input(&name)).unwrap();
        let spans: Vec<_> = items(&text).map(|item| item.span).collect();
        let rebuilt: String = spans
            .par_iter()
            .map(|&span| ItemTree::parse(&text.as_str()[span]).syntax().to_string())
            .collect();
        assert!(rebuilt == text, "{name} does not round-trip");
        let report = irlens!().run(&["check", "-", "--format", "json"], &text).json();
        let is_placement =
            |code: &irlens_harness::Value| code == "dbg-dominance" || code == "dbg-redundant";
        let other = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| !is_placement(&finding["code"]));
        assert_eq!(other, None, "{name}");
    }
}

/// The typed local values that the `#dbg_value` on `line` names, if there is one.
fn record_operands(line: &str) -> Vec<&str> {
    let Some(rest) = line.trim_start().strip_prefix("#dbg_value(") else { return Vec::new() };
    let operands: Vec<&str> = match rest.strip_prefix("!DIArgList(") {
        Some(list) => list[..list.find("), !").unwrap()].split(", ").collect(),
        None => vec![&rest[..rest.find(", !").unwrap()]],
    };
    operands
        .into_iter()
        .filter(|operand| operand.rsplit(' ').next().unwrap().starts_with('%'))
        .collect()
}

#[test]
fn dbg_dominance_marks_what_the_verifier_rejects_as_a_real_use() {
    let text = fs::read_to_string(input("sqlite.O2")).unwrap();
    let mut frozen = String::new();
    for (line, number) in text.lines().zip(1..) {
        for (index, operand) in record_operands(line).into_iter().enumerate() {
            frozen += &format!("  %line.{number}.{index} = freeze {operand}\n");
        }
        frozen.extend([line, "\n"]);
    }
    let complaints = tool("llvm-as-22", &["--disable-output"], frozen).stderr;
    let number = |line: &str| line.trim().strip_prefix("%line.")?.split('.').next()?.parse().ok();
    let rejected: BTreeSet<usize> = complaints.lines().filter_map(number).collect();

    let lines: Vec<&str> = text.lines().collect();
    let report = irlens!().run(&["check", "-", "--format", "json"], &text).json();
    let warnings = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["code"] == "dbg-dominance");
    let numbers = warnings.map(|finding| finding["line"].as_u64().unwrap() as usize);
    let marked: BTreeSet<usize> =
        numbers.filter(|number| lines[number - 1].contains("#dbg_value(")).collect();
    println!("{} records", marked.len());
    assert!(!rejected.is_empty(), "{complaints}");
    assert_eq!(marked, rejected);
}

#[test]
fn open_preview_and_apply_mem2reg_in_sqlite() {
    const URI: &str = "file:///sqlite.ll";
    const HEADER: &str = "define internal i32 @sqlite3VdbeExec(";
    let text = fs::read_to_string(input("sqlite.O0")).unwrap();
    let mut client = irlens!().server();
    client.open(URI, &text);
    assert!(client.diagnostics(URI).iter().all(|diagnostic| diagnostic["severity"] != 1));

    let mut params = client.at(URI, HEADER);
    params["pipeline"] = json!("mem2reg");
    let preview = client.request("irlens/preview", params.clone());
    assert_eq!(preview["function"], "sqlite3VdbeExec");
    assert!(
        preview["findings"]
            .as_array()
            .unwrap()
            .iter()
            .all(|finding| finding["severity"] != "warning")
    );

    client.request(
        "workspace/executeCommand",
        json!({"command": "irlens.apply", "arguments": [params]}),
    );
    let (start, before) = (text.find(HEADER).unwrap(), preview["before"].as_str().unwrap());
    let expected =
        [&text[..start], preview["after"].as_str().unwrap(), &text[start + before.len()..]]
            .concat();
    assert!(
        expected != text && client.text(URI).text == expected,
        "Apply made another change than the preview showed"
    );
    let verified = tool("opt-22", &["-passes=verify", "-disable-output"], expected);
    assert_eq!((verified.status, verified.stderr.as_str()), (0, ""));
}
