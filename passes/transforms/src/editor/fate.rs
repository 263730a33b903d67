//! What becomes of a record when the code under it changes. `<naive>` is looked at only here.

use std::fmt::{self, Display};

use irlens_ir::{
    BlockId, Expression, Function, InstructionId, Operand, Record, RecordKind, Type, Value, dwarf,
};

use super::{Editor, Position};
use crate::salvage::{self, Formula, Salvager};

/// The care that a pass leaves out under `<naive>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naive {
    /// A declare's expression is copied to the stored value without being read.
    CopyExpression,
    /// Every record of a sunk instruction is cloned, newest first.
    CloneAll,
    /// A record whose value goes is ended.
    NoSalvage,
    /// A record keeps naming a value that no longer reaches it.
    LeaveInPlace,
}

/// Says what would go wrong if a record were left alone. It is called only for a preview.
pub type Why<'a> = &'a dyn Fn(&Function) -> String;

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

    /// Says in the preview what became of a record. With `hazard`, that is a `dbg-hazard` too.
    pub fn explain(&self, record: InstructionId, hazard: Option<Why<'_>>, fate: impl Display) {
        if let Some(journal) = &self.journal {
            journal.borrow_mut().add(record, hazard.map(|why| why(self)), fate.to_string());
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

    /// Settles every record of `id`, which is about to go or to take another value.
    pub fn release_records(&mut self, id: InstructionId, why: Why<'_>) {
        for record in self.debug_users(id) {
            self.salvage_record(record, id.into(), why);
        }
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
                Some(salvaged) => {
                    self.salvages[id] += 1;
                    self.set_record(id, salvaged);
                    let fate = format_args!("salvaged from {}", self.locations(id));
                    self.explain(id, Some(why), fate);
                }
                None => self.give_up(id, value, why),
            }
        }
    }

    fn give_up(&mut self, id: InstructionId, lost: Value, why: Why<'_>) {
        let is_value = self.record(id).locations.iter().any(|location| location.value == lost);
        self.change_record(id, |function| salvage::end_uses(function, id, lost));
        let lost = self.display(lost);
        match (is_value, self.naive) {
            (false, _) => self.explain(id, Some(why), "keeps its value, but no place in memory"),
            (_, Some(Naive::NoSalvage)) => self.explain(id, Some(why), "ended without a salvage"),
            _ => self.explain(id, Some(why), format_args!("ended, `{lost}` cannot be recomputed")),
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
        self.explain(id, Some(why), format_args!("rebuilt from {}", self.locations(id)));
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
                self.explain(id, Some(why), "left as it is");
            }
            Some(new) => {
                self.repoint_record(id, old, new);
                self.explain(id, Some(why), format_args!("now names `{}`", self.display(new)));
            }
            None => {
                self.change_record(id, |function| salvage::end_uses(function, id, old));
                let block = self.display(self.home(id).into());
                self.explain(
                    id,
                    Some(why),
                    format_args!("ended, no single value reaches `{block}`"),
                );
            }
        }
    }

    /// Like `redirect_record` with nothing that reaches, but first tries the operands of `old`.
    /// The caller must then settle the record for those.
    pub fn strand_record(&mut self, id: InstructionId, old: Value, why: Why<'_>) {
        let may_salvage = self.naive.is_none() && self.salvages[id] < MOST_SALVAGES;
        match may_salvage.then(|| self.salvager().salvage(self.record(id), old)).flatten() {
            Some(salvaged) => {
                self.salvages[id] += 1;
                self.set_record(id, salvaged);
                self.explain(id, Some(why), format_args!("salvaged from {}", self.locations(id)));
            }
            None => self.redirect_record(id, old, None, why),
        }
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
        self.place(id, position);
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
            let why = |function: &Function| sinking_hazard(function, id, target, standing);
            self.salvage_record(record, id.into(), &why);
            if let Some(journal) = self.journal.as_ref().filter(|_| is_cloned) {
                let more = format!(", and cloned into `{}`", self.display(target.into()));
                journal.borrow_mut().extend(record, &more);
            }
        }
    }

    /// Whether the variable of `declare` can be described by the values of type `stored` that go
    /// into its slot, or else why not.
    pub fn check_promotion(&self, declare: &Record, stored: Type) -> Result<(), &'static str> {
        let (size, wanted) = (self.layout.size(stored), self.salvager().variable_bits(declare));
        let bits = size.map(|bytes| bytes * 8).zip(wanted);
        let covers = bits.is_none_or(|(stored, wanted)| stored >= wanted);
        match declare.expression.without_fragment() {
            _ if self.naive == Some(Naive::CopyExpression) && covers => Ok(()),
            [dwarf::OP_DEREF] if self.naive.is_none() => Ok(()),
            [dwarf::OP_DEREF, _, ..] if self.naive.is_none() => {
                Err("the operations after its `DW_OP_deref` apply to an address, not to a value")
            }
            _ if !covers => Err("a store to its slot does not cover it"),
            [] if self.layout.data.big_endian && bits.is_some_and(|bits| bits.0 > bits.1) => {
                Err("it is the high part of what its slot holds")
            }
            [] => Ok(()),
            _ => Err("its expression applies to the address of its slot, not to a value"),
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

/// How a record stands to the place that its value sinks to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stranded {
    /// It is the last assignment of its variable on every path there.
    Latest,
    /// Another assignment of the same bits may come between.
    Overtaken,
    /// It is not on the way there, is no assignment, or has a clone already.
    Aside,
}

fn sinking_hazard(
    function: &Function,
    id: InstructionId,
    target: BlockId,
    standing: Stranded,
) -> String {
    let (value, target) = (function.display(id.into()), function.display(target.into()));
    let order = match standing {
        Stranded::Overtaken => ", and a clone there could undo a later assignment",
        _ => "",
    };
    format!("`{value}` sinks to `{target}` and no longer dominates this record{order}")
}
