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
//! The same runs show whether a debugger stops on the right `lines`.
//!
//! Where it is asked, `prover` first tries to rule out a difference for every input. An input that
//! it doubts becomes one more world for the search.
//!
//! The audit knows nothing of the pass. Nothing real is ever called, and the same two versions
//! always give the same result.

mod address;
mod alike;
mod callees;
mod callers;
mod changes;
mod compare;
mod constants;
mod coverage;
mod datum;
mod debug;
mod facts;
mod finding;
mod halt;
mod lines;
mod machine;
mod meaning;
mod memory;
mod new_claims;
mod observe;
mod origin;
mod pair;
mod program;
mod prover;
mod random;
mod sameness;
mod scales;
mod search;
mod shape;
mod solver;
mod stepping;
mod target;
mod trace;
mod unmodelled;
mod verdict;
mod version;
mod world;

use std::sync::atomic::Ordering;

use cranelift_entity::EntityRef;
use irlens_ir::{Code, InstructionId, Severity};

use changes::Changes;
pub use finding::{
    Assumption, Cause, Counterexample, Difference, Evidence, Finding, Remedy, Shown,
};
use lines::Lines;
pub use observe::{Observation, observe};
pub use pair::License;
use pair::{Depth, Pair};
use prover::Failure;
pub use search::Options;
use search::{Outcome, Search};
pub use stepping::{Sequence, Step, Stepping};
pub use verdict::{Gap, Verdict};
pub use version::Side;
use world::Plan;

#[derive(Clone, Debug)]
pub struct Audit {
    pub verdict: Verdict,
    /// In text order. A variable has at most one.
    pub findings: Vec<Finding>,
    /// Variable coverage before and after, from 0 to 1, if there are variables.
    pub coverage: Option<(f64, f64)>,
    /// Line coverage before and after, if the first version has lines.
    pub line_coverage: Option<(f64, f64)>,
    /// How many records of variables the function has after, and how many of them ran.
    pub records: usize,
    pub exercised: usize,
    /// Why the prover, if it was asked, gave no proof.
    pub no_proof: Option<String>,
    /// For [`audit_at`]: whether a run that was compared came to one of its instructions.
    pub has_reached_watched: bool,
}

pub fn audit(before: Side<'_>, after: Side<'_>, options: &Options<'_>) -> Audit {
    audit_at(before, after, &[], options)
}

/// With any `watched` instructions of the second version, variables are judged only there.
pub fn audit_at(
    before: Side<'_>,
    after: Side<'_>,
    watched: &[InstructionId],
    options: &Options<'_>,
) -> Audit {
    let records =
        after.function.all_records().filter(|(_, record)| record.describes_variable()).count();
    let mut audit = Audit {
        verdict: Verdict::Proved,
        findings: Vec::new(),
        coverage: None,
        line_coverage: None,
        records,
        exercised: 0,
        no_proof: None,
        has_reached_watched: false,
    };
    if let Some(reason) = pair::refusal(before, after) {
        return Audit { verdict: Verdict::Unchecked(reason), ..audit };
    }
    let mut pair = Pair::new(before, after, options.license);
    pair.watched = watched.to_vec();
    audit.coverage = coverage::of_pair(&pair);
    audit.line_coverage = coverage::of_lines(&pair);
    let (lines, are_alike) = (Lines::of(&pair), alike::are_alike(&pair));
    if are_alike && lines.are_settled() {
        return Audit { exercised: records, ..audit };
    }
    let proof = (!are_alike && options.conflicts > 0 && unmodelled::doubt(&pair).is_none())
        .then(|| prover::prove(&pair, options.conflicts, options.cancel));
    let is_proved = are_alike || matches!(proof, Some(Ok(())));
    // Only runs judge lines, and tell where a variable is lost and what it shows between two stops.
    let has_records = [before, after].iter().any(|it| it.function.all_records().next().is_some());
    if is_proved && !has_records && lines.are_settled() {
        return audit;
    }
    let failure = proof.and_then(Result::err);
    let lead = if let Some(Failure::Doubt(plan)) = &failure { Some(&**plan) } else { None };
    let changes = Changes::of(&pair, lines);
    let search = |pair: &Pair<'_>| investigate(pair, &changes, lead, options);
    let outcome = scales::at_each(&pair, [before, after], options.license, search);
    let warns = outcome.has(|code| code.severity() == Severity::Warning);
    audit.no_proof = failure.filter(|_| !warns).map(|failure| failure.reason());
    audit.verdict = match options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
        true => Verdict::Unchecked("the audit was cancelled".to_owned()),
        false if is_proved && !warns => Verdict::Proved,
        false => verdict(&pair, &changes, &outcome),
    };
    audit.has_reached_watched =
        watched.iter().any(|id| outcome.covered[1].get(id.index()) == Some(&true));
    let Outcome { findings, exercised, .. } = outcome;
    let warned: rustc_hash::FxHashSet<u64> = findings.iter().map(|found| found.0).collect();
    let is_told = |&(key, _): &(u64, Finding)| {
        !compare::warning_for_loss(key).is_some_and(|key| warned.contains(&key))
    };
    audit.findings = findings.into_iter().filter(is_told).map(|found| found.1).collect();
    audit.findings.sort_by_key(|finding| (finding.span, finding.code));
    Audit { exercised: exercised.len(), ..audit }
}

fn verdict(pair: &Pair<'_>, changes: &Changes, outcome: &Outcome) -> Verdict {
    if let Some((_, found)) = outcome.findings.iter().find(|it| it.1.code == Code::BehaviourDiffers)
    {
        let (before_span, span) = (found.before_span, Some(found.span));
        let reason = "the versions differ, and nothing after the difference was compared";
        return Verdict::with(vec![Gap { before_span, span, ..Gap::new(reason) }]);
    } else if !outcome.is_checked {
        let unreached = || "the two versions share no call and no return".to_owned();
        return Verdict::Unchecked(outcome.obstacle.clone().unwrap_or_else(unreached));
    }
    // What the second version has says more than what the first had.
    let missed = [(1, &pair.after), (0, &pair.before)].into_iter().find_map(|(side, version)| {
        let is_missed = |id: &&InstructionId| outcome.covered[side].get(id.index()) != Some(&true);
        let mut missed = changes.touched[side].iter().filter(is_missed);
        let (first, function) = (*missed.next()?, &version.subject.function);
        let more = match missed.count() {
            0 => String::new(),
            count => format!(" or {count} more of the changed lines"),
        };
        let which = if side == 0 { " of the old version" } else { "" };
        let reason = format!(
            "no run that was compared reached `{}`{which}{more}",
            compare::quote(function, first)
        );
        let span = version.span_of(&version.subject, first);
        let [before_span, span] = [0, 1].map(|own| span.filter(|_| own == side));
        Some(Gap { reason, before_span, span })
    });
    Verdict::with(
        outcome
            .gaps
            .iter()
            .cloned()
            .chain(missed)
            .chain(new_claims::gaps(pair))
            .chain(unmodelled::gap(pair, changes))
            .collect(),
    )
}

/// Searches with everything outside the function made up. If that finds what an interprocedural
/// pass could explain, only what the whole module confirms is kept.
fn investigate(
    pair: &Pair<'_>,
    changes: &Changes,
    lead: Option<&Plan>,
    options: &Options<'_>,
) -> Outcome {
    let (before, after) = (&pair.before.subject, &pair.after.subject);
    let subject = || [before.clone(), after.clone()];
    let is_internal = pair.interprocedural && pair::is_internal(&before.function.header);
    let [old, new] = [before, after]
        .map(|program| program.function.arguments.iter().map(|argument| argument.ty.opaque()));
    let mut obstacle = "its parameters have changed";
    if old.eq(new)
        && !(pair.may_change_parameters
            && callers::may_be_promoted(&before.function.header, &after.function.header))
    {
        let mut outcome = Search::new(pair, changes, subject(), options).run(lead);
        let is_warning = |code: Code| code.severity() == Severity::Warning;
        if pair.interprocedural && outcome.has(is_warning) && pair.has_made_up_known_results() {
            pair.depth.set(Depth::Results);
            outcome = Search::new(pair, changes, subject(), options).run(lead);
        }
        let (differs, warns) =
            (outcome.has(|code| code == Code::BehaviourDiffers), outcome.has(is_warning));
        let is_specialised =
            || is_internal && callers::is_specialised(&before.function, &after.function);
        if !(pair.interprocedural && differs || warns && is_specialised()) {
            return outcome;
        }
        obstacle = "it differs for arguments that it may never be given";
    } else if !is_internal {
        return Outcome { obstacle: Some(obstacle.to_owned()), ..Outcome::default() };
    }
    pair.depth.set(Depth::Module);
    let mut all = Outcome::default();
    for roots in if is_internal { callers::roots(pair) } else { vec![subject()] } {
        all.absorb(Search::new(pair, changes, roots, options).run(lead));
    }
    if is_internal {
        all.obstacle = Some(format!("{obstacle}, and no run of its callers reached it"));
    }
    all
}
