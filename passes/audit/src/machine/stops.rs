//! Noting a stop, with the memory that can be seen there.

use irlens_ir::{Instruction, InstructionId, Keyword as K, Type};
use smallvec::SmallVec;

use super::state::{Frame, Machine};
use crate::address::Object;
use crate::datum::Datum;
use crate::facts::Facts;
use crate::halt::Halt;
use crate::memory::Peek;
use crate::shape::Leaf;
use crate::trace::{Sight, Stop, StopKind};
use crate::world::Exposure;

/// No more bytes behind one pointer to the stack or the heap are compared at a call.
const MOST_EXPOSED: u64 = 256;
/// Only so many of the objects that earlier callees may have kept are compared again.
const MOST_KEPT: usize = 4;

impl<'a> Machine<'_, 'a> {
    /// Notes a stop at which no memory can be seen, and gives its number.
    pub(super) fn stop(
        &mut self,
        frame: &Frame<'_, 'a>,
        id: InstructionId,
        kind: StopKind,
        operands: &[(Type, Datum)],
    ) -> Result<usize, Halt> {
        self.stop_in_sight(frame, id, kind, operands, Sight::default())
    }

    pub(super) fn stop_in_sight(
        &mut self,
        frame: &Frame<'_, 'a>,
        id: InstructionId,
        kind: StopKind,
        operands: &[(Type, Datum)],
        sight: Sight,
    ) -> Result<usize, Halt> {
        let mut values = SmallVec::new();
        for (operand, &(ty, value)) in (0..).zip(operands) {
            match Leaf::of_scalar(ty, self.pair.space.pointer_bits) {
                Some(leaf) => values.push((operand, leaf, value)),
                None => {
                    let shape = frame.program.target.shape(ty)?;
                    let leaves = shape.iter().enumerate();
                    values.extend(
                        leaves.map(|(at, &leaf)| (operand, leaf, self.lists.leaf(value, at))),
                    );
                    self.burn(shape.len() as u64)?;
                }
            }
        }
        let (dirty, words) = (&mut self.memory.dirty, &self.memory.words);
        dirty.sort_unstable();
        dirty.dedup();
        self.run.journal.extend(dirty.drain(..).map(|key| (key, words[&key])));
        let (index, program, journal) =
            (self.run.stops.len(), frame.program.clone(), self.run.journal.len());
        self.run.stops.push(Stop {
            kind,
            values,
            program,
            id,
            sight,
            journal,
            exposed: SmallVec::new(),
        });
        if !self.explores {
            let exposures = self.world.exposed.get(index).into_iter().flatten();
            self.run.stops[index].exposed = exposures.map(|it| self.contents(it)).collect();
        }
        self.debug_stop(id);
        match kind {
            StopKind::Return => Ok(index),
            _ if index + 1 >= self.stop_limit => Err(Halt::Ended),
            _ => Ok(index),
        }
    }

    /// What a callee can read of shared memory.
    pub(super) fn sight_of(
        &mut self,
        call: &Instruction,
        facts: &Facts,
        arguments: &[(Type, Datum)],
    ) -> Sight {
        let is_restricted = self.note_alias_claims(call);
        let reads = |&index: &usize| {
            let parameter = facts.parameter(index);
            let is_unread =
                facts.ignores_arguments || parameter.write_only || parameter.overwritten > 0;
            arguments[index].0.is_pointer() && (!is_unread || parameter.copied.is_some())
        };
        let operands =
            (0..arguments.len().min(64)).filter(reads).fold(0, |all, index| all | 1 << index);
        Sight { sees_all: !facts.ignores_other_memory && !is_restricted, operands }
    }

    /// Settles, in the first run, what the call that was the last stop could read of the stack and
    /// the heap: what it was passed, and what earlier callees may have kept.
    pub(super) fn expose(&mut self, facts: &Facts, arguments: &[(Type, Datum)]) {
        let (space, stop) = (self.pair.space, self.run.stops.len() - 1);
        let Sight { sees_all, operands } = self.run.stops[stop].sight;
        let local = |address: u64| match space.object(address) {
            Object::Local(index) => self.memory.locals.get(index).filter(|local| !local.is_dead),
            _ => None,
        };
        self.kept.retain(|&(_, address, lifetime)| {
            local(address).is_some_and(|it| it.lifetime == lifetime)
        });
        let is_passed =
            |address: u64| arguments.iter().any(|it| space.base(it.1.bits) == space.base(address));
        let kept = self.kept.iter().rev().filter(|kept| sees_all && !is_passed(kept.1));
        let mut exposed: SmallVec<[Exposure; 1]> =
            kept.take(MOST_KEPT).map(|kept| kept.0).collect();
        for (operand, &(ty, pointer)) in (0u32..64).zip(arguments) {
            let Some(local) = pointer.value().filter(|_| ty.is_pointer()).and_then(local) else {
                continue;
            };
            let (parameter, offset) =
                (facts.parameter(operand as usize), space.offset(pointer.bits));
            let room = local.size.saturating_sub(offset as u64).min(MOST_EXPOSED);
            let exposure =
                Exposure { stop, operand, bytes: room.min(parameter.copied.unwrap_or(room)) };
            exposed.extend(Some(exposure).filter(|_| operands >> operand & 1 == 1));
            if !parameter.is_not_kept
                && !facts.spares_other_memory
                && self.kept.iter().all(|it| it.1 != pointer.bits)
            {
                self.kept.push((exposure, pointer.bits, local.lifetime));
            }
        }
        self.world.exposed.resize_with(stop, SmallVec::new);
        self.world.exposed.push(exposed);
    }

    fn contents(&self, exposure: &Exposure) -> (u64, Vec<Datum>) {
        let values = self.run.stops.get(exposure.stop).into_iter().flat_map(|stop| &stop.values);
        let pointer = values.into_iter().find(|value| value.0 == exposure.operand);
        let Some(address) = pointer.and_then(|value| value.2.value()) else {
            return (0, Vec::new());
        };
        let step = u64::from(self.pair.space.word_bits() / 8);
        let word = |offset: u64| match self
            .peek(address + offset, (exposure.bytes - offset).min(step) as u32)
        {
            Peek::Value(datum) => datum,
            Peek::Garbage | Peek::Unreadable => Datum::UNKNOWN,
        };
        (address, (0..exposure.bytes).step_by(step as usize).map(word).collect())
    }

    /// Makes a stop of an atomic access that another thread could tell from a plain one.
    #[inline]
    pub(super) fn synchronise(
        &mut self,
        frame: &Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
        pointer: &[(Type, Datum)],
    ) -> Result<(), Halt> {
        let Some(memory) = instruction.memory().filter(|memory| memory.ordering.is_some()) else {
            return Ok(());
        };
        let guarantees = |ordering: Option<K>| match ordering {
            Some(K::Monotonic) => 0b0001,
            Some(K::Acquire) => 0b0011,
            Some(K::Release) => 0b0101,
            Some(K::AcqRel) => 0b0111,
            Some(K::SeqCst) => 0b1111,
            _ => 0,
        };
        let guarantees = guarantees(memory.ordering) | guarantees(memory.failure_ordering) << 4;
        let is_private = |&(_, pointer): &(Type, Datum)| match self.pair.space.object(pointer.bits)
        {
            Object::Global(index) => self.pair.is_constant(index),
            object => matches!(object, Object::Local(_)),
        };
        if guarantees != 0 && !pointer.iter().any(is_private) {
            self.stop(frame, id, StopKind::Atomic(guarantees), pointer)?;
        }
        Ok(())
    }
}
