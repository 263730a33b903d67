//! `dbg-malformed`: expressions that LLVM rejects or that no debugger could evaluate.

use irlens_ir::dwarf::{self, *};
use irlens_ir::{Expression, FieldName, Node, Operation, Span};

use crate::checker::Checker;
use crate::dbg_nodes::is_artificial;

/// How many values an operation takes from the stack and how many it leaves, if LLVM allows it.
fn stack_effect(code: u64) -> Option<(usize, usize)> {
    Some(match code {
        OP_LLVM_FRAGMENT | OP_LLVM_TAG_OFFSET | OP_STACK_VALUE => (0, 0),
        OP_LLVM_ENTRY_VALUE | OP_LLVM_IMPLICIT_POINTER => (0, 0),
        OP_CONSTU | OP_CONSTS | OP_LIT0 | OP_LLVM_ARG | OP_PUSH_OBJECT_ADDRESS => (0, 1),
        OP_REGX | OP_BREGX => (0, 1),
        OP_DEREF | OP_DEREF_SIZE | OP_PLUS_UCONST | OP_NOT | OP_NEG | OP_ABS => (1, 1),
        OP_LLVM_CONVERT | OP_LLVM_EXTRACT_BITS_SEXT | OP_LLVM_EXTRACT_BITS_ZEXT => (1, 1),
        OP_PLUS | OP_MINUS | OP_MUL | OP_DIV | OP_MOD | OP_AND | OP_OR | OP_XOR => (2, 1),
        OP_SHL | OP_SHR | OP_SHRA | OP_XDEREF | OP_EQ..=OP_NE => (2, 1),
        OP_DUP => (1, 2),
        OP_SWAP => (2, 2),
        OP_OVER => (2, 3),
        OP_ROT => (3, 3),
        _ => return None,
    })
}

fn name(operation: Operation<'_>) -> String {
    dwarf::operation_name(operation.code).map_or_else(|| operation.code.to_string(), Into::into)
}

/// Returns whether LLVM takes the expression.
pub(crate) fn check(checker: &mut Checker<'_>, expression: &Expression, span: Span) -> bool {
    let mut operations = expression.operations().enumerate().peekable();
    while let Some((index, operation)) = operations.next() {
        let next = operations.peek().map(|next| next.1.code);
        let fault = match operation.code {
            code if operation.arguments.len() < argument_count(code) => "lacks an argument",
            // LLVM looks no further than a register.
            OP_REG0..OP_REGX => return true,
            OP_LLVM_FRAGMENT if next.is_some() => "must come last",
            OP_STACK_VALUE if next.is_some_and(|next| next != OP_LLVM_FRAGMENT) => {
                "must come last, or before the fragment"
            }
            OP_SWAP if expression.0.len() == 1 => "needs two values",
            OP_LLVM_ENTRY_VALUE => {
                let is_first =
                    index == 0 || (index == 1 && expression.0.starts_with(&[OP_LLVM_ARG, 0]));
                if is_first && operation.arguments == [1] {
                    return true;
                }
                "must come first and cover one operation"
            }
            OP_ROT | OP_NEG | OP_ABS if !checker.is_at_least(22) => "needs LLVM 22",
            code if stack_effect(code).is_none() => "is not allowed in an expression",
            _ => continue,
        };
        checker.malformed(span, format_args!("`{}` {fault}", name(operation)));
        return false;
    }
    true
}

/// Checks that a valid expression finds its operands, given so many `locations`.
pub(crate) fn check_stack(
    checker: &mut Checker<'_>,
    expression: &Expression,
    locations: usize,
    span: Span,
) {
    let is_variadic = expression.has(OP_LLVM_ARG);
    well_formed!(
        checker,
        is_variadic || locations < 2,
        span,
        "a debugger cannot evaluate a list without `DW_OP_LLVM_arg`"
    );
    let mut depth = usize::from(!is_variadic);
    for operation in expression.operations() {
        let Some((taken, left)) = stack_effect(operation.code) else { return };
        if let (OP_LLVM_ARG, &[index]) = (operation.code, operation.arguments) {
            let is_given = index < locations as u64;
            well_formed!(
                checker,
                is_given,
                span,
                "a debugger cannot evaluate `DW_OP_LLVM_arg, {index}`: there is no such value"
            );
        }
        if depth < taken {
            return checker.malformed(
                span,
                format_args!("a debugger cannot evaluate `{}`: too few values", name(operation)),
            );
        }
        depth = depth - taken + left;
    }
}

pub(crate) fn check_fragment(
    checker: &mut Checker<'_>,
    expression: &Expression,
    variable: &Node,
    span: Span,
) {
    // Front ends describe the members of an anonymous union as artificial variables that share
    // their storage, so a fragment may outgrow one.
    let Some(fragment) = expression.fragment().filter(|_| !is_artificial(variable)) else { return };
    let Some(size) = checker.module.type_size(variable.get(FieldName::Type)) else { return };
    let (start, end) = (fragment.offset, fragment.end());
    if end > size {
        checker.malformed(
            span,
            format_args!("bits {start} to {end} lie outside a variable of {size} bits"),
        );
    } else if fragment.size == size {
        checker.malformed(span, "a fragment cannot be the whole variable");
    }
}
