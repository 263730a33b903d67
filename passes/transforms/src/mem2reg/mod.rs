//! `mem2reg`: promotes stack slots that are only loaded and stored to SSA values.
//!
//! ```text
//! %x = alloca i32
//!   #dbg_declare(ptr %x, !x, …)
//! store i32 %a, ptr %x            =>      #dbg_value(i32 %a, !x, …)
//! %v = load i32, ptr %x
//! ret i32 %v                            ret i32 %a
//! ```
//!
//! A declare becomes a value record at each store and each phi. It is ended instead where the
//! stored value is not the variable: see `Editor::check_promotion`.

mod records;
mod slot;

use cranelift_entity::SecondaryMap;
use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{BlockId, Function, InstructionId, Module, Opcode, Value};
use rustc_hash::FxHashSet;

use self::slot::Slot;
use crate::editor::{Editor, Use};
use crate::salvage::only_incoming;
use crate::ssa_updater::SsaUpdater;

pub(crate) fn may_apply(_: &Module, function: &Function) -> bool {
    let is_alloca = |&id: &InstructionId| function[id].opcode == Opcode::Alloca;
    let mut slots: FxHashSet<InstructionId> =
        function.instructions(function.entry()).filter(is_alloca).collect();
    for id in function.all_instructions() {
        if slots.is_empty() {
            return false;
        }
        for (index, value) in function[id].values().enumerate() {
            if let Some(slot) = value.instruction().filter(|slot| slots.contains(slot))
                && slot::role(function, Use { user: id, index }).is_err()
            {
                slots.remove(&slot);
            }
        }
    }
    !slots.is_empty()
}

pub(crate) fn run(editor: &mut Editor<'_>) {
    let entry = editor.entry();
    let allocas: Vec<InstructionId> =
        editor.instructions(entry).filter(|&id| editor[id].opcode == Opcode::Alloca).collect();
    if allocas.is_empty() {
        return;
    }
    let cfg = Cfg::new(editor);
    let dominators = Dominators::new(editor, &cfg);
    let mut promotion = Promotion { cfg, dominators, loaded: SecondaryMap::new() };
    let mut candidates = allocas.clone();
    // A slot whose address was kept in a promoted slot may now be promotable itself.
    while !candidates.is_empty() {
        let slots = candidates.iter().filter_map(|&alloca| Slot::of(editor, alloca).ok()).collect();
        candidates = promotion.promote(editor, slots);
        candidates.retain(|&id| {
            editor[id].opcode == Opcode::Alloca && editor.block_of(id) == Some(entry)
        });
        candidates.sort_unstable();
        candidates.dedup();
    }
    for alloca in allocas.into_iter().filter(|&alloca| editor.block_of(alloca).is_some()) {
        if let Err(reason) = Slot::of(editor, alloca) {
            editor.note(format_args!(
                "`{}` stays in memory: {reason}",
                editor.display(alloca.into())
            ));
        }
    }
}

struct Promotion {
    cfg: Cfg,
    /// Loads and stores do not move and edges do not change, so this holds throughout.
    dominators: Dominators,
    /// What each load yields, which may be another load.
    loaded: SecondaryMap<InstructionId, Option<Value>>,
}

impl Promotion {
    /// Promotes `slots` together, and returns the instructions whose results were stored in them.
    fn promote(&mut self, editor: &mut Editor<'_>, mut slots: Vec<Slot>) -> Vec<InstructionId> {
        slots.iter_mut().for_each(|slot| self.find_loaded_values(editor, slot));
        for slot in &slots {
            for &load in &slot.loads {
                let value = self.resolve(load);
                editor.replace(load, value);
            }
            slot.markers.iter().for_each(|&marker| editor.erase(marker));
        }
        let mut converter = records::Converter::default();
        slots.iter().for_each(|slot| converter.convert(editor, slot));
        let mut stored = Vec::new();
        for &store in slots.iter().flat_map(|slot| &slot.stores) {
            stored.extend(editor[store].operand(0).instruction());
            editor.erase(store);
        }
        slots.iter().for_each(|slot| editor.erase(slot.alloca));
        fold_phis(editor, slots.into_iter().flat_map(|slot| slot.phis).collect());
        stored
    }

    fn find_loaded_values(&mut self, editor: &mut Editor<'_>, slot: &mut Slot) {
        let (cfg, dominators) = (&self.cfg, &self.dominators);
        let mut accesses = [&slot.loads[..], &slot.stores].concat();
        accesses.sort_unstable_by(|&left, &right| dominators.text_order(left, right));
        let mut updater = SsaUpdater::new(editor, slot.ty, slot.alloca.into());
        let (mut exposed, mut stored) = (Vec::new(), Vec::<(BlockId, Value)>::new());
        let poison = editor.poison(slot.ty);
        for id in accesses {
            let (block, is_store) = (editor.home(id), editor[id].opcode == Opcode::Store);
            match stored.last_mut().filter(|last| last.0 == block) {
                _ if !cfg.is_reachable(block) => self.loaded[id] = Some(poison),
                Some(last) if is_store => last.1 = editor[id].operand(0),
                None if is_store => stored.push((block, editor[id].operand(0))),
                Some(last) => self.loaded[id] = Some(last.1),
                None => exposed.push(id),
            }
        }
        stored.iter().for_each(|&(block, value)| updater.define(block, value));
        stored.sort_unstable_by_key(|&(block, _)| dominators.subtree(block).start);
        for load in exposed {
            let block = editor.home(load);
            let value = only_reaching(dominators, &stored, block);
            self.loaded[load] =
                Some(value.unwrap_or_else(|| updater.value_at_start(editor, block)));
        }
        slot.phis = updater.phis;
    }

    fn resolve(&mut self, load: InstructionId) -> Value {
        let mut value = Value::from(load);
        while let Some(next) = value.instruction().and_then(|id| self.loaded[id]) {
            value = next;
        }
        let mut step = Some(load);
        while let Some(id) = step.filter(|&id| Value::from(id) != value) {
            step = self.loaded[id].replace(value).and_then(Value::instruction);
        }
        value
    }
}

/// The value stored by a block that dominates `block` and no other store, which spares the walk
/// over the live range. `stored` is in a preorder of the dominator tree.
fn only_reaching(
    dominators: &Dominators,
    stored: &[(BlockId, Value)],
    block: BlockId,
) -> Option<Value> {
    let number = |block: BlockId| dominators.subtree(block).start;
    let next = stored.partition_point(|store| number(store.0) < number(block));
    let (home, value) = stored[next.checked_sub(1)?];
    let is_last = stored.get(next).is_none_or(|other| !dominators.dominates(home, other.0));
    (is_last && dominators.dominates(home, block)).then_some(value)
}

/// Removes the new phis that merge one value, now that loads are known for what they are.
fn fold_phis(editor: &mut Editor<'_>, mut phis: Vec<InstructionId>) {
    let Some(&first) = phis.iter().min() else { return };
    while let Some(phi) = phis.pop() {
        if let Some(value) = editor.block_of(phi).and_then(|_| only_incoming(editor, phi)) {
            let users = editor.uses(phi).map(|at| at.user);
            phis.extend(users.filter(|&user| user >= first && editor[user].opcode == Opcode::Phi));
            editor.replace(phi, value);
        }
    }
}
