//! The SSA updater: given the blocks that define a variable, finds its value anywhere else.
//!
//! A query walks back from its block to the definitions, supposes a phi at each block on the way,
//! and drops those that merge a single value (Braun et al., "Simple and Efficient Construction of
//! Static Single Assignment Form"). Only phis that a real use needs are then made, so the result
//! is pruned. It reads the edges as they are now and needs no dominator tree, and all queries
//! together cost as much as the variable's live range.

use irlens_ir::{BlockId, Constant, ConstantKind, InstructionId, Type, Value};
use rustc_hash::FxHashMap;

use crate::editor::Editor;

/// Where the value at the start of a block comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Value(Value),
    /// The start of that block. For the block itself, a phi that is not made yet.
    Start(BlockId),
}

/// All definitions come before the first query, and no edge changes between queries.
pub struct SsaUpdater {
    ty: Type,
    undefined: Value,
    /// Phis are named after this value.
    base: Value,
    at_end: FxHashMap<BlockId, Value>,
    at_start: FxHashMap<BlockId, Source>,
    /// The phis made so far.
    pub phis: Vec<InstructionId>,
}

impl SsaUpdater {
    /// For a variable of type `ty`. Its phis are named after `base`: `%i.0`, `%i.1`.
    pub fn new(editor: &mut Editor<'_>, ty: Type, base: Value) -> SsaUpdater {
        let undefined = editor.constant(Constant::new(ty, ConstantKind::Undef));
        let (at_end, at_start, phis) = Default::default();
        SsaUpdater { ty, undefined, base, at_end, at_start, phis }
    }

    /// Says that the variable is `value` at the end of `block`.
    pub fn define(&mut self, block: BlockId, value: Value) {
        self.at_end.insert(block, value);
    }

    /// The value before any definition in `block`, with the phis that it takes.
    pub fn value_at_start(&mut self, editor: &mut Editor<'_>, block: BlockId) -> Value {
        self.explore(editor, block);
        let mut next = self.phis.len();
        let value = self.realise(editor, Source::Start(block));
        while let Some(&phi) = self.phis.get(next) {
            let predecessors: Vec<BlockId> = editor.predecessors(editor.home(phi)).collect();
            for from in predecessors {
                let incoming = self.realise(editor, self.leaving(from));
                editor.add_incoming(phi, incoming, from);
            }
            next += 1;
        }
        value
    }

    fn leaving(&self, block: BlockId) -> Source {
        self.at_end.get(&block).map_or(Source::Start(block), |&value| Source::Value(value))
    }

    /// Follows `source` to a value or to a phi that is needed, and shortens the way there.
    fn find(&mut self, source: Source) -> Source {
        let mut found = source;
        while let Source::Start(block) = found
            && let next = self.at_start[&block]
            && next != found
        {
            found = next;
        }
        let mut step = source;
        while let Source::Start(block) = step
            && step != found
        {
            step = self.at_start.insert(block, found).unwrap_or(found);
        }
        found
    }

    /// Settles the start of `block` and of all blocks between it and the definitions.
    fn explore(&mut self, editor: &Editor<'_>, block: BlockId) {
        if self.at_start.contains_key(&block) {
            return;
        }
        self.at_start.insert(block, Source::Start(block));
        let (mut open, mut stack) = (Vec::new(), vec![(block, editor.predecessors(block))]);
        while let Some((current, rest)) = stack.last_mut() {
            let is_new = |from: &BlockId| {
                !self.at_end.contains_key(from) && !self.at_start.contains_key(from)
            };
            if let Some(from) = rest.find(is_new) {
                self.at_start.insert(from, Source::Start(from));
                stack.push((from, editor.predecessors(from)));
                continue;
            }
            if !self.drop_if_trivial(editor, *current) {
                open.push(*current);
            }
            stack.pop();
        }
        // Each phi that goes can make others trivial, inwards or outwards in a nest of loops.
        loop {
            let count = open.len();
            open.retain(|&join| !self.drop_if_trivial(editor, join));
            if open.len() == count {
                return;
            }
            open.reverse();
        }
    }

    fn drop_if_trivial(&mut self, editor: &Editor<'_>, block: BlockId) -> bool {
        let mut only = None;
        for from in editor.predecessors(block) {
            let source = self.find(self.leaving(from));
            if source != Source::Start(block) && *only.get_or_insert(source) != source {
                return false;
            }
        }
        self.at_start.insert(block, only.unwrap_or(Source::Value(self.undefined)));
        true
    }

    fn realise(&mut self, editor: &mut Editor<'_>, source: Source) -> Value {
        match self.find(source) {
            Source::Value(value) => value,
            Source::Start(block) => {
                let name = editor.derived_name(self.base, &format!(".{}", self.phis.len()));
                let phi = editor.insert_phi(name, self.ty, block);
                self.phis.push(phi);
                self.at_start.insert(block, Source::Value(phi.into()));
                phi.into()
            }
        }
    }
}
