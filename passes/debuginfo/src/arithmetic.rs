//! Plain operations on 64-bit words: all that evaluating an expression asks of its numbers.

use crate::bits::{mask, signed};

/// As LLVM's instructions and predicates of these names, on `i64`. A comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Eq,
    Ne,
    Slt,
    Sle,
    Ult,
    Ule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluated<Word = u64> {
    Value(Word),
    /// The variable is in memory here.
    Address(Word),
    /// Evaluating it reads memory at this address, where there is none.
    Unreadable(Word),
    Unknown,
}

pub trait Arithmetic {
    type Word: Clone;

    fn constant(&mut self, bits: u64) -> Self::Word;
    /// Wraps. It has been `require`d that a divisor is not 0, and that a shift is by less than 64.
    fn apply(&mut self, operator: Operator, left: Self::Word, right: Self::Word) -> Self::Word;
    /// The low `width` bits, of which there are 1 to 64, extended to 64.
    fn extend(&mut self, word: Self::Word, width: u32, is_signed: bool) -> Self::Word;
    /// The expression has a value only if `condition` is not 0. Returns whether to go on.
    fn require(&mut self, condition: Self::Word) -> bool;
    /// So many bytes, or else as many as an address has. An error is the result of the expression.
    fn load(
        &mut self,
        address: Self::Word,
        bytes: Option<u32>,
    ) -> Result<Self::Word, Evaluated<Self::Word>>;
}

/// Arithmetic on known numbers, with a function that loads.
pub struct Concrete<Load>(pub Load);

impl<Load: FnMut(u64, Option<u32>) -> Result<u64, Evaluated>> Arithmetic for Concrete<Load> {
    type Word = u64;

    fn constant(&mut self, bits: u64) -> u64 {
        bits
    }

    fn apply(&mut self, operator: Operator, a: u64, b: u64) -> u64 {
        match operator {
            Operator::Add => a.wrapping_add(b),
            Operator::Sub => a.wrapping_sub(b),
            Operator::Mul => a.wrapping_mul(b),
            Operator::SDiv => (a as i64).wrapping_div(b as i64) as u64,
            Operator::UDiv => a / b,
            Operator::SRem => (a as i64).wrapping_rem(b as i64) as u64,
            Operator::URem => a % b,
            Operator::And => a & b,
            Operator::Or => a | b,
            Operator::Xor => a ^ b,
            Operator::Shl => a << b,
            Operator::LShr => a >> b,
            Operator::AShr => (a as i64 >> b) as u64,
            Operator::Eq => (a == b).into(),
            Operator::Ne => (a != b).into(),
            Operator::Slt => ((a as i64) < b as i64).into(),
            Operator::Sle => (a as i64 <= b as i64).into(),
            Operator::Ult => (a < b).into(),
            Operator::Ule => (a <= b).into(),
        }
    }

    fn extend(&mut self, word: u64, width: u32, is_signed: bool) -> u64 {
        if is_signed { signed(word, width) as u64 } else { word & mask(width) }
    }

    fn require(&mut self, condition: u64) -> bool {
        condition != 0
    }

    fn load(&mut self, address: u64, bytes: Option<u32>) -> Result<u64, Evaluated> {
        self.0(address, bytes)
    }
}
