//! From the records that describe a slot to records of the values that were in it.

use irlens_debuginfo::VariableId;
use irlens_ir::{BlockId, Function, InstructionId, Metadata, Record, RecordKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::slot::Slot;
use crate::editor::{Editor, Fault, HARMLESS, Position, Unpromotable, counted};

#[derive(Default)]
pub(super) struct Converter {
    /// The last phi or pad of each block that has a new phi.
    heads: FxHashMap<BlockId, Option<InstructionId>>,
}

impl Converter {
    /// Other records that name the slot are ended when it is erased.
    pub fn convert(&mut self, editor: &mut Editor<'_>, slot: &Slot) {
        let (mut declared, mut assigns) = (FxHashSet::default(), Vec::new());
        for id in editor.debug_users(slot.alloca) {
            let record = editor.record(id);
            let address = record.assignment.as_ref().and_then(|assignment| assignment.address);
            if address.is_some_and(|address| address.value == slot.alloca.into()) {
                assigns.push(id);
            } else if record.kind == RecordKind::Declare {
                if declared
                    .insert((VariableId::of(editor.module, &editor[id]), record.expression.clone()))
                {
                    self.convert_declare(editor, slot, id);
                }
                editor.erase_record(id);
            }
        }
        if !assigns.is_empty() {
            convert_assigns(editor, slot, &assigns);
        }
    }

    fn convert_declare(&mut self, editor: &mut Editor<'_>, slot: &Slot, declare: InstructionId) {
        let verdict = editor.check_promotion(editor.record(declare), slot.ty);
        for &store in &slot.stores {
            let value = verdict.is_ok().then(|| editor[store].operand(0));
            editor.insert_value_record(declare, value, Position::Before(store));
        }
        if let Err(obstacle) = verdict {
            return explain_unpromotable(editor, slot, declare, obstacle);
        }
        for &phi in &slot.phis {
            let block = editor.home(phi);
            let head = *self.heads.entry(block).or_insert_with(|| editor.last_of_head(block));
            if let Some(head) = head.filter(|_| editor.has_room(block)) {
                editor.insert_value_record(declare, Some(phi.into()), Position::After(head));
            }
        }
        let fate = std::fmt::from_fn(|out| match (slot.stores.len(), slot.phis.len()) {
            (0, _) => out.write_str("never assigned, so its declare is dropped"),
            (stores, 0) => write!(out, "given a value record at {}", counted(stores, "store")),
            (stores, phis) => {
                let (stores, phis) = (counted(stores, "store"), counted(phis, "phi"));
                write!(out, "given a value record at {stores} and {phis}")
            }
        });
        editor.explain(declare, HARMLESS, fate);
    }
}

fn explain_unpromotable(
    editor: &Editor<'_>,
    slot: &Slot,
    declare: InstructionId,
    obstacle: Unpromotable,
) {
    let reason = match obstacle {
        Unpromotable::Size => "a store to the slot does not cover the variable",
        Unpromotable::HighPart => "the variable is only the high part of what the slot holds",
        Unpromotable::Expression => "its expression computes on an address, not on a value",
    };
    let why = |function: &Function| {
        let slot = function.display(slot.alloca.into());
        let cause = format_args!("`{slot}` goes, and what was stored there is not the variable");
        Fault::WrongValue.because(cause).filter(|_| obstacle != Unpromotable::Size)
    };
    editor.explain(declare, &why, format_args!("ended, as {reason}"));
}

/// An assign carries its value, so it becomes a value record where it stands. The slot may lag
/// behind the variable once a store has been sunk or deleted, so its phis get no record.
fn convert_assigns(editor: &mut Editor<'_>, slot: &Slot, assigns: &[InstructionId]) {
    let tag = |id: InstructionId| editor[id].attachment("DIAssignID").cloned();
    let stored: FxHashMap<Metadata, Vec<InstructionId>> =
        slot.stores.iter().fold(FxHashMap::default(), |mut stored, &store| {
            stored.entry(tag(store).unwrap_or_default()).or_default().push(store);
            stored
        });
    let tag_of =
        |record: &Record| record.assignment.as_ref().map(|assignment| assignment.id.clone());
    // Each variable, with its first assign and the stores that its assigns stand for.
    let mut variables = FxHashMap::default();
    for &id in assigns {
        let entry = variables.entry(VariableId::of(editor.module, &editor[id]));
        entry.or_insert_with(|| (id, FxHashSet::default())).1.extend(tag_of(editor.record(id)));
    }
    let mut variables: Vec<(InstructionId, FxHashSet<Metadata>)> =
        variables.into_values().collect();
    variables.sort_unstable_by_key(|variable| variable.0);
    for (first, tags) in variables {
        for &store in &slot.stores {
            if editor[store].attachment("DIAssignID").is_none_or(|tag| !tags.contains(tag)) {
                let value = holds_variable(editor, slot, first).then(|| editor[store].operand(0));
                editor.insert_value_record(first, value, Position::Before(store));
            }
        }
    }
    for &id in assigns {
        let stores = tag_of(editor.record(id)).and_then(|tag| stored.get(&tag));
        let value = match stores.map(Vec::as_slice) {
            Some(&[store])
                if editor.previous_entry(id) == Some(store) && holds_variable(editor, slot, id) =>
            {
                Some(editor[store].operand(0))
            }
            _ => None,
        };
        editor.demote_assign(id, value);
        editor.explain(id, HARMLESS, "its assigns become value records");
    }
}

/// Whether what is stored to the slot is just the bits that `assign` describes.
fn holds_variable(editor: &Editor<'_>, slot: &Slot, assign: InstructionId) -> bool {
    let record = editor.record(assign);
    record.expression.without_fragment().is_empty()
        && record.assignment.as_ref().is_some_and(|assignment| assignment.expression.0.is_empty())
        && editor.check_promotion(record, slot.ty).is_ok()
}
