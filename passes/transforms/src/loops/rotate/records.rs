//! The records of a rotated loop: those in its header, and those that name the header's values.

use irlens_debuginfo::VariableId;
use irlens_ir::{BlockId, Fragment, Function, InstructionId, Opcode, RecordKind, Value, excerpt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Rotation, Versions, version};
use crate::editor::{Editor, Fault, HARMLESS, Position};
use crate::loops::lcssa::ExitPhis;
use crate::loops::{ControlFlow, drop_redundant};

/// So many records are searched for one that looks like a given one, or overrides it.
const MOST_COMPARED: usize = 64;

/// The records that rotation has put next to others.
#[derive(Default)]
pub(super) struct Copies {
    placed: FxHashSet<InstructionId>,
    /// Copies that say what a record at the end of the preheader said.
    look_alikes: Vec<InstructionId>,
}

/// The records between a block's last two instructions.
pub(super) fn last_records(function: &Function, block: BlockId) -> Vec<InstructionId> {
    let records =
        function.entries_reversed(block).skip(1).take_while(|&id| function[id].is_record());
    records.take(MOST_COMPARED).collect()
}

impl Copies {
    pub fn copy_to_preheader(
        &mut self,
        editor: &mut Editor<'_>,
        id: InstructionId,
        preheader: BlockId,
        first: &Versions,
        earlier: &[InstructionId],
    ) {
        // A declare or a label is said once for the whole function.
        if !editor.record(id).assigns() {
            return;
        }
        let why = |function: &Function| {
            let mut values = function[id].record()?.operands().map(|operand| operand.value);
            let named = function.display(values.find(|value| first.contains_key(value))?);
            let preheader = function.display(preheader.into());
            Fault::Undominated.because(format_args!(
                "the loop's header is copied to `{preheader}`, which runs before `{named}` exists"
            ))
        };
        let copy = editor.copy_record(id, preheader, |it| version(first, it), &why);
        self.placed.extend([id, copy]);
        let operands = |id| editor.record(id).operands().map(|operand| operand.value);
        let is_alike = |&other: &InstructionId| {
            [other, copy].iter().all(|&id| editor.record(id).kind == RecordKind::Value)
                && operands(other).eq(operands(copy))
                && editor.record(other).expression == editor.record(copy).expression
                && VariableId::of(editor.module, &editor[other])
                    == VariableId::of(editor.module, &editor[copy])
        };
        self.look_alikes.extend(earlier.iter().any(is_alike).then_some(copy));
    }

    /// Two versions of the header now lead to the body and to the exit, and a debugger gives up
    /// where locations disagree. So what the header last said is said again of the phis there.
    pub fn restate(
        &mut self,
        editor: &mut Editor<'_>,
        rotation: &Rotation,
        flow: &ControlFlow,
        exit_phis: &ExitPhis<'_>,
        current: &Versions,
        is_guarded: bool,
    ) {
        let Rotation { header, body, exit, .. } = *rotation;
        let at_exit = |id: InstructionId| Some((id.into(), exit_phis.phi_for(id, header, exit)?));
        let mut last: Versions = editor.instructions(header).filter_map(at_exit).collect();
        if flow.cfg.predecessors(exit).len() > 1 {
            last.clear();
        }
        for id in final_values(editor, header) {
            let is_local = |value: &Value| {
                value.instruction().is_some_and(|id| editor.block_of(id) == Some(header))
            };
            let values = editor.record(id).operands().map(|operand| operand.value);
            let named: Vec<Value> = values.filter(is_local).collect();
            if named.is_empty() {
                continue;
            }
            for (block, versions) in [(body, current), (exit, &last)] {
                if named.iter().all(|value| versions.contains_key(value)) {
                    let position = Position::AfterPhis(block);
                    let copy = editor.insert_copy(id, "", position, |it| version(versions, it));
                    let (block, values) = (editor.display(block.into()), editor.locations(copy));
                    editor.explain(
                        copy,
                        HARMLESS,
                        format_args!("restated in `{block}` with {values}"),
                    );
                    self.placed.insert(copy);
                } else if is_guarded || block == body {
                    let variable = editor.module.variable(&editor.record(id).variable);
                    let (name, block) =
                        (variable.map_or("", |it| it.name), editor.display(block.into()));
                    editor.note(format_args!("`{}`: has two locations on entering `{block}`, and the code needs no phi for them", excerpt(name)));
                }
            }
        }
    }

    /// Drops what the copying made redundant. Looking like an earlier record is not enough.
    pub fn drop_redundant(self, editor: &mut Editor<'_>) {
        drop_redundant(editor, &self.placed);
        for id in self.look_alikes {
            let Some(block) = editor.block_of(id) else { continue };
            let why = |function: &Function| {
                let block = function.display(block.into());
                Fault::Stale.because(format_args!(
                    "a copy of this record in `{block}` looks like a repeat that can be dropped, \
                     but another assignment comes between"
                ))
            };
            editor.keep_look_alike(id, &why);
        }
    }
}

/// The `#dbg_value` records of a block that no later one overrides in part or whole, last first.
fn final_values(editor: &Editor<'_>, block: BlockId) -> Vec<InstructionId> {
    let mut later: FxHashMap<VariableId, Vec<Fragment>> = FxHashMap::default();
    let is_final = |&id: &InstructionId| {
        let Some(variable) = VariableId::of(editor.module, &editor[id]) else { return false };
        let (record, later) = (editor.record(id), later.entry(variable).or_default());
        let is_overridden = later.len() >= MOST_COMPARED
            || later.iter().any(|other| other.overlaps(record.fragment()));
        later.push(record.fragment());
        record.kind == RecordKind::Value && !is_overridden
    };
    editor.entries_reversed(block).filter(is_final).collect()
}

impl Rotation {
    /// Settles each record outside the header that names a value of it. This goes backwards,
    /// since a record that is salvaged then names earlier values.
    pub(super) fn repair_records(
        &self,
        editor: &mut Editor<'_>,
        flow: &ControlFlow,
        exit_phis: &ExitPhis<'_>,
        copies: &Copies,
        current: &Versions,
        is_guarded: bool,
    ) {
        let ControlFlow { cfg, dominators, .. } = flow;
        let keeps_exit = !is_guarded && cfg.predecessors(self.exit).len() == 1;
        let entries = editor.entries_reversed(self.header).filter(|&id| !editor[id].is_record());
        for id in entries.collect::<Vec<InstructionId>>() {
            for record in editor.debug_users(id) {
                let block = editor.home(record);
                let is_settled_copy = block == self.preheader && copies.placed.contains(&record);
                let is_safe = block == self.header
                    || is_settled_copy
                    || !cfg.is_reachable(block)
                    || (keeps_exit && dominators.dominates(self.exit, block));
                if is_safe {
                    continue;
                }
                let in_body =
                    current.get(&id.into()).filter(|_| dominators.dominates(self.body, block));
                let reaching = exit_phis.phi_for(id, self.header, block).or(in_body.copied());
                let why = |function: &Function| {
                    let value = function.display(id.into());
                    match function[id].opcode {
                        Opcode::Phi => Fault::NextIteration.because(format_args!(
                            "the loop's header moves to its end, where `{value}` has moved on"
                        )),
                        _ => Fault::Undominated
                            .because(format_args!("`{value}` moves to the end of its loop")),
                    }
                };
                match reaching {
                    Some(_) => editor.redirect_record(record, id.into(), reaching, &why),
                    None => editor.strand_record(record, id.into(), &why),
                }
            }
        }
    }
}
