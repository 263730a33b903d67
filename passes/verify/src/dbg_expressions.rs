//! `dbg-malformed`: expressions that LLVM rejects or that no debugger could evaluate.

use irlens_debuginfo::stack::{self, Domain, Stuck};
use irlens_ir::dwarf::{self, *};
use irlens_ir::{Expression, Operation, Span};

use crate::checker::Checker;

/// LLVM allows the operations that the walker knows, but for a few.
fn is_allowed(code: u64) -> bool {
    let is_refused = matches!(code, OP_DROP | OP_NOP) || (OP_LIT0 + 1..OP_REG0).contains(&code);
    stack::operand_count(code).is_some() && !is_refused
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
            code if !is_allowed(code) => "is not allowed in an expression",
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
    let fault = match stack::walk(expression.operations(), &mut Depth { locations }) {
        Err(Stuck::NoValue(Operation { code: OP_LLVM_ARG, arguments: &[index] })) => {
            format!("`DW_OP_LLVM_arg, {index}`: there is no such value")
        }
        Err(Stuck::TooFewValues(operation)) if operation.code != OP_LLVM_ENTRY_VALUE => {
            format!("`{}`: too few values", name(operation))
        }
        _ => return,
    };
    checker.malformed(span, format_args!("a debugger cannot evaluate {fault}"));
}

/// A stack of which only the depth matters.
struct Depth {
    locations: usize,
}

impl Domain for Depth {
    type Value = ();

    fn argument(&mut self, index: u64) -> Option<()> {
        (index < self.locations as u64).then_some(())
    }

    fn constant(&mut self, _: Operation<'_>, _: Option<u64>) -> Option<()> {
        Some(())
    }

    fn unary(&mut self, _: Operation<'_>, (): ()) -> Option<()> {
        Some(())
    }

    fn binary(&mut self, _: u64, (): (), (): ()) -> Option<()> {
        Some(())
    }
}
