//! Noting how a run goes about its work, where equal results do not show that the way was allowed.

use irlens_debuginfo::{hash, mix};
use irlens_ir::{Instruction, Metadata, Opcode};

use super::calls::Call;
use super::state::Machine;
use crate::address::Object;
use crate::datum::Datum;
use crate::origin::{Origin, Term};
use crate::program::Program;
use crate::trace::{Access, MOST_READINGS, Reading, Stop, StopKind};

impl<'a> Machine<'_, 'a> {
    /// A load, a store or an atomic access.
    #[inline]
    pub(super) fn note_access(
        &mut self,
        program: &Program<'a>,
        instruction: &Instruction,
        pointer: Datum,
    ) {
        if !self.explores && !matches!(self.pair.space.object(pointer.bits), Object::Local(_)) {
            let tag = instruction.attachment("tbaa").and_then(|tag| match tag {
                Metadata::Id(id) => Some(*id),
                _ => None,
            });
            let (address, which) = (pointer.bits, program.which);
            let ty = instruction.memory().map(|it| it.ty);
            let writes = instruction.opcode != Opcode::Load;
            self.run.footprint.accesses.push(Access { address, ty, writes, which, tag });
        }
    }

    /// A `freeze` that had a choice to make.
    pub(super) fn note_freeze(&mut self, operand: Datum) {
        let is_input = matches!(self.world.term_of(operand.origin), Some(Term::Input(_)));
        self.run.footprint.freezes.push(if is_input { operand.origin } else { Origin::NONE });
    }

    /// A `getelementptr` from `base` to `result`.
    #[inline]
    pub(super) fn note_step(&mut self, base: Datum, result: Datum) {
        let space = self.pair.space;
        self.run.footprint.leaps |= base.unknown | result.unknown == 0
            && space.base(base.bits) != space.base(result.bits)
            && space.object(result.bits) != Object::None;
    }

    /// A call without side effects, whose result is made up from `key` whatever memory holds.
    pub(super) fn note_reading(&mut self, program: &Program<'a>, call: &Call<'_>, key: u64) {
        let (facts, space) = (call.facts, self.pair.space);
        if self.explores
            || facts.ignores_arguments && facts.ignores_other_memory
            || self.run.footprint.readings.len() == MOST_READINGS
        {
            return;
        }
        let is_passed = |base: u64| {
            let mut pointers = call.arguments.iter().filter(|it| it.0.is_pointer());
            !facts.ignores_arguments && pointers.any(|it| space.base(it.1.bits) == base)
        };
        let is_open = |base: u64| match space.object(base) {
            Object::Global(index) => self.pair.global(index).is_some_and(|it| !it.is_internal()),
            object => object == Object::MadeUp && !self.world.exclusive.contains(&base),
        };
        let sees_all = !facts.ignores_other_memory && call.instruction.attachments.is_empty();
        // Each version has its own addresses for the stack and the heap.
        let stable = |address: u64| match space.object(address) {
            Object::Local(_) => space.offset(address) as u64,
            _ => address,
        };
        let words = self.memory.words.iter().filter_map(|(key, word)| {
            let base = space.base(8 * key.0);
            let is_current = || self.locate(8 * key.0, 0).is_some_and(|it| it.1 == key.1);
            let initial = self.world.memory.get(key).copied().unwrap_or_default();
            let word = word.over(&initial);
            ((is_passed(base) || sees_all && is_open(base))
                && is_current()
                && (word.bits, word.present) != (initial.bits, initial.present))
                .then(|| hash((stable(8 * key.0), stable(word.bits & !word.unknown))))
        });
        let may_write = |stop: &&Stop<'_>| {
            matches!(stop.kind, StopKind::Call { is_optional: false, .. })
                && stop.program.facts_of_call(stop.id).is_some_and(|it| !it.spares_visible_memory)
        };
        let reads_shared = sees_all || call.arguments.iter().any(|it| is_open(it.1.bits));
        let writers = self.run.stops.iter().filter(|it| reads_shared && may_write(it)).count();
        let memory = mix(words.fold(0, u64::wrapping_add), writers as u64);
        let id = Some(call.id).filter(|_| program.key == self.pair.after.subject.key);
        self.run.footprint.readings.push(Reading { target: call.target, key, memory, id });
    }
}
