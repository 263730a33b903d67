//! Confirming a mismatch, and making its counterexample small.

use irlens_debuginfo::{mask, signed};
use irlens_ir::Severity;

use super::state::{Focus, Search};
use crate::compare::{BEHAVIOUR, Mismatch};
use crate::shape::Class;
use crate::verdict::Gap;
use crate::world::{Input, Plan, World};

/// The steps that shrinking one counterexample may take.
const SHRINKING: u64 = 12_000;
/// The counterexamples of later findings are left as they are.
const MOST_SHRUNK: usize = 8;
const PADDING: usize = 2048;

impl Search<'_, '_> {
    pub(super) fn report(&mut self, world: &World, mut mismatch: Mismatch) {
        if mismatch.finding.code.severity() == Severity::Warning {
            let (spent, mut plan) = (self.spent, world.replan());
            // What changes when the stack is laid out otherwise is no property of the function.
            let padding = PADDING.min(self.pair.space.most_locals() / 4);
            let moved = self.reproduce(&plan, mismatch.key, padding);
            if moved.is_none_or(|moved| moved.truth != mismatch.truth) {
                if mismatch.key == BEHAVIOUR {
                    let (before_span, span) =
                        (mismatch.finding.before_span, Some(mismatch.finding.span));
                    let reason =
                        "the versions differ in a way that depends on where stack slots lie";
                    self.outcome.add_gap(Gap { before_span, span, ..Gap::new(reason) });
                }
                return;
            }
            let is_of_lines = mismatch.finding.code.is_of_lines();
            let codes = self.outcome.findings.iter().map(|found| found.1.code);
            let warnings = codes
                .filter(|it| it.severity() == Severity::Warning && it.is_of_lines() == is_of_lines);
            if warnings.count() < MOST_SHRUNK {
                for input in &world.inputs {
                    self.shrink(input, &mut plan, &mut mismatch, spent + SHRINKING);
                }
            }
            self.spent = spent;
        }
        self.reported.insert(mismatch.key);
        self.outcome.findings.push((mismatch.key, mismatch.finding));
    }

    fn reproduce(&mut self, plan: &Plan, key: u64, padding: usize) -> Option<Mismatch> {
        let (mut world, run) = self.explore(plan.clone(), padding);
        self.compare(
            &mut world,
            &run,
            Focus { wants: &|other| other == key, padding, is_new: false },
        )
        .0
        .pop()
    }

    /// Gives `input` the smallest value that is found to keep the mismatch.
    fn shrink(&mut self, input: &Input, plan: &mut Plan, mismatch: &mut Mismatch, budget: u64) {
        let (width, value) = (input.leaf.width, signed(input.value, input.leaf.width));
        if input.leaf.class != Class::Integer || (-2..8).contains(&value) {
            return;
        }
        let powers =
            [4, 7, 8, 12, 15, 16, 24, 31, 32, 48].into_iter().map(|power| value.signum() << power);
        let candidates = [1, 2, 3, 0, -1, -2, 7].into_iter().chain(powers);
        for candidate in
            candidates.filter(|candidate| candidate.unsigned_abs() < value.unsigned_abs())
        {
            if !self.may_go_on(budget) {
                break;
            }
            plan.values.insert(input.key, candidate as u64 & mask(width));
            if let Some(smaller) = self.reproduce(plan, mismatch.key, 0) {
                *mismatch = smaller;
                return;
            }
        }
        plan.values.insert(input.key, input.value);
    }
}
