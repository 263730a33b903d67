//! Comparisons, and the branches on them that leave a loop.

use irlens_ir::{BlockId, Function, InstructionId, Keyword, Opcode, Value};

use super::Signedness;
use crate::{Cfg, Dominators, LoopId, Loops};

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
pub(super) fn branch(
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
