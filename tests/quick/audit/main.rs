//! The audit as users meet it: `irlens audit`, previews, code actions and hand edits.

mod document;
mod editing;
mod inlining;
mod line_fixes;
mod line_reports;
mod lost_records;
mod proofs;
mod verdicts;

use std::path::PathBuf;

use irlens_harness::{Value, irlens, root};

fn cases() -> Vec<(PathBuf, Value)> {
    let folders =
        std::fs::read_dir(root().join("tests/cases")).unwrap().map(|entry| entry.unwrap().path());
    let described = |folder: PathBuf| {
        let text = std::fs::read_to_string(folder.join("case.json")).ok()?;
        Some((folder, text.parse().unwrap()))
    };
    folders.filter_map(described).collect()
}

/// The code and the variable of each finding of this severity.
fn found<'a>(report: &'a Value, severity: &str) -> Vec<(&'a str, &'a str)> {
    let findings =
        report["findings"].as_array().unwrap().iter().filter(|found| found["severity"] == severity);
    findings
        .map(|found| (found["code"].as_str().unwrap(), found["variable"].as_str().unwrap_or("")))
        .collect()
}

fn preview(file: &str, pipeline: &str) -> Value {
    irlens!().run(&["preview", file, "-p", pipeline, "--format", "json"], "").json()
}

#[test]
fn every_case_gets_its_finding_and_no_other_warning() {
    assert!(cases().len() >= 42);
    for (folder, case) in cases() {
        let [before, after] =
            ["before.ll", "after.ll"].map(|name| folder.join(name).to_str().unwrap().to_owned());
        let output = irlens!().run(&["audit", &before, &after, "--format", "json"], "");
        let (report, variable) = (output.json(), case["variable"].as_str().unwrap_or(""));
        let (warnings, context) = (found(&report, "warning"), format!("{before}: {report}"));
        match case["kind"].as_str().unwrap() {
            "order" | "wrong-value" => {
                assert!(
                    matches!(warnings[..], [("dbg-order" | "dbg-wrong-value", name)] if name == variable),
                    "{context}"
                )
            }
            "miscompile" => assert_eq!(warnings, [("behaviour-differs", "")], "{context}"),
            "line-wrong" => assert_eq!(warnings, [("dbg-line-wrong", "")], "{context}"),
            "line-missing" => {
                assert_eq!(warnings, [], "{context}");
                assert_eq!(found(&report, "info"), [("dbg-line-lost", "")], "{context}");
            }
            "dominance" => assert_eq!(warnings, [("dbg-dominance", variable)], "{context}"),
            kind => {
                assert_eq!(warnings, [], "{context}");
                assert!(
                    kind != "lost" || found(&report, "info").contains(&("dbg-lost", variable)),
                    "{context}"
                );
            }
        }
        assert_eq!(output.status, i32::from(!warnings.is_empty()), "{context}");
        assert!(!warnings.is_empty() || report["checked"].as_u64() >= Some(1), "{context}");
    }
}

#[test]
fn a_warning_has_its_counterexample_and_both_lines() {
    let [before, after] = ["before", "after"]
        .map(|side| format!("tests/cases/instcombine-sink-resurrects/{side}.ll"));
    let report = irlens!().run(&["audit", &before, &after, "--format", "json"], "").json();
    let finding = &report["findings"][0];
    assert_eq!(
        finding["message"],
        "with f(7, 6, 1), at `call @use(i32 42)`, `state` shows 42 but is 100"
    );
    let text = std::fs::read_to_string(root().join(&before)).unwrap();
    assert!(
        text.lines()
            .nth(finding["line"].as_u64().unwrap() as usize - 1)
            .unwrap()
            .contains("metadata i32 %prod")
    );
    let coverage = &report["functions"][0]["coverage"];
    assert_eq!((&coverage["records"], &coverage["exercised"]), (&3.into(), &3.into()));
}

#[test]
fn a_function_that_is_gone_or_broken_is_unchecked() {
    let reason = |after: &str| {
        let report = irlens!()
            .run(
                &["audit", "tests/cases/clean-cast-pair/before.ll", "-", "--format", "json"],
                after,
            )
            .json();
        assert_eq!(report["checked"], 0);
        report["unchecked"][0]["reason"].as_str().unwrap().to_owned()
    };
    assert_eq!(reason("declare i64 @f(i8)"), "<stdin> does not define it");
    assert_eq!(reason("define i64 @f(i8 %b) {\n  ret i64 %c\n}"), "the new version has errors");
    assert_eq!(irlens!().run(&["audit", "-", "-"], "").status, 2);
}

#[test]
fn inlining_is_not_blamed_for_what_the_callee_had() {
    let late = |side: &str, definition: &str| {
        let text = std::fs::read_to_string(
            root().join(format!("tests/cases/clean-inline-twice/{side}.ll")),
        )
        .unwrap();
        let mut lines: Vec<&str> = text.lines().collect();
        let at = lines.iter().position(|line| line.contains(definition)).unwrap();
        lines.swap(at, at + 1);
        lines.join("\n")
    };
    let after = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&after, late("after", "%d.i = shl")).unwrap();
    let after = after.path().to_str().unwrap();
    let audit =
        |before: &str| irlens!().run(&["audit", "-", after, "--format", "json"], before).json();
    assert_eq!(found(&audit(&late("before", "%d = shl")), "warning"), []);
    let sound = include_str!("../../cases/clean-inline-twice/before.ll");
    assert_eq!(found(&audit(sound), "warning"), [("dbg-dominance", "d")]);
}

#[test]
fn the_built_in_passes_audit_clean_on_every_case() {
    let five = ["mem2reg", "instcombine-sink", "instcombine-casts", "loop-rotate", "loop-reduce"];
    for (folder, _) in cases() {
        for pipeline in five.into_iter().chain(["loop-simplify,lcssa,dce,redundant-dbg-inst-elim"])
        {
            let report = preview(folder.join("before.ll").to_str().unwrap(), pipeline);
            assert_eq!(found(&report, "warning"), [], "{folder:?} {pipeline}");
        }
    }
}

#[test]
fn a_naive_pass_shows_the_fault_that_its_care_avoids() {
    let faults = [
        ("mem2reg", "declares", "warning", "dbg-wrong-value"),
        ("instcombine-sink", "order", "warning", "dbg-order"),
        ("instcombine-casts", "records", "warning", "dbg-dominance"),
        ("loop-rotate", "dominance", "warning", "dbg-dominance"),
        ("loop-reduce", "rebuilt", "info", "dbg-lost"),
    ];
    for (pass, name, severity, code) in faults {
        let count = |pipeline: &str| {
            let report = preview(&format!("tests/passes/{pass}/{name}.ll"), pipeline);
            found(&report, severity).iter().filter(|found| found.0 == code).count()
        };
        assert!(count(&format!("{pass}<naive>")) > count(pass), "{pass}");
    }
}

#[test]
fn a_copy_of_a_misplaced_record_is_not_new_but_a_record_of_another_value_is() {
    let path = "tests/examples/dominance.ll";
    let text = include_str!("../../examples/dominance.ll");
    let line = |needle| text.split_inclusive('\n').find(|line| line.contains(needle)).unwrap();
    let (record, value) = (line("#dbg_value"), line("%product ="));
    for (name, expected) in [("%product.peel", 0), ("%other", 1)] {
        let after =
            text.replace(value, &((record.to_owned() + value).replace("%product", name) + value));
        let report = irlens!().run(&["audit", path, "-", "--format", "json"], after).json();
        assert_eq!(
            found(&report, "warning"),
            vec![("dbg-dominance", "size"); expected],
            "{report}"
        );
    }
}
