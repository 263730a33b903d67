//! The loop passes.
//!
//! Each analyses the function a fixed number of times, however many loops it has: a pass plans
//! from one [`ControlFlow`], and makes only changes that leave its other plans valid.

pub mod lcssa;
pub mod rotate;
pub mod simplify;
mod split;
pub mod strength_reduction;

use cranelift_entity::SecondaryMap;
use irlens_analysis::{Cfg, Dominators, Loops};
use irlens_debuginfo::Redundancy::{OverwrittenBy, Repeats};
use irlens_debuginfo::redundant_records;
use irlens_ir::{BlockId, Function, InstructionId, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::editor::Editor;

/// The control flow of a function at one moment.
struct ControlFlow {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
}

impl ControlFlow {
    fn new(function: &Function) -> ControlFlow {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(function, &cfg);
        ControlFlow { loops: Loops::new(function, &cfg, &dominators), cfg, dominators }
    }

    fn if_looping(function: &Function) -> Option<ControlFlow> {
        branches_backwards(function).then(|| ControlFlow::new(function))
    }
}

/// Every cycle has an edge that does not go down the text.
fn branches_backwards(function: &Function) -> bool {
    let mut is_above: SecondaryMap<BlockId, bool> = SecondaryMap::new();
    function.blocks().any(|block| {
        is_above[block] = true;
        function.successors(block).any(|target| is_above[target])
    })
}

/// Drops each redundant record that is one of `touched`, or that one of them makes redundant.
fn drop_redundant(editor: &mut Editor<'_>, touched: &FxHashSet<InstructionId>) {
    if touched.is_empty() {
        return;
    }
    for (id, redundancy) in redundant_records(editor.module, editor) {
        let (OverwrittenBy(other) | Repeats(other)) = redundancy;
        if touched.contains(&id) || touched.contains(&other) {
            editor.drop_redundant_record(id, redundancy);
        }
    }
}

fn terminator(function: &Function, block: BlockId) -> InstructionId {
    function.terminator(block).expect("the function is verified")
}

/// Whether the block ends in a plain `br label`.
fn ends_in_jump(function: &Function, block: BlockId) -> bool {
    let last = terminator(function, block);
    (function[last].opcode, function[last].operands.len()) == (Opcode::Br, 1)
        && function.unknown_spans(last).is_empty()
}

fn incoming_from(function: &Function, phi: InstructionId, from: BlockId) -> Value {
    function[phi].incoming().find(|edge| edge.1 == from).expect("the function is verified").0
}
