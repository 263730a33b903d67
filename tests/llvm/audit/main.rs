//! The audit, held against LLVM's passes, `lli` and gdb, and against faults planted in real code.

mod builtin;
mod debugger;
mod generate;
mod hazards;
mod interpreter;
mod lines;
mod llvm_passes;
mod pairs;
mod planted;

use irlens_audit::{Audit, License, Options, Side, audit};
use irlens_harness::{input, tool};
use irlens_ir::{Function, Module, Name, Numbering, Severity};
use irlens_transforms::Pipeline;
use rayon::prelude::*;

fn is_thorough() -> bool {
    std::env::var_os("IRLENS_THOROUGH").is_some()
}

fn read(name: &str) -> String {
    std::fs::read_to_string(input(name)).unwrap()
}

fn through_opt(text: &str, pipeline: &str) -> Module {
    Module::parse(tool("opt-22", &["-S", &format!("-passes={pipeline}")], text).success())
}

fn through_builtin(module: &Module, pipeline: &str) -> Module {
    let options = irlens_transforms::Options { numbering: Numbering::Portable, explain: false };
    let done = irlens_transforms::run(module, &Pipeline::parse(pipeline).unwrap(), None, options);
    Module::parse(done.base.pieces_with(&done.edits).collect::<String>())
}

fn compile(source: &str, flags: &[&str]) -> String {
    let fixed =
        ["-xc", "-", "-g", "-w", "-S", "-emit-llvm", "-o", "-", "-Xclang", "-disable-O0-optnone"];
    tool("clang-22", &[&fixed[..], flags].concat(), source).success()
}

/// As `irlens audit` does it, knowing nothing of the pass.
fn audit_pair(before: (&Module, &Function), after: (&Module, &Function)) -> Audit {
    let [before, after] = [before, after].map(|(module, function)| Side { module, function });
    audit(before, after, &Options { license: License::OPTIMISER, ..Options::default() })
}

/// Audits every `step`th function that both modules define.
fn audit_all(before: &Module, after: &Module, step: usize) -> Vec<(Name, Audit)> {
    let one = |definition| {
        let old = before.lower(definition)?;
        let new = after.function(old.name())?;
        Some((old.name().clone(), audit_pair((before, &old), (after, &new))))
    };
    before.functions().step_by(step).collect::<Vec<_>>().into_par_iter().filter_map(one).collect()
}

/// The warnings of `audits`, and a complaint unless `percent` of them are proved or tested.
fn warnings(audits: &[(Name, Audit)], percent: usize) -> Vec<String> {
    let checked = audits.iter().filter(|(_, audit)| audit.verdict.is_checked()).count();
    let count = format!("{checked} of {} functions checked", audits.len());
    println!("{count}, for {percent}%");
    let is_short = checked == 0 || 100 * checked < percent * audits.len();
    let all = audits
        .iter()
        .flat_map(|(name, audit)| audit.findings.iter().map(move |found| (name, found)));
    all.filter(|(_, found)| found.code.severity() == Severity::Warning)
        .map(|(name, found)| {
            format!("@{name}: {} [{}]: {}", found.code.text(), found.cause, found.evidence)
        })
        .chain(is_short.then_some(count))
        .collect()
}
