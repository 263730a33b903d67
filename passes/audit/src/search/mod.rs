//! The search for a counterexample.
//!
//! The first version is run alone, steered toward the ways it has not yet gone. Each world that
//! takes a new way is then replayed in both versions under the debugger. So are worlds that aim at
//! the changed instructions, and variations at the edges. The work is counted in steps, so a verdict
//! is repeatable.

mod frontier;
mod lines;
mod shrink;
mod state;
mod steer;
mod variation;

use std::rc::Rc;

use irlens_ir::Code;

use self::state::{Focus, Specimen};
pub use self::state::{Options, Outcome, Search};
use crate::changes::Changes;
use crate::compare::describe_halt;
use crate::halt::Halt;
use crate::pair::Pair;
use crate::program::Program;
use crate::random::Dice;
use crate::trace::Run;
use crate::world::{Input, Plan, World};

const MOST_FUEL: u64 = 400_000;
const MOST_STEPS: u64 = 12_000_000;
/// A function of no more instructions than this is run on all its arguments, if they are narrow.
const SMALL_FUNCTION: u64 = 64;

impl<'r, 'a> Search<'r, 'a> {
    pub fn new(
        pair: &'r Pair<'a>,
        changes: &'r Changes,
        roots: [Rc<Program<'a>>; 2],
        options: &'r Options<'r>,
    ) -> Search<'r, 'a> {
        let constants = roots.iter().flat_map(|root| root.function.constants());
        let mut constants: Vec<u64> =
            constants.filter_map(|(_, constant)| Some(constant.as_signed()? as u64)).collect();
        constants.sort_unstable();
        constants.dedup();
        let facts = roots[0].facts().clone();
        let (spent, frontier, specimens, challenges, challenged, reported, outcome) =
            Default::default();
        Search {
            pair,
            options,
            changes,
            fuel: (800 + 2 * size(&roots)).min(MOST_FUEL),
            roots,
            facts,
            constants: constants.into(),
            dice: Dice(0),
            spent,
            frontier,
            specimens,
            challenges,
            challenged,
            reported,
            witnesses: Default::default(),
            outcome,
        }
    }

    /// `lead` is a world in which the prover doubts the second version.
    pub fn run(mut self, lead: Option<&Plan>) -> Outcome {
        let size = size(&self.roots);
        let allowance = (6_000 + 30 * size).min(MOST_STEPS / 4);
        self.cover((20_000 + 400 * size).min(MOST_STEPS));
        // Ordinary inputs come first, since they make a clearer counterexample than a solver's.
        lead.into_iter().for_each(|plan| self.try_world(plan.clone()));
        self.challenge(self.spent + 2 * allowance);
        self.vary(self.spent + allowance);
        if size <= SMALL_FUNCTION && !self.changes.suspects.iter().all(Vec::is_empty) {
            self.challenges = self.all_arguments();
            if self.challenges.is_empty() && self.is_tiny() {
                self.challenges = self.extreme_arguments();
                self.challenges.extend(self.arguments_at_constants());
            }
            self.challenge(self.spent + 8 * allowance);
        }
        self.aim_at_lines(self.spent + allowance);
        if self.outcome.has(|code| code == Code::BehaviourDiffers)
            && let Some(gap) = crate::unmodelled::doubt(self.pair)
        {
            self.outcome.findings.retain(|found| found.1.code != Code::BehaviourDiffers);
            self.outcome.add_gap(gap);
        }
        self.outcome
    }

    /// Whether a run costs little more than setting it up.
    fn is_tiny(&self) -> bool {
        self.roots.iter().all(|root| {
            root.function.blocks().count() == 1 && root.function.all_instructions().count() <= 16
        })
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

    fn challenge(&mut self, budget: u64) {
        while self.may_go_on(budget) && !self.challenges.is_empty() {
            let plan = self.challenges.swap_remove(self.dice.below(self.challenges.len()));
            self.try_world(plan);
        }
    }

    /// Runs the specimens again, with boundary values and with oddities in turn.
    fn vary(&mut self, budget: u64) {
        let (mut round, mut idle) = (0, 0);
        while self.may_go_on(budget) && !self.specimens.is_empty() && idle < 18 {
            let is_odd = round % 3 == 1;
            let plan = match is_odd {
                true => self.oddity(round / 3),
                false => self.frontier.next(&mut self.dice).or_else(|| self.variation(round)),
            };
            (round, idle) = (round + 1, if plan.is_none() { idle + 1 } else { 0 });
            match plan {
                Some(plan) if is_odd => self.try_world(plan),
                Some(plan) => drop(self.attempt(plan, true)),
                None => {}
            }
        }
    }

    /// Compares the versions in one world, and learns no new ways from it.
    fn try_world(&mut self, plan: Plan) {
        let (mut world, run) = self.explore(plan, 0);
        self.examine(&mut world, &run, false);
    }

    fn examine(&mut self, world: &mut World, explored: &Run<'a>, is_new: bool) {
        let reported = std::mem::take(&mut self.reported);
        let focus = Focus { wants: &|key| !reported.contains(&key), padding: 0, is_new };
        let (found, after) = self.compare(world, explored, focus);
        self.reported = reported;
        found.into_iter().for_each(|mismatch| self.report(world, mismatch));
        self.note_witness(world, explored, &after);
        if is_new {
            self.plan_challenges(world, explored);
            self.plan_challenges(world, &after);
        }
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
            if matches!(run.halt, Some(Halt::Undefined(..)))
                && world.inputs.is_empty()
                && run.stops.is_empty()
                && run.decisions.is_empty()
                && self.is_self_contained()
            {
                self.accept_all();
            }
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
            self.examine(&mut world, &run, is_new);
        }
        is_new
    }
}

fn size(roots: &[Rc<Program<'_>>; 2]) -> u64 {
    roots[0].function.instruction_capacity().max(roots[1].function.instruction_capacity()) as u64
}

fn is_unsteered(run: &Run<'_>) -> bool {
    let late = &run.decisions[run.decisions.len() / 2..];
    let is_exit_test = |decision: &crate::trace::Decision<'_>| !decision.condition.1.is_some();
    late.is_empty()
        || late.iter().any(is_exit_test)
            && (run.binding_stops() == 0 || late.iter().all(is_exit_test))
}
