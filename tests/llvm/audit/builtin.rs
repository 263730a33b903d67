//! The built-in passes audit clean.

use irlens_harness::{corpus, inputs};
use irlens_ir::Module;
use irlens_verify::{CheckOptions, check_function};
use rayon::prelude::*;

use crate::{audit_all, compile, generate, is_thorough, read, through_builtin, warnings};

const ALL: &str = "mem2reg,instcombine-casts,loop-rotate,loop-reduce,instcombine-sink,\
    loop-simplify,lcssa,dce,redundant-dbg-inst-elim";

fn faults(module: &Module, pipeline: &str, step: usize, percent: usize) -> Vec<String> {
    warnings(&audit_all(module, &through_builtin(module, pipeline), step), percent)
}

#[test]
fn on_real_inputs() {
    let step = |name: &str| if name.starts_with("sqlite") { 8 } else { 3 };
    let of = |name: String| {
        let found = faults(&Module::parse(read(&name)), ALL, step(&name), 80);
        found.into_iter().map(move |fault| format!("{name}: {fault}"))
    };
    let found: Vec<String> = inputs().into_iter().flat_map(of).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

/// Every sixth file, or with `IRLENS_THOROUGH` all.
#[test]
fn on_the_corpus() {
    let of = |(path, columns): (std::path::PathBuf, Vec<String>)| {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let mut found = Vec::new();
        let module = Module::parse(text);
        let is_sound = |definition| {
            let diagnostics = check_function(
                &module,
                &module.lower(definition).unwrap(),
                CheckOptions::default(),
            );
            !diagnostics.iter().any(|diagnostic| diagnostic.is_error())
        };
        if columns[0] == "valid" && module.functions().all(is_sound) {
            let described = through_builtin(&module, "debugify");
            for pipeline in ALL.split(',').chain([ALL]) {
                let audits = audit_all(&described, &through_builtin(&described, pipeline), 1);
                let place = |name| format!("{name}, {} {pipeline}", path.display()).as_str().into();
                found.extend(audits.into_iter().map(|(name, audit)| (place(name), audit)));
            }
        }
        found
    };
    let files = corpus().into_par_iter().step_by(if is_thorough() { 1 } else { 6 });
    let found = warnings(&files.flat_map_iter(of).collect::<Vec<_>>(), 95);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn on_generated_functions() {
    let plain = Module::parse(compile(&generate::program(3, 150), &["-O0"]));
    let promoted = through_builtin(&plain, "mem2reg");
    assert_eq!(faults(&plain, ALL, 1, 45), [""; 0]);
    for pipeline in ALL.split(',').skip(1) {
        assert_eq!(faults(&promoted, pipeline, 1, 65), [""; 0], "{pipeline}");
    }
}
