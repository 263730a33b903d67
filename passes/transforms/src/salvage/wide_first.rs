//! Puts the full-width locations of an expression before the narrow ones.
//!
//! LLVM's DWARF writer masks a location that lives in part of a register, and then applies the same
//! mask to every whole register that the expression reads later. `zext(%a16) * %b64` would show a
//! wrong value in a debugger, while `%b64 * zext(%a16)` shows the right one.

use irlens_debuginfo::stack::{self, Domain};
use irlens_ir::dwarf::*;
use irlens_ir::{Expression, Operation};

/// The operations that compute one entry of the stack.
#[derive(Clone, Default)]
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
    // The walker would drop a tag, and a copied part could double the expression at each step.
    if [OP_LLVM_TAG_OFFSET, OP_DUP, OP_OVER].into_iter().any(|code| expression.has(code)) {
        return None;
    }
    let mut stack = stack::walk(expression.operations(), &mut WideFirst(is_narrow)).ok()?;
    let whole = stack.pop().filter(|_| stack.is_empty())?;
    let ending =
        expression.operations().filter(|it| matches!(it.code, OP_STACK_VALUE | OP_LLVM_FRAGMENT));
    Some(ending.fold(whole, Part::then).elements)
}

impl Part {
    fn then(mut self, operation: Operation<'_>) -> Part {
        self.elements.0.extend([operation.code].iter().chain(operation.arguments).copied());
        self
    }
}

struct WideFirst<F>(F);

impl<F: Fn(u64) -> bool> Domain for WideFirst<F> {
    type Value = Part;

    fn argument(&mut self, index: u64) -> Option<Part> {
        let (elements, is_narrow) = (Expression::new(&[OP_LLVM_ARG, index]), self.0(index));
        Some(Part { elements, reads_narrow: is_narrow, reads_wide: !is_narrow })
    }

    fn constant(&mut self, operation: Operation<'_>, bits: Option<u64>) -> Option<Part> {
        bits.map(|_| Part::default().then(operation))
    }

    fn unary(&mut self, operation: Operation<'_>, part: Part) -> Option<Part> {
        Some(part.then(operation))
    }

    fn binary(&mut self, code: u64, left: Part, right: Part) -> Option<Part> {
        let is_commutative =
            matches!(code, OP_PLUS | OP_MUL | OP_AND | OP_OR | OP_XOR | OP_EQ | OP_NE);
        let is_swapped = left.reads_narrow && right.reads_wide;
        let (mut first, second) = if is_swapped { (right, left) } else { (left, right) };
        if first.reads_narrow && second.reads_wide {
            return None;
        }
        first.elements.0.extend(second.elements.0);
        first.elements.0.extend((is_swapped && !is_commutative).then_some(OP_SWAP));
        first.elements.0.push(code);
        first.reads_narrow |= second.reads_narrow;
        first.reads_wide |= second.reads_wide;
        Some(first)
    }
}
