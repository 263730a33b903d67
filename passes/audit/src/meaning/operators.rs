//! The operations that only compute, on values of any type. Instructions and constant expressions
//! share them.

use irlens_ir::{Detail, Flags, Instruction, Keyword as K, Opcode, Type};

use super::{float, integer, wide};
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
}

/// The number of lanes of a scalar or a vector, and their width.
pub fn lanes(target: &Target<'_>, ty: Type) -> Result<(usize, u32), Halt> {
    let width = shape::scalar(ty.scalar(), target.pointer_bits).ok_or(TOO_LARGE)?.0;
    match ty {
        Type::Vector(vector) => target.shape(ty).map(|_| (vector.length as usize, width)),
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
                let data = lists.leaves(value, from.len());
                to.iter().map(|leaf| extract(&from, &data, leaf.offset, leaf.width)).collect()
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
            (_, &[(ty, left)]) => self.lanewise(target, lists, ty, left, left)?,
            (_, &[(ty, left), (_, right)]) => self.lanewise(target, lists, ty, left, right)?,
            _ => return Err(Halt::Unsupported("an instruction with these operands")),
        };
        Ok(lists.make(&leaves))
    }

    fn lanewise(
        self,
        target: &Target<'_>,
        lists: &Lists,
        ty: Type,
        left: Datum,
        right: Datum,
    ) -> Result<Leaves, Halt> {
        let ((count, from), (_, to)) = (lanes(target, ty)?, lanes(target, self.result)?);
        let mut leaves = Leaves::new();
        for index in 0..count {
            if from.max(to) <= 128 {
                let [a, b] = [left, right].map(|value| lists.lane(value, index, from));
                let lane = self.on_lanes(ty.scalar(), (from, to), a, b);
                lane.ok_or(Halt::bad_division(right))?.push_to(&mut leaves, to);
            } else if ty.scalar().is_float() || self.result.scalar().is_float() {
                return Err(TOO_LARGE);
            } else {
                let each = from.div_ceil(64) as usize;
                let [a, b] = [left, right]
                    .map(|value| lists.leaves(lists.part(value, index * each, each), each));
                let limbs =
                    wide::compute(self.opcode, self.flags, self.predicate, (from, to), &a, &b);
                leaves.extend(limbs.ok_or(Halt::bad_division(right))?);
            }
        }
        Ok(leaves)
    }

    /// One lane of an operator, a comparison or a cast. `None` is undefined behaviour.
    #[inline]
    pub fn on_lanes(self, ty: Type, (from, to): (u32, u32), a: Lane, b: Lane) -> Option<Lane> {
        use Opcode::*;
        let Operation { opcode, flags, predicate, .. } = self;
        Some(match (opcode, ty, self.result.scalar()) {
            (ICmp, ..) => integer::compare(predicate, flags, from, a, b),
            (FCmp, Type::Float(kind), _) => float::compare(predicate, flags, kind, a, b),
            (Select, Type::Float(kind), _) => float::passed_on(flags, kind, a),
            (FpTrunc | FpExt, Type::Float(old), Type::Float(new)) => {
                float::convert(flags, old, new, a)
            }
            (FpToSi | FpToUi, Type::Float(kind), _) => {
                float::to_integer(opcode == FpToSi, false, kind, to, a)
            }
            (SiToFp | UiToFp, _, Type::Float(kind)) => {
                float::from_integer(opcode == SiToFp, flags, from, kind, a)
            }
            (FNeg | FAdd | FSub | FMul | FDiv | FRem, Type::Float(kind), _) => {
                float::binary(opcode, flags, kind, a, b)
            }
            (
                Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor,
                ..,
            ) => {
                return integer::binary(opcode, flags, from, a, b);
            }
            _ => integer::resize(opcode, flags, from, to, a),
        })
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
