//! What `clang-23` emits: read without error, transformed into what LLVM 23 accepts, and judged.

use irlens_harness::{input, irlens, llvm_23};
use irlens_ir::{Module, Numbering};
use irlens_transforms::{Options, PASSES, Pipeline, run};
use rayon::prelude::*;

use crate::{complaints, is_thorough};

const FIVE: &str = "mem2reg,instcombine-casts,loop-rotate,loop-reduce,instcombine-sink";

/// The three smallest, or with `IRLENS_THOROUGH` all.
fn names() -> &'static [&'static str] {
    const ALL: [&str; 6] = ["lua.O0", "lua.O2", "cpp.O2", "cpp.O0", "sqlite.O0", "sqlite.O2"];
    if is_thorough() { &ALL } else { &ALL[..3] }
}

fn read(name: &str) -> Module {
    Module::parse(std::fs::read_to_string(input(&format!("{name}.23"))).unwrap())
}

#[test]
fn they_have_no_error() {
    for name in names() {
        assert_eq!(complaints(&read(name)).first(), None, "{name}");
    }
}

#[test]
fn llvm_23_accepts_what_each_pass_writes() {
    for name in names() {
        let module = read(name);
        let alone = PASSES.iter().map(|pass| pass.name).filter(|&name| name != "debugify");
        let pipelines: Vec<&str> = alone.chain([FIVE, "strip-debug,debugify"]).collect();
        pipelines.par_iter().for_each(|pipeline| {
            let options = Options { numbering: Numbering::Portable, explain: false };
            let done = run(&module, &Pipeline::parse(pipeline).unwrap(), None, options);
            assert_eq!(done.reports.iter().find_map(|it| it.declined.as_ref()), None, "{name}");
            if !done.edits.is_empty() || *pipeline == FIVE {
                let read = llvm_23(done.base.pieces_with(&done.edits).collect::<String>());
                assert_eq!((read.status, read.stderr.as_str()), (0, ""), "{name}, {pipeline}");
            }
        });
    }
}

/// The two compilers emit different code, so the shares may differ by a few functions.
#[test]
fn as_many_functions_get_a_verdict_as_with_llvm_22() {
    let share = |name: &str| {
        let path = input(name);
        let arguments = ["preview", path.to_str().unwrap(), "-p", FIVE, "--format", "json"];
        let report = irlens!().run(&arguments, "").json();
        let count = |key: &str| report[key].as_array().map_or(0, Vec::len) as f64;
        let (checked, unchecked) = (report["checked"].as_f64().unwrap(), count("unchecked"));
        let partial = count("partial");
        println!("{name}: {checked} checked, {partial} partial, {unchecked} unchecked");
        let findings = report["findings"].as_array().unwrap();
        assert_eq!(findings.iter().find(|it| it["severity"] == "error"), None, "{name}");
        assert!(checked > 0.0, "{name}");
        (checked + partial) / (checked + partial + unchecked)
    };
    for name in if is_thorough() { names() } else { &names()[..1] } {
        let (older, newer) = (share(name), share(&format!("{name}.23")));
        assert!(newer >= older - 0.02, "{name}: {newer} with LLVM 23, and {older} with 22");
    }
}
