//! Puts the full-width locations of an expression before the narrow ones.
//!
//! LLVM's DWARF writer masks a location that lives in part of a register, and then applies the same
//! mask to every whole register that the expression reads later. `zext(%a16) * %b64` would show a
//! wrong value in a debugger, while `%b64 * zext(%a16)` shows the right one.

use irlens_ir::Expression;
use irlens_ir::dwarf::{
    OP_AND, OP_CONSTS, OP_CONSTU, OP_DEREF, OP_DEREF_SIZE, OP_DIV, OP_EQ, OP_LLVM_ARG,
    OP_LLVM_CONVERT, OP_LLVM_FRAGMENT, OP_MINUS, OP_MOD, OP_MUL, OP_NE, OP_NEG, OP_NOT, OP_OR,
    OP_PLUS, OP_PLUS_UCONST, OP_SHL, OP_SHR, OP_SHRA, OP_STACK_VALUE, OP_SWAP, OP_XOR,
};

/// The operations that compute one entry of the stack.
#[derive(Default)]
struct Part {
    elements: Expression,
    reads_narrow: bool,
    reads_wide: bool,
}

/// An equal expression that reads no wide location after a narrow one, if there is one.
pub(super) fn reordered(
    expression: Expression,
    is_narrow: impl Fn(u64) -> bool,
) -> Option<Expression> {
    let arguments = expression.operations().filter(|operation| operation.code == OP_LLVM_ARG);
    if arguments
        .flat_map(|operation| operation.arguments)
        .map(|&index| is_narrow(index))
        .is_sorted()
    {
        return Some(expression);
    }
    let mut stack: Vec<Part> = Vec::new();
    for operation in expression.operations() {
        let mut part = match (operation.code, operation.arguments) {
            (OP_LLVM_ARG, &[index]) => Part {
                reads_narrow: is_narrow(index),
                reads_wide: !is_narrow(index),
                ..Part::default()
            },
            (OP_CONSTU | OP_CONSTS, _) => Part::default(),
            (OP_PLUS_UCONST | OP_NOT | OP_NEG | OP_DEREF | OP_DEREF_SIZE, _) => stack.pop()?,
            (OP_LLVM_CONVERT | OP_STACK_VALUE | OP_LLVM_FRAGMENT, _) => stack.pop()?,
            (OP_SWAP, _) => {
                let below = stack.len().checked_sub(2)?;
                stack.swap(below, below + 1);
                continue;
            }
            (code, _) => {
                let right = stack.pop()?;
                joined(stack.pop()?, right, is_commutative(code)?)?
            }
        };
        part.elements.0.push(operation.code);
        part.elements.0.extend_from_slice(operation.arguments);
        stack.push(part);
    }
    stack.pop().filter(|_| stack.is_empty()).map(|part| part.elements)
}

/// `None` for anything but a binary operation.
fn is_commutative(code: u64) -> Option<bool> {
    match code {
        OP_PLUS | OP_MUL | OP_AND | OP_OR | OP_XOR | OP_EQ | OP_NE => Some(true),
        OP_MINUS | OP_DIV | OP_MOD | OP_SHL | OP_SHR | OP_SHRA => Some(false),
        _ => (OP_EQ..OP_NE).contains(&code).then_some(false),
    }
}

/// Both operands of a binary operation.
fn joined(left: Part, right: Part, is_commutative: bool) -> Option<Part> {
    let is_swapped = left.reads_narrow && right.reads_wide;
    let (mut first, second) = if is_swapped { (right, left) } else { (left, right) };
    if first.reads_narrow && second.reads_wide {
        return None;
    }
    first.elements.0.extend(second.elements.0);
    first.elements.0.extend((is_swapped && !is_commutative).then_some(OP_SWAP));
    first.reads_narrow |= second.reads_narrow;
    first.reads_wide |= second.reads_wide;
    Some(first)
}
