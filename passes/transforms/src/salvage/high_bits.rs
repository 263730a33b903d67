//! Whether an expression lets the high bits of a narrow operand reach its result.

use irlens_ir::Expression;
use irlens_ir::dwarf::{
    OP_AND, OP_CONSTS, OP_CONSTU, OP_LLVM_ARG, OP_LLVM_CONVERT, OP_LLVM_FRAGMENT, OP_MINUS, OP_MUL,
    OP_NOT, OP_OR, OP_PLUS, OP_PLUS_UCONST, OP_SHL, OP_SHR, OP_SHRA, OP_STACK_VALUE, OP_SWAP,
    OP_XOR,
};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
struct Slot {
    /// So many low bits are right.
    right: u32,
    constant: Option<u64>,
}

/// How many low bits of the result are right, when so many are of each argument. `None` if the
/// expression does something that is not followed here.
pub(super) fn right_bits(expression: &Expression, of_argument: impl Fn(u64) -> u32) -> Option<u32> {
    let unknown = |right: u32| Slot { right, constant: None };
    let mut stack: SmallVec<[Slot; 8]> = SmallVec::new();
    if !expression.has(OP_LLVM_ARG) {
        stack.push(unknown(of_argument(0)));
    }
    for operation in expression.operations() {
        let slot = match (operation.code, operation.arguments) {
            (OP_STACK_VALUE | OP_LLVM_FRAGMENT, _) => continue,
            (OP_SWAP, _) => stack.remove(stack.len().checked_sub(2)?),
            (OP_LLVM_ARG, &[index]) => unknown(of_argument(index)),
            (OP_CONSTU | OP_CONSTS, &[value]) => Slot { right: 64, constant: Some(value) },
            (OP_PLUS_UCONST | OP_NOT, _) => unknown(stack.pop()?.right),
            (OP_LLVM_CONVERT, &[bits, _]) if u64::from(stack.pop()?.right) >= bits.min(64) => {
                unknown(64)
            }
            (code, []) => {
                let (right, left) = (stack.pop()?, stack.pop()?);
                let both = left.right.min(right.right);
                unknown(match (code, right.constant) {
                    (OP_AND, Some(mask)) if 64 - mask.leading_zeros() <= left.right => 64,
                    (OP_SHL, Some(amount @ 0..64)) => (left.right + amount as u32).min(64),
                    (OP_PLUS | OP_MINUS | OP_MUL | OP_AND | OP_OR | OP_XOR, _) => both,
                    (OP_SHL | OP_SHR | OP_SHRA, _) if both == 64 => 64,
                    _ => return None,
                })
            }
            _ => return None,
        };
        stack.push(slot);
    }
    Some(stack.pop()?.right)
}
