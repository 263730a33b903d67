//! Whether an expression lets the high bits of a narrow operand reach its result.

use irlens_debuginfo::stack::{self, Domain};
use irlens_ir::dwarf::*;
use irlens_ir::{Expression, Operation};

/// How many low bits of the result are right, when so many are of each argument. `None` if the
/// expression does something that is not followed here.
pub(super) fn right_bits(expression: &Expression, of_argument: impl Fn(u64) -> u32) -> Option<u32> {
    Some(stack::walk(expression.operations(), &mut RightBits(of_argument)).ok()?.pop()?.0)
}

struct RightBits<F>(F);

impl<F: Fn(u64) -> u32> Domain for RightBits<F> {
    /// How many low bits are right, and the value if it is a constant.
    type Value = (u32, Option<u64>);

    fn argument(&mut self, index: u64) -> Option<Self::Value> {
        Some((self.0(index), None))
    }

    fn constant(&mut self, _: Operation<'_>, bits: Option<u64>) -> Option<Self::Value> {
        Some((64, Some(bits?)))
    }

    fn unary(&mut self, operation: Operation<'_>, (right, _): Self::Value) -> Option<Self::Value> {
        match (operation.code, operation.arguments) {
            (OP_PLUS_UCONST | OP_NOT, _) => Some((right, None)),
            (OP_LLVM_CONVERT, &[bits, _]) if u64::from(right) >= bits.min(64) => Some((64, None)),
            _ => None,
        }
    }

    fn binary(
        &mut self,
        code: u64,
        first: Self::Value,
        second: Self::Value,
    ) -> Option<Self::Value> {
        let both = first.0.min(second.0);
        let right = match (code, second.1) {
            (OP_AND, Some(mask)) if 64 - mask.leading_zeros() <= first.0 => 64,
            (OP_SHL, Some(amount @ 0..64)) => (first.0 + amount as u32).min(64),
            (OP_PLUS | OP_MINUS | OP_MUL | OP_AND | OP_OR | OP_XOR, _) => both,
            (OP_SHL | OP_SHR | OP_SHRA, _) if both == 64 => 64,
            _ => return None,
        };
        Some((right, None))
    }
}
