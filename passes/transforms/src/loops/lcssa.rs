//! `lcssa`: a value that is used outside its loop leaves it through a phi.
//!
//! ```text
//! loop: %x = …                    loop: %x = …
//! done: use(%x)              =>   done: %x.lcssa = phi [ %x, %loop ]
//!         #dbg_value(%x, …)               #dbg_value(%x.lcssa, …)
//! ```
//!
//! A record follows to a phi that the code needs. It never causes one, and is still right without.
//!
//! Phis can stand only at a loop's *gates*: the blocks outside it whose immediate dominator is
//! inside. Looking a gate up, rather than walking back from the use as the SSA updater does, keeps
//! thousands of loops with long-lived results cheap.

use cranelift_entity::SecondaryMap;
use irlens_ir::{BlockId, Function, InstructionId, Module, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use super::ControlFlow;
use crate::editor::{Editor, HARMLESS, Use};
use crate::effects::intrinsic;

pub fn may_apply(_: &Module, function: &Function) -> bool {
    let Some(ControlFlow { loops, .. }) = ControlFlow::if_looping(function) else { return false };
    let escapes = |(value, block): (Value, BlockId)| {
        let home = value.instruction().and_then(|id| loops.loop_of(function.block_of(id)?));
        home.is_some_and(|home| !loops.contains(home, block))
    };
    function.blocks().any(|block| {
        function.instructions(block).any(|id| match function[id].opcode {
            Opcode::Phi => function[id].incoming().any(escapes),
            _ => function[id].values().any(|value| escapes((value, block))),
        })
    })
}

pub fn run(editor: &mut Editor<'_>) {
    let Some(flow) = ControlFlow::if_looping(editor) else { return };
    let mut exit_phis = ExitPhis::new(&flow);
    let blocks = flow.loops.all().flat_map(|id| flow.loops.own_blocks(id));
    let mut work: Vec<InstructionId> = blocks.flat_map(|&at| editor.instructions(at)).collect();
    work.reverse();
    while let Some(id) = work.pop() {
        let phis = exit_phis.close(editor, id);
        if phis.is_empty() {
            continue;
        }
        for record in editor.debug_users(id) {
            if let Some(phi) = exit_phis.phi_for(id, editor.home(id), editor.home(record)) {
                editor.rename_record(record, id.into(), phi, HARMLESS);
            }
        }
        // A gate may lie in another loop, which its phi has to leave in turn.
        work.extend(phis);
    }
}

/// Whether no phi can have this type. Some target types are token-like.
pub(super) fn is_token_like(ty: Type) -> bool {
    match ty {
        Type::Target(target) => target.name.starts_with("dx."),
        _ => ty == Type::Token,
    }
}

pub(super) struct ExitPhis<'a> {
    flow: &'a ControlFlow,
    /// A dominator of each block, at distances that let any other be reached in logarithmically
    /// many steps (Myers, "An applicative random-access stack").
    jumps: SecondaryMap<BlockId, Option<BlockId>>,
    /// The phi that stands for a value at a gate.
    phis: FxHashMap<(InstructionId, BlockId), InstructionId>,
}

impl<'a> ExitPhis<'a> {
    pub fn new(flow: &'a ControlFlow) -> ExitPhis<'a> {
        let depth = |block: BlockId| flow.dominators.depth(block);
        let mut jumps: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
        for &block in flow.cfg.reverse_postorder() {
            let Some(parent) = flow.dominators.parent(block) else { continue };
            let twice = jumps[parent].and_then(|once| {
                jumps[once]
                    .filter(|&twice| depth(parent) - depth(once) == depth(once) - depth(twice))
            });
            jumps[block] = twice.or(Some(parent));
        }
        ExitPhis { flow, jumps, phis: FxHashMap::default() }
    }

    /// Gives each use of `id` outside its innermost loop a phi. Returns the new phis.
    pub fn close(&mut self, editor: &mut Editor<'_>, id: InstructionId) -> Vec<InstructionId> {
        let (home, mut made) = (editor.home(id), Vec::new());
        if is_token_like(editor[id].ty) {
            return made;
        }
        let mut escaping: Vec<(Use, BlockId)> = Vec::new();
        // These intrinsics must name an `alloca` or a `callbr` itself.
        let is_pinned = |name: &str| name.starts_with("lifetime.") || name.starts_with("callbr.");
        for at in editor.uses(id).filter(|at| !intrinsic(editor, at.user).is_some_and(is_pinned)) {
            escaping.extend(self.gate(home, editor.block_of_use(at)).map(|gate| (at, gate)));
            let is_copy = (editor[at.user].opcode, at.index) == (Opcode::Phi, 0)
                && editor[at.user].incoming().all(|edge| edge.0 == id.into());
            if is_copy {
                self.phis.entry((id, editor.home(at.user))).or_insert(at.user);
            }
        }
        for (at, gate) in escaping {
            let phi = self.phi_at(editor, id, gate, &mut made);
            editor.set_operand(at.user, at.index, phi);
        }
        let mut filled = 0;
        while let Some(&phi) = made.get(filled) {
            for &from in self.flow.cfg.predecessors(editor.home(phi)) {
                let value = match self.gate(home, from) {
                    Some(gate) => self.phi_at(editor, id, gate, &mut made),
                    None => id.into(),
                };
                editor.add_incoming(phi, value, from);
            }
            filled += 1;
        }
        made
    }

    /// The phi that stands in `block` for the closed value `id` of `home`, if the code has one.
    pub fn phi_for(&self, id: InstructionId, home: BlockId, block: BlockId) -> Option<Value> {
        self.phis.get(&(id, self.gate(home, block)?)).map(|&phi| phi.into())
    }

    /// The gate of the loop around `home` that dominates `block`.
    fn gate(&self, home: BlockId, block: BlockId) -> Option<BlockId> {
        let ControlFlow { cfg, dominators, loops } = self.flow;
        let id = loops.loop_of(home).filter(|_| cfg.is_reachable(block))?;
        let is_beyond = |&block: &BlockId| {
            !loops.contains(id, block) && dominators.dominates(loops.header(id), block)
        };
        let climb = |&block: &BlockId| {
            self.jumps[block].filter(is_beyond).or(dominators.parent(block).filter(is_beyond))
        };
        std::iter::successors(Some(block).filter(is_beyond), climb).last()
    }

    fn phi_at(
        &mut self,
        editor: &mut Editor<'_>,
        id: InstructionId,
        gate: BlockId,
        made: &mut Vec<InstructionId>,
    ) -> Value {
        let make = || {
            // Only the first phi of a value adds the suffix, so names do not grow with depth.
            let name = editor[id].name.as_ref().and_then(|name| name.text());
            let stem = name.and_then(|name| name.split_once(".lcssa"));
            let name = match stem.map(|(stem, _)| format!("{stem}.lcssa")) {
                Some(name) => editor.fresh_name(&name),
                None => editor.derived_name(id.into(), ".lcssa"),
            };
            let phi = editor.insert_phi(name, editor[id].ty, gate);
            made.push(phi);
            phi
        };
        (*self.phis.entry((id, gate)).or_insert_with(make)).into()
    }
}
