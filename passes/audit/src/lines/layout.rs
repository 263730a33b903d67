//! Where the first version has each place, and which of its blocks each new block comes from.

use cranelift_entity::EntityRef;
use irlens_debuginfo::mix;
use irlens_ir::{BlockId, Function, InstructionId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::place::Places;
use crate::program::Program;

pub struct Layout<'p> {
    pub functions: [&'p Function; 2],
    pub places: [Places<'p>; 2],
    /// Both versions have the same blocks in the same order, with the same edges.
    pub is_same_graph: bool,
    /// By block of the second version.
    origins: Vec<Option<BlockId>>,
    /// By place, the blocks of the first version that have it, sorted.
    carriers: FxHashMap<u64, SmallVec<[BlockId; 2]>>,
}

impl<'p> Layout<'p> {
    pub fn new(programs: [&'p Program<'_>; 2], places: [Places<'p>; 2]) -> Layout<'p> {
        let functions @ [old, new] = programs.map(|program| &*program.function);
        let mut carriers: FxHashMap<u64, SmallVec<[BlockId; 2]>> = FxHashMap::default();
        for block in old.blocks() {
            let mut previous = None;
            for id in old.entries(block) {
                let site = places[0].scopes.site(id);
                if previous.replace((site.scope, site.line)) == Some((site.scope, site.line)) {
                    continue;
                }
                for place in places[0].outwards(id) {
                    let blocks = carriers.entry(place.key()).or_default();
                    blocks.extend(Some(block).filter(|it| blocks.last() != Some(it)));
                }
            }
        }
        carriers.values_mut().for_each(|blocks| blocks.sort_unstable_by_key(|it| it.index()));
        let mut origins = vec![None; new.block_capacity()];
        new.blocks().zip(old.blocks()).for_each(|(is, was)| origins[is.index()] = Some(was));
        let [old_graph, graph] = programs.map(|program| &program.variables().cfg);
        let has_same_edges = |(is, was): (BlockId, BlockId)| {
            let successors = graph.successors(is).iter().map(|it| origins[it.index()]);
            successors.eq(old_graph.successors(was).iter().copied().map(Some))
        };
        let is_same_graph = old.blocks().count() == new.blocks().count()
            && new.blocks().zip(old.blocks()).all(has_same_edges);
        let mut layout = Layout { functions, places, is_same_graph, origins, carriers };
        if !is_same_graph {
            layout.trace_origins();
        }
        layout
    }

    /// Code is moved into a block, but its end stays. So a block goes by its last step.
    fn trace_origins(&mut self) {
        let [old, new] = self.functions;
        let mut blocks: FxHashMap<u64, Option<BlockId>> = FxHashMap::default();
        for id in old.all_instructions().filter(|&id| self.is_step(0, id)) {
            let block = old.block_of(id);
            let known = blocks.entry(self.signature(0, id)).or_insert(block);
            *known = block.filter(|_| *known == block);
        }
        for block in new.blocks() {
            let mut steps = new.entries_reversed(block).filter(|&id| self.is_step(1, id));
            let origin = steps.find_map(|id| *blocks.get(&self.signature(1, id))?);
            self.origins[block.index()] = origin;
        }
        self.origins[new.entry().index()] = Some(old.entry());
    }

    pub fn is_step(&self, side: usize, id: InstructionId) -> bool {
        self.places[side].scopes.site(id).is_step
    }

    /// The same for an instruction and what a pass has left or copied of it.
    pub fn signature(&self, side: usize, id: InstructionId) -> u64 {
        signature(&self.places[side], self.functions[side], id)
    }

    pub fn origin(&self, block: BlockId) -> Option<BlockId> {
        self.origins[block.index()]
    }

    pub fn carriers(&self, place: u64) -> &[BlockId] {
        self.carriers.get(&place).map_or(&[], |blocks| blocks)
    }

    pub fn carries(&self, block: BlockId, place: u64) -> bool {
        self.carriers(place).binary_search_by_key(&block.index(), |it| it.index()).is_ok()
    }
}

pub fn signature(places: &Places<'_>, function: &Function, id: InstructionId) -> u64 {
    let position = mix(places.of(id).key(), places.scopes.site(id).position);
    mix(position, function[id].opcode as u64)
}
