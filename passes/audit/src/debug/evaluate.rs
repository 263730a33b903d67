//! Evaluating a `DIExpression` as a debugger would, on a stack of 64-bit values.

use irlens_ir::dwarf::*;
use irlens_ir::{Expression, Operation};
use smallvec::SmallVec;

use crate::datum::{mask, signed};

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub bits: u64,
    pub width: u32,
    pub is_constant: bool,
}

/// DWARF and LLVM leave some things open, on which back ends and debuggers differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Narrow operands are zero-extended, and a conversion leaves an untyped value.
    Plain,
    /// Narrow constants are sign-extended, and a converted value keeps its type.
    Typed,
    /// All narrow operands are sign-extended.
    SignExtended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluated {
    Value(u64),
    /// The variable is in memory here.
    Address(u64),
    /// Evaluating it reads memory at this address, where there is none.
    Unreadable(u64),
    Unknown,
}

fn computing(expression: &Expression) -> impl Iterator<Item = Operation<'_>> + Clone {
    let is_inert =
        |code| matches!(code, OP_LLVM_FRAGMENT | OP_LLVM_TAG_OFFSET | OP_LLVM_ENTRY_VALUE | OP_NOP);
    expression.operations().filter(move |operation| !is_inert(operation.code))
}

/// Whether a value record with this expression shows its first operand as it is.
pub fn is_direct(expression: &Expression) -> bool {
    let mut operations =
        computing(expression).map(|operation| (operation.code, operation.arguments)).peekable();
    operations.next_if_eq(&(OP_LLVM_ARG, &[0][..]));
    operations.all(|(code, _)| code == OP_STACK_VALUE)
}

#[derive(Clone, Copy)]
struct Entry {
    /// Extended to 64 bits as its type says.
    bits: u64,
    /// The width and whether it is signed.
    ty: Option<(u32, bool)>,
}

impl Entry {
    fn new(bits: u64, ty: Option<(u32, bool)>) -> Entry {
        let extend = |(width, is_signed)| {
            if is_signed { signed(bits, width) as u64 } else { bits & mask(width) }
        };
        Entry { bits: ty.map_or(bits, extend), ty }
    }
}

/// `is_declare` says that the result is an address, unless the expression says otherwise. `read`
/// gives the value of some bytes, or else the result of the whole evaluation.
pub fn evaluate(
    expression: &Expression,
    is_declare: bool,
    arguments: &[Argument],
    reading: Reading,
    read: &mut impl FnMut(u64, Option<u32>) -> Result<u64, Evaluated>,
) -> Evaluated {
    let codes = || computing(expression).map(|operation| operation.code);
    let is_value = codes().any(|code| code == OP_STACK_VALUE)
        || !is_declare
            && codes().all(|code| {
                matches!(
                    code,
                    OP_LLVM_CONVERT
                        | OP_LLVM_ARG
                        | OP_LLVM_EXTRACT_BITS_SEXT
                        | OP_LLVM_EXTRACT_BITS_ZEXT
                )
            })
        || !is_declare
            && arguments.iter().all(|argument| argument.is_constant)
            && codes().all(|code| code != OP_DEREF);
    // A value record's last `DW_OP_deref` says only that the variable is in memory.
    let skipped = usize::from(!is_value && !is_declare && codes().last() == Some(OP_DEREF));
    let operations = computing(expression).take(codes().count() - skipped);
    match run(operations, !expression.has(OP_LLVM_ARG), arguments, reading, read) {
        Ok(top) if is_value => Evaluated::Value(top),
        Ok(top) => Evaluated::Address(top),
        Err(failure) => failure,
    }
}

fn run<'e>(
    operations: impl Iterator<Item = Operation<'e>>,
    pushes_first: bool,
    arguments: &[Argument],
    reading: Reading,
    read: &mut impl FnMut(u64, Option<u32>) -> Result<u64, Evaluated>,
) -> Result<u64, Evaluated> {
    const UNKNOWN: Evaluated = Evaluated::Unknown;
    let untyped = |bits| Entry { bits, ty: None };
    let argument = |index: u64| {
        let Argument { bits, width, is_constant } =
            *arguments.get(index as usize).ok_or(UNKNOWN)?;
        let extends = reading == Reading::SignExtended || reading == Reading::Typed && is_constant;
        Ok(untyped(if extends && width > 1 { signed(bits, width) as u64 } else { bits }))
    };
    let mut stack: SmallVec<[Entry; 8]> = SmallVec::new();
    if pushes_first && !arguments.is_empty() {
        stack.push(argument(0)?);
    }
    for Operation { code, arguments } in operations {
        let mut pop = || stack.pop().ok_or(UNKNOWN);
        let entry = match (code, arguments) {
            (OP_STACK_VALUE, _) => continue,
            (OP_LLVM_ARG, &[index]) => argument(index)?,
            (OP_CONSTU | OP_CONSTS, &[value]) => untyped(value),
            _ if (OP_LIT0..OP_LIT0 + 32).contains(&code) => untyped(code - OP_LIT0),
            (OP_DEREF, _) => untyped(read(pop()?.bits, None)?),
            (OP_DEREF_SIZE, &[bytes @ 1..=8]) => untyped(read(pop()?.bits, Some(bytes as u32))?),
            (OP_DUP, _) => *stack.last().ok_or(UNKNOWN)?,
            (OP_OVER, _) => *stack.iter().nth_back(1).ok_or(UNKNOWN)?,
            (OP_DROP, _) => {
                pop()?;
                continue;
            }
            (OP_SWAP | OP_ROT, _) => {
                let start = stack.len().checked_sub(if code == OP_SWAP { 2 } else { 3 });
                stack[start.ok_or(UNKNOWN)?..].rotate_right(1);
                continue;
            }
            (OP_LLVM_CONVERT, &[width @ 1..=u64::MAX, encoding]) if encoding != ATE_FLOAT => {
                let ty = (width.min(64) as u32, matches!(encoding, ATE_SIGNED | ATE_SIGNED_CHAR));
                let converted = Entry::new(pop()?.bits, Some(ty));
                if reading == Reading::Typed { converted } else { untyped(converted.bits) }
            }
            (
                OP_LLVM_EXTRACT_BITS_SEXT | OP_LLVM_EXTRACT_BITS_ZEXT,
                &[offset @ 0..64, width @ 1..=64],
            ) => {
                let ty = (width as u32, code == OP_LLVM_EXTRACT_BITS_SEXT);
                untyped(Entry::new(pop()?.bits >> offset, Some(ty)).bits)
            }
            (OP_PLUS_UCONST, &[value]) => binary(OP_PLUS, pop()?, untyped(value)).ok_or(UNKNOWN)?,
            (OP_NEG, _) => binary(OP_MINUS, untyped(0), pop()?).ok_or(UNKNOWN)?,
            (OP_NOT, _) => binary(OP_XOR, pop()?, untyped(u64::MAX)).ok_or(UNKNOWN)?,
            (OP_ABS, _) => pop().map(|top| Entry::new((top.bits as i64).unsigned_abs(), top.ty))?,
            _ => {
                let (right, left) = (pop()?, pop()?);
                binary(code, left, right).ok_or(UNKNOWN)?
            }
        };
        stack.push(entry);
    }
    stack.pop().map(|top| top.bits).ok_or(UNKNOWN)
}

fn binary(code: u64, left: Entry, right: Entry) -> Option<Entry> {
    let ty = left.ty.or(right.ty);
    let (a, b) = (left.bits, right.bits);
    let (width, is_signed) = ty.unwrap_or((64, true));
    let order = if is_signed { (a as i64).cmp(&(b as i64)) } else { a.cmp(&b) };
    let truth = |holds: bool| Some(Entry { bits: holds.into(), ty: None });
    let amount = u32::try_from(b).unwrap_or(u32::MAX);
    let bits = match code {
        OP_PLUS => a.wrapping_add(b),
        OP_MINUS => a.wrapping_sub(b),
        OP_MUL => a.wrapping_mul(b),
        OP_DIV | OP_MOD if b == 0 => return None,
        OP_DIV if is_signed => (a as i64).wrapping_div(b as i64) as u64,
        OP_DIV => a / b,
        // gdb takes the remainder of untyped values as unsigned.
        OP_MOD if is_signed && ty.is_some() => (a as i64).wrapping_rem(b as i64) as u64,
        OP_MOD => a % b,
        OP_AND => a & b,
        OP_OR => a | b,
        OP_XOR => a ^ b,
        OP_SHL => a.checked_shl(amount)?,
        OP_SHR => (a & mask(width)).checked_shr(amount)?,
        OP_SHRA => signed(a, width).checked_shr(amount)? as u64,
        OP_EQ => return truth(order.is_eq()),
        OP_NE => return truth(order.is_ne()),
        OP_LT => return truth(order.is_lt()),
        OP_LE => return truth(order.is_le()),
        OP_GT => return truth(order.is_gt()),
        OP_GE => return truth(order.is_ge()),
        _ => return None,
    };
    Some(Entry::new(bits, ty))
}
