//! The operations that only compute, on values of any type. Instructions and constant expressions
//! share them.

use irlens_debuginfo::mask;
use irlens_ir::{Detail, Flags, Instruction, Keyword as K, Opcode, Type};
use smallvec::SmallVec;

use super::bits::Outcome;
use super::lanewise::{Lanewise, Typed};
use super::wide::Wide;
use crate::datum::{Datum, Lane, Leaves, Lists};
use crate::halt::{Halt, TOO_LARGE};
use crate::shape::{self, extract};
use crate::target::Target;

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub opcode: Opcode,
    pub flags: Flags,
    pub predicate: K,
    pub indices: &'a [u64],
    pub result: Type,
    /// The function may take a subnormal for zero.
    pub flushes: bool,
}

/// The number of lanes of a scalar or a vector, and their width.
pub fn lanes(target: &Target<'_>, ty: Type) -> Result<(usize, u32), Halt> {
    let width = shape::scalar(ty.scalar(), target.pointer_bits).ok_or(TOO_LARGE)?.0;
    match ty {
        Type::Vector(_) => Ok((target.shape(ty)?.len() / width.div_ceil(64) as usize, width)),
        _ if width > 128 => target.shape(ty).map(|_| (1, width)),
        _ => Ok((1, width)),
    }
}

impl<'i> Operation<'i> {
    #[inline]
    pub fn of(instruction: &'i Instruction) -> Operation<'i> {
        Operation {
            opcode: instruction.opcode,
            flags: instruction.flags,
            predicate: instruction.predicate().unwrap_or(K::Unknown),
            indices: if let Detail::Indices(indices) = &instruction.detail { indices } else { &[] },
            result: instruction.ty,
            flushes: false,
        }
    }

    pub fn apply(
        self,
        target: &Target<'_>,
        lists: &mut Lists,
        operands: &[(Type, Datum)],
    ) -> Result<Datum, Halt> {
        use Opcode::*;
        let count = |ty: Type| target.shape(ty).map(|shape| shape.len());
        let leaves = match (self.opcode, operands) {
            (BitCast, &[(ty, value)]) => {
                let (from, to) = (target.shape(ty)?, target.shape(self.result)?);
                let ordered = |ty: Type, mut leaves: Leaves| {
                    if target.layout.data.big_endian {
                        shape::reverse_lanes(ty, &mut leaves);
                    }
                    leaves
                };
                let data = ordered(ty, lists.leaves(value, from.len()));
                let parts = to.iter().map(|leaf| extract(&from, &data, leaf.offset, leaf.width));
                ordered(self.result, parts.collect())
            }
            (ExtractValue, &[(ty, value)]) => {
                let start = leaves_before(target, ty, self.indices)?;
                return Ok(lists.part(value, start, count(self.result)?));
            }
            (InsertValue, &[(ty, value), (part, new)]) => {
                let start = leaves_before(target, ty, self.indices)?;
                replaced(lists.leaves(value, count(ty)?), start, &lists.leaves(new, count(part)?))
            }
            (ExtractElement, &[(ty, vector), index]) => {
                let index = narrowed(target, lists, index)?;
                let each = count(self.result)?;
                return Ok(match lane_index(index, lanes(target, ty)?.0) {
                    Ok(index) => lists.part(vector, index * each, each),
                    Err(spoiled) => spoiled,
                });
            }
            (InsertElement, &[(ty, vector), (part, new), index]) => {
                let index = narrowed(target, lists, index)?;
                let new = lists.leaves(new, count(part)?);
                match lane_index(index, lanes(target, ty)?.0) {
                    Ok(index) => {
                        replaced(lists.leaves(vector, count(ty)?), index * new.len(), &new)
                    }
                    Err(spoiled) => return Ok(spoiled),
                }
            }
            (ShuffleVector, &[(ty, first), (_, second), (_, order)]) => {
                let (length, each) = (lanes(target, ty)?.0, count(ty.scalar())?);
                let leaf = |at: usize| match lane_index(lists.leaf(order, at / each), 2 * length) {
                    Ok(lane) if lane < length => lists.leaf(first, lane * each + at % each),
                    Ok(lane) => lists.leaf(second, (lane - length) * each + at % each),
                    Err(spoiled) => spoiled,
                };
                (0..count(self.result)?).map(leaf).collect()
            }
            (Select, &[(ty, condition), (_, yes), (_, no)]) => {
                let total = count(self.result)?;
                let each = (total / lanes(target, ty)?.0.max(1)).max(1);
                let leaf = |at: usize| match lane_index(lists.leaf(condition, at / each), 2) {
                    Ok(choice) => lists.leaf(if choice == 1 { yes } else { no }, at),
                    Err(spoiled) => spoiled,
                };
                (0..total).map(leaf).collect()
            }
            (_, [_] | [_, _]) | (BitInsert, [_, _, _]) => {
                return self.on_each_lane(self.lanewise(), target, lists, operands);
            }
            _ => return Err(Halt::Unsupported("an instruction with these operands")),
        };
        Ok(lists.make(&leaves))
    }

    /// Whether it can give poison for operands that are not.
    #[inline]
    pub fn may_make_poison(self) -> bool {
        use Opcode::*;
        self.flags != Flags::NONE
            || matches!(
                self.opcode,
                Shl | LShr
                    | AShr
                    | FpToSi
                    | FpToUi
                    | ExtractElement
                    | InsertElement
                    | BitInsert
                    | BitExtract
            )
    }

    #[inline]
    pub fn lanewise(self) -> Lanewise {
        match self.opcode {
            Opcode::ICmp | Opcode::FCmp => Lanewise::Compare(self.predicate),
            opcode => Lanewise::Instruction(opcode),
        }
    }

    /// `operation` with these flags, from the scalar type `from` to lanes of `width` bits.
    #[inline]
    pub fn typed(self, operation: Lanewise, from: Type, width: u32) -> Typed {
        let Operation { flags, flushes, result, .. } = self;
        Typed { operation, flags, from, to: result.scalar(), width, flushes }
    }

    /// An operand that is no vector serves every lane.
    pub fn on_each_lane(
        self,
        operation: Lanewise,
        target: &Target<'_>,
        lists: &mut Lists,
        operands: &[(Type, Datum)],
    ) -> Result<Datum, Halt> {
        let (count, to) = lanes(target, self.result)?;
        let widths = operands.iter().map(|operand| Ok(lanes(target, operand.0)?.1));
        let widths = widths.collect::<Result<SmallVec<[u32; 3]>, Halt>>()?;
        let typed = self.typed(operation, operands.first().ok_or(TOO_LARGE)?.0.scalar(), to);
        let undefined = Halt::bad_division(operands[operands.len() - 1].1);
        let mut leaves = Leaves::new();
        for lane in 0..count {
            let parts = operands.iter().zip(&widths).map(|(&(ty, value), &width)| {
                (value, if ty == ty.scalar() { 0 } else { lane }, width)
            });
            if to <= 128 && widths.iter().all(|&width| width <= 128) {
                let read = |(value, lane, width)| (lists.lane(value, lane, width), width);
                let parts: SmallVec<[(Lane, u32); 3]> = parts.map(read).collect();
                typed.on_lanes(&parts).ok_or(undefined)?.push_to(&mut leaves, to);
                continue;
            } else if typed.is_float() || matches!(operation, Lanewise::Function(_)) {
                return Err(TOO_LARGE);
            }
            let read = |(value, lane, width): (Datum, usize, u32)| {
                let each = width.div_ceil(64) as usize;
                wide(&lists.leaves(lists.part(value, lane * each, each), each), width)
            };
            let outcome = parts.map(read).collect::<Result<Vec<Wide>, Datum>>();
            let spoiled = match outcome.map(|parts| typed.on_integers(&parts)) {
                Ok(Some(Outcome { undefined: true, .. })) => return Err(undefined),
                Ok(Some(Outcome { poison: true, .. })) => Datum::POISON,
                Ok(Some(Outcome { value, .. })) => {
                    leaves.extend(value.limbs().map(Datum::known));
                    continue;
                }
                Ok(None) => Datum::UNKNOWN,
                Err(spoiled) => spoiled,
            };
            leaves.extend(std::iter::repeat_n(spoiled, to.div_ceil(64) as usize));
        }
        Ok(lists.make(&leaves))
    }
}

/// The number that `limbs` make, or else what an operation on it gives.
fn wide(limbs: &[Datum], width: u32) -> Result<Wide, Datum> {
    let widths = (0..width).step_by(64).map(|low| width - low);
    match limbs.iter().zip(widths).all(|(limb, width)| limb.unknown & mask(width) == 0) {
        true => Ok(Wide::of_limbs(limbs.iter().map(|limb| limb.bits), width)),
        false if limbs.iter().any(|limb| limb.is_poison()) => Err(Datum::POISON),
        false => Err(Datum::UNKNOWN),
    }
}

/// An index below `length`, or else what to give in place of the indexed value.
pub fn lane_index(index: Datum, length: usize) -> Result<usize, Datum> {
    match index.value() {
        Some(index) if index < length as u64 => Ok(index as usize),
        None if !index.is_poison() => Err(Datum::UNKNOWN),
        _ => Err(Datum::POISON),
    }
}

/// An index of any width as one leaf, which is too large for any vector if the index is.
fn narrowed(target: &Target<'_>, lists: &Lists, (ty, index): (Type, Datum)) -> Result<Datum, Halt> {
    let limbs = lists.leaves(index, target.shape(ty)?.len());
    let high = limbs.iter().skip(1).find(|limb| limb.value() != Some(0));
    Ok(high.map_or(lists.leaf(index, 0), |&high| Datum { bits: !high.unknown, ..high }))
}

fn replaced(mut leaves: Leaves, start: usize, new: &[Datum]) -> Leaves {
    leaves.iter_mut().skip(start).zip(new).for_each(|(old, new)| *old = *new);
    leaves
}

/// How many leaves of an aggregate come before the member at `indices`.
fn leaves_before(target: &Target<'_>, mut ty: Type, indices: &[u64]) -> Result<usize, Halt> {
    let mut count = 0;
    target.shape(ty)?;
    for &index in indices {
        let member = |index| target.module.member_type(ty, index).ok_or(TOO_LARGE);
        match ty {
            Type::Array(array) => {
                count += index.min(array.length) as usize * target.shape(array.element)?.len()
            }
            _ => {
                for earlier in 0..index {
                    count += target.shape(member(earlier)?)?.len();
                }
            }
        }
        ty = member(index)?;
    }
    Ok(count)
}
