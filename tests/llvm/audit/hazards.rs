//! Where a careful pass reports a hazard in real code, its `<naive>` form shows the fault.
//!
//! This samples the real inputs. With `IRLENS_ALL_HAZARDS=1` it takes every function, which gives
//! the figures of docs/passes.md.

use irlens_driver::{CompareOptions, Finding, compare};
use irlens_harness::inputs;
use irlens_ir::{Code, Module, Numbering, Severity};
use irlens_transforms::{Options, Outcome, PASSES, Pass, Pipeline, Report};
use rayon::prelude::*;

use crate::{read, through_builtin};

/// So many functions with a hazard are taken from each input for each pass, evenly spaced.
const SAMPLE: usize = 25;

#[derive(Default)]
struct Tally {
    /// It counts the hazards of lines, and not those of variables.
    is_of_lines: bool,
    with_hazard: usize,
    /// The functions in which `<naive>` shows no fault that a hazard names.
    missed: Vec<String>,
}

fn run(module: &Module, pipeline: &str) -> Outcome {
    let options = Options { numbering: Numbering::Keep, explain: true };
    irlens_transforms::run(module, &Pipeline::parse(pipeline).unwrap(), None, options)
}

fn shows_fault(before: &Module, naive: &Module, pass: &Pass, report: &Report) -> bool {
    let options = CompareOptions { license: Default::default(), ..CompareOptions::default() };
    let is_fault = |found: &Finding| match pass.name {
        _ if found.variable.is_none() => found.code == Code::DbgLineWrong,
        "loop-reduce" => found.code == Code::DbgLost,
        _ => found.severity() == Severity::Warning,
    };
    let is_foretold =
        |found: &Finding| report.hazards.iter().any(|hazard| found.variable == hazard.variable);
    let findings = compare(before, naive, &report.function, &options).unwrap().findings;
    findings.iter().any(|found| is_fault(found) && is_foretold(found))
}

impl Tally {
    fn add(&mut self, input: &str, module: &Module, pass: &Pass, most: usize) {
        let mut reports = run(module, pass.name).reports;
        for report in &mut reports {
            report.hazards.retain(|hazard| hazard.variable.is_none() == self.is_of_lines);
        }
        reports.retain(|report| !report.hazards.is_empty());
        if reports.is_empty() {
            return;
        }
        assert!(pass.has_naive, "{}: {:?}", pass.name, reports[0].hazards[0]);
        let outcome = run(module, &format!("{}<naive>", pass.name));
        let naive = outcome.base.edited(&outcome.edits);
        let sample: Vec<&Report> = reports.iter().step_by(reports.len().div_ceil(most)).collect();
        self.with_hazard += sample.len();
        let missed = sample.par_iter().filter(|report| !shows_fault(module, &naive, pass, report));
        self.missed.par_extend(
            missed.map(|report| {
                format!("{input} @{}: {}", report.function, report.hazards[0].message)
            }),
        );
    }
}

#[test]
fn a_naive_pass_shows_the_fault_in_nine_of_ten_functions_with_a_hazard() {
    let takes_all = std::env::var_os("IRLENS_ALL_HAZARDS").is_some();
    let most = if takes_all { usize::MAX } else { SAMPLE };
    let mut tallies: Vec<(&Pass, Tally)> = PASSES.iter().map(|it| (it, Tally::default())).collect();
    let of_lines = Tally { is_of_lines: true, ..Tally::default() };
    tallies.push((Pass::named("loop-reduce").unwrap(), of_lines));
    for input in inputs().iter().filter(|name| takes_all || !name.starts_with("sqlite")) {
        let plain = Module::parse(read(input));
        let promoted = through_builtin(&plain, "mem2reg");
        for (pass, tally) in &mut tallies {
            tally.add(input, if pass.name == "mem2reg" { &plain } else { &promoted }, pass, most);
        }
    }
    let mut short: Vec<&str> = Vec::new();
    for (pass, Tally { is_of_lines, with_hazard, missed }) in &tallies {
        let kind = if *is_of_lines { ", lines" } else { "" };
        println!("{}{kind}: {} of {with_hazard}", pass.name, with_hazard - missed.len());
        missed.iter().for_each(|function| println!("  missed in {function}"));
        assert_eq!(*with_hazard > 0, pass.has_naive, "{}", pass.name);
        short.extend((10 * missed.len() > *with_hazard).then_some(pass.name));
    }
    assert_eq!(short, [""; 0]);
}
