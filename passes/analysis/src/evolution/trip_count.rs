//! The iteration in which an exit test leaves its loop.

use cranelift_entity::EntityRef;
use irlens_ir::{BlockId, Function, Keyword, Value};

use super::exit_test::{Comparison, ExitTest, branch};
use super::{Polynomial, Recurrence, ScalarEvolution};
use crate::{Cfg, LoopId};

/// So many blocks above a loop are searched for the test that guards it.
const GUARD_DISTANCE: usize = 4;

/// How often an exit test lets the loop go on: `distance / stride + 1` times, dividing unsigned
/// and wrapping. Another exit may of course be taken sooner.
#[derive(Clone, Debug)]
pub struct TripCount {
    pub distance: Polynomial,
    pub stride: u64,
    /// Unless this holds, the test leaves at once.
    pub condition: Option<Comparison<Polynomial>>,
}

impl ScalarEvolution<'_> {
    pub fn exit_tests(&self, id: LoopId) -> &[ExitTest] {
        &self.tests[id.index()]
    }

    /// For a test of a recurrence with a constant step against an invariant bound.
    pub fn trip_count(&self, function: &Function, cfg: &Cfg, test: &ExitTest) -> Option<TripCount> {
        let id = self.loops.loop_of(test.block)?;
        test.stays.both_ways().into_iter().find_map(|stays| {
            let counter = self.value(function, stays.left, test.block)?;
            let Recurrence { start, step } = counter.recurrence(function, self.loops, id)?;
            let bound = self.value(function, stays.right, test.block)?;
            let step = step.as_number().filter(|_| bound.is_invariant(function, self.loops, id))?;
            let span = bound.minus(&start)?.scaled(step.signum());
            let stride = step.unsigned_abs();
            let (is_rising, is_strict) = match stays.predicate {
                Keyword::Ne if stride == 1 => {
                    return Some(TripCount { distance: span.offset(-1), stride, condition: None });
                }
                Keyword::Slt | Keyword::Ult => (true, true),
                Keyword::Sle | Keyword::Ule => (true, false),
                Keyword::Sgt | Keyword::Ugt => (false, true),
                Keyword::Sge | Keyword::Uge => (false, false),
                _ => return None,
            };
            // Otherwise the counter could step over the bound by wrapping.
            let meets_bound = stride == 1 && is_strict;
            let cannot_wrap = || {
                let exact = self.extended(function, stays.left, test.block, stays.signedness()?)?;
                exact.recurrence(function, self.loops, id)?.step.as_number()
            };
            if is_rising != (step > 0) || !(meets_bound || cannot_wrap() == Some(step)) {
                return None;
            }
            let condition = Comparison { predicate: stays.predicate, left: start, right: bound };
            // One step before the start is enough, since a distance of -1 gives a count of 0.
            let slack = if meets_bound { step } else { 0 };
            let is_known = self.holds_on_entry(function, cfg, id, &condition, slack);
            let distance = span.offset(-i64::from(is_strict));
            Some(TripCount { distance, stride, condition: (!is_known).then_some(condition) })
        })
    }

    /// Whether `wanted` holds, or does so with `slack` taken from its left side.
    fn holds_on_entry(
        &self,
        function: &Function,
        cfg: &Cfg,
        id: LoopId,
        wanted: &Comparison<Polynomial>,
        slack: i64,
    ) -> bool {
        if let (Some(left), Some(right)) = (wanted.left.as_number(), wanted.right.as_number()) {
            return wanted.holds_for(left.into(), right.into());
        }
        let header = self.loops.header(id);
        let edge_into = |block: BlockId| match cfg.predecessors(block) {
            &[from] => Some((from, block)),
            _ => None,
        };
        let edges =
            std::iter::successors(self.loops.preheader(cfg, id).and_then(edge_into), |edge| {
                edge_into(edge.0)
            });
        let facts = edges.take(GUARD_DISTANCE).filter_map(|(from, to)| {
            let (_, comparison, targets) = branch(function, from)?;
            Some(if targets[0] == to { comparison } else { comparison.negated() })
        });
        facts.flat_map(Comparison::both_ways).any(|fact| {
            let distance = |side: &Polynomial, value: Value| {
                side.distance_from(&self.value(function, value, header)?)
            };
            fact.predicate == wanted.predicate
                && distance(&wanted.right, fact.right) == Some(0)
                && distance(&wanted.left, fact.left).is_some_and(|by| by == 0 || by == slack)
        })
    }
}
