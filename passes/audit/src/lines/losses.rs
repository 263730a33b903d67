//! The instructions that do a line's work where it was done, but have no location.

use cranelift_entity::EntityRef;
use irlens_debuginfo::{hash, is_code, mix};
use irlens_ir::{BlockId, InstructionId, Opcode, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use crate::program::Program;

/// An instruction of the first version, the last with its place, and what stands for it now.
#[derive(Clone, Copy)]
pub struct Loss {
    pub old: InstructionId,
    pub new: InstructionId,
}

pub fn losses(layout: &Layout<'_>, before: &Program<'_>) -> Vec<Loss> {
    let ([old, new], places) = (layout.functions, &layout.places);
    // Line 0 is chosen, as by a merge. A location that is missing may have been forgotten.
    let is_bare = |side: usize, id: InstructionId| {
        let function = layout.functions[side];
        let computes = || function[id].opcode != Opcode::Br || function[id].operands.len() > 1;
        function[id].debug_location.is_null() && is_code(function, id) && computes()
    };
    // There must be more of its kind in its block, and in the function, since blocks may have merged.
    let mut surplus: FxHashMap<(Option<BlockId>, Opcode), i32> = FxHashMap::default();
    let origin = |id: InstructionId| layout.origin(new.block_of(id)?);
    let mut count = |block: Option<BlockId>, opcode: Opcode, weight: i32| {
        for place in [None].into_iter().chain(block.map(Some)) {
            *surplus.entry((place, opcode)).or_default() += weight;
        }
    };
    let mut bare = Vec::from_iter(new.all_instructions().filter(|&id| is_bare(1, id)));
    bare.iter().for_each(|&id| count(origin(id), new[id].opcode, 1));
    for id in old.all_instructions().filter(|&id| is_bare(0, id)) {
        count(old.block_of(id), old[id].opcode, -1);
    }
    bare.retain(|&id| {
        origin(id).is_some()
            && [None, origin(id)].iter().all(|&it| surplus[&(it, new[id].opcode)] > 0)
    });
    if bare.is_empty() {
        return Vec::new();
    }
    let steps = new.all_instructions().filter(|&id| layout.is_step(1, id));
    let mut kept: FxHashSet<u64> =
        steps.flat_map(|id| places[1].outwards(id)).map(|place| place.key()).collect();
    let statements = places[0].scopes.statements(before.target.module, old);
    let gone = old.all_instructions().filter(|&id| statements[id.index()]);
    let gone: Vec<InstructionId> =
        gone.filter(|&id| !kept.contains(&places[0].of(id).key())).collect();
    let mut heirs: FxHashMap<(Option<BlockId>, u64), InstructionId> = FxHashMap::default();
    for (id, role) in roles(layout, 1, &bare) {
        heirs.insert((origin(id), role), id);
    }
    let vanishes = irlens_debuginfo::vanishing(new);
    let loss = |(id, role): (InstructionId, u64)| {
        let heir = *heirs.get(&(old.block_of(id), role)).filter(|it| !vanishes[it.index()])?;
        kept.insert(places[0].of(id).key()).then_some(Loss { old: id, new: heir })
    };
    roles(layout, 0, &gone).into_iter().filter_map(loss).collect()
}

/// What each of `ids` is there for, which its replacement takes over: its uses and its name, or
/// without a result what it does.
fn roles(layout: &Layout<'_>, side: usize, ids: &[InstructionId]) -> Vec<(InstructionId, u64)> {
    let function = layout.functions[side];
    let own = |&id: &InstructionId| match &function[id] {
        it if it.ty == Type::Void => Some((id, hash((it.opcode, it.operands.len())))),
        it => Some((id, hash(it.name.as_ref()?.text()?))),
    };
    let mut roles: Vec<(InstructionId, u64)> = ids.iter().filter_map(own).collect();
    let wanted: FxHashSet<InstructionId> = ids.iter().copied().collect();
    for user in function.all_instructions() {
        for (value, index) in function[user].values().zip(0..) {
            let used = value.instruction().filter(|id| wanted.contains(id));
            roles.extend(used.map(|id| (id, mix(layout.signature(side, user), index))));
        }
    }
    roles
}
