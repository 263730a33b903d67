//! What can be told of lines without running anything.

use std::cell::OnceCell;

use cranelift_entity::EntityRef;
use irlens_analysis::Dominators;
use irlens_ir::{BlockId, FieldName, InstructionId};
use smallvec::SmallVec;

use super::layout::Layout;
use super::losses::{Loss, losses};
use super::place::Places;
use crate::pair::Pair;
use crate::program::Program;

/// The search aims at no more suspects, and a suspect is held against no more blocks.
const MOST_SUSPECTS: usize = 32;
const MOST_BLOCKS: usize = 32;

/// A step of the second version that stands where the first need not run its place.
pub struct Suspect {
    pub id: InstructionId,
    pub place: u64,
    /// The blocks of the first version that lead from there to the place. A run that is to show
    /// the fault must turn away from one of them.
    pub approaches: SmallVec<[BlockId; 4]>,
}

#[derive(Default)]
pub struct Lines {
    /// By instruction of the second version: a debugger stops on it, and only a run can tell
    /// whether it should. Empty if there is no such instruction.
    pub(super) doubted: Vec<bool>,
    /// By instruction of the second version: it is a statement of the line table.
    pub(super) statements: Vec<bool>,
    pub(super) losses: Vec<Loss>,
    pub suspects: Vec<Suspect>,
}

impl Lines {
    pub fn of(pair: &Pair<'_>) -> Lines {
        let programs @ [before, after] = [&*pair.before.subject, &*pair.after.subject];
        let places = programs.map(|program| Places::outermost(pair, program));
        if !places[0].scopes.has_steps() || source(before) != source(after) {
            return Lines::default();
        }
        let (layout, new) = (Layout::new(programs, places), &*after.function);
        let mut lines = Lines { losses: losses(&layout, before), ..Lines::default() };
        let dominators = OnceCell::new();
        let dominators = || {
            dominators.get_or_init(|| Dominators::new(&before.function, &before.variables().cfg))
        };
        // Each with its place, and the block that its own comes from.
        let mut strays: Vec<(InstructionId, u64, BlockId)> = Vec::new();
        for (block, origin) in new.blocks().filter_map(|it| Some((it, layout.origin(it)?))) {
            for id in new.instructions(block).filter(|&id| layout.is_step(1, id)) {
                let place = places[1].of(id).key();
                let mut carriers = layout.carriers(place).iter().take(MOST_BLOCKS);
                if !layout.carries(origin, place)
                    && !carriers.any(|&carrier| dominators().dominates(carrier, origin))
                    && !sure_successors(before, origin).any(|next| layout.carries(next, place))
                {
                    strays.push((id, place, origin));
                }
            }
        }
        if layout.is_same_graph && strays.is_empty() && lines.losses.is_empty() {
            return lines;
        }
        lines.statements = places[1].scopes.statements(after.target.module, new);
        let vanishes = irlens_debuginfo::vanishing(new);
        let is_stop = |index: usize| lines.statements[index] && !vanishes[index];
        strays.retain(|stray| is_stop(stray.0.index()));
        // Where edges have changed, a block may run under other conditions than it did.
        let mut doubted: Vec<bool> =
            (0..vanishes.len()).map(|index| !layout.is_same_graph && is_stop(index)).collect();
        strays.iter().for_each(|stray| doubted[stray.0.index()] = true);
        if doubted.contains(&true) {
            lines.doubted = doubted;
        }
        strays.dedup_by_key(|stray| (stray.1, stray.2));
        strays.retain(|stray| !layout.carriers(stray.1).is_empty());
        for (id, place, origin) in strays.into_iter().take(MOST_SUSPECTS) {
            let upwards = |&carrier: &BlockId| {
                let above = std::iter::successors(Some(carrier), |&it| dominators().parent(it));
                above.take_while(move |&it| !dominators().dominates(it, origin))
            };
            let approaches = layout.carriers(place).iter().flat_map(upwards);
            let approaches = approaches.take(MOST_BLOCKS).collect();
            lines.suspects.push(Suspect { id, place, approaches });
        }
        lines
    }

    /// Whether runs have nothing to add.
    pub fn are_settled(&self) -> bool {
        self.doubted.is_empty() && self.losses.is_empty()
    }
}

/// The blocks that follow `block` with no decision between.
fn sure_successors<'p>(
    program: &'p Program<'_>,
    block: BlockId,
) -> impl Iterator<Item = BlockId> + 'p {
    let graph = &program.variables().cfg;
    let next = |block: &BlockId| match graph.successors(*block) {
        [only] => Some(*only),
        _ => None,
    };
    std::iter::successors(next(&block), next).take(MOST_BLOCKS)
}

/// Where a function is declared, and the checksum of that file. The lines of two versions say
/// nothing about each other unless both were compiled from one text.
fn source<'p>(program: &'p Program<'_>) -> Option<(u64, Option<&'p str>)> {
    let module = program.target.module;
    let subprogram = module.node(program.function.header.debug_attachment())?;
    let file = module.node(subprogram.get(FieldName::File));
    let checksum = file.and_then(|file| file.get(FieldName::Checksum).as_str());
    Some((subprogram.get(FieldName::Line).as_unsigned().unwrap_or(0), checksum))
}
