//! Removing the old counters of a loop once the new induction variables can do their work.

use irlens_analysis::{Comparison, LoopId};
use irlens_ir::{InstructionId, Opcode, Value};
use rustc_hash::FxHashSet;

use super::exit_tests::Rewrite;
use super::{StrengthReducer, shift_from};
use crate::editor::{Position, Use};
use crate::loops::incoming_from;

/// A counter with its increment, and all that only truncates it or adds a constant.
struct Family {
    /// The phi comes first.
    members: Vec<InstructionId>,
    /// Each use of a member by something else.
    uses: Vec<(InstructionId, Use)>,
}

impl StrengthReducer<'_, '_> {
    /// The header's phis that are affine in the loop.
    pub(super) fn counters(&self, id: LoopId) -> Vec<InstructionId> {
        let phis = self.editor.phis(self.flow.loops.header(id));
        let counts = |&phi: &InstructionId| {
            self.evolution.of(phi).is_some_and(|form| self.recurrence(form, id).is_some())
        };
        phis.filter(counts).collect()
    }

    /// Whether something needs the counter itself: neither a multiple of it nor a trip count would do.
    pub(super) fn is_needed_as_index(&self, id: LoopId, phi: InstructionId) -> bool {
        let editor = &*self.editor;
        let is_fixed = |value: Value, user: InstructionId| {
            let form = self.evolution.value(editor, value, editor.home(user));
            form.is_some_and(|form| form.is_invariant(editor, &self.flow.loops, id))
        };
        let needs_it = |&(_, at): &(InstructionId, Use)| match Comparison::of(editor, at.user) {
            Some(_) => !is_fixed(editor[at.user].operand(1 - at.index), at.user),
            None => self.form(at.user).is_none_or(|form| self.recurrence(&form, id).is_none()),
        };
        editor[phi].ty.is_int() && self.family(id, phi).uses.iter().any(needs_it)
    }

    fn family(&self, id: LoopId, phi: InstructionId) -> Family {
        let editor = &*self.editor;
        let next = incoming_from(editor, phi, self.latch(id));
        let is_relative = |user: InstructionId| {
            let forms = self.evolution.of(phi).zip(self.evolution.of(user));
            editor[user].opcode != Opcode::Phi
                && (next == user.into()
                    || forms.is_some_and(|(own, it)| shift_from(own, it).is_some()))
        };
        let mut family = Family { members: vec![phi], uses: Vec::new() };
        let (mut seen, mut visited) = (FxHashSet::from_iter([phi]), 0);
        while let Some(&member) = family.members.get(visited) {
            for at in editor.uses(member).filter(|at| at.user != phi) {
                if !is_relative(at.user) {
                    family.uses.push((member, at));
                } else if seen.insert(at.user) {
                    family.members.push(at.user);
                }
            }
            visited += 1;
        }
        family
    }

    pub(super) fn retire_counters(&mut self, id: LoopId, counters: &[InstructionId]) {
        if counters.is_empty() {
            let header = self.header_name(id);
            return self
                .editor
                .note(format_args!("loop `{header}` has no counter with a fixed step"));
        }
        // What may be left dead is erased last, lest a counter go before its records are rebuilt.
        let (mut retired, mut kept, mut leftovers) = (Vec::new(), Vec::new(), Vec::new());
        for &phi in counters {
            if self.editor.block_of(phi).is_none() {
                continue;
            }
            let (family, name) =
                (self.family(id, phi), self.editor.display(phi.into()).to_string());
            let users = family.uses.iter().map(|(_, at)| &at.user);
            let touched =
                users.filter(|&&it| self.editor[it].opcode == Opcode::ICmp).chain(&family.members);
            let operands: Vec<Value> = touched.flat_map(|&it| self.editor[it].values()).collect();
            match self.release(id, &family) {
                Ok(()) => {
                    leftovers.extend(operands.into_iter().filter_map(Value::instruction));
                    self.editor.note(format_args!("counter `{name}` is removed"));
                    retired.push(phi);
                }
                Err(user) => {
                    let (opcode, block) = (self.editor[user].opcode, self.editor.home(user));
                    let block = self.editor.display(block.into());
                    self.editor.note(format_args!(
                        "counter `{name}` stays: the `{opcode}` in `{block}` needs it"
                    ));
                    kept.push(phi);
                }
            }
        }
        for phi in retired {
            let Family { mut members, uses } = self.family(id, phi);
            debug_assert!(uses.is_empty());
            members.swap_remove(0);
            self.editor.erase_all(&members);
            self.rebuild_records(id, phi, &kept);
            self.editor.erase_all(&[phi]);
        }
        self.editor.erase_dead(leftovers);
    }

    /// Takes every use from a family, or changes nothing and returns a user that needs it.
    fn release(&mut self, id: LoopId, family: &Family) -> Result<(), InstructionId> {
        let stand_in = |member: InstructionId| {
            let form = self.evolution.of(member).filter(|_| self.editor[member].ty.is_int())?;
            self.inductions[id].iter().find_map(|it| Some((it.phi, shift_from(&it.form, form)?)))
        };
        let mut tests: Vec<(InstructionId, Rewrite)> = Vec::new();
        let mut truncated: Vec<(InstructionId, (InstructionId, i64))> = Vec::new();
        let mut is_counted = false;
        for &(member, Use { user, .. }) in &family.uses {
            let is_test = Comparison::of(self.editor, user).is_some_and(|it| {
                let other = if it.left == member.into() { it.right } else { it.left };
                let other = other.instruction().and_then(|other| self.evolution.of(other));
                self.flow.loops.contains(id, self.editor.home(user))
                    && other.is_none_or(|other| other.innermost_loop() != Some(id))
                    && it.left != it.right
            });
            if let Some(rewrite) =
                is_test.then(|| self.scaled_test(id, user, member.into())).flatten()
            {
                tests.push((user, rewrite));
            } else if let Some(stand_in) = stand_in(member) {
                truncated.push((member, stand_in));
            } else if is_test && !std::mem::replace(&mut is_counted, true) {
                tests.push((user, self.counted_test(id, user).ok_or(user)?));
            } else {
                return Err(user);
            }
        }
        for (compare, rewrite) in tests {
            self.rewrite_test(id, compare, rewrite);
        }
        truncated.dedup();
        for (member, (phi, offset)) in truncated.into_iter().rev() {
            let distance = self.number(self.editor[member].ty, offset);
            match member == family.members[0] {
                true => self.bypass(id, member, phi, distance),
                false => self.redefine(member, phi, distance),
            }
        }
        Ok(())
    }

    /// Gives the users of `counter` outside its family the low bits of `phi`, plus `distance`.
    fn bypass(&mut self, id: LoopId, counter: InstructionId, phi: InstructionId, distance: Value) {
        // The new induction variables are the last phis of the header.
        let last_phi = self.inductions[id].last().map_or(phi, |last| last.phi);
        let stand_in = self.shifted(phi, distance, Position::After(last_phi));
        for (member, at) in self.family(id, counter).uses {
            if member == counter {
                self.editor.set_operand(at.user, at.index, stand_in);
            }
        }
    }
}
