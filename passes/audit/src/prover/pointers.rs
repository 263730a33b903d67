//! Objects, and the pointers into them. An object is a number, with a start, a size and
//! permissions that are unknown functions of it.

use irlens_ir::{
    Constant, Flags, GlobalKind, Instruction, InstructionId, Keyword as K, Name, Opcode, Type,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoder::{Attempt, Encoder, Failure, Memory, ODD_TYPE};
use super::operations::lane;
use super::scalar::{OBJECT_BITS, Scalar, Scalars};
use crate::meaning::bits::Bits;
use crate::meaning::integer::{binary, overflows, resize};
use crate::meaning::offsets::Step;
use crate::program::Program;
use crate::solver::Term;

/// A private stack slot has a made-up address, since nothing can tell. They lie this far apart.
const SLOT_BITS: u32 = 20;

/// The stack slots that are only loaded from and stored to.
pub fn private_slots(program: &Program<'_>) -> FxHashSet<InstructionId> {
    let (function, variables) = (&*program.function, program.variables());
    let (mut slot_of, mut private) = (FxHashMap::default(), FxHashSet::default());
    for id in variables.cfg.reverse_postorder().iter().flat_map(|&block| function.entries(block)) {
        let instruction = &function[id];
        let is_home = variables.described(id).is_some_and(|it| it.is_home);
        let described =
            instruction.record().filter(|_| !is_home).into_iter().flat_map(|it| it.operands());
        for (index, value) in instruction.values().chain(described.map(|it| it.value)).enumerate() {
            let Value::Instruction(used) = value else { continue };
            let Some(&slot) = slot_of.get(&used) else { continue };
            match (instruction.opcode, index) {
                (Opcode::GetElementPtr | Opcode::BitCast, 0) if instruction.ty.is_pointer() => {
                    slot_of.insert(id, slot);
                }
                (Opcode::Load, 0) | (Opcode::Store, 1) if is_plain(instruction) => {}
                _ => {
                    private.remove(&slot);
                }
            }
        }
        if instruction.opcode == Opcode::Alloca {
            slot_of.insert(id, id);
            private.insert(id);
        }
    }
    private
}

/// Whether an access is neither volatile nor atomic.
pub fn is_plain(access: &Instruction) -> bool {
    !access.flags.has(K::Volatile) && access.memory().is_some_and(|it| it.ordering.is_none())
}

impl<'s> Encoder<'_, 's, '_> {
    fn is_null_valid(&self) -> bool {
        self.program
            .function
            .header
            .attributes
            .function_has(self.program.target.module, K::NullPointerIsValid)
    }

    /// Which of the state's memories a pointer is into.
    pub fn region(&self, pointer: Scalar<'s>) -> usize {
        pointer.object.value().unwrap_or(0) as usize
    }

    /// Whether `bytes` at `address` are within `object`. With no bytes, its end is too.
    fn is_inside(&self, object: Term<'s>, address: Term<'s>, bytes: u64) -> Term<'s> {
        let (store, width) = (self.store, self.shared.pointer_bits);
        let (start, size, is_object) =
            match object.value().and_then(|it| self.private.get((it as usize).checked_sub(1)?)) {
                Some(&(start, size)) => {
                    (address.like(start), address.like(size.into()), store.truth(true))
                }
                None if !self.shared.is_whole => {
                    return store.unknown(("inside", bytes), &[object, address], 1);
                }
                None => {
                    let start = store.unknown("start", &[object], width);
                    let size = store.unknown("size", &[object], width - 1).extend(width, false);
                    let is_at_null = start.is(0) & !size.is(0) & store.truth(!self.is_null_valid());
                    (start, size, !overflows(Opcode::Add, false, &start, &size) & !is_at_null)
                }
            };
        let (offset, bytes) = (address.apply(Opcode::Sub, &start), self.shared.address(bytes));
        is_object
            & !size.less(&bytes, false)
            & !size.apply(Opcode::Sub, &bytes).less(&offset, false)
    }

    /// Whether the object is alive, and the function may read or write it.
    fn permits(&self, object: Term<'s>, writes: bool) -> Term<'s> {
        match object.value() {
            Some(1..) => self.store.truth(true),
            _ => self.store.unknown(("permits", writes), &[object, self.state.epoch], 1),
        }
    }

    /// Whether the function's attributes may forbid it to read what is there to be read.
    fn has_limits(&self) -> bool {
        self.shared.pair.version(self.program.which).subject.facts().limits_accesses()
    }

    pub fn is_dereferenceable(&self, pointer: Scalar<'s>, bytes: u64) -> Term<'s> {
        let is_alive = match self.has_limits() {
            true => self.store.unknown("alive", &[pointer.object, self.state.epoch], 1),
            false => self.permits(pointer.object, false),
        };
        self.is_inside(pointer.object, pointer.bits, bytes) & is_alive
    }

    pub fn access(&mut self, pointer: Scalar<'s>, bytes: u64, alignment: u64, writes: bool) {
        self.require_defined(pointer);
        self.undefined_if(!pointer.bits.with(Opcode::And, u128::from(alignment) - 1).is(0));
        self.undefined_if(!self.is_inside(pointer.object, pointer.bits, bytes));
        self.undefined_if(!self.permits(pointer.object, writes));
        if self.shared.is_whole && writes && !self.has_limits() {
            let is_readable =
                self.permits(pointer.object, true).implies(self.permits(pointer.object, false));
            self.shared.facts.borrow_mut().push(is_readable);
        }
    }

    /// A pointer to the start of an object that is called `name`.
    fn object(&self, name: impl std::hash::Hash + Copy, alignment: u64) -> Scalar<'s> {
        let bits = self.store.unknown((name, "address"), &[], self.shared.pointer_bits);
        let bits = bits.with(Opcode::Shl, alignment.trailing_zeros().into());
        Scalar {
            object: self.store.unknown((name, "object"), &[], OBJECT_BITS),
            ..Scalar::of(bits)
        }
    }

    pub fn global(&mut self, constant: &Constant, name: &Name) -> Attempt<Scalar<'s>> {
        if !self.is_first() && !self.shared.same.of_constant(constant) {
            return Err(Failure::Unsupported("a global or a callee that is new or has changed"));
        }
        let global = self.program.target.module.global(name).ok_or(ODD_TYPE)?;
        let is_data = matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant);
        let alignment =
            global.attributes.modifier(K::Align).and_then(|it| it.integer()).filter(|_| is_data);
        let pointer = self.object((name, alignment), alignment.unwrap_or(1));
        let size =
            self.program.target.layout.size(global.ty).filter(|_| is_data && self.shared.is_whole);
        if let Some(size) = size.filter(|_| global.linkage() != K::ExternWeak) {
            self.shared.facts.borrow_mut().push(self.is_dereferenceable(pointer, size));
        }
        Ok(pointer)
    }

    pub fn alloca(&mut self, id: InstructionId, is_private: bool) -> Attempt<Scalar<'s>> {
        let (function, layout) = (&*self.program.function, &self.program.target.layout);
        let memory = function[id].memory().ok_or(ODD_TYPE)?;
        let count = function[id]
            .values()
            .next()
            .map_or(Some(1), |it| function.as_constant(it)?.as_unsigned());
        let size = count
            .zip(layout.size(memory.ty))
            .and_then(|(count, size)| size.checked_mul(count.try_into().ok()?));
        let is_static =
            function.block_of(id) == Some(function.entry()) && function[id].flags == Flags::NONE;
        let size = size
            .filter(|&size| is_static && size < 1 << 31)
            .ok_or(Failure::Unsupported("a dynamic `alloca`"))?;
        let alignment = memory.align.or(layout.alignment(memory.ty)).ok_or(ODD_TYPE)?;
        self.shared.scalars(self.program, function[id].ty)?;
        if is_private && size + alignment < 1 << (SLOT_BITS - 1) && self.shared.pointer_bits >= 32 {
            let number = self.private.len() as u128 + 1;
            let start = (number << SLOT_BITS) + u128::from(alignment);
            self.private.push((start, size));
            self.state.memory.push(self.shared.memory(Memory::Uninitialised));
            let pointer = Scalar::of(self.store.constant(self.shared.pointer_bits, start));
            return Ok(Scalar { object: self.store.constant(OBJECT_BITS, number), ..pointer });
        }
        // The versions' shared slots of one layout are paired in order.
        let count = self.slots.entry((size, alignment)).or_default();
        *count += 1;
        let name = ("slot", *count, size, alignment);
        let pointer = self.object(name, alignment);
        if self.shared.is_whole {
            self.shared.facts.borrow_mut().push(self.is_inside(pointer.object, pointer.bits, size));
        }
        Ok(pointer)
    }

    /// `getelementptr`, giving so many `lanes`.
    pub fn element_pointer(
        &mut self,
        element: Type,
        flags: Flags,
        operands: &[(Type, Scalars<'s>)],
        lanes: usize,
    ) -> Attempt<Scalars<'s>> {
        let (target, width) = (&self.program.target, self.shared.pointer_bits);
        if target.layout.data.index_bits(0) != width {
            return Err(Failure::Unsupported("pointers that are wider than their indices"));
        }
        let is_signed = flags.has(K::Inbounds) || flags.has(K::Nusw);
        let wraps =
            [(is_signed, K::Nsw), (flags.has(K::Nuw), K::Nuw)].into_iter().filter(|it| it.0);
        let wraps = wraps.fold(Flags::NONE, |all, it| all.with(it.1));
        let one = |at: usize| {
            let base = lane(&operands[0].1, at);
            let is_outside = |address: Term<'s>| match flags.has(K::Inbounds) {
                true => !self.is_inside(base.object, address, 0),
                false => self.store.truth(false),
            };
            let (mut ty, mut result, mut total) = (element, base, base.bits.like(0));
            let (mut moves, mut strays) = (self.store.truth(false), is_outside(base.bits));
            for (position, (_, index)) in operands[1..].iter().enumerate() {
                let index = lane(index, at);
                let member = index.bits.value().unwrap_or(0) as u64;
                let selected = Step::take(target, &mut ty, position, member).ok_or(ODD_TYPE)?;
                result = result.poison_if(index.poison);
                let step = if let Step::Field { offset } = selected {
                    self.shared.address(offset)
                } else {
                    let is_long = index.bits.size() > width;
                    let steps = resize(
                        Opcode::SExt,
                        if is_long { wraps } else { Flags::NONE },
                        &index.bits,
                        width,
                    );
                    let stride = self.shared.address(target.layout.size(ty).ok_or(ODD_TYPE)?);
                    let product = binary(Opcode::Mul, wraps, &steps.value, &stride);
                    result = result.poison_if(steps.poison | product.poison);
                    product.value
                };
                moves = moves | !index.bits.is(0);
                if step.is_false() {
                    continue;
                }
                let sum = binary(
                    Opcode::Add,
                    if total.is_false() { Flags::NONE } else { wraps },
                    &total,
                    &step,
                );
                let carries = overflows(Opcode::Add, false, &result.bits, &step);
                let wraps_around = self.store.truth(flags.has(K::Nuw)) & carries
                    | self.store.truth(is_signed) & (carries ^ step.is_negative());
                (total, result.bits) = (sum.value, result.bits.apply(Opcode::Add, &step));
                result = result.poison_if(sum.poison | wraps_around);
                strays = strays | is_outside(result.bits);
            }
            Ok(result.poison_if(moves & strays))
        };
        (0..lanes).map(one).collect()
    }
}
