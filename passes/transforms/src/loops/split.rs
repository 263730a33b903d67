//! Routing some of the edges into a block through new blocks.
//!
//! The new blocks hold no records, and merge with a phi whatever the old one merged. So every
//! variable keeps its value.

use irlens_ir::{BlockId, InstructionId, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use super::terminator;
use crate::editor::{Editor, Position, Use};

/// Why the edges from `sources` to `target` must stay as they are, if they must.
pub(super) fn obstacle(
    editor: &Editor<'_>,
    sources: &[BlockId],
    target: BlockId,
) -> Option<&'static str> {
    let is_computed = |&from: &BlockId| {
        matches!(editor[terminator(editor, from)].opcode, Opcode::IndirectBr | Opcode::CallBr)
    };
    let is_funclet =
        |id: InstructionId| editor[id].opcode != Opcode::LandingPad || editor[id].ty == Type::Token;
    if sources.iter().any(is_computed) {
        return Some("an edge from `indirectbr` or `callbr` cannot be split");
    }
    let is_pinned = exception_pad(editor, target)
        .is_some_and(|pad| is_funclet(pad) || !editor.unknown_spans(pad).is_empty());
    is_pinned.then_some("an edge to this kind of exception pad cannot be split")
}

pub(super) fn exception_pad(editor: &Editor<'_>, block: BlockId) -> Option<InstructionId> {
    editor.last_of_head(block).filter(|&id| editor[id].opcode != Opcode::Phi)
}

/// Gives each group of predecessors a new block on its way to `target`, and returns those blocks.
/// The groups of a landing pad must hold all its predecessors: each gets a copy of the pad.
pub(super) fn split_predecessors(
    editor: &mut Editor<'_>,
    target: BlockId,
    groups: &[Vec<BlockId>],
    suffix: &str,
    after: impl Fn(&Editor<'_>, &[BlockId]) -> Option<BlockId>,
) -> Vec<BlockId> {
    let group_of: FxHashMap<BlockId, usize> = (groups.iter().zip(0..))
        .flat_map(|(sources, index)| sources.iter().map(move |&from| (from, index)))
        .collect();
    let edges: Vec<Use> = editor.uses(target).collect();
    let first = editor.instructions(target).find(|&id| editor[id].opcode != Opcode::Phi);
    let first = first.expect("a block has a terminator");
    let mut blocks = Vec::with_capacity(groups.len());
    for sources in groups {
        let (name, anchor) = (editor.derived_name(target.into(), suffix), after(editor, sources));
        let block = editor.create_block(name, anchor);
        editor.insert_jump(block, target, first);
        blocks.push(block);
    }
    for at in edges {
        if let Some(&index) = group_of.get(&editor.home(at.user)) {
            editor.set_operand(at.user, at.index, blocks[index].into());
        }
    }
    for phi in editor.phis(target).collect::<Vec<InstructionId>>() {
        let (mut kept, mut moved) = (Vec::new(), vec![Vec::new(); groups.len()]);
        for edge in editor[phi].incoming() {
            group_of.get(&edge.1).map_or(&mut kept, |&index| &mut moved[index]).push(edge);
        }
        for (edges, &block) in moved.iter().zip(&blocks) {
            kept.push((merge(editor, phi, edges, block, suffix), block));
        }
        editor.set_incoming(phi, &kept);
    }
    if let Some(pad) = exception_pad(editor, target) {
        let copy = |&block: &BlockId| {
            (editor.insert_copy(pad, suffix, Position::End(block), |value| value).into(), block)
        };
        let copies: Vec<(Value, BlockId)> = blocks.iter().map(copy).collect();
        let merged = merge(editor, pad, &copies, target, ".merged");
        editor.replace(pad, merged);
    }
    blocks
}

/// The value that `edges` bring into `block`, with a phi named after `model` if they differ.
fn merge(
    editor: &mut Editor<'_>,
    model: InstructionId,
    edges: &[(Value, BlockId)],
    block: BlockId,
    suffix: &str,
) -> Value {
    if edges.iter().all(|edge| edge.0 == edges[0].0) {
        return edges[0].0;
    }
    let name = editor.derived_name(model.into(), suffix);
    let phi = editor.insert_phi(name, editor[model].ty, block);
    editor.set_incoming(phi, edges);
    phi.into()
}
