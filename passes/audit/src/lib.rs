//! Runs two versions of a function on the same inputs, and compares what they do and what a
//! debugger would show.
//!
//! | Word | Meaning |
//! | --- | --- |
//! | world | Everything outside the function: its arguments, the memory it is given, and what its calls do. |
//! | run | One version, executed by the interpreter in one world. |
//! | stop | A call with side effects, a volatile access or the return. Both runs must pass the same stops in the same order. |
//! | true | A variable's value in the first version: that of the last record which ran. |
//! | shown | What a debugger would print for it in the second version. |
//!
//! For example, a pass sinks a multiplication together with its record:
//!
//! ```text
//! %p = mul i32 %a, %b                 #dbg_value(i32 100, state)
//! #dbg_value(i32 %p, state)           br i1 %c, label %use, label %done
//! #dbg_value(i32 100, state)    =>  use:
//! br i1 %c, label %use, ...           %p = mul i32 %a, %b
//! use:                                #dbg_value(i32 %p, state)
//! call void @use(i32 %p)              call void @use(i32 %p)
//! ```
//!
//! 1. `search` makes up a world, say `f(7, 6, false)`, and `machine` runs the first version in it.
//! 2. That run misses `%use`, so the search follows the branch back to `%c` and tries `f(7, 6, true)`.
//! 3. Both versions run in that world while `debug` logs their records. Both stop at `@use(42)`.
//! 4. `compare` finds that `state` is truly 100 there, but shows 42. The search shrinks the inputs,
//!    and the world becomes the finding's counterexample.
//!
//! The audit knows nothing of the pass. Nothing real is ever called, and the same two versions
//! always give the same result.

mod address;
mod alike;
mod callees;
mod callers;
mod compare;
mod constants;
mod coverage;
mod datum;
mod debug;
mod facts;
mod finding;
mod halt;
mod machine;
mod meaning;
mod memory;
mod observe;
mod origin;
mod pair;
mod program;
mod random;
mod search;
mod shape;
mod target;
mod trace;
mod version;
mod world;

use std::sync::atomic::Ordering;

use irlens_ir::{Code, Severity};

pub use finding::{
    Assumption, Cause, Counterexample, Difference, Evidence, Finding, Remedy, Shown,
};
pub use observe::{Observation, observe};
use pair::{Depth, Pair};
pub use search::Options;
use search::{Outcome, Search};
pub use version::Side;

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
    if let Some(reason) = pair::refusal(before, after) {
        return Audit { verdict: Verdict::Unchecked(reason), ..audit };
    }
    let pair = Pair::new(before, after, options.interprocedural);
    audit.coverage = coverage::of_pair(&pair);
    if alike::are_alike(&pair) {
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
