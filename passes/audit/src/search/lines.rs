//! Aiming at a world in which the second version runs a suspect, and the first not its line.
//!
//! Covering each way of each branch once is not enough: in a loop, another trip may run the line.
//! So the search keeps the best world that runs the suspect, and turns its decisions one by one.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use irlens_ir::{Code, Opcode};

use super::frontier::turn;
use super::state::Search;
use crate::compare::{Mismatch, Runs};
use crate::lines::{Suspect, key_of_wrong};
use crate::machine::choice_count;
use crate::trace::{Decision, Run};
use crate::world::{Plan, World};

/// A function gets no more findings of each of the two codes.
const MOST_LINES: usize = 8;
/// How many worlds are tried for one suspect.
const MOST_TURNS: usize = 12;

/// A world that runs a suspect.
pub struct Witness {
    plan: Plan,
    /// How far it is from showing a fault: whether its run is cut short, and how often it turns
    /// toward the line.
    distance: (bool, usize),
}

impl<'a> Search<'_, 'a> {
    /// The runs must have the same stops.
    pub(super) fn judge_lines(
        &self,
        runs: Runs<'_, 'a>,
        wants: &dyn Fn(u64) -> bool,
    ) -> Vec<Mismatch> {
        if self.options.variable.is_some() {
            return Vec::new();
        }
        let room = [Code::DbgLineWrong, Code::DbgLineLost].map(|code| self.room_for(code));
        let mut found = self.changes.lines.judge(runs, wants, room);
        // The pass may know the true outcome of a call that was made up, and so the true path.
        if !found.is_empty() && runs.guesswork(usize::MAX, false).is_some() {
            found.clear();
        }
        found
    }

    fn room_for(&self, code: Code) -> usize {
        MOST_LINES
            .saturating_sub(self.outcome.findings.iter().filter(|it| it.1.code == code).count())
    }

    /// Keeps `world` for each suspect that it runs, unless an earlier one came closer.
    pub(super) fn note_witness(&mut self, world: &World, explored: &Run<'a>, after: &Run<'a>) {
        let changes = self.changes;
        for (index, suspect) in changes.lines.suspects.iter().enumerate() {
            if after.reached.get(suspect.id.index()).is_none_or(|&stops| stops == u32::MAX) {
                continue;
            }
            let turns = explored.decisions.iter().filter(|it| self.approaches(suspect, it));
            let distance = (!explored.is_complete(), turns.count());
            if self.witnesses.get(&index).is_none_or(|best| distance <= best.distance) {
                self.witnesses.insert(index, Witness { plan: world.replan(), distance });
            }
        }
    }

    /// The suspects take turns, so that a hopeless one cannot use up the budget.
    pub(super) fn aim_at_lines(&mut self, budget: u64) {
        let suspects =
            if self.options.variable.is_some() { &[] } else { &self.changes.lines.suspects[..] };
        for (index, suspect) in (0..MOST_TURNS).flat_map(|_| suspects.iter().enumerate()) {
            if !self.may_go_on(budget) || self.room_for(Code::DbgLineWrong) == 0 {
                return;
            }
            let is_open = !self.reported.contains(&key_of_wrong(suspect.place));
            let Some(witness) = self.witnesses.get(&index).filter(|_| is_open) else { continue };
            let (world, run) = self.explore(witness.plan.clone(), 0);
            if let Some(plan) = self.turn_away(suspect, &world, &run) {
                self.try_world(plan);
            }
        }
    }

    fn turn_away(&mut self, suspect: &Suspect, world: &World, run: &Run<'a>) -> Option<Plan> {
        let steerable = || run.decisions.iter().filter(|it| it.condition.1.is_some());
        let mut choices: Vec<&Decision<'a>> =
            steerable().filter(|it| self.approaches(suspect, it)).take(8).collect();
        // Another decision can end a loop before the trip that runs the line.
        if choices.is_empty() || self.dice.below(4) == 0 {
            choices = steerable().take(64).collect();
        }
        let decision = self.dice.pick(&choices)?;
        let ways = choice_count(&decision.program.function[decision.id]);
        let choice = (decision.choice + 1 + self.dice.below(ways.max(2) - 1)) % ways;
        let (input, value) = turn(self.pair, world, decision, choice, &mut self.dice)?;
        let kept = if self.dice.below(3) == 0 { decision.inputs } else { world.inputs.len() };
        let mut plan = Plan::keeping(&world.inputs[..kept], self.dice.roll());
        plan.values.insert(world.inputs[input].key, value);
        Some(plan)
    }

    fn approaches(&self, suspect: &Suspect, decision: &Decision<'a>) -> bool {
        let instruction = &decision.program.function[decision.id];
        let operand = match instruction.opcode {
            Opcode::Br => 2 - decision.choice,
            Opcode::Switch => 2 * decision.choice + 1,
            _ => return false,
        };
        Rc::ptr_eq(&decision.program, &self.pair.before.subject)
            && instruction
                .operand(operand)
                .block()
                .is_some_and(|it| suspect.approaches.contains(&it))
    }
}
