//! `getelementptr`.

use irlens_debuginfo::{mask, signed};
use irlens_ir::{Flags, Instruction, Keyword as K};

use super::state::{Frame, Machine};
use crate::address::Object;
use crate::datum::{Datum, Leaves};
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::offsets::Offsets;
use crate::meaning::operators::lanes;
use crate::origin::Operator;
use crate::program::Which;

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
        let all = 0..lanes(&frame.program.target, instruction.ty)?.0;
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
            self.run.may_hide_poison = true;
            return Ok(if base.is_poison() { base } else { Datum::UNKNOWN });
        }
        let (mut offset, mut strays) = (i128::from(offsets.constant), false);
        let index_bits = frame.program.target.layout.data.index_bits(0);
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
                self.run.may_hide_poison = true;
                return Ok(if index.is_poison() { index } else { Datum::UNKNOWN });
            }
            let steps = signed(index.bits & mask(bits.min(index_bits)), bits.min(index_bits));
            strays |= self.side == Which::Before
                && scaled.length.is_some_and(|length| steps as u64 > length);
            if steps < 0 && scaled.stride != 0 && instruction.flags.has(K::Nuw) {
                return Ok(Datum::POISON.from(index.origin));
            }
            offset = offset.saturating_add(i128::from(steps) * i128::from(scaled.stride));
            let multiply = Operator::Integer(irlens_ir::Opcode::Mul);
            let origin = self.derive(multiply, width, index, Datum::known(scaled.stride as u64));
            let added = Datum::known(steps.wrapping_mul(scaled.stride) as u64).from(origin);
            result.origin = self.derive(add, width, result, added);
            result.bits = result.bits.wrapping_add(added.bits);
        }
        // Only the bits of an index take part in the sum.
        result.bits =
            (base.bits & !mask(index_bits) | result.bits & mask(index_bits)) & mask(width);
        if !result.origin.is_some() {
            result.origin = base.origin;
        }
        self.note_step(base, result);
        Ok(match offset != 0 || strays {
            true => self.checked(instruction.flags, base.bits, offset, strays, result),
            false => result,
        })
    }

    /// `result`, unless the flags make it poison or it has left its object for another.
    #[inline]
    fn checked(
        &mut self,
        flags: Flags,
        base: u64,
        offset: i128,
        strays: bool,
        result: Datum,
    ) -> Datum {
        let (space, is_first) = (self.pair.space, self.side == Which::Before);
        // Without flags the sum may wrap around, and so come back to the object.
        let leaves = flags != Flags::NONE && offset.unsigned_abs() > space.largest_object().into()
            || space.base(base) != space.base(result.bits);
        let object = space.object(base);
        let mut is_outside = || match (self.size_of(object), object) {
            (Some(size), _) => [base, result.bits].iter().any(|&at| space.offset(at) as u64 > size),
            (None, Object::None) => base == 0 && !self.is_null_valid(),
            (None, _) => !(self.reaches(base, 0) && self.reaches(result.bits, 0)),
        };
        if flags.has(K::Nuw) && offset < 0
            || flags.has(K::Inbounds)
                && (leaves && (is_first || object != Object::None) || strays || is_outside())
            || flags != Flags::NONE && leaves && is_first
        {
            return Datum::POISON.from(result.origin);
        }
        self.run.may_hide_poison |= leaves;
        if leaves && is_first && object != Object::None && result.bits != 0 {
            Datum::UNKNOWN.from(result.origin)
        } else {
            result
        }
    }
}
