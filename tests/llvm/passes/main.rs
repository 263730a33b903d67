//! The built-in passes, held against LLVM and against the programs that they transform.

mod corpus;
mod debugger;
mod real_inputs;
mod workloads;

use irlens_harness::{Output, tool};
use irlens_ir::{Code, Module, Numbering};
use irlens_transforms::{Options, Outcome, PASSES, Pipeline, run};
use irlens_verify::{CheckOptions, check_function};
use rayon::prelude::*;

/// The five transforms, in an order that gives each of them work.
const FIVE: &str = "mem2reg,instcombine-casts,loop-rotate,loop-reduce,instcombine-sink";

/// Every pass that changes code or records, as opposed to adding or removing debug info.
fn transforms() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name).filter(|name| !["debugify", "strip-debug"].contains(name))
}

fn outcome(module: &Module, pipeline: &str, numbering: Numbering) -> Outcome {
    run(module, &Pipeline::parse(pipeline).unwrap(), None, Options { numbering, explain: false })
}

fn text(outcome: &Outcome) -> String {
    outcome.base.pieces_with(&outcome.edits).collect()
}

fn applied(module: &Module, pipeline: &str) -> Module {
    Module::parse(text(&outcome(module, pipeline, Numbering::Portable)))
}

/// What the `opt` of that release says of a module.
fn verify(release: u32, text: &str) -> Output {
    tool(&format!("opt-{release}"), &["-passes=verify", "-disable-output"], text)
}

/// For each function, how many of its records name a value that does not dominate them.
fn undominated(module: &Module) -> Vec<usize> {
    let count = |definition| {
        let found =
            check_function(module, &module.lower(definition).unwrap(), CheckOptions::default());
        found.iter().filter(|diagnostic| diagnostic.code == Code::DbgDominance).count()
    };
    module.functions().collect::<Vec<_>>().into_par_iter().map(count).collect()
}

fn adds_undominated(before: &[usize], after: &Module) -> bool {
    before.iter().zip(undominated(after)).any(|(&had, has)| has > had)
}

/// The first function whose code depends on whether debug info is stripped before or after.
fn first_variant(module: &Module, stripped: &Module, pipeline: &str) -> Option<String> {
    let result =
        |module, pipeline: &str| Module::parse(text(&outcome(module, pipeline, Numbering::Keep)));
    let after = result(module, &format!("{pipeline},strip-debug"));
    let before = result(stripped, pipeline);
    let differ = |left: &str, right: &str| {
        left != right && !left.split_whitespace().eq(right.split_whitespace())
    };
    let mut pairs = after.functions().zip(before.functions());
    let (left, right) = pairs.find(|(left, right)| differ(left.text(), right.text()))?;
    let lines =
        left.text().lines().zip(right.text().lines()).find(|lines| differ(lines.0, lines.1));
    Some(format!("{:?}: {lines:?}", left.entity.symbol()))
}

fn stripped(module: &Module) -> Module {
    Module::parse(text(&outcome(module, "strip-debug", Numbering::Keep)))
}
