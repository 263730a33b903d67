//! The audit's view of the file tests of the built-in passes.

use std::collections::BTreeSet;
use std::fs;

use irlens_harness::{irlens, root};

/// The severity and the code of each finding, with the pipeline, for the runs that `wanted` picks.
fn findings(wanted: impl Fn(&str) -> bool) -> BTreeSet<(String, String, String)> {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(root().join("tests/passes")).flat_map(entries);
    let mut found = BTreeSet::new();
    for path in files.filter(|path| path.extension().is_some_and(|ending| ending == "ll")) {
        // Its functions have errors on purpose.
        if path.ends_with("declines.ll") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let pipelines = text.lines().map_while(|line| line.strip_prefix("; passes: "));
        for pipeline in pipelines.filter(|pipeline| wanted(pipeline)) {
            let report =
                irlens!().run(&["preview", "-", "-p", pipeline, "--format", "json"], &text).json();
            for finding in report["findings"].as_array().unwrap() {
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
        ("instcombine-casts<naive>", "dbg-lost"),
        ("loop-rotate<naive>", "dbg-dominance"),
        ("loop-reduce<naive>", "dbg-lost"),
    ] {
        assert!(
            found.iter().any(|found| found.1 == code && found.2.ends_with(pass)),
            "{pass}: {found:?}"
        );
    }
}
