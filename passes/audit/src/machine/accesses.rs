//! The instructions that allocate, read and write memory.

use irlens_debuginfo::{hash, mask, mix};
use irlens_ir::{Flags, Instruction, InstructionId, Keyword as K, Opcode, Type};

use super::state::{Frame, Machine};
use crate::datum::{Datum, Lane, Leaves};
use crate::facts::Promise;
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::{float, integer};
use crate::program::{Prepared, Program};
use crate::shape::{Class, Leaf, extract};
use crate::trace::StopKind;
use crate::world::Source;

/// Whole bytes that cover `shape`, for a vector whose lanes do not start on bytes.
fn packed(shape: &[Leaf]) -> Option<Vec<Leaf>> {
    let last = shape.last().filter(|_| shape.iter().any(|leaf| leaf.offset % 8 != 0))?;
    let bits = last.offset + u64::from(last.width);
    let leaf =
        |offset| Leaf { offset, width: (bits - offset).min(64) as u32, class: Class::Integer };
    Some((0..bits).step_by(64).map(leaf).collect())
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn alloca(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let program = frame.program;
        let prepared = program.prepared(id, || {
            let ty = instruction.memory().ok_or(TOO_LARGE)?.ty;
            let name = instruction.name.as_ref().and_then(|name| name.text());
            let size = program.target.layout.size(ty).ok_or(TOO_LARGE)?;
            Ok(Prepared::Alloca(size, name.map_or(0, |name| hash((program.function.name(), name)))))
        });
        let &Prepared::Alloca(size, name) = prepared? else { return Err(TOO_LARGE) };
        let count = match instruction.operands.is_empty() {
            true => Datum::known(1),
            false => self.operand(frame, instruction, 0)?,
        };
        let count = count.value().ok_or(Halt::Open(count.origin))?;
        let address = self.allocate(size.saturating_mul(count), name, false)?;
        frame.slots.push(address);
        self.debug_alloca(frame, id, address);
        Ok(Datum::known(address))
    }

    #[inline]
    pub(super) fn load(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let (program, ty) = (frame.program, instruction.ty);
        let pointer = self.operand(frame, instruction, 0)?;
        let mut promise = Promise::default();
        if !instruction.attachments.is_empty() {
            let module = program.target.module;
            let prepare = || Ok(Prepared::Load(Promise::of_load(module, instruction)));
            if let Prepared::Load(found) = program.prepared(id, prepare)? {
                promise = *found;
            }
        }
        if instruction.flags.has(K::Volatile) {
            let stop = self.stop(frame, id, StopKind::Volatile, &[(Type::PTR, pointer)])?;
            if self.is_device(pointer) {
                let key = mix(pointer.bits, stop as u64);
                let leaves =
                    self.make_up(program, ty, key, promise, Source::Memory(pointer.bits), 0)?;
                return Ok(self.lists.make(&leaves));
            }
        }
        let value =
            self.read_value(program, pointer, ty, promise, program.key ^ id.as_u32() as u64)?;
        if self.is_strict { self.keep(promise, ty, value) } else { Ok(value) }
    }

    /// Whether a volatile access goes to a fixed address, as to a device.
    fn is_device(&self, pointer: Datum) -> bool {
        pointer.value().is_some_and(|at| at > 4096 && !self.is_mapped(at))
    }

    #[inline]
    pub(super) fn read_value(
        &mut self,
        program: &Program<'a>,
        pointer: Datum,
        ty: Type,
        promise: Promise,
        site: u64,
    ) -> Result<Datum, Halt> {
        if let Some(leaf) = Leaf::of_scalar(ty, self.pair.space.pointer_bits) {
            return self.read(pointer, leaf, promise, site);
        }
        let shape = program.target.shape(ty)?;
        let bytes = packed(&shape);
        let read = |(index, &leaf): (usize, &Leaf)| {
            self.read(
                pointer.plus(leaf.offset / 8),
                leaf,
                Promise::default(),
                mix(site, index as u64),
            )
        };
        let leaves = bytes.as_deref().unwrap_or(&shape).iter().enumerate().map(read);
        let mut leaves = leaves.collect::<Result<Leaves, Halt>>()?;
        if let Some(bytes) = bytes {
            leaves = shape
                .iter()
                .map(|leaf| extract(&bytes, &leaves, leaf.offset, leaf.width))
                .collect();
        }
        let (held, value) = (self.lists.len(), self.lists.make(&leaves));
        self.charge_for_lists(held).map(|()| value)
    }

    #[inline]
    pub(super) fn store(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let (value, pointer) =
            (self.operand(frame, instruction, 0)?, self.operand(frame, instruction, 1)?);
        let ty = frame.program.function.type_of(instruction.operand(0));
        if instruction.flags.has(K::Volatile) {
            self.stop(frame, id, StopKind::Volatile, &[(Type::PTR, pointer), (ty, value)])?;
            if self.is_device(pointer) {
                return Ok(Datum::ZERO);
            }
        }
        self.write_value(frame.program, pointer, ty, value).map(|()| Datum::ZERO)
    }

    #[inline]
    pub(super) fn write_value(
        &mut self,
        program: &Program<'a>,
        pointer: Datum,
        ty: Type,
        value: Datum,
    ) -> Result<(), Halt> {
        if let Some(leaf) = Leaf::of_scalar(ty, self.pair.space.pointer_bits) {
            return self.write(pointer, leaf.width.div_ceil(8), value);
        }
        let shape = program.target.shape(ty)?;
        let (bytes, mut leaves) = (packed(&shape), self.lists.leaves(value, shape.len()));
        if let Some(bytes) = &bytes {
            leaves = bytes
                .iter()
                .map(|leaf| extract(&shape, &leaves, leaf.offset, leaf.width))
                .collect();
        }
        let mut end = 0;
        for (leaf, datum) in bytes.as_deref().unwrap_or(&shape).iter().zip(leaves) {
            self.write_quietly(pointer.plus(leaf.offset / 8), leaf.width.div_ceil(8), datum)?;
            end = leaf.offset / 8 + u64::from(leaf.width.div_ceil(8));
        }
        self.memory_changed(pointer.bits, end);
        self.burn(shape.len() as u64 / 4)
    }

    /// `cmpxchg` and `atomicrmw`, as the only thread sees them.
    pub(super) fn atomic(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let unsupported = Halt::Unsupported("this atomic operation");
        let memory = instruction.memory().ok_or(unsupported)?;
        let leaf = Leaf::of_scalar(memory.ty, self.pair.space.pointer_bits).ok_or(unsupported)?;
        let (pointer, operand) =
            (self.operand(frame, instruction, 0)?, self.operand(frame, instruction, 1)?);
        let old = self.read(pointer, leaf, Promise::default(), frame.program.site(id))?;
        let (width, a, b) = (leaf.width, Lane::of(old, leaf.width), Lane::of(operand, leaf.width));
        let holds = |predicate| {
            let answer = integer::compare(predicate, Flags::NONE, width, a, b).limb(0, 1);
            answer.value().map(|answer| answer == 1).ok_or(Halt::Open(old.origin))
        };
        if instruction.opcode == Opcode::CmpXchg {
            let (new, is_equal) = (self.operand(frame, instruction, 2)?, holds(K::Eq)?);
            if is_equal {
                self.write(pointer, width.div_ceil(8), new)?;
            }
            let origin = self.derive(crate::origin::Operator::Compare(K::Eq), width, old, operand);
            return Ok(self.lists.make(&[old, Datum::known(is_equal.into()).from(origin)]));
        }
        let pick = |predicate| holds(predicate).map(|keeps| if keeps { a } else { b });
        let apply =
            |opcode, a, b| integer::binary(opcode, Flags::NONE, width, a, b).ok_or(unsupported);
        let new = match (memory.operation.ok_or(unsupported)?, memory.ty) {
            (K::Xchg, _) => b,
            (K::Max, _) => pick(K::Sgt)?,
            (K::Min, _) => pick(K::Slt)?,
            (K::Umax, _) => pick(K::Ugt)?,
            (K::Umin, _) => pick(K::Ult)?,
            (K::Nand, _) => {
                apply(Opcode::Xor, apply(Opcode::And, a, b)?, Lane::known(mask(width).into()))?
            }
            (word, Type::Float(kind)) => {
                float::binary(Opcode::of(word).ok_or(unsupported)?, Flags::NONE, kind, a, b)
            }
            (word, _) => apply(Opcode::of(word).ok_or(unsupported)?, a, b)?,
        };
        self.write(pointer, width.div_ceil(8), new.limb(0, width)).map(|()| old)
    }

    /// `value`, or poison if it breaks `promise`.
    #[inline]
    pub(super) fn keep(&self, promise: Promise, ty: Type, value: Datum) -> Result<Datum, Halt> {
        let Some(leaf) = Leaf::of_scalar(ty, self.pair.space.pointer_bits) else {
            return Ok(value);
        };
        let is_broken =
            value.value().map_or(value.is_poison(), |bits| !promise.allows(bits, leaf.width));
        match (is_broken, promise.defined) {
            (true, true) => {
                Err(Halt::Undefined("breaks the promise of an attribute", value.origin))
            }
            (true, false) => Ok(Datum::POISON.from(value.origin)),
            (false, true) if value.unknown != 0 && !ty.is_float() => Err(Halt::Open(value.origin)),
            _ => Ok(value),
        }
    }
}
