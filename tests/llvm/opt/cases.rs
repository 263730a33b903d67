//! Every case is reported through its own LLVM, and no clean one raises a warning.

use irlens_harness::{Value, irlens, root};
use rayon::prelude::*;

use crate::{case, on_f, server};

fn cases() -> Vec<(String, Value)> {
    let folders = root().join("tests/cases").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read = |folder: std::path::PathBuf| {
        let facts = std::fs::read(folder.join("case.json")).ok()?;
        Some((folder.file_name()?.to_str()?.to_owned(), serde_json::from_slice(&facts).unwrap()))
    };
    folders.filter_map(read).collect()
}

/// What is wrong with `findings`, if anything. `pass` must be the one that they name.
fn fault(facts: &Value, findings: &Value) -> Option<String> {
    let list = findings.as_array().unwrap();
    let passes = facts["passes"].as_str().unwrap();
    let pass = passes.trim_end_matches(')').rsplit('(').next()?.split('<').next()?;
    let codes: &[&str] = match facts["kind"].as_str().unwrap() {
        "clean" => {
            let is_problem = |it: &Value| it["severity"] == "warning" || it["severity"] == "error";
            return list.iter().any(is_problem).then(|| findings.to_string());
        }
        "order" | "wrong-value" => &["dbg-order", "dbg-wrong-value"],
        "dominance" => &["dbg-dominance"],
        "lost" => &["dbg-lost"],
        "line-wrong" => &["dbg-line-wrong"],
        "line-missing" => &["dbg-line-lost"],
        "miscompile" => &["behaviour-differs"],
        _ => &["dbg-variance"],
    };
    let is_right = |it: &Value| {
        codes.iter().any(|code| it["code"] == *code)
            && it["variable"] == facts["variable"]
            // Of two passes, the second is the one that acts on the false claim of the first.
            && (it["pass"] == pass || it["pass"].as_str() == pass.rsplit(',').next())
    };
    (!list.iter().any(is_right)).then(|| findings.to_string())
}

fn check_all(findings: impl Fn(&str, &str, &str) -> Value + Sync) {
    let cases = cases();
    assert!(cases.len() > 30);
    let check = |(name, facts): &(String, Value)| {
        let found = findings(name, &format!("opt-{}", facts["opt"]), facts["passes"].as_str()?);
        Some(format!("{name}: {}", fault(facts, &found)?))
    };
    let faults: Vec<String> = cases.par_iter().filter_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn preview_reports_each() {
    check_all(|name, opt, passes| {
        let arguments = ["preview", "-", "-p", passes, "--opt", opt, "--format", "json"];
        let mut report = irlens!().run(&arguments, case(name)).json();
        assert_eq!(report["unchecked"], Value::Array(Vec::new()), "{name}: {report}");
        report["findings"].take()
    });
}

#[test]
fn blame_names_the_pass_of_each() {
    check_all(|name, opt, passes| {
        let mut client = server(serde_json::json!({"opt": opt}), &case(name));
        client.request("irlens/blame", on_f(&format!("no-op-module,{passes},verify")))["findings"]
            .take()
    });
}
