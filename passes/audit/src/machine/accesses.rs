//! The instructions that allocate, read and write memory.

use irlens_debuginfo::{hash, mask, mix};
use irlens_ir::{Instruction, InstructionId, Keyword as K, Module, Opcode, Type};

use super::state::{Frame, Machine};
use crate::address::Object;
use crate::datum::{Datum, Lane, Leaves};
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::lanewise::Lanewise;
use crate::meaning::operators::Operation;
use crate::meaning::promise::Promise;
use crate::program::{Prepared, Program};
use crate::shape::{Class, Leaf, extract, reverse_lanes};
use crate::trace::StopKind;
use crate::world::Source;
use crate::world::leaf_site;

/// Whole bytes that cover `shape`, for a vector whose lanes do not start on bytes.
fn packed(shape: &[Leaf]) -> Option<Vec<Leaf>> {
    let last = shape.last().filter(|_| shape.iter().any(|leaf| leaf.offset % 8 != 0))?;
    let bits = last.offset + u64::from(last.width);
    let leaf =
        |offset| Leaf { offset, width: (bits - offset).min(64) as u32, class: Class::Integer };
    Some((0..bits).step_by(64).map(leaf).collect())
}

fn has_wide_number(module: &Module, ty: Type) -> bool {
    match (ty, module.struct_body(ty)) {
        (Type::Array(array), _) => has_wide_number(module, array.element),
        (_, Some(body)) => body.fields.iter().any(|&field| has_wide_number(module, field)),
        _ => crate::shape::scalar(ty.scalar(), 64).is_some_and(|(width, _)| width > 64),
    }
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
        if let Object::Local(index) = self.pair.space.object(address) {
            // Without `align` a slot has at least that of its type, and may be given any more.
            let least = |ty| {
                program
                    .target
                    .layout
                    .alignment(ty)
                    .filter(|_| self.side == crate::program::Which::Before)
            };
            let declared = instruction.memory().and_then(|it| it.align.or_else(|| least(it.ty)));
            self.memory.locals[index].alignment =
                Some(declared.map_or(u8::MAX, |it| it.trailing_zeros() as u8));
            self.memory.locals[index].is_unborn = program.has_lifetime(id);
        }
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
            let prepare = || {
                promise.add_attachments(module, instruction);
                Ok(Prepared::Load(promise))
            };
            if let Prepared::Load(found) = program.prepared(id, prepare)? {
                promise = *found;
            }
        }
        self.check_access(instruction, pointer)?;
        self.note_access(frame.program, instruction, pointer);
        self.synchronise(frame, id, instruction, &[(Type::PTR, pointer)])?;
        if instruction.flags.has(K::Volatile) {
            let stop = self.stop(frame, id, StopKind::Volatile, &[(Type::PTR, pointer)])?;
            if self.is_device(pointer) {
                let key = mix(pointer.bits, stop as u64);
                let leaves = self.make_up(
                    program,
                    ty,
                    key,
                    promise,
                    Source::Memory(pointer.bits),
                    (None, 0),
                )?;
                return Ok(self.lists.make(&leaves));
            }
        }
        let value = self.read_value(program, pointer, ty, promise, program.site(id))?;
        self.keep(program, promise, ty, value)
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
        self.check_byte_order(program.target.module, ty, bytes.as_deref())?;
        if ty.is_aggregate() {
            self.cover_padding(program, pointer, ty, false)?;
        }
        let read = |(index, &leaf): (usize, &Leaf)| {
            let promise =
                if bytes.is_some() { Promise::default() } else { promise.of_leaf(ty, index) };
            self.read(pointer.plus(leaf.offset / 8), leaf, promise, leaf_site(site, index))
        };
        let leaves = bytes.as_deref().unwrap_or(&shape).iter().enumerate().map(read);
        let mut leaves = leaves.collect::<Result<Leaves, Halt>>()?;
        if let Some(bytes) = bytes {
            leaves = shape
                .iter()
                .map(|leaf| extract(&bytes, &leaves, leaf.offset, leaf.width))
                .collect();
            if self.pair.is_big_endian {
                reverse_lanes(ty, &mut leaves);
            }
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
        self.check_access(instruction, pointer)?;
        self.note_access(frame.program, instruction, pointer);
        if !self.uncaptured.is_empty()
            && !matches!(self.pair.space.object(pointer.bits), Object::Local(_))
        {
            self.check_capture(frame.program, ty, value)?;
        }
        self.synchronise(frame, id, instruction, &[(Type::PTR, pointer)])?;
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
        self.check_byte_order(program.target.module, ty, bytes.as_deref())?;
        if ty.is_aggregate() {
            self.cover_padding(program, pointer, ty, true)?;
        }
        if let Some(bytes) = &bytes {
            if self.pair.is_big_endian {
                reverse_lanes(ty, &mut leaves);
            }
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

    /// Leaves are turned one by one, which is not enough for a number that has several.
    fn check_byte_order(
        &self,
        module: &Module,
        ty: Type,
        packed: Option<&[Leaf]>,
    ) -> Result<(), Halt> {
        let is_simple = || match packed {
            Some(bytes) => bytes.len() == 1 && !ty.is_aggregate(),
            None => !has_wide_number(module, ty),
        };
        match !self.pair.is_big_endian || is_simple() {
            true => Ok(()),
            false => Err(Halt::Unsupported("numbers of more than 64 bits in big-endian memory")),
        }
    }

    /// An access of an aggregate takes in its padding, and a store leaves `undef` there.
    fn cover_padding(
        &mut self,
        program: &Program<'a>,
        pointer: Datum,
        ty: Type,
        writes: bool,
    ) -> Result<(), Halt> {
        let size = program.target.layout.store_size(ty).ok_or(TOO_LARGE)?;
        if size > 0 {
            self.access(pointer, size, writes)?;
        }
        let shape = program.target.shape(ty)?;
        let spans =
            shape.iter().map(|it| (it.offset / 8, (it.offset + u64::from(it.width)).div_ceil(8)));
        let (mut end, filling) = (0, self.garbage.map_or(Datum::UNKNOWN, Datum::known));
        for (start, next) in spans.chain([(size, size)]).filter(|_| writes) {
            self.burn(start.saturating_sub(end) / 8)?;
            for offset in (end..start).step_by(8) {
                self.write_quietly(pointer.plus(offset), (start - offset).min(8) as u32, filling)?;
            }
            end = next;
        }
        Ok(())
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
        self.check_access(instruction, pointer)?;
        self.note_access(frame.program, instruction, pointer);
        self.synchronise(frame, id, instruction, &[(Type::PTR, pointer)])?;
        let old = self.read(pointer, leaf, Promise::default(), frame.program.site(id))?;
        let (width, a, b) = (leaf.width, Lane::of(old, leaf.width), Lane::of(operand, leaf.width));
        let apply = |operation: Lanewise, a: Lane, b: Lane| {
            let typed = Operation { result: memory.ty, ..Operation::of(instruction) }
                .typed(operation, memory.ty, width);
            typed.on_lanes(&[(a, width), (b, width)]).ok_or(unsupported)
        };
        let holds = |predicate: K, a: Lane, b: Lane| {
            let answer = apply(Lanewise::Compare(predicate), a, b)?.limb(0, 1);
            answer.value().map(|answer| answer == 1).ok_or(Halt::Open(old.origin))
        };
        if instruction.opcode == Opcode::CmpXchg {
            let (new, is_equal) = (self.operand(frame, instruction, 2)?, holds(K::Eq, a, b)?);
            if is_equal {
                self.write(pointer, width.div_ceil(8), new)?;
            }
            let origin = self.derive(crate::origin::Operator::Compare(K::Eq), width, old, operand);
            return Ok(self.lists.make(&[old, Datum::known(is_equal.into()).from(origin)]));
        }
        let operator =
            |opcode: Opcode, a: Lane, b: Lane| apply(Lanewise::Instruction(opcode), a, b);
        let function = |name: &'static str| apply(Lanewise::Function(name), a, b);
        let (zero, one) = (Lane::known(0), Lane::known(1));
        let new = match memory.operation.ok_or(unsupported)? {
            K::Xchg => b,
            K::Max => function("smax")?,
            K::Min => function("smin")?,
            K::Umax => function("umax")?,
            K::Umin => function("umin")?,
            K::Fmax => function("maxnum")?,
            K::Fmin => function("minnum")?,
            K::Fmaximum => function("maximum")?,
            K::Fminimum => function("minimum")?,
            K::UsubSat => function("usub.sat")?,
            K::UsubCond if holds(K::Uge, a, b)? => operator(Opcode::Sub, a, b)?,
            K::UsubCond => a,
            K::UincWrap if holds(K::Uge, a, b)? => zero,
            K::UincWrap => operator(Opcode::Add, a, one)?,
            K::UdecWrap if holds(K::Eq, a, zero)? || holds(K::Ugt, a, b)? => b,
            K::UdecWrap => operator(Opcode::Sub, a, one)?,
            K::Nand => operator(
                Opcode::Xor,
                operator(Opcode::And, a, b)?,
                Lane::known(mask(width).into()),
            )?,
            word => operator(Opcode::of(word).ok_or(unsupported)?, a, b)?,
        };
        self.write(pointer, width.div_ceil(8), new.limb(0, width)).map(|()| old)
    }
}
