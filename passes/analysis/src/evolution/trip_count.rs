//! Exit tests, and the iteration in which each leaves its loop.

use cranelift_entity::EntityRef;
use irlens_ir::{BlockId, Function, InstructionId, Keyword, Opcode, Value};

use super::{Polynomial, Recurrence, ScalarEvolution, Signedness};
use crate::{Cfg, Dominators, LoopId, Loops};

/// So many blocks above a loop are searched for the test that guards it.
const GUARD_DISTANCE: usize = 4;
/// So many exit tests of one loop are studied.
const MOST_TESTS: usize = 16;

/// Each predicate of `icmp`, the one with its operands swapped, and its negation.
const PREDICATES: [(Keyword, Keyword, Keyword); 10] = {
    use Keyword::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    [
        (Eq, Eq, Ne),
        (Ne, Ne, Eq),
        (Slt, Sgt, Sge),
        (Sle, Sge, Sgt),
        (Sgt, Slt, Sle),
        (Sge, Sle, Slt),
        (Ult, Ugt, Uge),
        (Ule, Uge, Ugt),
        (Ugt, Ult, Ule),
        (Uge, Ule, Ult),
    ]
};

#[derive(Clone, Copy, Debug)]
pub struct Comparison<T = Value> {
    pub predicate: Keyword,
    pub left: T,
    pub right: T,
}

/// A branch on an `icmp` that can leave the loop, and that every full iteration passes once.
#[derive(Clone, Copy, Debug)]
pub struct ExitTest {
    pub block: BlockId,
    pub compare: InstructionId,
    pub exits_if_true: bool,
    /// What holds when the loop goes on.
    pub stays: Comparison,
}

/// How often an exit test lets the loop go on: `distance / stride + 1` times, dividing unsigned
/// and wrapping. Another exit may of course be taken sooner.
#[derive(Clone, Debug)]
pub struct TripCount {
    pub distance: Polynomial,
    pub stride: u64,
    /// Unless this holds, the test leaves at once.
    pub condition: Option<Comparison<Polynomial>>,
}

impl Comparison {
    /// The comparison that an `icmp` makes.
    pub fn of(function: &Function, id: InstructionId) -> Option<Comparison> {
        let instruction = &function[id];
        let predicate = instruction.predicate().filter(|_| instruction.opcode == Opcode::ICmp)?;
        Some(Comparison { predicate, left: instruction.operand(0), right: instruction.operand(1) })
    }

    /// Itself, and the same with its operands swapped.
    pub fn both_ways(self) -> [Comparison; 2] {
        [self, Comparison { predicate: self.row().1, left: self.right, right: self.left }]
    }

    pub fn negated(self) -> Comparison {
        Comparison { predicate: self.row().2, ..self }
    }

    fn row(&self) -> (Keyword, Keyword, Keyword) {
        let row = PREDICATES.into_iter().find(|row| row.0 == self.predicate);
        row.expect("the function is verified")
    }
}

impl<T> Comparison<T> {
    /// An equality has none.
    pub fn signedness(&self) -> Option<Signedness> {
        match self.predicate {
            Keyword::Eq | Keyword::Ne => None,
            Keyword::Slt | Keyword::Sle | Keyword::Sgt | Keyword::Sge => Some(Signedness::Signed),
            _ => Some(Signedness::Unsigned),
        }
    }

    /// Whether it holds for two sign-extended numbers.
    pub fn holds_for(&self, left: i128, right: i128) -> bool {
        let order = match self.signedness() {
            Some(Signedness::Unsigned) => left.cast_unsigned().cmp(&right.cast_unsigned()),
            _ => left.cmp(&right),
        };
        match self.predicate {
            Keyword::Eq => order.is_eq(),
            Keyword::Ne => order.is_ne(),
            Keyword::Slt | Keyword::Ult => order.is_lt(),
            Keyword::Sle | Keyword::Ule => order.is_le(),
            Keyword::Sgt | Keyword::Ugt => order.is_gt(),
            _ => order.is_ge(),
        }
    }
}

/// The `icmp` that `block` branches on, and its targets for true and false.
fn branch(
    function: &Function,
    block: BlockId,
) -> Option<(InstructionId, Comparison, [BlockId; 2])> {
    let branch = &function[function.terminator(block)?];
    let compare = (branch.opcode == Opcode::Br).then(|| branch.operand(0))?.instruction()?;
    let targets = [branch.operand(1).block()?, branch.operand(2).block()?];
    Some((compare, Comparison::of(function, compare)?, targets))
}

pub(super) fn exit_tests(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    loops: &Loops,
    id: LoopId,
) -> Vec<ExitTest> {
    let Some(latch) = loops.latch(cfg, id) else { return Vec::new() };
    let test = |&block: &BlockId| {
        let (compare, comparison, targets) = branch(function, block)?;
        let [exits_if_true, exits_if_false] = targets.map(|target| !loops.contains(id, target));
        let stays = if exits_if_true { comparison.negated() } else { comparison };
        (exits_if_true != exits_if_false && dominators.dominates(block, latch))
            .then_some(ExitTest { block, compare, exits_if_true, stays })
    };
    loops.own_blocks(id).iter().filter_map(test).take(MOST_TESTS).collect()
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
