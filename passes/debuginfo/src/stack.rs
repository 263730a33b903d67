//! The one walker of the DWARF stack. It pushes, pops and shuffles, and knows whether the result
//! is a value or an address. What is on the stack is up to a [`Domain`]: numbers for the audit,
//! text for hover, nothing at all for the verifier.

use irlens_ir::dwarf::*;
use irlens_ir::{Expression, Operation};
use smallvec::SmallVec;

/// The values on the stack, and the operations on them. `None` ends the walk.
pub trait Domain {
    type Value: Clone;

    /// One of the record's locations.
    fn argument(&mut self, index: u64) -> Option<Self::Value>;
    /// `bits` is absent for what only the running program has, such as a register.
    fn constant(&mut self, operation: Operation<'_>, bits: Option<u64>) -> Option<Self::Value>;
    /// Loads and conversions too.
    fn unary(&mut self, operation: Operation<'_>, value: Self::Value) -> Option<Self::Value>;
    fn binary(&mut self, code: u64, left: Self::Value, right: Self::Value) -> Option<Self::Value>;
}

/// Why a walk ended early.
#[derive(Clone, Copy, Debug)]
pub enum Stuck<'a> {
    TooFewValues(Operation<'a>),
    /// The walker does not know the operation, or the domain has no value for it.
    NoValue(Operation<'a>),
}

/// What a record says of its variable.
pub enum Meaning<V> {
    Value(V),
    /// The variable is in memory there.
    Address(V),
}

/// How many values an operation needs on the stack, if the walker knows it.
pub fn operand_count(code: u64) -> Option<usize> {
    Some(match code {
        OP_LLVM_FRAGMENT | OP_LLVM_TAG_OFFSET | OP_STACK_VALUE | OP_NOP => 0,
        OP_LLVM_ARG | OP_CONSTU | OP_CONSTS | OP_LIT0..OP_REG0 => 0,
        OP_PUSH_OBJECT_ADDRESS | OP_REGX | OP_BREGX => 0,
        OP_DEREF | OP_DEREF_SIZE | OP_PLUS_UCONST | OP_NOT | OP_NEG | OP_ABS => 1,
        OP_LLVM_CONVERT | OP_LLVM_EXTRACT_BITS_SEXT | OP_LLVM_EXTRACT_BITS_ZEXT => 1,
        OP_LLVM_ENTRY_VALUE | OP_LLVM_IMPLICIT_POINTER | OP_DUP | OP_DROP => 1,
        OP_PLUS | OP_MINUS | OP_MUL | OP_DIV | OP_MOD | OP_AND | OP_OR | OP_XOR => 2,
        OP_SHL | OP_SHR | OP_SHRA | OP_XDEREF | OP_EQ..=OP_NE | OP_SWAP | OP_OVER => 2,
        OP_ROT => 3,
        _ => return None,
    })
}

/// The stack that `operations` leave, top last. Unless they name an argument, it starts with the
/// first.
pub fn walk<'a, D: Domain>(
    operations: impl Iterator<Item = Operation<'a>> + Clone,
    domain: &mut D,
) -> Result<SmallVec<[D::Value; 8]>, Stuck<'a>> {
    let mut stack = SmallVec::new();
    if operations.clone().all(|operation| operation.code != OP_LLVM_ARG) {
        stack.extend(domain.argument(0));
    }
    for operation in operations {
        let count = operand_count(operation.code).ok_or(Stuck::NoValue(operation))?;
        let first = stack.len().checked_sub(count).ok_or(Stuck::TooFewValues(operation))?;
        let value = match (operation.code, operation.arguments) {
            (OP_LLVM_FRAGMENT | OP_LLVM_TAG_OFFSET | OP_STACK_VALUE | OP_NOP, _) => continue,
            (OP_SWAP | OP_ROT, _) => {
                stack[first..].rotate_right(1);
                continue;
            }
            (OP_DROP, _) => {
                stack.truncate(first);
                continue;
            }
            (OP_DUP | OP_OVER, _) => stack.get(first).cloned(),
            (OP_LLVM_ARG, &[index]) => domain.argument(index),
            (OP_CONSTU | OP_CONSTS, &[bits]) => domain.constant(operation, Some(bits)),
            (code @ OP_LIT0..OP_REG0, _) => domain.constant(operation, Some(code - OP_LIT0)),
            _ if count == 0 => domain.constant(operation, None),
            _ if count == 1 => domain.unary(operation, stack.remove(first)),
            (code, _) => domain.binary(code, stack.remove(first), stack.remove(first)),
        };
        stack.push(value.ok_or(Stuck::NoValue(operation))?);
    }
    Ok(stack)
}

/// What the expression of a record gives. A declare gives an address unless it says otherwise.
/// `are_constant` says that all locations are plain numbers, which the address of a global is not.
pub fn meaning<D: Domain>(
    expression: &Expression,
    is_declare: bool,
    are_constant: bool,
    domain: &mut D,
) -> Option<Meaning<D::Value>> {
    let only_selects = computing(expression).all(|(_, operation)| {
        matches!(
            operation.code,
            OP_LLVM_ARG | OP_LLVM_CONVERT | OP_LLVM_EXTRACT_BITS_SEXT | OP_LLVM_EXTRACT_BITS_ZEXT
        )
    });
    let is_value = expression.has(OP_STACK_VALUE)
        || !is_declare && (only_selects || are_constant && !expression.has(OP_DEREF));
    // A value record's last `DW_OP_deref` says only that the variable is in memory.
    let end = match computing(expression).last() {
        Some((index, last)) if !is_value && !is_declare && last.code == OP_DEREF => index,
        _ => usize::MAX,
    };
    let top = walk(expression.operations().take(end), domain).ok()?.pop()?;
    Some(if is_value { Meaning::Value(top) } else { Meaning::Address(top) })
}

/// Whether a value record with this expression shows its first operand as it is.
pub fn is_direct(expression: &Expression) -> bool {
    let mut operations = computing(expression).map(|(_, it)| (it.code, it.arguments)).peekable();
    operations.next_if_eq(&(OP_LLVM_ARG, &[0][..]));
    operations.all(|(code, _)| code == OP_STACK_VALUE)
}

/// The operations that bear on the result, each with its index among all.
fn computing(expression: &Expression) -> impl Iterator<Item = (usize, Operation<'_>)> {
    expression.operations().enumerate().filter(|(_, operation)| {
        !matches!(
            operation.code,
            OP_LLVM_FRAGMENT | OP_LLVM_TAG_OFFSET | OP_LLVM_ENTRY_VALUE | OP_NOP
        )
    })
}
