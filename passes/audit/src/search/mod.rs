//! The search for a counterexample.
//!
//! The first version is run alone, steered toward the ways it has not yet gone. Each world that
//! takes a new way is then replayed in both versions under the debugger. So are variations of
//! those worlds with boundary values. The work is counted in steps, so a verdict is repeatable.

mod frontier;
mod shrink;
mod steer;

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use irlens_ir::{Code, InstructionId};
use rustc_hash::FxHashSet;

use crate::compare::{BEHAVIOUR, Mismatch, Runs, Scrutiny, Words, describe_halt};
use crate::facts::Facts;
use crate::finding::Finding;
use crate::halt::Halt;
use crate::machine::{self, Setting};
use crate::pair::Pair;
use crate::program::{Program, Which};
use crate::random::Dice;
use crate::shape::Class;
use crate::trace::Run;
use crate::world::{Input, Plan, Source, World};
use frontier::Frontier;

/// What it costs to set up a run, in steps.
const SETUP: u64 = 30;
const MOST_FUEL: u64 = 400_000;
const MOST_STEPS: u64 = 12_000_000;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Report only on variables of this name.
    pub variable: Option<&'a str>,
    /// The change may have used what it knew of callers, callees or internal globals. If in
    /// doubt, say so.
    pub interprocedural: bool,
    pub cancel: Option<&'a AtomicBool>,
}

/// A world that covered something new.
struct Specimen {
    inputs: Rc<[Input]>,
    /// Whether a decision depended on each input.
    steers: Vec<bool>,
}

pub struct Search<'r, 'a> {
    pair: &'r Pair<'a>,
    options: &'r Options<'r>,
    /// Where the runs start, in each version.
    roots: [Rc<Program<'a>>; 2],
    facts: Facts,
    constants: Rc<[u64]>,
    dice: Dice,
    fuel: u64,
    spent: u64,
    frontier: Frontier,
    specimens: Vec<Specimen>,
    reported: FxHashSet<u64>,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct Outcome {
    /// Each with its key.
    pub findings: Vec<(u64, Finding)>,
    pub exercised: FxHashSet<InstructionId>,
    /// Both versions have reached a stop in the function under audit.
    pub is_checked: bool,
    /// Why a run reached no stop.
    pub obstacle: Option<String>,
}

impl Outcome {
    pub fn has(&self, test: impl Fn(Code) -> bool) -> bool {
        self.findings.iter().any(|(_, finding)| test(finding.code))
    }
}

impl<'r, 'a> Search<'r, 'a> {
    pub fn run(
        pair: &'r Pair<'a>,
        roots: [Rc<Program<'a>>; 2],
        options: &'r Options<'r>,
    ) -> Outcome {
        let mut facts = roots[0].facts().clone();
        facts.add(
            pair.after.target.module,
            &pair.after.target.layout,
            &roots[1].function.header.attributes,
        );
        let constants = roots.iter().flat_map(|root| root.function.constants());
        let mut constants: Vec<u64> =
            constants.filter_map(|(_, constant)| Some(constant.as_signed()? as u64)).collect();
        constants.sort_unstable();
        constants.dedup();
        let size =
            roots[0].function.instruction_capacity().max(roots[1].function.instruction_capacity())
                as u64;
        let mut search = Search {
            pair,
            options,
            roots,
            facts,
            constants: constants.into(),
            dice: Dice(0),
            fuel: (800 + 2 * size).min(MOST_FUEL),
            spent: 0,
            frontier: Frontier::default(),
            specimens: Vec::new(),
            reported: FxHashSet::default(),
            outcome: Outcome::default(),
        };
        search.cover((20_000 + 400 * size).min(MOST_STEPS));
        search.vary(search.spent + (6_000 + 30 * size).min(MOST_STEPS / 4));
        search.outcome
    }

    fn may_go_on(&self, budget: u64) -> bool {
        self.spent < budget && !self.options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Runs until nothing is left to aim at, and a few worlds at random have covered nothing new.
    fn cover(&mut self, budget: u64) {
        let mut idle = 0;
        while self.may_go_on(budget) && idle < if self.outcome.is_checked { 3 } else { 12 } {
            let plan = self.frontier.next(&mut self.dice);
            let is_aimed = plan.is_some();
            let plan = plan.unwrap_or_else(|| Plan { seed: self.dice.roll(), ..Plan::default() });
            match self.attempt(plan, !self.outcome.is_checked) {
                true => idle = 0,
                false => idle += u32::from(!is_aimed),
            }
        }
    }

    /// Runs the specimens again with boundary values.
    fn vary(&mut self, budget: u64) {
        let mut round = 0;
        while self.may_go_on(budget) && !self.specimens.is_empty() {
            let plan = self.frontier.next(&mut self.dice).or_else(|| self.variation(round));
            let Some(plan) = plan else { break };
            self.attempt(plan, true);
            round += 1;
        }
    }

    fn variation(&mut self, round: usize) -> Option<Plan> {
        let is_number = |input: &Input| {
            matches!(input.leaf.class, Class::Integer | Class::Float)
                && !matches!(input.source, Source::Throws(_))
        };
        let count = self.specimens.len();
        let mut all = (0..count).map(|skipped| &self.specimens[(round + skipped) % count]);
        let specimen = all.find(|specimen| specimen.inputs.iter().any(is_number))?;
        let mut plan = Plan::keeping(&specimen.inputs, self.dice.roll());
        // Changing only what steers nothing keeps the path, and so reaches deep code.
        let is_free = |(input, steers): (&Input, &bool)| is_number(input) && !steers;
        let keeps_path =
            self.dice.below(2) == 0 && specimen.inputs.iter().zip(&specimen.steers).any(is_free);
        let steering = specimen.steers.iter().filter(|&&steers| steers).count();
        for (input, &steers) in specimen.inputs.iter().zip(&specimen.steers) {
            let changes = if steers {
                !keeps_path && self.dice.below(steering + 1) < 2
            } else {
                self.dice.below(4) > 0
            };
            if changes && is_number(input) {
                plan.values.insert(input.key, input.boundary(&self.constants, &mut self.dice));
            }
        }
        Some(plan)
    }

    /// Tries one world, and says whether it covered a new way.
    fn attempt(&mut self, plan: Plan, compares_anyway: bool) -> bool {
        let (mut world, mut run) = self.explore(plan, 0);
        // A loop that no input controls needs more fuel, not another input.
        while run.halt == Some(Halt::OutOfFuel)
            && self.fuel < MOST_FUEL
            && is_unsteered(&run)
            && self.specimens.len() < 4
        {
            self.fuel = (8 * self.fuel).min(MOST_FUEL);
            self.spent -= run.steps;
            (world, run) = self.explore(world.plan, 0);
        }
        let inputs: Rc<[Input]> = world.inputs.as_slice().into();
        let is_new = self.frontier.absorb(self.pair, &world, &inputs, &run, &mut self.dice);
        if run.binding_stops() == 0 {
            self.outcome.obstacle.get_or_insert_with(|| describe_halt(&run));
            return false;
        }
        let is_new = is_new || self.specimens.is_empty();
        if is_new {
            let (mut steers, mut seen) =
                (vec![false; inputs.len()], vec![false; world.terms.len()]);
            for decision in &run.decisions {
                steer::visit_inputs(&world, decision.condition.1, &mut seen, &mut |index| {
                    steers[index] = true
                });
            }
            self.specimens.push(Specimen { inputs, steers });
        }
        if is_new || compares_anyway {
            let reported = std::mem::take(&mut self.reported);
            let found = self.compare(&mut world, &run, 0, is_new, &|key| !reported.contains(&key));
            self.reported = reported;
            found.into_iter().for_each(|mismatch| self.report(&world, mismatch));
        }
        is_new
    }

    fn explore(&mut self, plan: Plan, padding: usize) -> (World, Run<'a>) {
        let mut world = World::new(self.pair.space, plan, self.constants.clone());
        let (side, fuel) = (Which::Before, self.fuel);
        let setting =
            Setting { side, explores: true, debugs: false, fuel, stop_limit: usize::MAX, padding };
        let run = self.execute(&mut world, setting);
        (world, run)
    }

    fn execute(&mut self, world: &mut World, setting: Setting) -> Run<'a> {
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

    /// Replays an explored world in both versions.
    fn compare(
        &mut self,
        world: &mut World,
        explored: &Run<'a>,
        padding: usize,
        finds_losses: bool,
        wants: &dyn Fn(u64) -> bool,
    ) -> Vec<Mismatch> {
        let (binding, fuel) = (explored.binding_stops(), 4 * explored.steps + 2000);
        let setting = Setting {
            side: Which::Before,
            explores: false,
            debugs: true,
            fuel,
            stop_limit: binding,
            padding,
        };
        let before = self.execute(world, setting);
        let after =
            self.execute(world, Setting { side: Which::After, padding: 2 * padding, ..setting });
        let runs = Runs { pair: self.pair, world, before: &before, after: &after };
        let (shared, difference) = runs.align(binding);
        let subject = &self.pair.after.subject;
        let is_inside = after.log.frames.iter().any(|frame| Rc::ptr_eq(&frame.program, subject));
        self.outcome.is_checked |= is_inside && (shared > 0 || difference.is_some());
        if shared == 0 {
            let replaced = before.stops.first().filter(|_| after.is_complete());
            let replaced =
                replaced.map(|stop| Words { pair: self.pair, world, run: &before }.stop(stop));
            self.outcome.obstacle = Some(match replaced {
                Some(stop) => {
                    format!("`{stop}` has been replaced, and what it does is not modelled")
                }
                None => format!("in the new version, {}", describe_halt(&after)),
            });
        }
        let mut found = match difference {
            Some(difference) => {
                Vec::from_iter(Some(difference).filter(|_| is_inside && wants(BEHAVIOUR)))
            }
            // Once recursion has become a loop, frames no longer correspond.
            None => runs.check_values(
                shared.min(before.recursion.unwrap_or(usize::MAX)),
                Scrutiny {
                    wants: &|key, name| {
                        wants(key) && self.options.variable.is_none_or(|wanted| wanted == name)
                    },
                    finds_losses,
                    exercised: &mut self.outcome.exercised,
                },
            ),
        };
        if !found.is_empty() {
            let words = Words { pair: self.pair, world, run: &before };
            let inputs = words.counterexample(&self.roots[0].function);
            found
                .iter_mut()
                .for_each(|found| found.finding.evidence.counterexample = inputs.clone());
        }
        found
    }
}

fn is_unsteered(run: &Run<'_>) -> bool {
    let late = &run.decisions[run.decisions.len() / 2..];
    let is_exit_test = |decision: &crate::trace::Decision<'_>| !decision.condition.1.is_some();
    late.iter().any(is_exit_test) && (run.binding_stops() == 0 || late.iter().all(is_exit_test))
}
