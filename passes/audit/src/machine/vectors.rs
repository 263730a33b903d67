//! Runs the intrinsics that count, number or rearrange lanes.

use irlens_debuginfo::{mask, signed};
use irlens_ir::Type;

use super::state::Machine;
use crate::datum::{Datum, Lane, Leaves};
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::operators::lanes;
use crate::meaning::vector::{VectorIntrinsic, picked};
use crate::target::Target;

impl Machine<'_, '_> {
    pub(super) fn vector_intrinsic(
        &mut self,
        target: &Target<'_>,
        intrinsic: VectorIntrinsic,
        result: Type,
        arguments: &[(Type, Datum)],
    ) -> Result<Datum, Halt> {
        use VectorIntrinsic::*;
        let vscale = || target.layout.vscale().ok_or(TOO_LARGE);
        let read = |(ty, value): (Type, Datum)| {
            target.shape(ty).map(|shape| self.lists.leaves(value, shape.len()))
        };
        // How many leaves a lane has.
        let each = |ty: Type| lanes(target, ty).map(|(_, width)| width.div_ceil(64) as usize);
        // The leaves that a vector of type `part` has in a longer one, from the lane `index` on.
        let place = |part: Type, index: Datum| {
            let is_scaled = matches!(part, Type::Vector(vector) if vector.scalable);
            let lane = index.bits.saturating_mul(if is_scaled { vscale()? } else { 1 });
            let start = (lane as usize).saturating_mul(each(part)?);
            Ok::<_, Halt>(start..start.saturating_add(target.shape(part)?.len()))
        };
        let numbered = |value: &dyn Fn(u64) -> u64| {
            let ((count, width), mut leaves) = (lanes(target, result)?, Leaves::new());
            let lane = |at: u64| Lane::known(value(at).into()).push_to(&mut leaves, width);
            (width <= 128).then(|| (0..count as u64).for_each(lane)).ok_or(TOO_LARGE)?;
            Ok::<_, Halt>(leaves)
        };
        let leaves = match (intrinsic, arguments) {
            (Scale, []) => match vscale()? {
                vscale if vscale > mask(lanes(target, result)?.1) => return Ok(Datum::POISON),
                vscale => numbered(&|_| vscale)?,
            },
            (Steps, []) => numbered(&|at| at)?,
            (ActiveLanes, &[(Type::Int(..=64), base), (_, end)]) => {
                match base.value().zip(end.value()) {
                    Some((base, end)) => numbered(&|at| (base.saturating_add(at) < end).into())?,
                    None if base.is_poison() || end.is_poison() => return Ok(Datum::POISON),
                    None => return Ok(Datum::UNKNOWN),
                }
            }
            (CountPattern(least), &[(_, pattern)]) => {
                return Ok(Datum::known(picked(pattern.bits, least * vscale()?)));
            }
            (MaskPattern, &[(_, pattern)]) => {
                let active = picked(pattern.bits, lanes(target, result)?.0 as u64);
                numbered(&|at| (at < active).into())?
            }
            // A target may take fewer, but never more.
            (TripLength, &[(Type::Int(..=64), remaining), (_, least), (_, is_scaled)]) => {
                let most = least.bits * if is_scaled.bits == 1 { vscale()? } else { 1 };
                return Ok(remaining.value().map_or(remaining, |it| Datum::known(it.min(most))));
            }
            (Unpack { is_signed, is_high }, &[vector]) => {
                let ((count, width), leaves) = (lanes(target, result)?, read(vector)?);
                let extend = |bits: u64| match is_signed {
                    true => signed(bits, width / 2) as u64 & mask(width),
                    false => bits & mask(width / 2),
                };
                let widen = |leaf: &Datum| match leaf.is_poison() {
                    true => *leaf,
                    false => Datum::partial(extend(leaf.bits), extend(leaf.unknown)),
                };
                leaves.iter().skip(if is_high { count } else { 0 }).take(count).map(widen).collect()
            }
            (LookUp, &[(_, table), indices]) => {
                let entry = |index: Datum| match index.value() {
                    Some(at @ ..16) => self.lists.leaf(table, at as usize),
                    Some(_) => Datum::ZERO,
                    None if index.is_poison() => Datum::POISON,
                    None => Datum::UNKNOWN,
                };
                read(indices)?.into_iter().map(entry).collect()
            }
            (Reverse, &[vector]) => {
                read(vector)?.chunks(each(result)?).rev().flatten().copied().collect()
            }
            (Extract, &[vector, (_, index)]) => match read(vector)?.get(place(result, index)?) {
                Some(part) => Leaves::from(part),
                None => return Ok(Datum::POISON),
            },
            (Insert, &[vector, part, (_, index)]) => {
                let mut leaves = read(vector)?;
                let Some(old) = leaves.get_mut(place(part.0, index)?) else {
                    return Ok(Datum::POISON);
                };
                old.copy_from_slice(&read(part)?);
                leaves
            }
            (Interleave, [_, ..]) => {
                let (each, ways) = (each(result)?, arguments.len());
                let leaf = |at: usize| {
                    let lane = at / each;
                    self.lists.leaf(arguments[lane % ways].1, lane / ways * each + at % each)
                };
                (0..target.shape(result)?.len()).map(leaf).collect()
            }
            (Deinterleave, &[vector]) => {
                let ways = target.module.struct_body(result).ok_or(TOO_LARGE)?.fields.len();
                let (leaves, each) = (read(vector)?, each(vector.0)?);
                let part = |way: usize| leaves.chunks(each).skip(way).step_by(ways).flatten();
                (0..ways).flat_map(part).copied().collect()
            }
            _ => return Err(Halt::Unsupported("this intrinsic")),
        };
        let (held, value) = (self.lists.len(), self.lists.make(&leaves));
        self.charge_for_lists(held).map(|()| value)
    }
}
