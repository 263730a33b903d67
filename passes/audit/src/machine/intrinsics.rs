//! The intrinsics.

use irlens_debuginfo::mix;
use irlens_ir::{Flags, Instruction, InstructionId, Keyword as K, Opcode, Type};
use smallvec::SmallVec;

use super::state::{Frame, Machine};
use crate::datum::{Datum, Lane, Leaves};
use crate::facts::Promise;
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::float;
use crate::meaning::integer::{self, ones, signed};
use crate::meaning::intrinsic::Intrinsic;
use crate::meaning::operators::{lane_index, lanes};
use crate::origin::{Operator, Origin};
use crate::program::Program;
use crate::shape::{Class, Leaf};
use crate::trace::StopKind;

impl<'a> Machine<'_, 'a> {
    pub(super) fn intrinsic(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        intrinsic: &Intrinsic,
        arguments: &[(Type, Datum)],
    ) -> Result<Datum, Halt> {
        let (program, unsupported) = (frame.program, Halt::Unsupported("this intrinsic"));
        let instruction = &program.function[id];
        let site = program.site(id);
        match (intrinsic, arguments) {
            (Intrinsic::Nothing, _) => {}
            (Intrinsic::Identity, [(_, value), ..]) => return Ok(*value),
            (Intrinsic::Open, _) => return Ok(Datum::UNKNOWN),
            (Intrinsic::Assume, [(_, condition)]) => {
                let bundles = instruction.call().map_or(&[][..], |call| &call.bundles);
                for bundle in bundles.iter().filter(|bundle| bundle.tag == "nonnull") {
                    let pointer = self.operand(frame, instruction, bundle.operands.start)?;
                    self.assume(pointer)?;
                }
                self.assume(*condition)?;
            }
            (Intrinsic::Lifetime { ends }, [.., (_, pointer)]) => {
                if matches!(self.pair.space.object(pointer.bits), crate::address::Object::Local(_))
                {
                    self.renew(pointer.bits, *ends);
                }
            }
            (Intrinsic::Copy, [(_, to), (_, from), (_, length), ..]) => {
                self.copy(*to, *from, *length)?
            }
            (Intrinsic::Fill, [(_, to), (_, byte), (_, length), ..]) => {
                self.fill(*to, *byte, *length)?
            }
            (Intrinsic::Trap, _) => {
                return self.stop(frame, id, StopKind::Trap, &[]).and(Err(Halt::Ended));
            }
            (Intrinsic::TypeId, [(_, descriptor)]) => {
                return Ok(Datum::known(super::calls::type_id(descriptor.bits)));
            }
            (Intrinsic::StartVariadics, [(_, list)]) => self.start_variadics(*list)?,
            (Intrinsic::CopyVariadics, [(_, to), (_, from)]) => {
                self.copy(*to, *from, Datum::known(self.variadics_size(*to)))?
            }
            (Intrinsic::LoadRelative, [(_, table), (Type::Int(width), offset)]) => {
                let offset = offset.value().ok_or(Halt::Open(offset.origin))?;
                let entry = table.plus(irlens_debuginfo::signed(offset, *width) as u64);
                let leaf = Leaf { offset: 0, width: 32, class: Class::Integer };
                self.read(entry, leaf, Promise::default(), site)?;
                // Objects are further apart here than 32 bits can say.
                return Ok(Datum::UNKNOWN);
            }
            (Intrinsic::MaskedLoad, [(ty, pointers), .., (_, mask), (_, others)]) => {
                let mut leaves =
                    self.lists.leaves(*others, lanes(&program.target, instruction.ty)?.0);
                for (lane, pointer, leaf) in
                    self.masked(program, (*ty, *pointers), *mask, instruction.ty)?
                {
                    leaves[lane] =
                        self.read(pointer, leaf, Promise::default(), mix(site, lane as u64))?;
                }
                return Ok(self.lists.make(&leaves));
            }
            (Intrinsic::MaskedStore, [(ty, values), pointers, .., (_, mask)]) => {
                for (lane, pointer, leaf) in self.masked(program, *pointers, *mask, *ty)? {
                    self.write(pointer, leaf.width / 8, self.lists.leaf(*values, lane))?;
                }
            }
            (&Intrinsic::Overflow(opcode, is_signed), &[(ty, left), (_, right)]) => {
                return self.overflow(program, opcode, is_signed, ty, [left, right]);
            }
            (Intrinsic::Reduce(name), [.., (ty, vector)]) => {
                let (count, width) = lanes(&program.target, *ty)?;
                let start =
                    (arguments.len() == 2).then(|| self.lists.lane(arguments[0].1, 0, width));
                let all = (0..count).map(|lane| self.lists.lane(*vector, lane, width));
                let combine = |a, b| combine(name, instruction.flags, ty.scalar(), width, a, b);
                let result = (width <= 128).then(|| start.into_iter().chain(all).reduce(combine));
                let mut leaves = Leaves::new();
                result.flatten().ok_or(TOO_LARGE)?.push_to(&mut leaves, width);
                return Ok(self.lists.make(&leaves));
            }
            (Intrinsic::Lanewise(name), [_, ..]) => {
                return self.lanewise(program, name, instruction, arguments);
            }
            _ => return Err(unsupported),
        }
        Ok(Datum::ZERO)
    }

    fn assume(&self, condition: Datum) -> Result<(), Halt> {
        match condition.value() {
            Some(0) | None if self.is_strict => {
                Err(Halt::Undefined("breaks an assumption", condition.origin))
            }
            _ => Ok(()),
        }
    }

    fn variadics_size(&self, list: Datum) -> u64 {
        let word = u64::from(self.pair.space.pointer_bits / 8);
        self.size_of(self.pair.space.object(list.bits)).filter(|&size| size <= 32).unwrap_or(word)
    }

    /// Points a `va_list` at made-up memory. Read as two offsets, a word says "in registers".
    fn start_variadics(&mut self, list: Datum) -> Result<(), Halt> {
        let word = self.pair.space.pointer_bits / 8;
        for offset in (0..self.variadics_size(list)).step_by(word as usize) {
            let area = Datum::known(self.pair.space.made_up(mix(offset, 6)));
            self.write(list.plus(offset), word, area)?;
        }
        Ok(())
    }

    /// The lanes that a masked access touches, each with its address.
    fn masked(
        &self,
        program: &Program<'a>,
        (pointer_type, pointers): (Type, Datum),
        mask: Datum,
        ty: Type,
    ) -> Result<Vec<(usize, Datum, Leaf)>, Halt> {
        let leaf = Leaf::of_scalar(ty.scalar(), self.pair.space.pointer_bits);
        let leaf = leaf.filter(|leaf| leaf.width % 8 == 0).ok_or(TOO_LARGE)?;
        let stride = if pointer_type.is_pointer() { u64::from(leaf.width / 8) } else { 0 };
        let mut touched = Vec::new();
        for lane in 0..lanes(&program.target, ty)?.0 {
            if lane_index(self.lists.leaf(mask, lane), 2).map_err(|_| Halt::Open(Origin::NONE))?
                == 1
            {
                touched.push((
                    lane,
                    self.lists.leaf(pointers, lane).plus(stride * lane as u64),
                    leaf,
                ));
            }
        }
        Ok(touched)
    }

    fn overflow(
        &mut self,
        program: &Program<'a>,
        opcode: Opcode,
        is_signed: bool,
        ty: Type,
        operands: [Datum; 2],
    ) -> Result<Datum, Halt> {
        let (count, width) = lanes(&program.target, ty)?;
        let (mut results, mut flags) = (Leaves::new(), Leaves::new());
        for lane in 0..count {
            let [a, b] = operands.map(|operand| self.lists.lane(operand, lane, width.min(128)));
            let result = (width <= 128).then(|| integer::binary(opcode, Flags::NONE, width, a, b));
            result.flatten().ok_or(TOO_LARGE)?.push_to(&mut results, width);
            let wraps =
                || Lane::known(integer::overflows(opcode, is_signed, width, a.bits, b.bits).into());
            Lane::spoiled(&[a, b]).unwrap_or_else(wraps).push_to(&mut flags, 1);
        }
        if let [only] = &mut results[..] {
            only.origin = self.derive(Operator::Integer(opcode), width, operands[0], operands[1]);
        }
        results.extend(flags);
        Ok(self.lists.make(&results))
    }

    pub(super) fn lanewise(
        &mut self,
        program: &Program<'a>,
        name: &str,
        instruction: &Instruction,
        arguments: &[(Type, Datum)],
    ) -> Result<Datum, Halt> {
        let version = &program.target;
        let (count, to) = lanes(version, instruction.ty)?;
        let widths = arguments.iter().map(|argument| Ok(lanes(version, argument.0)?.1));
        let widths = widths.collect::<Result<SmallVec<[u32; 3]>, Halt>>()?;
        if to > 128 || widths.is_empty() || widths.iter().any(|&width| width > 128) {
            return Err(TOO_LARGE);
        }
        let mut leaves = Leaves::new();
        for lane in 0..count {
            let read = |(&(ty, value), &width): (&(Type, Datum), &u32)| {
                self.lists.lane(value, if ty == ty.scalar() { 0 } else { lane }, width)
            };
            let operands: SmallVec<[Lane; 3]> = arguments.iter().zip(&widths).map(read).collect();
            let result = match arguments[0].0.scalar() {
                Type::Float(kind) if name.starts_with("fpto") => {
                    float::to_integer(name == "fptosi", true, kind, to, operands[0])
                }
                Type::Float(kind) => float::function(name, instruction.flags, kind, &operands),
                _ => integer_function(name, widths[0], &operands),
            };
            result.push_to(&mut leaves, to);
        }
        if let [only] = &mut leaves[..] {
            // The result of a minimum, say, is one of its arguments, and moves with it.
            let same = arguments
                .iter()
                .find(|(_, value)| value.bits == only.bits && value.origin.is_some());
            only.origin = same.map_or(Origin::NONE, |argument| argument.1.origin);
        }
        Ok(self.lists.make(&leaves))
    }
}

/// One step of a reduction.
fn combine(name: &str, flags: Flags, ty: Type, width: u32, a: Lane, b: Lane) -> Lane {
    match (Opcode::of(K::from_text(name)), ty) {
        (Some(opcode), Type::Float(kind)) => float::binary(opcode, flags, kind, a, b),
        (None, Type::Float(kind)) if name.ends_with("imum") => {
            float::function(&name[1..], flags, kind, &[a, b])
        }
        (None, Type::Float(kind)) => float::function(name, flags, kind, &[a, b]),
        (Some(opcode), _) => {
            integer::binary(opcode, Flags::NONE, width, a, b).unwrap_or(Lane::UNKNOWN)
        }
        (None, _) => integer_function(name, width, &[a, b]),
    }
}

/// The result may have bits above its width.
fn integer_function(name: &str, width: u32, operands: &[Lane]) -> Lane {
    if let Some(spoiled) = Lane::spoiled(operands) {
        return spoiled;
    }
    let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).map_or(0, |lane| lane.bits));
    let (left, right, unused) = (signed(a, width), signed(b, width), 128 - width);
    let (least, most) = (i128::MIN >> unused, i128::MAX >> unused);
    let amount = (c % u128::from(width)) as u32;
    Lane::known(match name {
        "abs" if left == least && b == 1 => return Lane::POISON,
        "ctlz" | "cttz" if a == 0 && b == 1 => return Lane::POISON,
        "abs" => left.unsigned_abs(),
        "smin" => left.min(right) as u128 & ones(width),
        "smax" => left.max(right) as u128 & ones(width),
        "umin" => a.min(b),
        "umax" => a.max(b),
        "scmp" => left.cmp(&right) as i128 as u128,
        "ucmp" => a.cmp(&b) as i128 as u128,
        "ctpop" => a.count_ones().into(),
        "ctlz" => (a.leading_zeros() - unused).into(),
        "cttz" => a.trailing_zeros().min(width).into(),
        "bswap" => a.swap_bytes() >> unused,
        "bitreverse" => a.reverse_bits() >> unused,
        "fshl" if amount == 0 => a,
        "fshr" if amount == 0 => b,
        "fshl" => a << amount | b >> (width - amount),
        "fshr" => a << (width - amount) | b >> amount,
        "sadd" => left.saturating_add(right).clamp(least, most) as u128,
        "ssub" => left.saturating_sub(right).clamp(least, most) as u128,
        "uadd" => a.saturating_add(b).min(ones(width)),
        "usub" => a.saturating_sub(b),
        "ptrmask" => a & b,
        _ => return Lane::UNKNOWN,
    })
}
