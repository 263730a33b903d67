//! One search, and how it tries a world.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use irlens_ir::{Code, InstructionId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::frontier::Frontier;
use super::lines::Witness;
use crate::changes::Changes;
use crate::compare::{BEHAVIOUR, Ending, Mismatch, Runs, Scrutiny, Words};
use crate::facts::Facts;
use crate::finding::Finding;
use crate::machine::{self, Setting};
use crate::pair::{License, Pair};
use crate::program::{Program, Which};
use crate::random::Dice;
use crate::trace::{Run, StopKind};
use crate::verdict::Gap;
use crate::world::{Input, Plan, World};

/// What it costs to set up a run, in steps.
const SETUP: u64 = 30;
/// What `undef` is in the runs that settle whether it matters.
const GARBAGE: [u64; 3] = [0, u64::MAX, 0x9E37_79B9_7F4A_7C15];

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Report only on variables of this name.
    pub variable: Option<&'a str>,
    pub license: License,
    /// The prover's budget. With none, it is not asked.
    pub conflicts: u64,
    pub cancel: Option<&'a AtomicBool>,
}

/// A world that covered something new.
pub struct Specimen {
    pub inputs: Rc<[Input]>,
    /// Whether a decision depended on each input.
    pub steers: Vec<bool>,
}

pub struct Search<'r, 'a> {
    pub pair: &'r Pair<'a>,
    pub options: &'r Options<'r>,
    pub changes: &'r Changes,
    /// Where the runs start, in each version.
    pub roots: [Rc<Program<'a>>; 2],
    pub facts: Facts,
    pub constants: Rc<[u64]>,
    pub dice: Dice,
    pub fuel: u64,
    pub spent: u64,
    pub frontier: Frontier,
    pub specimens: Vec<Specimen>,
    /// Worlds that are meant to break something that the second version newly claims or computes.
    pub challenges: Vec<Plan>,
    /// How many challenges each instruction has had.
    pub challenged: FxHashMap<u64, usize>,
    pub reported: FxHashSet<u64>,
    /// By the number of a suspect among the lines.
    pub witnesses: FxHashMap<usize, Witness>,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct Outcome {
    /// Each with its key.
    pub findings: Vec<(u64, Finding)>,
    pub exercised: FxHashSet<InstructionId>,
    /// By version and entry: it ran in a run that was compared in full.
    pub covered: [Vec<bool>; 2],
    pub gaps: Vec<Gap>,
    /// Both versions have reached a stop in the function under audit.
    pub is_checked: bool,
    /// Why a run reached no stop.
    pub obstacle: Option<String>,
}

impl Outcome {
    pub fn has(&self, test: impl Fn(Code) -> bool) -> bool {
        self.findings.iter().any(|(_, finding)| test(finding.code))
    }

    /// One gap at a place is enough.
    pub fn add_gap(&mut self, gap: Gap) {
        if !self
            .gaps
            .iter()
            .any(|known| (known.before_span, known.span) == (gap.before_span, gap.span))
        {
            self.gaps.push(gap);
        }
    }

    /// Adds what another search of the same function came to.
    pub fn absorb(&mut self, other: Outcome) {
        for found in other.findings {
            if self.findings.iter().all(|known| known.0 != found.0) {
                self.findings.push(found);
            }
        }
        self.exercised.extend(other.exercised);
        other.gaps.into_iter().for_each(|gap| self.add_gap(gap));
        (0..2).for_each(|side| self.cover(side, other.covered[side].iter().copied()));
        self.is_checked |= other.is_checked;
        self.obstacle = other.obstacle;
    }

    pub fn cover(&mut self, side: usize, ran: impl ExactSizeIterator<Item = bool>) {
        self.covered[side].resize(ran.len().max(self.covered[side].len()), false);
        self.covered[side].iter_mut().zip(ran).for_each(|(covered, ran)| *covered |= ran);
    }
}

/// Which findings a comparison looks for, and how the stack is laid out.
#[derive(Clone, Copy)]
pub struct Focus<'f> {
    pub wants: &'f dyn Fn(u64) -> bool,
    pub padding: usize,
    /// The world takes a new way, so its losses and its changed instructions are looked at too.
    pub is_new: bool,
}

impl<'r, 'a> Search<'r, 'a> {
    pub fn may_go_on(&self, budget: u64) -> bool {
        self.spent < budget && !self.options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    pub fn explore(&mut self, plan: Plan, padding: usize) -> (World, Run<'a>) {
        let mut world = World::new(self.pair.space, plan, self.constants.clone());
        let setting = Setting {
            side: Which::Before,
            explores: true,
            debugs: false,
            fuel: self.fuel,
            stop_limit: usize::MAX,
            padding,
            garbage: None,
            suspects: &self.changes.suspects[0],
        };
        let run = self.execute(&mut world, setting);
        world.is_complete = run.is_complete();
        (world, run)
    }

    fn execute(&mut self, world: &mut World, setting: Setting<'_>) -> Run<'a> {
        let run = machine::run(
            self.pair,
            world,
            &self.roots[setting.side as usize],
            &self.facts,
            setting,
        );
        self.spent += SETUP + run.steps;
        run
    }

    /// Replays an explored world in both versions. Gives what it found, and the second version's run.
    pub fn compare(
        &mut self,
        world: &mut World,
        explored: &Run<'a>,
        focus: Focus<'_>,
    ) -> (Vec<Mismatch>, Run<'a>) {
        let Plan { has_aliases, callees_write, .. } = world.plan;
        let binding = explored.binding_stops();
        // Such a world may break what the metadata says, and then the first version is undefined.
        if binding == 0
            || has_aliases && explored.has_type_claims
            || (has_aliases || callees_write) && explored.has_alias_claims
        {
            return Default::default();
        }
        let setting = Setting {
            side: Which::Before,
            explores: false,
            debugs: true,
            fuel: 4 * explored.steps + 2000,
            stop_limit: binding,
            padding: focus.padding,
            garbage: None,
            suspects: &[],
        };
        let before = self.execute(world, setting);
        let suspects = if focus.is_new { &self.changes.suspects[1][..] } else { &[] };
        let setting =
            Setting { side: Which::After, padding: 2 * focus.padding, suspects, ..setting };
        let after = self.execute(world, setting);
        let (shared, mut ending) =
            Runs { pair: self.pair, world, before: &before, after: &after }.align(binding);
        if let Ending::Undecided(_) = ending {
            // To branch on `undef`, say, is undefined though every value for it gives the same.
            ending = match self.settle(world, &before, setting) {
                Ending::Same if matches!(after.halt, Some(crate::halt::Halt::Open(_))) => ending,
                settled => settled,
            };
        }
        let runs = Runs { pair: self.pair, world, before: &before, after: &after };
        if matches!(ending, Ending::Differs(_)) && runs.breaks_type_claims() {
            return Default::default();
        }
        let is_inside =
            after.reached.iter().any(|&stops| stops != u32::MAX) || after.stops.is_empty();
        let ending = match ending {
            Ending::Differs(found) if self.options.license.may_instrument => {
                let Finding { before_span, span, .. } = found.finding;
                Ending::GaveUp(Gap {
                    before_span,
                    span: Some(span),
                    ..Gap::new("the pass is meant to change what it calls")
                })
            }
            Ending::Differs(found) => {
                runs.guesswork(shared, true).map_or(Ending::Differs(found), Ending::GaveUp)
            }
            ending => ending,
        };
        self.outcome.is_checked |=
            is_inside && (shared > 0 || matches!(ending, Ending::Differs(_)));
        let mut found = Vec::new();
        match ending {
            Ending::Differs(mismatch) => {
                found.extend(Some(*mismatch).filter(|_| is_inside && (focus.wants)(BEHAVIOUR)))
            }
            ending => {
                // Once recursion has become a loop, frames no longer correspond.
                let scrutiny = Scrutiny {
                    wants: &|key, name| {
                        (focus.wants)(key) && self.options.variable.is_none_or(|it| it == name)
                    },
                    finds_losses: focus.is_new,
                    exercised: &mut self.outcome.exercised,
                };
                found =
                    runs.check_values(shared.min(before.recursion.unwrap_or(usize::MAX)), scrutiny);
                if before.recursion.is_some_and(|stops| stops < shared)
                    && !self.pair.after.subject.variables().instances.is_empty()
                {
                    self.outcome
                        .add_gap(Gap::new("variables are not compared after a recursive call"));
                }
                if !found.is_empty() && runs.breaks_type_claims() {
                    return Default::default();
                }
                if !found.is_empty()
                    && let Some(gap) = runs.guesswork(shared.saturating_sub(1), false)
                {
                    found.clear();
                    self.outcome.add_gap(gap);
                }
                match ending {
                    Ending::Undecided(gap) | Ending::GaveUp(gap) if is_inside => {
                        if shared == 0 {
                            self.outcome.obstacle = Some(gap.reason.clone());
                        }
                        self.outcome.add_gap(gap);
                    }
                    Ending::Same => {
                        self.note_coverage(explored, [&before, &after], shared);
                        found.extend(self.judge_lines(runs, focus.wants));
                    }
                    _ => {}
                }
            }
        }
        if !found.is_empty() {
            let words = [&before, &after].map(|run| Words { pair: self.pair, world, run });
            let mut inputs = words[0].counterexample(&self.roots[0].function);
            if self.roots[0].function.name() != self.roots[1].function.name() {
                inputs.values = [0, 1].map(|side| words[side].values(&self.roots[side].function));
            }
            found
                .iter_mut()
                .for_each(|found| found.finding.evidence.counterexample = inputs.clone());
        }
        (found, after)
    }

    /// Runs the second version with values for `undef`, until one tells the versions apart.
    fn settle(&mut self, world: &mut World, before: &Run<'a>, setting: Setting<'_>) -> Ending {
        let mut worst = Ending::Same;
        for garbage in GARBAGE {
            let after = self.execute(
                world,
                Setting { debugs: false, garbage: Some(garbage), suspects: &[], ..setting },
            );
            match (Runs { pair: self.pair, world, before, after: &after })
                .align(setting.stop_limit)
                .1
            {
                Ending::Same => {}
                differs @ Ending::Differs(_) => return differs,
                other => worst = other,
            }
        }
        worst
    }

    /// Whether the runs start in the function under audit, and it makes no pointer of a number,
    /// which could be to memory that the runs know nothing of.
    pub fn is_self_contained(&self) -> bool {
        !self.roots[0].function.text().contains("inttoptr")
            && Rc::ptr_eq(&self.roots[0], &self.pair.before.subject)
            && self.pair.depth.get() == crate::pair::Depth::Function
    }

    /// The first version takes no input and its one run is undefined, so the second may do anything.
    pub fn accept_all(&mut self) {
        self.outcome.is_checked = true;
        for side in 0..2 {
            let entries = self.roots[side].function.instruction_capacity();
            self.outcome.cover(side, std::iter::repeat_n(true, entries));
        }
    }

    fn note_coverage(&mut self, explored: &Run<'a>, runs: [&Run<'a>; 2], shared: usize) {
        let subject = &self.pair.before.subject;
        for &(id, why) in
            explored.doubts.iter().filter(|it| self.changes.touched[0].contains(&it.0))
        {
            let reason = format!(
                "`{}` has changed, and {why}",
                crate::compare::quote(&subject.function, id)
            );
            let before_span = self.pair.before.span_of(subject, id);
            self.outcome.add_gap(Gap { before_span, ..Gap::new(reason) });
        }
        let is_endless = runs[0].stops.last().is_some_and(|it| it.kind == StopKind::Endless);
        if is_endless && !self.pair.after.subject.variables().instances.is_empty() {
            self.outcome.add_gap(Gap::new("variables are not compared in a loop that never ends"));
        }
        for (side, run) in runs.into_iter().enumerate() {
            // What follows the last call of a run that throws has no stop to show for it.
            let end = shared as u32 + u32::from(explored.is_complete());
            self.outcome.cover(side, run.reached.iter().map(|&stops| stops < end));
        }
    }
}
