//! Holding a run to what attributes, metadata and alignments say.
//!
//! A made-up object has no size or alignment of its own. The first run notes what it needs of each,
//! and the second version may count on no more than that.

use irlens_debuginfo::mask;
use irlens_ir::{Instruction, Keyword as K, Type};

use super::state::Machine;
use crate::address::Object;
use crate::datum::{Datum, Lane, Leaves};
use crate::halt::{Halt, MISALIGNED_ACCESS, OUTSIDE_ACCESS};
use crate::meaning::number::Number;
use crate::meaning::operators::lanes;
use crate::meaning::promise::Promise;
use crate::program::{Program, Which};
use crate::shape::{Class, Leaf};

impl<'r, 'a> Machine<'r, 'a> {
    /// Holds the arguments of the function where the run starts to what its own version says.
    pub(super) fn take_arguments(
        &mut self,
        program: &'r Program<'a>,
        arguments: &mut [Datum],
    ) -> Result<(), Halt> {
        let facts = program.facts();
        for (index, (value, argument)) in
            arguments.iter_mut().zip(&program.function.arguments).enumerate()
        {
            *value = self.keep(program, facts.parameter(index).promise, argument.ty, *value)?;
            if facts.parameter(index).is_not_captured
                && value.value().is_some_and(|it| {
                    self.pair.space.object(it) == Object::MadeUp
                        || it == 0 && self.side == Which::Before
                })
            {
                self.uncaptured.push(*value);
            }
        }
        if facts.limits_accesses() && !program.is_variadic() {
            self.limits =
                Some((facts, arguments.iter().map(|it| self.pair.space.base(it.bits)).collect()));
        }
        Ok(())
    }

    /// `value` leaves the function, so it may hold no argument that is said not to be captured.
    pub(super) fn check_capture(
        &self,
        program: &Program<'a>,
        ty: Type,
        value: Datum,
    ) -> Result<(), Halt> {
        let (space, shape) = (self.pair.space, program.target.shape(ty)?);
        let is_based_on = |pointer: Datum, argument: &Datum| {
            let base = space.base(argument.bits);
            pointer.value().is_some_and(|it| space.base(it) == base)
                && (pointer.origin == argument.origin || base != 0 && self.has_one_giver(base))
        };
        let pointers = (0..shape.len()).filter(|&at| shape[at].class == Class::Pointer);
        let mut pointers = pointers.map(|at| self.lists.leaf(value, at));
        match pointers.find(|&it| self.uncaptured.iter().any(|argument| is_based_on(it, argument)))
        {
            Some(it) => {
                Err(Halt::Undefined("captures a pointer that it says it does not", it.origin))
            }
            None => Ok(()),
        }
    }

    /// Whether every pointer into the object at `base` is based on one input.
    fn has_one_giver(&self, base: u64) -> bool {
        let space = self.pair.space;
        let givers = self.world.inputs.iter().filter(|input| space.base(input.value) == base);
        !matches!(space.object(base), Object::Global(_)) && givers.count() <= 1
    }

    /// `value`, with poison for each lane that breaks `promise`.
    #[inline]
    pub(super) fn keep(
        &mut self,
        program: &Program<'a>,
        promise: Promise,
        ty: Type,
        value: Datum,
    ) -> Result<Datum, Halt> {
        // Clang writes a lone `noundef` on nearly every argument.
        match promise.is_at_most_defined() && (!promise.defined || value.unknown == 0) {
            true => Ok(value),
            false => self.keep_in_lanes(program, promise, ty, value),
        }
    }

    fn keep_in_lanes(
        &mut self,
        program: &Program<'a>,
        promise: Promise,
        ty: Type,
        value: Datum,
    ) -> Result<Datum, Halt> {
        if ty == Type::Void {
            return Ok(value);
        }
        let broken = Halt::Undefined("breaks the promise of an attribute", value.origin);
        let (count, width) = match lanes(&program.target, ty) {
            Ok((count, width)) if width <= 128 => (count, width),
            _ => {
                let shape = program.target.shape(ty)?;
                let leaves = self.lists.leaves(value, shape.len());
                let is_open = |(datum, leaf): (&Datum, &Leaf)| {
                    datum.unknown & mask(leaf.width) != 0 && leaf.class != Class::Float
                };
                return match promise.defined {
                    true if leaves.iter().any(|it| it.is_poison()) => Err(broken),
                    true if self.side == Which::Before
                        && leaves.iter().zip(&*shape).any(is_open) =>
                    {
                        Err(Halt::Open(value.origin))
                    }
                    _ => Ok(value),
                };
            }
        };
        let kind = if let Type::Float(kind) = ty.scalar() { Some(kind) } else { None };
        let (mut leaves, mut is_changed) = (Leaves::new(), false);
        for index in 0..count {
            let mut lane = self.lists.lane(value, index, width);
            let mut is_kept = || {
                let is_aligned = !ty.scalar().is_pointer()
                    || self.is_aligned(lane.bits as u64, promise.alignment, promise.defined);
                is_aligned && promise.allows(&Number::new(lane.bits, width), kind)
            };
            if lane.unknown == 0 && !is_kept() {
                (lane, is_changed) = (Lane::POISON, true);
            }
            match lane {
                Lane { poison: true, .. } if promise.defined => return Err(broken),
                Lane { unknown: 1.., poison: false, .. }
                    if promise.defined
                        && kind.is_none()
                        && (self.side == Which::Before || self.garbage.is_none()) =>
                {
                    return Err(Halt::Open(value.origin));
                }
                _ => self.run.may_hide_poison |= lane.unknown != 0 && !lane.poison,
            }
            lane.push_to(&mut leaves, width);
        }
        if let Some(address) =
            value.value().filter(|&it| promise.bytes > 0 && (it != 0 || promise.is_dereferenceable))
        {
            let is_freed = |object: Object| matches!(object, Object::Local(index) if self.side == Which::Before && self.memory.locals[index].is_dead && self.memory.locals[index].alignment.is_none());
            let is_there =
                self.locate(address, promise.bytes.into()).is_some_and(|it| !is_freed(it.0))
                    && self.reaches(address, promise.bytes.into());
            if !is_there
                && !self.is_null_valid()
                && !self.memory.freed.contains(&self.pair.space.base(address))
            {
                return Err(Halt::Undefined(OUTSIDE_ACCESS, value.origin));
            }
        }
        Ok(if is_changed { self.lists.make(&leaves).from(value.origin) } else { value })
    }

    /// Whether a shared object has `bytes` at `address`, as far as a world need give it any.
    #[inline]
    pub(super) fn reaches(&mut self, address: u64, bytes: u64) -> bool {
        let space = self.pair.space;
        if space.object(address) != Object::MadeUp {
            return true;
        } else if self.explores {
            self.world.need(address, bytes, 0);
        }
        self.side == Which::Before
            || !self.world.is_complete
            || self.world.needs.get(&space.base(address)).is_some_and(|needs| {
                let offset = space.offset(address);
                needs.low <= offset && offset.saturating_add_unsigned(bytes) <= needs.high
            })
    }

    /// LLVM knows things of the memory that it gives to or gets from the library which are not
    /// modelled here, so the second version may count on any size and alignment.
    pub(super) fn need_all_of(&mut self, pointer: Datum) {
        let (space, base) = (self.pair.space, self.pair.space.base(pointer.bits));
        if self.explores && pointer.unknown == 0 && space.object(base) == Object::MadeUp {
            self.world.need(base, space.largest_object(), u8::MAX);
        }
    }

    /// Whether `address` is sure to end with `bits` zeros. Unless that `is_needed`, the run would
    /// only get poison otherwise, and so a world need not see to it.
    #[inline]
    pub(super) fn is_aligned(&mut self, address: u64, bits: u8, is_needed: bool) -> bool {
        let space = self.pair.space;
        let declared = match space.object(address) {
            _ if bits == 0 => return true,
            _ if address.trailing_zeros() < bits.into() => {
                self.run.better_address =
                    address.checked_next_multiple_of(1 << bits).map(|it| (address, it));
                return false;
            }
            Object::Local(index) => self.memory.locals.get(index).and_then(|local| local.alignment),
            Object::Global(index) => self.pair.global_alignment(self.side, index),
            Object::MadeUp if self.explores => {
                self.world.need(address, 0, if is_needed { bits } else { 0 });
                None
            }
            Object::MadeUp => {
                let needed =
                    self.world.needs.get(&space.base(address)).map_or(0, |it| it.alignment);
                if needed < bits && !self.run.overaligned.contains(&space.base(address)) {
                    self.run.overaligned.push(space.base(address));
                }
                None
            }
            Object::None => None,
        };
        let is_by_chance = declared.is_some_and(|declared| declared < bits);
        // A program that counts on luck itself is given the same luck in both versions.
        self.world.is_lucky |= is_by_chance && self.explores;
        !is_by_chance || self.world.is_lucky
    }

    /// Checks what a load, a store or an atomic access says of its pointer.
    #[inline]
    pub(super) fn check_access(
        &mut self,
        instruction: &Instruction,
        pointer: Datum,
    ) -> Result<(), Halt> {
        if !instruction.attachments.is_empty() {
            self.note_alias_claims(instruction);
        }
        // Where none is written, the type's own holds. A module without a layout gets its target's
        // from the LLVM that reads it, which may align an integer by its size.
        let layout = &self.pair.version(self.side).target.layout;
        let is_open = self.side == Which::Before && layout.data.text.is_empty();
        let implied = |ty: Type| match is_open && ty.is_int() {
            true => layout.size(ty).map(|size| size.next_power_of_two().min(16)),
            false => layout.alignment(ty),
        };
        let alignment = instruction.memory().and_then(|it| it.align.or_else(|| implied(it.ty)));
        let bits = alignment.map_or(0, u64::trailing_zeros);
        match pointer.unknown != 0 || self.is_aligned(pointer.bits, bits as u8, true) {
            true => Ok(()),
            false => Err(Halt::Undefined(MISALIGNED_ACCESS, pointer.origin)),
        }
    }

    /// Says whether the instruction has any.
    pub(super) fn note_alias_claims(&mut self, instruction: &Instruction) -> bool {
        let has =
            |names: &[&str]| instruction.attachments.iter().any(|it| names.contains(&&*it.name));
        let (of_types, others) = (
            has(&["tbaa", "tbaa.struct"]),
            has(&["noalias", "alias.scope", "invariant.load", "invariant.group"]),
        );
        self.run.has_type_claims |= of_types;
        self.run.has_alias_claims |= others;
        of_types || others
    }

    /// Whether the attributes of the function where the run starts allow an access of shared memory.
    #[inline]
    pub(super) fn may_access(&self, address: u64, writes: bool) -> bool {
        let Some((facts, arguments)) = &self.limits else { return true };
        let (space, base) = (self.pair.space, self.pair.space.base(address));
        let (no_arguments, no_others) = match writes {
            true => (facts.spares_arguments, facts.spares_visible_memory),
            false => (facts.ignores_arguments, facts.ignores_other_memory),
        };
        let mut given = (0..arguments.len()).filter(|&index| arguments[index] == base).peekable();
        let allows = |index: usize| match facts.parameter(index) {
            parameter if parameter.copied.is_some() => {
                !writes || !no_arguments && !parameter.is_said_read_only
            }
            parameter => {
                !no_arguments && !if writes { parameter.read_only } else { parameter.write_only }
            }
        };
        match given.peek() {
            // Limits go by which pointer an access is based on, which its address may not tell.
            Some(_) => given.any(allows) || self.side == Which::After && !self.has_one_giver(base),
            None => {
                !no_others
                    || matches!(space.object(base), Object::Global(at) if self.pair.is_constant(at))
            }
        }
    }

    pub(super) fn has_memory_at_null(&self) -> bool {
        let Program { function, target, .. } = &*self.pair.version(self.side).subject;
        function.header.attributes.function_has(target.module, K::NullPointerIsValid)
    }

    /// It is in other address spaces too, which are not told apart.
    pub(super) fn is_null_valid(&self) -> bool {
        self.has_memory_at_null()
            || self.pair.version(self.side).subject.function.text().contains("addrspace(")
    }
}
