//! The intrinsics.

use irlens_debuginfo::mix;
use irlens_ir::{AttributeSlot, ConstantKind, Flags, InstructionId, Keyword, Opcode, Type};

use super::state::{Frame, Machine};
use crate::datum::{Datum, Lane, Leaves};
use crate::halt::{BROKEN_ASSUMPTION, Halt, MISALIGNED_ACCESS, TOO_LARGE};
use crate::meaning::intrinsic::Intrinsic;
use crate::meaning::lanewise::Lanewise;
use crate::meaning::operators::{Operation, lane_index, lanes};
use crate::meaning::promise::Promise;
use crate::origin::{Operator, Origin};
use crate::program::Program;
use crate::shape::{Class, Leaf};
use crate::trace::{Guess, StopKind};

/// What a predicated access of `ty` needs of the argument at `index`, where that has no `align`.
fn implied_alignment(
    program: &Program<'_>,
    id: InstructionId,
    index: u32,
    ty: Type,
) -> (Type, Datum) {
    let instruction = &program.function[id];
    let stated = instruction
        .call()
        .and_then(|it| it.attributes.get(AttributeSlot::Parameter(index), Keyword::Align));
    let is_whole =
        program.function.type_of(instruction.arguments()[index as usize].value).is_pointer();
    let bytes = program.target.layout.alignment(if is_whole { ty } else { ty.scalar() });
    (Type::Int(32), Datum::known(bytes.filter(|_| stated.is_none()).unwrap_or(1)))
}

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
        if !instruction.attachments.is_empty() {
            self.note_alias_claims(instruction);
        }
        match (intrinsic, arguments) {
            (Intrinsic::Nothing, _) => {}
            (Intrinsic::Identity, [(_, value), ..]) => return Ok(*value),
            (Intrinsic::Open, _) => {
                self.run.may_hide_poison |= arguments.iter().any(|it| it.1.is_poison());
                return Ok(Datum::UNKNOWN);
            }
            (Intrinsic::IsConstant, [_]) => return self.is_constant(program, id),
            (&Intrinsic::Vector(intrinsic), _) => {
                return self.vector_intrinsic(
                    &program.target,
                    intrinsic,
                    instruction.ty,
                    arguments,
                );
            }
            (&Intrinsic::Constrained(operation), _) => {
                let count = arguments.iter().take_while(|it| it.0 != Type::Metadata).count();
                return self.lanewise(program, id, operation, &arguments[..count]);
            }
            (&Intrinsic::X86(operation), &[left, right, ..]) => {
                let selector = arguments.get(2).map_or(0, |it| it.1.bits);
                let read = |(ty, value): (Type, Datum)| {
                    let (count, width) = lanes(&program.target, ty)?;
                    Ok((
                        (0..count)
                            .map(|at| self.lists.lane(value, at, width))
                            .collect::<Vec<Lane>>(),
                        width,
                    ))
                };
                let (left, right, to) =
                    (read(left)?, read(right)?, lanes(&program.target, instruction.ty)?);
                let result = operation.apply((&left.0, left.1), (&right.0, right.1), selector);
                let mut leaves = Leaves::new();
                let result = result.filter(|it| it.len() == to.0).ok_or(unsupported)?;
                self.run.may_hide_poison |= result.iter().any(|it| it.unknown != 0 && !it.poison);
                result.into_iter().for_each(|lane| lane.push_to(&mut leaves, to.1));
                return Ok(self.lists.make(&leaves));
            }
            (Intrinsic::MaskPointer, [(_, pointer), _]) => {
                let masked =
                    self.lanewise(program, id, Lanewise::Instruction(Opcode::And), arguments)?;
                return Ok(masked.from(pointer.origin));
            }
            (Intrinsic::IsInClass, [value, (_, classes)]) => {
                return self.lanewise(
                    program,
                    id,
                    Lanewise::IsInClass(classes.bits as u16),
                    &[*value],
                );
            }
            (Intrinsic::Assume, [(_, condition)]) => {
                let bundles = instruction.call().map_or(&[][..], |call| &call.bundles);
                for bundle in bundles {
                    let mut operands =
                        bundle.operands.clone().map(|at| self.operand(frame, instruction, at));
                    let (pointer, number, offset) =
                        (operands.next(), operands.next(), operands.next());
                    let Some(pointer) = pointer.transpose()? else { continue };
                    let [number, offset] = [number.transpose()?, offset.transpose()?]
                        .map(|it| it.map_or(0, |it| it.bits));
                    let mut promise = Promise::default();
                    match bundle.tag.as_str() {
                        "nonnull" => promise.not_null = true,
                        "align" if number.is_power_of_two() => promise.align(number),
                        "dereferenceable" if number > 0 => promise.cover(number, true),
                        "nofpclass" => promise.excluded = number as u16,
                        "separate_storage" => self.run.has_alias_claims = true,
                        _ => {}
                    }
                    promise.defined |= promise != Promise::default() || bundle.tag == "noundef";
                    let ty = program.function.type_of(instruction.operand(bundle.operands.start));
                    self.keep(program, promise, ty, pointer.plus(offset.wrapping_neg()))?;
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
                self.check_masked(program, &arguments[..arguments.len() - 1])?;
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
                self.check_masked(program, &arguments[1..])?;
                for (lane, pointer, leaf) in self.masked(program, *pointers, *mask, *ty)? {
                    self.write(pointer, leaf.width / 8, self.lists.leaf(*values, lane))?;
                }
            }
            (Intrinsic::PredicatedLoad, &[pointers, mask, (_, length)]) => {
                let mask = self.shortened(program, mask, length)?;
                let alignment = implied_alignment(program, id, 0, instruction.ty);
                let arguments = [pointers, alignment, mask, (instruction.ty, Datum::POISON)];
                return self.intrinsic(frame, id, &Intrinsic::MaskedLoad, &arguments);
            }
            (Intrinsic::PredicatedStore, &[values, pointers, mask, (_, length)]) => {
                let mask = self.shortened(program, mask, length)?;
                let arguments =
                    [values, pointers, implied_alignment(program, id, 1, values.0), mask];
                return self.intrinsic(frame, id, &Intrinsic::MaskedStore, &arguments);
            }
            (Intrinsic::PredicatedMerge, &[mask, yes, no, (_, length)]) => {
                let operands = [self.shortened(program, mask, length)?, yes, no];
                let select = Operation { opcode: Opcode::Select, ..Operation::of(instruction) };
                return select.apply(&program.target, &mut self.lists, &operands);
            }
            (Intrinsic::InterleavedLoad, &[(_, mask), pointer]) => {
                let ty = program.target.module.member_type(instruction.ty, 0).ok_or(TOO_LARGE)?;
                let (count, all) =
                    (lanes(&program.target, ty)?.0, program.target.shape(instruction.ty)?.len());
                let mut leaves = self.lists.leaves(Datum::ZERO, all);
                for (lane, _, leaf) in self.masked(program, pointer, mask, ty)? {
                    for way in 0..all / count {
                        let at = (lane * (all / count) + way) as u64;
                        let address = pointer.1.plus(at * u64::from(leaf.width / 8));
                        leaves[way * count + lane] =
                            self.read(address, leaf, Promise::default(), mix(site, at))?;
                    }
                }
                return Ok(self.lists.make(&leaves));
            }
            (Intrinsic::InterleavedStore, [vectors @ .., (_, mask), pointer]) => {
                let ty = vectors.first().ok_or(unsupported)?.0;
                for (lane, _, leaf) in self.masked(program, *pointer, *mask, ty)? {
                    for (way, &(_, vector)) in vectors.iter().enumerate() {
                        let offset =
                            (lane * vectors.len() + way) as u64 * u64::from(leaf.width / 8);
                        let value = self.lists.leaf(vector, lane);
                        self.write(pointer.1.plus(offset), leaf.width / 8, value)?;
                    }
                }
            }
            (&Intrinsic::Overflow(opcode, is_signed), &[(ty, left), (_, right)]) => {
                let member = |index| {
                    program.target.module.member_type(instruction.ty, index).ok_or(TOO_LARGE)
                };
                let mut leaves = Leaves::new();
                for (result, operation) in [
                    (ty, Lanewise::Instruction(opcode)),
                    (member(1)?, Lanewise::Overflows { opcode, is_signed }),
                ] {
                    let each =
                        Operation { result, flags: Flags::NONE, ..Operation::of(instruction) };
                    let part =
                        each.on_each_lane(operation, &program.target, &mut self.lists, arguments)?;
                    leaves.extend(self.lists.leaves(part, program.target.shape(result)?.len()));
                }
                if let ([only, _], Some(width)) = (&mut leaves[..], ty.int_bits()) {
                    only.origin = self.derive(Operator::Integer(opcode), width, left, right);
                }
                return Ok(self.lists.make(&leaves));
            }
            (&Intrinsic::Reduce(operation), [.., (ty, vector)]) => {
                let (count, width) = lanes(&program.target, *ty)?;
                let start =
                    (arguments.len() == 2).then(|| self.lists.lane(arguments[0].1, 0, width));
                let all = (0..count).map(|lane| self.lists.lane(*vector, lane, width));
                let typed = program.operation(id).typed(operation, ty.scalar(), width);
                let combine =
                    |a, b| typed.on_lanes(&[(a, width), (b, width)]).unwrap_or(Lane::UNKNOWN);
                let result = (width <= 128).then(|| start.into_iter().chain(all).reduce(combine));
                let mut leaves = Leaves::new();
                result.flatten().ok_or(TOO_LARGE)?.push_to(&mut leaves, width);
                return Ok(self.lists.make(&leaves));
            }
            (&Intrinsic::Lanewise(operation), [_, ..]) => {
                return self.lanewise(program, id, operation, arguments);
            }
            _ => return Err(unsupported),
        }
        Ok(Datum::ZERO)
    }

    /// What `llvm.is.constant` gives if nothing more is folded. Only a plain number is sure to
    /// keep its answer, so any other is a guess.
    fn is_constant(&mut self, program: &Program<'a>, id: InstructionId) -> Result<Datum, Halt> {
        let function = &*program.function;
        let argument = function.as_constant(function[id].arguments()[0].value);
        if argument
            .is_some_and(|it| matches!(it.kind, ConstantKind::Int(_) | ConstantKind::Float(_)))
        {
            return Ok(Datum::known(1));
        }
        let target = self.pair.address_of(function.callee(id).ok_or(TOO_LARGE)?)?;
        // One version may fold some of its calls and keep others, so they share no guess.
        let key = mix(target, self.side as u64);
        if self.run.guesses.iter().all(|guess| guess.key != key) {
            self.run.guesses.push(Guess { target, key, stops: self.run.stops.len() });
        }
        Ok(Datum::ZERO)
    }

    fn assume(&self, condition: Datum) -> Result<(), Halt> {
        match condition.value() {
            None if !condition.is_poison() => Err(Halt::Open(condition.origin)),
            Some(0) | None => Err(Halt::Undefined(BROKEN_ASSUMPTION, condition.origin)),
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

    /// Before LLVM 22, the alignment of a masked access is an argument between its pointers and its mask.
    fn check_masked(
        &mut self,
        program: &Program<'a>,
        arguments: &[(Type, Datum)],
    ) -> Result<(), Halt> {
        let &[(ty, pointers), (_, alignment), _] = arguments else { return Ok(()) };
        let bits = alignment.bits.max(1).trailing_zeros() as u8;
        for pointer in self.lists.leaves(pointers, lanes(&program.target, ty)?.0) {
            if pointer.unknown == 0 && !self.is_aligned(pointer.bits, bits, true) {
                return Err(Halt::Undefined(MISALIGNED_ACCESS, pointer.origin));
            }
        }
        Ok(())
    }

    /// `mask` with only its first `length` lanes left on.
    fn shortened(
        &mut self,
        program: &Program<'a>,
        (ty, mask): (Type, Datum),
        length: Datum,
    ) -> Result<(Type, Datum), Halt> {
        let mut leaves = self.lists.leaves(mask, lanes(&program.target, ty)?.0);
        let beyond = leaves.get_mut(length.value().ok_or(Halt::Open(length.origin))? as usize..);
        beyond
            .ok_or(Halt::Undefined("names more lanes than there are", length.origin))?
            .fill(Datum::ZERO);
        Ok((ty, self.lists.make(&leaves)))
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

    pub(super) fn lanewise(
        &mut self,
        program: &Program<'a>,
        id: InstructionId,
        operation: Lanewise,
        arguments: &[(Type, Datum)],
    ) -> Result<Datum, Halt> {
        let result = program.operation(id).on_each_lane(
            operation,
            &program.target,
            &mut self.lists,
            arguments,
        )?;
        self.run.may_hide_poison |= result.unknown != 0;
        // The result of a minimum, say, is one of its arguments, and moves with it.
        let same =
            arguments.iter().find(|(_, value)| value.bits == result.bits && value.origin.is_some());
        let result = result.from(same.map_or(Origin::NONE, |argument| argument.1.origin));
        self.settled(program, program.function[id].ty, result)
    }
}
