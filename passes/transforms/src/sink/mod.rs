//! `instcombine-sink`: moves an instruction down to the one block that uses it.
//!
//! ```text
//! entry:                              entry:
//!   %m = mul i32 %a, 3                    #dbg_value(i32 %a, !x, … DW_OP_mul …)
//!     #dbg_value(i32 %m, !x, …)   =>  then:
//! then:                                 %m = mul i32 %a, 3
//!   call void @use(i32 %m)                #dbg_value(i32 %m, !x, …)
//! ```
//!
//! Records that the value no longer dominates are salvaged in place. One is also cloned below the
//! value if it is still its variable's latest assignment there.
//!
//! Users are visited before what they use, so an instruction moves once, to its final block, and a
//! record is cloned at most once.

mod assignments;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{BlockId, Function, InstructionId, Keyword, Module, Opcode, RecordKind, Type};
use rustc_hash::FxHashMap;

use self::assignments::Assignments;
use crate::editor::{Editor, Position, Stranded};
use crate::effects::{self, Effects};

pub(crate) fn may_apply(module: &Module, function: &Function) -> bool {
    // `Some(None)` stands for uses in several blocks.
    let mut used_in: SecondaryMap<InstructionId, Option<Option<BlockId>>> = SecondaryMap::new();
    for user in function.all_instructions() {
        let instruction = &function[user];
        for (index, value) in instruction.values().enumerate() {
            let block = match instruction.opcode {
                Opcode::Phi => {
                    instruction.operands.get(index | 1).and_then(|from| from.value.block())
                }
                _ => function.block_of(user),
            };
            if let Some(id) = value.instruction() {
                used_in[id] = Some(block.filter(|_| used_in[id].is_none_or(|seen| seen == block)));
            }
        }
    }
    used_in.iter().any(|(id, block)| {
        block.flatten().is_some_and(|block| function.block_of(id) != Some(block))
            && is_movable(function, id, effects::effects(module, function, id))
    })
}

pub(crate) fn run(editor: &mut Editor<'_>) {
    let cfg = Cfg::new(editor);
    let dominators = Dominators::new(editor, &cfg);
    let mut sinker = Sinker {
        chain_tops: chain_tops(&cfg),
        assignments: Assignments::default(),
        heads: FxHashMap::default(),
        cloned: EntitySet::new(),
        known: editor.instruction_capacity(),
        pins_calls: pins_calls(editor),
        cfg: &cfg,
        dominators: &dominators,
    };
    let blocks = cfg.reverse_postorder().iter().rev();
    let count = blocks.map(|&block| sinker.sink_from(editor, block)).sum();
    editor.note_count("sank", count, "instruction");
}

fn is_movable(function: &Function, id: InstructionId, effects: Effects) -> bool {
    let instruction = &function[id];
    let is_fixed = matches!(instruction.opcode, Opcode::Phi | Opcode::Alloca)
        || instruction.ends_block()
        || instruction.ty == Type::Token;
    !(is_fixed || effects.writes || effects.may_not_return || effects.is_convergent)
}

/// A call in a funclet needs its bundle, and one in a coroutine may depend on the thread. An
/// unknown attribute of the function may say something like it.
fn pins_calls(editor: &Editor<'_>) -> bool {
    let is_funclet =
        |id: InstructionId| matches!(editor[id].opcode, Opcode::CatchPad | Opcode::CleanupPad);
    editor.header.attributes.function_has(editor.module, Keyword::Presplitcoroutine)
        || !editor.unknown_header_words(editor.module).is_empty()
        || editor.all_instructions().any(is_funclet)
}

fn only_predecessor(cfg: &Cfg, block: BlockId) -> Option<BlockId> {
    let (&first, rest) = cfg.predecessors(block).split_first()?;
    rest.iter().all(|&other| other == first).then_some(first)
}

/// For each block, how far one gets by going up while there is just one predecessor.
fn chain_tops(cfg: &Cfg) -> SecondaryMap<BlockId, Option<BlockId>> {
    let mut tops = SecondaryMap::new();
    for &block in cfg.reverse_postorder() {
        tops[block] = only_predecessor(cfg, block).map_or(Some(block), |above| tops[above]);
    }
    tops
}

struct Sinker<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    chain_tops: SecondaryMap<BlockId, Option<BlockId>>,
    assignments: Assignments,
    /// The last phi or pad of each block that something has sunk to.
    heads: FxHashMap<BlockId, Option<InstructionId>>,
    cloned: EntitySet<InstructionId>,
    /// Entries from this number on are clones, whose place `dominators` does not know.
    known: usize,
    pins_calls: bool,
}

impl Sinker<'_> {
    fn sink_from(&mut self, editor: &mut Editor<'_>, block: BlockId) -> usize {
        let (mut count, mut is_written_below) = (0, false);
        let mut next = editor.entries_reversed(block).next();
        while let Some(id) = next {
            next = editor.previous_entry(id);
            if editor[id].is_record() {
                continue;
            }
            let target = self.target(editor, id, block);
            if target.is_none() && is_written_below {
                continue;
            }
            let effects = effects::effects(editor.module, editor, id);
            is_written_below |= effects.writes;
            let keeps_memory = |&target: &BlockId| {
                !effects.reads
                    || (!is_written_below
                        && self.is_chained(block, target)
                        && self.dominators.parent(target) == Some(block))
            };
            if let Some(target) =
                target.filter(|_| is_movable(editor, id, effects)).filter(keeps_memory)
            {
                self.sink(editor, id, block, target);
                count += 1;
            }
        }
        count
    }

    /// The block of all uses of `id`, if it runs no more often than `source` does.
    fn target(&self, editor: &Editor<'_>, id: InstructionId, source: BlockId) -> Option<BlockId> {
        let mut blocks = editor.uses(id).map(|at| editor.block_of_use(at));
        let target =
            blocks.next().filter(|&first| first != source && blocks.all(|block| block == first))?;
        let runs_once = self.is_chained(source, target) || self.cfg.successors(target).is_empty();
        let is_pinned = self.pins_calls && editor[id].opcode == Opcode::Call;
        (runs_once && !is_pinned && self.cfg.is_reachable(target) && editor.has_room(target))
            .then_some(target)
    }

    fn is_chained(&self, source: BlockId, target: BlockId) -> bool {
        self.chain_tops[source] == self.chain_tops[target]
    }

    fn sink(
        &mut self,
        editor: &mut Editor<'_>,
        id: InstructionId,
        source: BlockId,
        target: BlockId,
    ) {
        let head = *self.heads.entry(target).or_insert_with(|| editor.last_of_head(target));
        let (dominators, known) = (self.dominators, self.known);
        let is_above_head = |record: InstructionId| {
            record.index() < known && head.is_some_and(|head| dominators.comes_before(record, head))
        };
        let mut records = editor.debug_users(id);
        records.retain(|&mut record| match editor.home(record) {
            home if home == target => is_above_head(record),
            home => !dominators.dominates(target, home),
        });
        let (mut near, far): (Vec<InstructionId>, Vec<InstructionId>) =
            records.into_iter().partition(|&record| editor.home(record) == source);
        near.sort_unstable_by(|&left, &right| dominators.text_order(left, right));
        let mut stranded: Vec<(InstructionId, Stranded)> = near
            .into_iter()
            .map(|record| (record, self.standing(editor, id, record, target)))
            .collect();
        stranded.extend(far.into_iter().map(|record| (record, Stranded::Aside)));
        editor.sink(id, head.map_or(Position::First(target), Position::After), &stranded);
    }

    /// For a record in the block that `id` leaves.
    fn standing(
        &mut self,
        editor: &Editor<'_>,
        id: InstructionId,
        record: InstructionId,
        target: BlockId,
    ) -> Stranded {
        // An assign's variable may live in memory, and change there without another record.
        if editor.record(record).kind != RecordKind::Value
            || self.dominators.comes_before(record, id)
            || self.cloned.contains(record)
        {
            return Stranded::Aside;
        }
        let is_chained = self.is_chained(editor.home(record), target);
        if self.assignments.may_follow(editor, self.dominators, record, target, is_chained) {
            return Stranded::Overtaken;
        }
        self.cloned.insert(record);
        Stranded::Latest
    }
}
