//! Whether the two versions do the same: their stops, and the memory that can be seen at each.

use std::collections::BTreeSet;
use std::rc::Rc;

use irlens_debuginfo::mask;
use irlens_ir::{AttributeSlot, Code, InstructionId, Keyword, Opcode};

use super::library::is_same_order;
use super::memory::{Discrepancy, SharedMemory};
use super::runs::{BEHAVIOUR, Mismatch, Runs};
use super::wording::{Words, describe_halt};
use crate::address::Object;
use crate::datum::Datum;
use crate::finding::{Cause, Counterexample, Difference, Evidence, Finding, Visit};
use crate::halt::{Halt, MISALIGNED_ACCESS, NULL_ACCESS, OUTSIDE_ACCESS};
use crate::origin::Term;
use crate::program::Program;
use crate::shape::{Class, Leaf};
use crate::trace::{Run, Stop, StopKind};
use crate::verdict::Gap;

/// How a comparison of two runs ended. There is no way to end one early without a finding or a gap.
pub enum Ending {
    /// All the stops that the second version had to match are the same.
    Same,
    Differs(Box<Mismatch>),
    /// The second version has an unknown value where the first has a known one. Runs in which
    /// `undef` has a value may tell.
    Undecided(Gap),
    GaveUp(Gap),
}

/// What is wrong with a pair of stops, if they are not the same.
pub(super) enum Objection {
    Differs(Cause, Option<u64>),
    Says(Cause, Box<Difference>, Option<u64>),
    Undecided,
    /// They differ in a way that a correct pass can bring about.
    CannotTell(&'static str),
}

impl<'r, 'a> Runs<'r, 'a> {
    /// How many of the first `binding` stops both runs share, and why no more.
    pub fn align(&self, binding: usize) -> (usize, Ending) {
        let (mut memory, mut undecided) = (SharedMemory::default(), None);
        for (index, old) in self.before.stops.iter().take(binding).enumerate() {
            let Some(new) = self.after.stops.get(index) else {
                return (index, undecided.map_or_else(|| self.ended_early(old), Ending::Undecided));
            };
            let place = (&new.program, new.id);
            let texts = || (self.words(self.before).stop(old), self.words(self.after).stop(new));
            let gap = |reason: String| self.gap(reason, old, Some(place));
            let objection = self
                .match_output(index)
                .unwrap_or_else(|| self.match_stops(old, new))
                .and_then(|()| self.match_memory(&mut memory, old, new));
            let ending = match objection {
                Ok(()) => continue,
                Err(Objection::Undecided) => {
                    let reason = || {
                        format!("what `{}` gets in the new version is not known exactly", texts().1)
                    };
                    undecided.get_or_insert_with(|| gap(reason()));
                    continue;
                }
                Err(Objection::CannotTell(why)) => {
                    let (before, after) = texts();
                    Ending::GaveUp(gap(format!("`{before}` becomes `{after}`, and {why}")))
                }
                Err(Objection::Differs(cause, truth)) => {
                    let (before, after) = texts();
                    self.differs(Difference::Stop { before, after }, cause, truth, old, place)
                }
                Err(Objection::Says(cause, difference, truth)) => {
                    self.differs(*difference, cause, truth, old, place)
                }
            };
            return (index, ending);
        }
        let ending =
            undecided.map(Ending::Undecided).or_else(|| self.reservation().map(Ending::GaveUp));
        (binding, ending.unwrap_or(Ending::Same))
    }

    fn words(&self, run: &'r Run<'a>) -> Words<'r, 'a> {
        Words { pair: self.pair, world: self.world, run }
    }

    /// The second version did not come to the stop `old`.
    fn ended_early(&self, old: &Stop<'a>) -> Ending {
        let before = self.words(self.before).stop(old);
        let place = self.after.position.as_ref().map(|(program, id)| (program, *id));
        match (self.after.halt, place) {
            (Some(Halt::Undefined(what, _)), Some(place))
                if !is_optional(old) || what == MISALIGNED_ACCESS =>
            {
                let is_access = [NULL_ACCESS, OUTSIDE_ACCESS].contains(&what);
                let cause =
                    if is_access { Cause::NewInvalidAccess } else { Cause::NewUndefinedBehaviour };
                self.differs(Difference::Undefined { what, before }, cause, None, old, place)
            }
            // Its own attributes can rule the arguments out before it starts.
            (Some(Halt::Undefined(what, _)), None) if !is_optional(old) => {
                let subject = &self.pair.after.subject;
                let first = subject.function.all_instructions().next().unwrap_or(old.id);
                self.differs(
                    Difference::Undefined { what, before },
                    Cause::NewUndefinedBehaviour,
                    None,
                    old,
                    (subject, first),
                )
            }
            (halt, _) => {
                let why = match self.after.is_complete() {
                    true => "it ends".to_owned(),
                    false => describe_halt(self.after),
                };
                let gap = self.gap(
                    format!("the new version does not come to `{before}`: {why}"),
                    old,
                    place,
                );
                if matches!(halt, Some(Halt::Open(_))) {
                    Ending::Undecided(gap)
                } else {
                    Ending::GaveUp(gap)
                }
            }
        }
    }

    fn gap(
        &self,
        reason: String,
        old: &Stop<'a>,
        place: Option<(&Rc<Program<'a>>, InstructionId)>,
    ) -> Gap {
        let span = place.and_then(|(program, id)| self.pair.after.span_of(program, id));
        Gap { reason, before_span: self.pair.before.span_of(&old.program, old.id), span }
    }

    fn differs(
        &self,
        difference: Difference,
        cause: Cause,
        truth: Option<u64>,
        old: &Stop<'a>,
        place: (&Rc<Program<'a>>, InstructionId),
    ) -> Ending {
        let Gap { before_span, span, .. } = self.gap(String::new(), old, Some(place));
        let visit = Visit { span, time: Some(self.words(self.before).time_of(old)) };
        let finding = Finding {
            code: Code::BehaviourDiffers,
            cause,
            variable: None,
            evidence: Evidence { counterexample: Counterexample::default(), difference, visit },
            span: span.unwrap_or(self.pair.after.subject.function.name_span),
            before_span,
            truth_span: None,
        };
        Ending::Differs(Box::new(Mismatch { key: BEHAVIOUR, finding, truth, is_at_stop: true }))
    }

    fn match_stops(&self, old: &Stop<'a>, new: &Stop<'a>) -> Result<(), Objection> {
        use StopKind::*;
        let differs = |cause: Cause, truth: Option<u64>| match is_optional(old) || is_optional(new)
        {
            true => Objection::CannotTell("what that call does is not modelled"),
            false => Objection::Differs(cause, truth),
        };
        let cause = match (old.kind, new.kind) {
            (Call { target, keeps_arguments, .. }, Call { target: new_target, .. }) => {
                if target != new_target && self.is_same(target, new_target) {
                    return Err(Objection::CannotTell("the one callee may stand for the other"));
                } else if target != new_target {
                    return Err(differs(Cause::DifferentCall, None));
                } else if !keeps_arguments {
                    return Err(Objection::CannotTell("the callee has other parameters"));
                }
                self.match_conventions(target, old, new)?;
                self.match_claims(target, old, new)?;
                Cause::DifferentArgument
            }
            (Return, Return) => Cause::DifferentResult,
            (Atomic(had), Atomic(has)) if had & !has == 0 => Cause::DifferentArgument,
            (Atomic(_), _)
                if old.program.function[old.id].opcode != Opcode::Fence
                    && self.is_on_given_memory(old) =>
            {
                return Err(differs(Cause::WeakerOrdering, None));
            }
            (Atomic(_), _) | (_, Atomic(_)) => {
                return Err(Objection::CannotTell("other threads are not modelled"));
            }
            (old, new) if old == new => Cause::DifferentVolatileAccess,
            (Endless, _) | (_, Endless) => return Err(differs(Cause::DifferentEnding, None)),
            _ => return Err(differs(Cause::DifferentCall, None)),
        };
        let outline = |value: &(u32, Leaf, Datum)| (value.0, value.1.width);
        if !old.values.iter().map(outline).eq(new.values.iter().map(outline)) {
            return Err(match old.kind {
                Call { .. } | Return => differs(cause, None),
                _ => Objection::CannotTell("their operands cannot be compared"),
            });
        }
        let mut result = Ok(());
        for (&(operand, leaf, was), &(_, _, is)) in old.values.iter().zip(&new.values) {
            let needed = !was.unknown & mask(leaf.width);
            if is.is_poison() && !was.is_poison() {
                match needed != 0 || !self.before.may_hide_poison {
                    true => return Err(differs(Cause::NewPoison, self.unless_local(was.bits))),
                    false => result = Err(Objection::Undecided),
                }
            } else if !self.agree(was.bits, is.bits, needed & !is.unknown)
                && !is_copied(old, operand)
                && !is_same_order(old, operand, leaf.width, [was.bits, is.bits])
                && !self.are_both_local(was.bits, is.bits)
            {
                return Err(differs(cause, self.unless_local(was.bits)));
            } else if needed & is.unknown != 0 {
                result = Err(Objection::Undecided);
            } else if leaf.class == Class::Pointer && needed != 0 && self.have_other_bases(was, is)
            {
                result = Err(Objection::CannotTell(
                    "the address is the same, but it is based on another pointer",
                ));
            }
        }
        let freed = |run: &Run<'_>| BTreeSet::from_iter(run.memory.freed.iter().copied());
        if old.kind == Return && freed(self.before) != freed(self.after) {
            return Err(Objection::CannotTell(
                "the versions do not free the same of what they were given",
            ));
        }
        result
    }

    /// Whether two equal pointers come from different inputs, and so may differ in provenance.
    fn have_other_bases(&self, old: Datum, new: Datum) -> bool {
        let base = |pointer: Datum| {
            let mut origin = pointer.origin;
            loop {
                match self.world.term_of(origin)? {
                    Term::Operation { operands, .. } => origin = operands[0].1,
                    Term::Input(index) => {
                        return Some(index).filter(|&it| {
                            self.world.inputs[it as usize].leaf.class == Class::Pointer
                        });
                    }
                }
            }
        };
        self.pair.space.object(old.bits) == Object::MadeUp
            && base(old).zip(base(new)).is_some_and(|(old, new)| old != new)
    }

    /// A call is undefined unless it has the convention of its callee. A pass can change that only
    /// for a callee that the module defines.
    fn match_conventions(
        &self,
        target: u64,
        old: &Stop<'a>,
        new: &Stop<'a>,
    ) -> Result<(), Objection> {
        let global = match self.pair.space.object(target) {
            Object::Global(index) => self.pair.global(index),
            _ => None,
        };
        let [(had, was_needed), (has, is_needed)] = [old, new].map(|stop| {
            let callee = global.as_ref().and_then(|it| it.versions[stop.program.which as usize]);
            let used = stop.program.function[stop.id].call().map(|it| it.attributes.convention());
            (used, callee.map(|it| it.attributes.convention()))
        });
        let callee = global.as_deref().map(|global| self.pair.callee(global));
        let is_defined = callee.is_some_and(|it| it.is_defined);
        let needed = if is_defined { is_needed.or(had) } else { had };
        let is_numbered = [has, needed].iter().flatten().any(|it| it.1.is_some());
        // The library's functions have conventions that are the same as C's.
        if has == needed || was_needed.or(had) != had || callee.is_some_and(|it| it.is_library) {
            Ok(())
        } else if is_numbered || has == is_needed {
            Err(Objection::CannotTell("the calling convention may not be the callee's any more"))
        } else {
            let what = "calls a function by the wrong calling convention";
            let difference =
                Difference::Undefined { what, before: self.words(self.before).stop(old) };
            Err(Objection::Says(Cause::NewUndefinedBehaviour, Box::new(difference), None))
        }
    }

    /// Nothing is known of a declared callee but what the first version says.
    fn match_claims(&self, target: u64, old: &Stop<'a>, new: &Stop<'a>) -> Result<(), Objection> {
        let facts = new.program.facts_of_call(new.id).zip(old.program.facts_of_call(old.id));
        let Some(word) = facts.and_then(|(new, old)| new.claim_beyond(old)) else { return Ok(()) };
        let Object::Global(index) = self.pair.space.object(target) else { return Ok(()) };
        let is_known = self.pair.global(index).is_none_or(|global| {
            let callee = self.pair.callee(&global);
            // A call that was indirect now has what the first version declares of its callee.
            let is_declared =
                facts.is_some_and(|(new, _)| new.claim_beyond(&callee.facts[0]).is_none());
            callee.is_defined || callee.is_library || is_declared
        });
        // An inliner hands what was said of a call on to the calls inside.
        if is_known || !Rc::ptr_eq(&old.program, &self.pair.before.subject) {
            return Ok(());
        }
        let at = self.words(self.after).stop(new);
        Err(Objection::Says(Cause::UnfoundedClaim, Box::new(Difference::Claim { at, word }), None))
    }

    fn match_memory(
        &self,
        memory: &mut SharedMemory,
        old: &Stop<'a>,
        new: &Stop<'a>,
    ) -> Result<(), Objection> {
        let (address, was, is) = match self.compare_memory(memory, old, new) {
            None => return Ok(()),
            Some(Discrepancy::Undecided) => return Err(Objection::Undecided),
            Some(Discrepancy::Differs(address, was, is)) => (address, was, is),
        };
        let [old_words, new_words] = [self.before, self.after].map(|run| self.words(run));
        let text = |words: Words<'_, '_>, value: Datum| match value.is_poison() {
            true => "poison".to_owned(),
            false if value.bits == 0 && value.unknown as u8 == u8::MAX => "undef".to_owned(),
            false => words.word(value.bits),
        };
        let difference = Difference::Memory {
            at: (old.kind != StopKind::Return).then(|| new_words.stop(new)),
            place: old_words.address(address),
            before: was.map(|value| text(old_words, value)),
            after: is.map(|value| text(new_words, value)),
        };
        Err(Objection::Says(
            Cause::DifferentMemory,
            Box::new(difference),
            was.and_then(|it| self.unless_local(it.bits)),
        ))
    }

    fn is_on_given_memory(&self, stop: &Stop<'a>) -> bool {
        stop.values.iter().any(|value| self.pair.space.object(value.2.bits) == Object::MadeUp)
    }

    /// A call may be handed the stack slot that its own was going to be copied to. What it can read
    /// there is compared apart.
    fn are_both_local(&self, old: u64, new: u64) -> bool {
        let space = self.pair.space;
        [old, new].iter().all(|&address| matches!(space.object(address), Object::Local(_)))
            && space.offset(old) == space.offset(new)
    }
}

/// Whether an operand is passed `byval`, so that any copy of it would do.
fn is_copied(stop: &Stop<'_>, operand: u32) -> bool {
    let call = stop.program.function[stop.id].call();
    call.is_some_and(|call| {
        call.attributes.get(AttributeSlot::Parameter(operand), Keyword::Byval).is_some()
    })
}

fn is_optional(stop: &Stop<'_>) -> bool {
    matches!(stop.kind, StopKind::Call { is_optional: true, .. })
}
