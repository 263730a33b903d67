//! Runs two versions of a function on the same inputs, and compares what they do and what a
//! debugger would show.
//!
//! The audit knows nothing of the pass. A warning always has a counterexample, and where the runs
//! stop matching for a reason that a correct pass can bring about, there is no verdict. Nothing
//! real is ever called, and the same two versions always give the same result.
//!
//! `search` chooses a `world` of inputs, `machine` runs each version in it, `debug` follows the
//! variables, and `compare` judges the two traces.

mod address;
mod callees;
mod callers;
mod compare;
mod coverage;
mod datum;
mod debug;
mod facts;
mod machine;
mod observe;
mod pair;
mod program;
mod proof;
mod random;
mod search;
mod shape;
mod trace;
mod version;
mod world;

use std::sync::atomic::{AtomicBool, Ordering};

use irlens_ir::{Code, Function, Module, Severity, Span};

pub use coverage::{Locations, VariableLocations};
pub use observe::{Observation, observe};
use pair::{Depth, Pair};
use search::{Outcome, Search};

/// A function, and the module that gives its names their meaning.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Report only on variables of this name.
    pub variable: Option<&'a str>,
    /// The change may have used what it knew of callers, callees or internal globals. If in
    /// doubt, say so.
    pub interprocedural: bool,
    pub cancel: Option<&'a AtomicBool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    /// With the counterexample.
    pub message: String,
    pub variable: Option<String>,
    /// The guilty record or instruction, in the segment of the function after.
    pub span: Span,
    /// What it came from, in the segment of the function before.
    pub before_span: Option<Span>,
    /// The record that gives the true value, in the same segment.
    pub truth_span: Option<Span>,
    /// A few words that are the same wherever one mistake of a pass shows.
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The versions are alike, or runs of both reached a stop.
    Checked,
    Unchecked(String),
}

#[derive(Clone, Debug)]
pub struct Audit {
    pub verdict: Verdict,
    /// In text order. A variable has at most one.
    pub findings: Vec<Finding>,
    /// Variable coverage before and after, from 0 to 1, if there are variables.
    pub coverage: Option<(f64, f64)>,
    /// How many records of variables the function has after, and how many of them ran.
    pub records: usize,
    pub exercised: usize,
}

pub fn audit(before: Side<'_>, after: Side<'_>, options: &Options<'_>) -> Audit {
    let records =
        after.function.all_records().filter(|(_, record)| record.describes_variable()).count();
    let mut audit = Audit {
        verdict: Verdict::Checked,
        findings: Vec::new(),
        coverage: None,
        records,
        exercised: 0,
    };
    if let Some(reason) = refusal(before, after) {
        return Audit { verdict: Verdict::Unchecked(reason), ..audit };
    }
    let pair = Pair::new(before, after, options.interprocedural);
    audit.coverage = coverage::of_pair(&pair);
    if proof::are_alike(&pair) {
        return Audit { exercised: records, ..audit };
    }
    let Outcome { mut findings, exercised, mut is_checked, mut obstacle } =
        investigate(&pair, options);
    if let Some(at) = findings.iter().position(|found| found.1.code == Code::BehaviourDiffers)
        && let Some(name) = new_runtime_symbol(before, after)
    {
        findings.remove(at);
        let name = irlens_ir::excerpt(name);
        (is_checked, obstacle) = (false, Some(format!("it has been instrumented, with `@{name}`")));
    }
    if options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
        audit.verdict = Verdict::Unchecked("the audit was cancelled".to_owned());
    } else if !is_checked {
        audit.verdict = Verdict::Unchecked(
            obstacle.unwrap_or_else(|| "the two versions share no call and no return".to_owned()),
        );
    }
    let warned: rustc_hash::FxHashSet<u64> = findings.iter().map(|found| found.0).collect();
    let is_told = |&(key, _): &(u64, Finding)| {
        !compare::warning_for_loss(key).is_some_and(|key| warned.contains(&key))
    };
    audit.findings = findings.into_iter().filter(is_told).map(|found| found.1).collect();
    audit.findings.sort_by_key(|finding| (finding.span, finding.code));
    Audit { exercised: exercised.len(), ..audit }
}

fn refusal(before: Side<'_>, after: Side<'_>) -> Option<String> {
    let [old, new] = [before, after].map(|side| side.module.data_layout().pointer_bits(0));
    Some(match (program::is_runnable(before.function), program::is_runnable(after.function)) {
        (false, _) => "it has errors".to_owned(),
        (_, false) => "the new version has errors".to_owned(),
        _ if old != new => "the two versions are for different targets".to_owned(),
        _ if old != 32 && old != 64 => {
            format!("the interpreter does not support {old}-bit pointers")
        }
        _ => return None,
    })
}

/// Sanitisers, profilers and stack protectors are meant to change what a function does. They show
/// by bringing in a name that C reserves for the implementation.
fn new_runtime_symbol<'a>(before: Side<'_>, after: Side<'a>) -> Option<&'a str> {
    after.function.constants().find_map(|(_, constant)| {
        let irlens_ir::ConstantKind::Global(name) = &constant.kind else { return None };
        name.text().filter(|text| text.starts_with("__") && before.module.global(name).is_none())
    })
}

/// Searches with everything outside the function made up. If that finds what an interprocedural
/// pass could explain, only what the whole module confirms is kept.
fn investigate(pair: &Pair<'_>, options: &Options<'_>) -> Outcome {
    let (before, after) = (&pair.before.subject, &pair.after.subject);
    let subject = || [before.clone(), after.clone()];
    let is_internal = options.interprocedural && pair::is_internal(&before.function.header);
    let [old, new] = [before, after]
        .map(|program| program.function.arguments.iter().map(|argument| argument.ty.opaque()));
    let mut obstacle = "its parameters have changed";
    if old.eq(new)
        && !callers::has_promoted_parameter(&before.function.header, &after.function.header)
    {
        let mut outcome = Search::run(pair, subject(), options);
        let is_warning = |code: Code| code.severity() == Severity::Warning;
        if options.interprocedural && outcome.has(is_warning) && pair.has_made_up_known_results() {
            pair.depth.set(Depth::Results);
            outcome = Search::run(pair, subject(), options);
        }
        let (differs, warns) =
            (outcome.has(|code| code == Code::BehaviourDiffers), outcome.has(is_warning));
        let is_specialised =
            || is_internal && callers::is_specialised(&before.function, &after.function);
        if !(options.interprocedural && differs || warns && is_specialised()) {
            return outcome;
        }
        obstacle = "it differs for arguments that it may never be given";
    } else if !is_internal {
        return Outcome { obstacle: Some(obstacle.to_owned()), ..Outcome::default() };
    }
    pair.depth.set(Depth::Module);
    let mut all = Outcome::default();
    for roots in if is_internal { callers::roots(pair) } else { vec![subject()] } {
        let outcome = Search::run(pair, roots, options);
        let is_new = |found: &(u64, Finding)| all.findings.iter().all(|known| known.0 != found.0);
        let found: Vec<(u64, Finding)> = outcome.findings.into_iter().filter(is_new).collect();
        all.findings.extend(found);
        all.exercised.extend(outcome.exercised);
        all.is_checked |= outcome.is_checked;
        all.obstacle = outcome.obstacle;
    }
    if is_internal {
        all.obstacle = Some(format!("{obstacle}, and no run of its callers reached it"));
    }
    all
}
