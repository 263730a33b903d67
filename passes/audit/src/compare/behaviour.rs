//! Whether the two versions do the same: their stops, and the memory that they leave.

use std::rc::Rc;

use irlens_debuginfo::mask;
use irlens_ir::{Code, InstructionId, Node};

use super::Words;
use super::runs::{BEHAVIOUR, Mismatch, Runs};
use crate::address::Object;
use crate::finding::{Cause, Counterexample, Difference, Evidence, Finding};
use crate::halt::{Halt, NULL_ACCESS, OUTSIDE_ACCESS};
use crate::program::Program;
use crate::shape::{Class, Leaf};
use crate::trace::{Stop, StopKind};

enum Match {
    Same,
    /// They differ in a way that a correct pass can bring about.
    Excused,
    Differs(Cause, Option<u64>),
}

impl<'a> Runs<'_, 'a> {
    /// How many of the first `binding` stops both runs share, and why no more if that is a fault.
    pub fn align(&self, binding: usize) -> (usize, Option<Mismatch>) {
        let [old_words, new_words] =
            [self.before, self.after].map(|run| Words { pair: self.pair, world: self.world, run });
        for (index, old) in self.before.stops.iter().take(binding).enumerate() {
            let Some(new) = self.after.stops.get(index) else {
                let (Some(Halt::Undefined(what, _)), Some((program, id))) =
                    (self.after.halt, &self.after.position)
                else {
                    return (index, None);
                };
                let difference = Difference::Undefined { what, before: old_words.stop(old) };
                let is_certain =
                    what != OUTSIDE_ACCESS && !self.before.has_stored_poison && !is_optional(old);
                let cause = if what == NULL_ACCESS {
                    Cause::NewInvalidAccess
                } else {
                    Cause::NewUndefinedBehaviour
                };
                return (
                    index,
                    is_certain.then(|| self.mismatch(difference, cause, None, old, (program, *id))),
                );
            };
            match self.match_stops(old, new) {
                Match::Same => {}
                Match::Excused => return (index, None),
                Match::Differs(cause, truth) => {
                    let difference = Difference::Stop {
                        before: old_words.stop(old),
                        after: new_words.stop(new),
                    };
                    return (
                        index,
                        Some(self.mismatch(difference, cause, truth, old, (&new.program, new.id))),
                    );
                }
            }
        }
        let ends = self.before.stops.last().zip(self.after.stops.last());
        let returns = ends.filter(|_| self.before.halt.is_none() && self.after.halt.is_none());
        let found = returns.and_then(|(old, new)| {
            let (address, was, is) = self.changed_memory()?;
            let (place, before, after) =
                (old_words.address(address), old_words.word(was), new_words.word(is));
            let difference = Difference::Memory { place, before, after };
            Some(self.mismatch(
                difference,
                Cause::DifferentMemory,
                self.unless_local(was),
                old,
                (&new.program, new.id),
            ))
        });
        (binding, found)
    }

    fn mismatch(
        &self,
        difference: Difference,
        cause: Cause,
        truth: Option<u64>,
        old: &Stop<'a>,
        (program, id): (&Rc<Program<'a>>, InstructionId),
    ) -> Mismatch {
        let finding = Finding {
            code: Code::BehaviourDiffers,
            evidence: Evidence { counterexample: Counterexample::default(), difference },
            variable: None,
            span: self
                .pair
                .after
                .span_of(program, id)
                .unwrap_or(self.pair.after.subject.function.name_span),
            before_span: self.pair.before.span_of(&old.program, old.id),
            truth_span: None,
            cause,
        };
        Mismatch { key: BEHAVIOUR, finding, truth, is_at_stop: true }
    }

    fn match_stops(&self, old: &Stop<'a>, new: &Stop<'a>) -> Match {
        let differs = |cause, truth| match is_optional(old) || is_optional(new) {
            true => Match::Excused,
            false => Match::Differs(cause, truth),
        };
        let (mut cause, mut may_drop) = (Cause::DifferentVolatileAccess, false);
        match (old.kind, new.kind) {
            (
                StopKind::Call { target, is_output, keeps_arguments, is_defined, .. },
                StopKind::Call { target: new_target, is_output: is_still_output, .. },
            ) => match target == new_target {
                // Only the source position tells a rewritten call from the next one.
                false if is_output && is_still_output && self.is_same_site(old, new) => {
                    return Match::Same;
                }
                false if !self.is_same(target, new_target) => {
                    return differs(Cause::DifferentCall, None);
                }
                false => return Match::Excused,
                true if !keeps_arguments => return Match::Same,
                true => {
                    (cause, may_drop) =
                        (Cause::DifferentArgument, is_defined && self.pair.interprocedural)
                }
            },
            (StopKind::Return, StopKind::Return) => {
                let subject = &self.pair.before.subject.function.header;
                (cause, may_drop) = (
                    Cause::DifferentResult,
                    self.pair.interprocedural && crate::pair::is_internal(subject),
                );
            }
            // Traps are merged and moved, and a call that is known to fail becomes one.
            (StopKind::Trap, StopKind::Call { .. }) | (StopKind::Call { .. }, StopKind::Trap) => {
                return Match::Excused;
            }
            (old, new) if old == new => {}
            _ => return differs(Cause::DifferentCall, None),
        }
        let outline = |value: &(u32, Leaf, _)| (value.0, value.1.width);
        if !old.values.iter().map(outline).eq(new.values.iter().map(outline)) {
            return if old.kind == StopKind::Return { Match::Same } else { Match::Excused };
        }
        for (&(operand, leaf, was), &(_, _, is)) in old.values.iter().zip(&new.values) {
            // LLVM spreads fast-math flags from one operation to its neighbours.
            let is_float = leaf.class == Class::Float;
            let is_dropped = is.is_poison()
                && was.value().is_some()
                && !may_drop
                && !is_float
                && !self.before.has_stored_poison;
            let known = !(was.unknown | is.unknown) & mask(leaf.width);
            let is_free = || {
                self.is_copied(old, operand)
                    || self.are_both_local(was.bits, is.bits)
                    || is_float && self.may_reorder_floats()
            };
            if (is_dropped || !self.agree(was.bits, is.bits, known)) && !is_free() {
                return differs(
                    if is_dropped { Cause::NewPoison } else { cause },
                    self.unless_local(was.bits),
                );
            }
        }
        Match::Same
    }

    /// A call may be handed the stack slot that its own was going to be copied to.
    fn are_both_local(&self, old: u64, new: u64) -> bool {
        let space = self.pair.space;
        [old, new].iter().all(|&address| matches!(space.object(address), Object::Local(_)))
            && space.offset(old) == space.offset(new)
    }

    /// A loop's hint to vectorise it also lets its sums be reordered.
    fn may_reorder_floats(&self) -> bool {
        let (module, function) =
            (self.pair.before.target.module, &self.pair.before.subject.function);
        let loops = function
            .all_instructions()
            .filter_map(|id| module.node(function[id].attachment("llvm.loop")?));
        let mut hints = loops
            .flat_map(Node::elements)
            .filter_map(|hint| module.node(hint)?.elements().next()?.as_str());
        hints.any(|hint| hint.starts_with("llvm.loop.vectorize"))
    }

    fn is_same_site(&self, old: &Stop<'a>, new: &Stop<'a>) -> bool {
        let [old, new] = [old, new].map(|stop| stop.program.variables().scopes.site(stop.id));
        old.position == new.position
    }

    /// Whether an operand is passed `byval`, so that any copy of it would do.
    fn is_copied(&self, stop: &Stop<'a>, operand: u32) -> bool {
        let slot = irlens_ir::AttributeSlot::Parameter(operand);
        stop.program.function[stop.id]
            .call()
            .is_some_and(|call| call.attributes.get(slot, irlens_ir::Keyword::Byval).is_some())
    }

    /// The lowest address at which the runs leave different values, and those values.
    fn changed_memory(&self) -> Option<(u64, u64, u64)> {
        let space = self.pair.space;
        let is_visible = |&index: &u64| {
            let base = space.base(8 * index);
            let is_gone =
                [&self.before.memory.freed, &self.after.memory.freed, &self.world.private];
            match space.object(base) {
                Object::MadeUp => !is_gone.iter().any(|objects| objects.contains(&base)),
                Object::Global(index) => self
                    .pair
                    .global(index)
                    .is_some_and(|global| !(self.pair.interprocedural && global.is_internal())),
                _ => false,
            }
        };
        let difference = |index: u64| {
            let initial = self.world.memory.get(&index).copied().unwrap_or_default();
            let [(old, old_known), (new, new_known)] = [self.before, self.after].map(|run| {
                run.memory.words.get(&index).copied().unwrap_or_default().over(&initial)
            });
            let step = space.pointer_bits;
            let differs = |&low: &u32| {
                !self.agree(old >> low, new >> low, (old_known & new_known) >> low & mask(step))
            };
            let low = (0..64).step_by(step as usize).find(differs)?;
            let kept = (old_known & new_known) >> low & mask(step);
            let skipped = kept.trailing_zeros() / 8 * 8;
            let part = |bits: u64| (bits >> low & kept) >> skipped;
            Some((8 * index + u64::from((low + skipped) / 8), part(old), part(new)))
        };
        let written = self.before.memory.words.keys().chain(self.after.memory.words.keys());
        written.copied().filter(is_visible).filter_map(difference).min()
    }
}

fn is_optional(stop: &Stop<'_>) -> bool {
    matches!(stop.kind, StopKind::Call { is_optional: true, .. })
}
