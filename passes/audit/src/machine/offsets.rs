//! `getelementptr`.

use irlens_ir::{Constant, Flags, Instruction, Keyword as K, Type};
use smallvec::SmallVec;

use super::operators::{TOO_LARGE, lanes};
use super::{Frame, Halt, Machine};
use crate::address::Object;
use crate::datum::{Datum, Leaves, mask, signed};
use crate::version::Version;
use crate::world::Operator;

/// The offset that a `getelementptr` adds: a constant, and a multiple of each other index.
#[derive(Debug, Default)]
pub struct Offsets {
    pub constant: i64,
    scaled: SmallVec<[Scaled; 1]>,
}

#[derive(Debug)]
struct Scaled {
    operand: usize,
    stride: i64,
    /// The length of the array. Types of length 0 and 1 stand for arrays of any length.
    length: Option<u64>,
}

impl Offsets {
    pub fn new<'c>(
        version: &Version<'_>,
        mut ty: Type,
        indices: impl Iterator<Item = Option<&'c Constant>>,
    ) -> Result<Offsets, Halt> {
        let mut offsets = Offsets::default();
        for (position, index) in indices.enumerate() {
            let (mut length, known) = (None, index.and_then(Constant::as_signed));
            if position > 0 {
                let member = index.and_then(|index| index.operands().first().or(Some(index)));
                let member = member.and_then(Constant::as_unsigned).unwrap_or(0) as u64;
                let outer = ty;
                ty = version.module.member_type(outer, member).ok_or(TOO_LARGE)?;
                match outer {
                    Type::Array(array) => length = Some(array.length).filter(|&length| length > 1),
                    Type::Vector(_) => {}
                    _ => {
                        let layout = version.layout.of_struct(outer).ok_or(TOO_LARGE)?;
                        let offset = layout.offsets[member as usize] as i64;
                        offsets.constant = offsets.constant.wrapping_add(offset);
                        continue;
                    }
                }
            }
            if known == Some(0) {
                continue;
            }
            let stride = version.layout.size(ty).ok_or(TOO_LARGE)? as i64;
            match known {
                Some(index) => {
                    offsets.constant =
                        offsets.constant.wrapping_add((index as i64).wrapping_mul(stride))
                }
                None => offsets.scaled.push(Scaled { operand: position + 1, stride, length }),
            }
        }
        Ok(offsets)
    }

    pub fn is_constant(&self) -> bool {
        self.scaled.is_empty()
    }
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn element_pointer(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        instruction: &Instruction,
        offsets: &Offsets,
    ) -> Result<Datum, Halt> {
        if instruction.ty.is_pointer() {
            return self.offset_lane(frame, instruction, offsets, 0);
        }
        let all = 0..lanes(frame.program.version(self.pair), instruction.ty)?.0;
        let leaves = all.map(|lane| self.offset_lane(frame, instruction, offsets, lane));
        let leaves = leaves.collect::<Result<Leaves, Halt>>()?;
        Ok(self.lists.make(&leaves))
    }

    #[inline]
    fn offset_lane(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        instruction: &Instruction,
        offsets: &Offsets,
        lane: usize,
    ) -> Result<Datum, Halt> {
        let width = self.pair.space.pointer_bits;
        let base = self.operand(frame, instruction, 0)?;
        let base = self.lists.leaf(base, lane);
        if base.unknown != 0 {
            return Ok(if base.is_poison() { base } else { Datum::UNKNOWN });
        }
        let (mut offset, mut strays) = (i128::from(offsets.constant), false);
        let add = Operator::Integer(irlens_ir::Opcode::Add);
        let mut result = base;
        if offset != 0 {
            let constant = Datum::known(offset as u64);
            result.origin = self.derive(add, width, base, constant);
            result.bits = base.bits.wrapping_add(constant.bits);
        }
        for scaled in &offsets.scaled {
            let ty = frame.program.function.type_of(instruction.operand(scaled.operand));
            let bits = ty.scalar().int_bits().ok_or(TOO_LARGE)?;
            let index = self.operand(frame, instruction, scaled.operand)?;
            let index = self.lists.leaf(index, lane * bits.div_ceil(64) as usize);
            if index.unknown != 0 {
                return Ok(if index.is_poison() { index } else { Datum::UNKNOWN });
            }
            let steps = signed(index.bits, bits);
            strays |= scaled.length.is_some_and(|length| steps as u64 > length);
            strays |= steps < 0 && instruction.flags.has(K::Nuw);
            offset = offset.saturating_add(i128::from(steps) * i128::from(scaled.stride));
            let multiply = Operator::Integer(irlens_ir::Opcode::Mul);
            let origin = self.derive(multiply, width, index, Datum::known(scaled.stride as u64));
            let added = Datum::known(steps.wrapping_mul(scaled.stride) as u64).from(origin);
            result.origin = self.derive(add, width, result, added);
            result.bits = result.bits.wrapping_add(added.bits);
        }
        result.bits &= mask(width);
        Ok(match self.is_strict && (offset != 0 || strays) {
            true => self.checked(instruction.flags, base.bits, offset, strays, result),
            false => result,
        })
    }

    /// `result`, unless the flags make it poison or it has left its object for another.
    #[inline]
    fn checked(&self, flags: Flags, base: u64, offset: i128, strays: bool, result: Datum) -> Datum {
        let space = self.pair.space;
        let leaves = offset.unsigned_abs() > space.largest_object().into()
            || space.base(base) != space.base(result.bits);
        let object = space.object(base);
        let is_outside = || match self.size_of(object) {
            Some(size) => [base, result.bits].iter().any(|&at| space.offset(at) as u64 > size),
            None => object == Object::None && base == 0,
        };
        if flags.has(K::Nuw) && offset < 0
            || flags.has(K::Inbounds) && (leaves || strays || is_outside())
            || flags != Flags::NONE && leaves
        {
            return Datum::POISON.from(result.origin);
        }
        if leaves && object != Object::None { Datum::UNKNOWN.from(result.origin) } else { result }
    }
}
