//! The audit's view of the file tests of the built-in passes.

use std::collections::BTreeSet;
use std::fs;

use irlens_harness::{Value, irlens, root};

/// The text of each file test.
fn texts() -> impl Iterator<Item = String> {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(root().join("tests/passes")).flat_map(entries);
    // The functions of declines.ll have errors on purpose.
    files
        .filter(|path| path.extension().is_some_and(|ending| ending == "ll"))
        .filter(|path| !path.ends_with("declines.ll"))
        .map(|path| fs::read_to_string(path).unwrap())
}

fn preview(text: &str, pipeline: &str) -> Vec<Value> {
    let report = irlens!().run(&["preview", "-", "-p", pipeline, "--format", "json"], text).json();
    report["findings"].as_array().unwrap().clone()
}

/// The severity and the code of each finding, with the pipeline, for the runs that `wanted` picks.
fn findings(wanted: impl Fn(&str) -> bool) -> BTreeSet<(String, String, String)> {
    let mut found = BTreeSet::new();
    for text in texts() {
        let pipelines = text.lines().map_while(|line| line.strip_prefix("; passes: "));
        for pipeline in pipelines.filter(|pipeline| wanted(pipeline)) {
            for finding in preview(&text, pipeline) {
                let field = |name: &str| finding[name].as_str().unwrap().to_owned();
                found.insert((field("severity"), field("code"), pipeline.to_owned()));
            }
        }
    }
    found
}

#[test]
fn a_careful_pass_raises_hazards_and_no_warning() {
    let found = findings(|pipeline| !pipeline.contains("<naive>"));
    assert_eq!(found.iter().find(|found| found.0 == "warning" || found.0 == "error"), None);
    for pass in ["mem2reg", "instcombine-sink", "instcombine-casts", "loop-rotate", "loop-reduce"] {
        let is_hazard =
            |found: &(String, String, String)| found.1 == "dbg-hazard" && found.2.ends_with(pass);
        assert!(found.iter().any(is_hazard), "{pass}");
    }
}

#[test]
fn a_naive_pass_shows_its_fault() {
    let found = findings(|pipeline| pipeline.contains("<naive>"));
    for (pass, code) in [
        ("mem2reg<naive>", "dbg-wrong-value"),
        ("instcombine-sink<naive>", "dbg-order"),
        ("instcombine-sink<naive>", "dbg-dominance"),
        ("instcombine-casts<naive>", "dbg-dominance"),
        ("instcombine-casts<naive>", "dbg-wrong-value"),
        ("loop-rotate<naive>", "dbg-order"),
        ("loop-rotate<naive>", "dbg-dominance"),
        ("loop-reduce<naive>", "dbg-lost"),
        ("loop-reduce<naive>", "dbg-line-wrong"),
    ] {
        assert!(
            found.iter().any(|found| found.1 == code && found.2.ends_with(pass)),
            "{pass}: {found:?}"
        );
    }
}

#[test]
fn the_naive_pass_goes_wrong_in_each_variable_that_has_a_hazard() {
    let mut missed: Vec<Value> = Vec::new();
    for text in texts() {
        let pipelines = text.lines().map_while(|line| line.strip_prefix("; passes: "));
        for pipeline in pipelines.filter(|pipeline| !pipeline.contains("<naive>")) {
            let hazards = preview(&text, pipeline).into_iter();
            let hazards: Vec<Value> = hazards.filter(|it| it["code"] == "dbg-hazard").collect();
            for pass in BTreeSet::from_iter(hazards.iter().map(|it| it["pass"].as_str().unwrap())) {
                let mut faults = preview(&text, &pipeline.replace(pass, &format!("{pass}<naive>")));
                faults.retain(|found| match pass {
                    "loop-reduce" => {
                        found["code"] == "dbg-lost" || found["code"] == "dbg-line-wrong"
                    }
                    _ => found["severity"] == "warning",
                });
                let is_missed = |hazard: &&Value| {
                    let is_same = |fault: &Value| {
                        ["function", "variable"].iter().all(|key| fault[key] == hazard[key])
                    };
                    hazard["pass"] == pass && !faults.iter().any(is_same)
                };
                missed.extend(hazards.iter().filter(is_missed).cloned());
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn the_opening_example_has_a_hazard_that_the_naive_pass_runs_into() {
    let count = include_str!("../../examples/count.ll");
    let messages = |pipeline: &str, code: &str| -> Vec<Value> {
        let found = preview(count, pipeline).into_iter().filter(|found| found["code"] == code);
        found.map(|found| found["message"].clone()).collect()
    };
    assert_eq!(
        messages("mem2reg,loop-rotate", "dbg-hazard"),
        [
            "without care, `i` would refer to a value that is not computed yet: the loop's header is \
          copied to `%entry`, which runs before `%i.0` exists. Instead, its record was copied to \
          `%entry`, where it names `0`, and then dropped, as an earlier record says the same. \
          Preview `loop-rotate<naive>` to see the fault"
        ]
    );
    assert_eq!(
        messages("mem2reg,loop-rotate<naive>", "dbg-dominance"),
        ["this record of `i` names `%inc`, which is not defined on every path to it"]
    );
}
