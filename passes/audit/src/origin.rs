//! How a value came from the inputs, which the search follows backwards to turn a branch.

use irlens_ir::{Keyword, Opcode};

/// One more than an index into the terms of the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin(pub u32);

impl Origin {
    pub const NONE: Origin = Origin(0);

    #[inline]
    pub fn is_some(self) -> bool {
        self != Origin::NONE
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Integer(Opcode),
    Compare(Keyword),
    CompareFloats,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Input(u32),
    Operation { operator: Operator, width: u32, operands: [(u64, Origin); 2] },
}
