//! Whether the operands in a DWARF expression have types that go together.
//!
//! `DW_OP_convert` gives a value a base type, and all others have the generic one. LLVM mixes the two
//! in one operation, which DWARF forbids, and gdb then prints "Incompatible types on DWARF stack".

use gimli::{Expression, Operation, UnitOffset, UnitRef};

use super::entries::Reader;

/// A base type's encoding and size in bytes.
type Type = (gimli::DwAte, u64);

pub(super) fn mixes_types<'a>(
    expression: Expression<Reader<'a>>,
    unit: UnitRef<Reader<'a>>,
) -> bool {
    find_mix(expression, unit).is_some()
}

/// Gives up, with nothing, at whatever it cannot follow.
fn find_mix<'a>(expression: Expression<Reader<'a>>, unit: UnitRef<Reader<'a>>) -> Option<()> {
    use Operation::*;
    // To gdb, the generic type is the signed integer as wide as an address.
    let generic: Type = (gimli::DW_ATE_signed, unit.encoding().address_size.into());
    let named = |offset: UnitOffset| {
        if offset.0 == 0 {
            return Some(generic);
        }
        let entry = unit.entry(offset).ok()?;
        let gimli::AttributeValue::Encoding(encoding) = entry.attr_value(gimli::DW_AT_encoding)?
        else {
            return None;
        };
        Some((encoding, entry.attr(gimli::DW_AT_byte_size)?.udata_value()?))
    };
    let mut stack: Vec<Type> = Vec::new();
    let mut operations = expression.operations(unit.encoding());
    loop {
        match operations.next().ok()?? {
            operation @ (And | Div | Minus | Mod | Mul | Or | Plus | Shl | Shr | Shra | Xor
            | Eq | Ge | Gt | Le | Lt | Ne) => {
                if stack.pop()? != *stack.last()? {
                    return Some(());
                }
                if matches!(operation, Eq | Ge | Gt | Le | Lt | Ne) {
                    *stack.last_mut()? = generic;
                }
            }
            Convert { base_type } | Reinterpret { base_type } | Deref { base_type, .. } => {
                *stack.last_mut()? = named(base_type)?;
            }
            RegisterOffset { base_type, .. } | TypedLiteral { base_type, .. } => {
                stack.push(named(base_type)?)
            }
            UnsignedConstant { .. }
            | SignedConstant { .. }
            | FrameOffset { .. }
            | EntryValue { .. } => stack.push(generic),
            Address { .. } | AddressIndex { .. } | ConstantIndex { .. } => stack.push(generic),
            Pick { index } => stack.push(*stack.iter().rev().nth(index.into())?),
            Swap => stack.last_chunk_mut::<2>()?.reverse(),
            Piece { .. } => stack.clear(),
            Abs
            | Neg
            | Not
            | PlusConstant { .. }
            | StackValue
            | Register { .. }
            | ImplicitValue { .. }
            | Nop => {}
            _ => return None,
        }
    }
}
