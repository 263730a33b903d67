//! What becomes of a record when the code under it changes.
//! `<naive>` is looked at only here and in `lines`.

use std::fmt::{self, Display};

use irlens_debuginfo::Redundancy;
use irlens_ir::{
    BlockId, Expression, Function, InstructionId, Operand, Record, RecordKind, Type, Value, dwarf,
};

use super::{Editor, Fault, HARMLESS, Naive, Position, Risk, Why};
use crate::salvage::{self, Formula, Salvager};

/// A record is salvaged at most this often, which keeps a long chain of dead values linear.
const MOST_SALVAGES: u8 = 32;

impl Editor<'_> {
    /// The record that `id` is.
    pub fn record(&self, id: InstructionId) -> &Record {
        self[id].record().expect("the entry is a record")
    }

    pub fn salvager(&self) -> Salvager<'_> {
        Salvager { module: self.module, layout: &self.layout, function: &self.function }
    }

    /// Says in the preview what became of a record. If `why` finds a risk and the pass is not run
    /// as `<naive>`, that is a `dbg-hazard` too.
    pub fn explain(&self, record: InstructionId, why: Why<'_>, fate: impl Display) {
        if let Some(journal) = &self.journal {
            let risk = self.naive.is_none().then(|| why(self)).flatten();
            journal.borrow_mut().add(record, risk, fate.to_string());
        }
    }

    /// Displays the values that a record names.
    pub fn locations(&self, record: InstructionId) -> impl Display {
        fmt::from_fn(move |out| {
            let mut all = self.record(record).operands().enumerate();
            all.try_for_each(|(index, location)| {
                let separator = if index == 0 { "" } else { " and " };
                write!(out, "{separator}`{}`", self.display(location.value))
            })
        })
    }

    fn change_record(&mut self, id: InstructionId, change: impl FnOnce(&mut Function)) {
        self.unregister(id);
        change(&mut self.function);
        self.register(id);
    }

    fn set_record(&mut self, id: InstructionId, record: Record) {
        self.change_record(id, |function| *function.record_mut(id) = record);
    }

    /// Points a record at `new`, which has the same value as `old` and is available at it.
    pub fn repoint_record(&mut self, id: InstructionId, old: Value, new: Value) {
        self.change_record(id, |function| {
            let operands = function.record_mut(id).operands_mut();
            operands.filter(|operand| operand.value == old).for_each(|operand| operand.set(new));
        });
    }

    /// Erases a record that says nothing new, or whose work other records now do.
    pub fn erase_record(&mut self, id: InstructionId) {
        debug_assert!(self[id].is_record());
        self.remove(id);
    }

    /// Erases a record that the pass has made redundant, and adds that to what became of it.
    pub fn drop_redundant_record(&mut self, id: InstructionId, redundancy: Redundancy) {
        if let Some(journal) = &self.journal {
            let mut journal = journal.borrow_mut();
            let reason = match redundancy {
                Redundancy::Repeats(_) => "an earlier record says the same",
                Redundancy::OverwrittenBy(_) => {
                    journal.withdraw_loss(id);
                    "a later record replaces it at once"
                }
            };
            journal.continue_with(id, &format!("dropped, as {reason}"));
        }
        self.erase_record(id);
    }

    /// Settles every record of `id`, which is about to go or to take another value.
    ///
    /// LLVM ends a record whose value goes, which breaks nothing. So this is a hazard only in a
    /// pass whose care lies in keeping such variables.
    pub fn release_records(&mut self, id: InstructionId) {
        let loss = |function: &Function| {
            Fault::Lost.because(format_args!("`{}` is erased", function.display(id.into())))
        };
        let why: Why<'_> = if self.pitfall == Some(Naive::NoSalvage) { &loss } else { HARMLESS };
        for record in self.debug_users(id) {
            self.salvage_record(record, id.into(), why);
        }
    }

    /// Settles a record of `old`, which has been folded into `result` and is about to go.
    pub fn fold_record(&mut self, id: InstructionId, old: Value, result: Value, why: Why<'_>) {
        match self.naive {
            Some(Naive::UseResult) => self.rename_record(id, old, result, why),
            _ => self.salvage_record(id, old, why),
        }
    }

    /// Like `repoint_record`, and says so in the preview.
    pub fn rename_record(&mut self, id: InstructionId, old: Value, new: Value, why: Why<'_>) {
        self.repoint_record(id, old, new);
        self.explain(id, why, format_args!("changed to name `{}`", self.display(new)));
    }

    /// Makes a record do without `lost` and without all that has been erased: it is computed from
    /// their operands if it can be, and else ended.
    pub fn salvage_record(&mut self, id: InstructionId, lost: Value, why: Why<'_>) {
        loop {
            let is_lost = |value: &Value| {
                *value == lost || value.instruction().is_some_and(|id| self.block_of(id).is_none())
            };
            let found = self.record(id).operands().map(|operand| operand.value).find(is_lost);
            let Some(value) = found else { return };
            let may_salvage =
                self.naive != Some(Naive::NoSalvage) && self.salvages[id] < MOST_SALVAGES;
            match may_salvage.then(|| self.salvager().salvage(self.record(id), value)).flatten() {
                Some(salvaged) => self.accept_salvage(id, salvaged, why),
                None => self.give_up(id, value, why),
            }
        }
    }

    fn accept_salvage(&mut self, id: InstructionId, salvaged: Record, why: Why<'_>) {
        self.salvages[id] += 1;
        self.set_record(id, salvaged);
        let values = self.locations(id);
        self.explain(id, why, format_args!("salvaged to compute the value from {values}"));
    }

    fn give_up(&mut self, id: InstructionId, lost: Value, why: Why<'_>) {
        let is_value = self.record(id).locations.iter().any(|location| location.value == lost);
        self.change_record(id, |function| salvage::end_uses(function, id, lost));
        let lost = self.display(lost);
        match (is_value, self.naive) {
            (false, _) => self.explain(id, why, "left with its value, but no place in memory"),
            (_, Some(Naive::NoSalvage)) => self.explain(id, why, "ended without a salvage"),
            _ => self.explain(id, why, format_args!("ended, as `{lost}` cannot be recomputed")),
        }
        if let Some(journal) = &self.journal {
            journal.borrow_mut().withdraw_loss(id);
        }
    }

    /// Computes `old`, which is about to go, by `formula` in one record. The values in the formula
    /// must be available there. Returns false, with the record unchanged, if that cannot be done.
    pub fn rebuild_record(
        &mut self,
        id: InstructionId,
        old: Value,
        formula: &Formula,
        why: Why<'_>,
    ) -> bool {
        let rebuilt = self.salvager().substitute(self.record(id), old, formula);
        let Some(rebuilt) = rebuilt.filter(|_| self.naive != Some(Naive::NoSalvage)) else {
            return false;
        };
        self.set_record(id, rebuilt);
        let values = self.locations(id);
        self.explain(id, why, format_args!("rebuilt to compute the value from {values}"));
        true
    }

    /// Settles a record that `old` no longer dominates. `reaching` is the value that stands for
    /// `old` there, if a single one does.
    pub fn redirect_record(
        &mut self,
        id: InstructionId,
        old: Value,
        reaching: Option<Value>,
        why: Why<'_>,
    ) {
        match reaching {
            _ if self.naive == Some(Naive::LeaveInPlace) => {
                self.explain(id, why, "left as it is");
            }
            Some(new) => self.rename_record(id, old, new, why),
            None => {
                self.change_record(id, |function| salvage::end_uses(function, id, old));
                let block = self.display(self.home(id).into());
                self.explain(id, why, format_args!("ended, as no single value reaches `{block}`"));
            }
        }
    }

    /// Like `redirect_record` with nothing that reaches, but first tries the operands of `old`.
    /// The caller must then settle the record for those.
    pub fn strand_record(&mut self, id: InstructionId, old: Value, why: Why<'_>) {
        let may_salvage = self.naive.is_none() && self.salvages[id] < MOST_SALVAGES;
        match may_salvage.then(|| self.salvager().salvage(self.record(id), old)).flatten() {
            Some(salvaged) => self.accept_salvage(id, salvaged, why),
            None => self.redirect_record(id, old, None, why),
        }
    }

    /// Copies a record to the end of `block`, where `map` gives what stands for each value.
    pub fn copy_record(
        &mut self,
        id: InstructionId,
        block: BlockId,
        map: impl Fn(Value) -> Value,
        why: Why<'_>,
    ) -> InstructionId {
        let is_blind = self.naive == Some(Naive::LeaveInPlace);
        let map = |value: Value| if is_blind { value } else { map(value) };
        let copy = self.insert_copy(id, "", Position::End(block), map);
        self.explain_copy(copy, why);
        copy
    }

    /// Settles a copy that looks like an earlier record of its block, but is not redundant.
    pub fn keep_look_alike(&mut self, copy: InstructionId, why: Why<'_>) {
        if self.naive == Some(Naive::LeaveInPlace) {
            self.explain(copy, why, "not copied, as it looks like an earlier record");
            self.erase_record(copy);
        } else {
            self.explain_copy(copy, why);
        }
    }

    fn explain_copy(&self, copy: InstructionId, why: Why<'_>) {
        let (block, values) = (self.display(self.home(copy).into()), self.locations(copy));
        self.explain(copy, why, format_args!("copied to `{block}`, where it names {values}"));
    }

    /// Moves `id` down to `position`. `stranded` are its records that it then no longer dominates,
    /// in their order, each with whether it would still be its variable's latest assignment at
    /// `position`. They are salvaged in place, and the latest ones cloned.
    pub fn sink(
        &mut self,
        id: InstructionId,
        position: Position,
        stranded: &[(InstructionId, Stranded)],
    ) {
        let source = self.home(id);
        self.relocate(id, position);
        let (target, is_naive) = (self.home(id), self.naive == Some(Naive::CloneAll));
        let mut anchor = id;
        for &(record, standing) in stranded {
            let is_cloned = match is_naive {
                true => {
                    self.home(record) == source && self.record(record).kind == RecordKind::Value
                }
                false => standing == Stranded::Latest,
            };
            if is_cloned {
                let clone = self.insert_copy(record, "", Position::After(anchor), |value| value);
                anchor = if is_naive { id } else { clone };
            }
            let why = |function: &Function| sinking_risk(function, id, target, standing);
            if is_naive && standing != Stranded::Overtaken {
                self.explain(record, &why, "left as it is");
            } else {
                self.salvage_record(record, id.into(), &why);
            }
            if let Some(journal) = self.journal.as_ref().filter(|_| is_cloned) {
                let more = format!(", and cloned into `{}`", self.display(target.into()));
                journal.borrow_mut().extend(record, &more);
            }
        }
    }

    /// Whether the variable of `declare` can be described by the values of type `stored` that go
    /// into its slot, or else why not.
    pub fn check_promotion(&self, declare: &Record, stored: Type) -> Result<(), Unpromotable> {
        let (size, wanted) = (self.layout.size(stored), self.salvager().variable_bits(declare));
        let bits = size.map(|bytes| bytes * 8).zip(wanted);
        let covers = bits.is_none_or(|(stored, wanted)| stored >= wanted);
        match declare.expression.without_fragment() {
            // Each `DW_OP_deref` but one reads a pointer, for a declare and for a value alike.
            all @ [_, ..]
                if self.naive.is_none() && all.iter().all(|&it| it == dwarf::OP_DEREF) =>
            {
                Ok(())
            }
            _ if !covers => Err(Unpromotable::Size),
            _ if self.naive == Some(Naive::CopyExpression) => Ok(()),
            [] if self.layout.data.big_endian && bits.is_some_and(|bits| bits.0 > bits.1) => {
                Err(Unpromotable::HighPart)
            }
            [] => Ok(()),
            _ => Err(Unpromotable::Expression),
        }
    }

    /// Adds a `#dbg_value` that gives the variable of `model` a value, or ends it.
    pub fn insert_value_record(
        &mut self,
        model: InstructionId,
        value: Option<Value>,
        position: Position,
    ) {
        let id = self.function.duplicate(model, "");
        self.place(id, position);
        self.make_value_record(id, value);
    }

    /// Turns a record into a `#dbg_value` of `value`, or into a kill.
    pub fn make_value_record(&mut self, id: InstructionId, value: Option<Value>) {
        self.change_record(id, |function| {
            let record = function.record_mut(id);
            (record.kind, record.assignment) = (RecordKind::Value, None);
            match value {
                Some(value) => {
                    (record.locations, record.is_list) = ([Operand::from(value)].into(), false);
                }
                None => salvage::end_record(function, id),
            }
        });
    }

    /// Turns an assign whose memory goes into a `#dbg_value`. If it has lost its value, it gets
    /// `stored`, which its store wrote.
    pub fn demote_assign(&mut self, id: InstructionId, stored: Option<Value>) {
        let mut record =
            Record { kind: RecordKind::Value, assignment: None, ..self.record(id).clone() };
        if let Some(stored) = stored.filter(|_| self.is_kill(&record)) {
            let fragment = &record.expression.0[record.expression.without_fragment().len()..];
            record.expression = Expression::new(fragment);
            (record.locations, record.is_list) = ([Operand::from(stored)].into(), false);
        }
        self.set_record(id, record);
    }
}

/// Why the values stored to a slot are not those of a variable that is declared in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unpromotable {
    /// They are smaller than the variable, which even a naive pass sees.
    Size,
    /// The target is big-endian, and they are larger.
    HighPart,
    /// The declare computes on an address.
    Expression,
}

/// Whether a record that a sunk value leaves behind would still be current at the new place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stranded {
    /// It is the last assignment of its variable on every path there.
    Latest,
    /// Another assignment of the same bits may come between.
    Overtaken,
    /// It is not on the way there, is no assignment, or has a clone already.
    Aside,
}

fn sinking_risk(
    function: &Function,
    id: InstructionId,
    target: BlockId,
    standing: Stranded,
) -> Option<Risk> {
    let (value, target) = (function.display(id.into()), function.display(target.into()));
    match standing {
        Stranded::Overtaken => Fault::Stale.because(format_args!(
            "`{value}` moves down to `{target}`, and a record that went along could undo a later \
             assignment"
        )),
        _ => Fault::Undominated
            .because(format_args!("`{value}` moves down to `{target}`, and this record stays")),
    }
}
