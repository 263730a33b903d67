//! The one way in which a pass changes a function.
//!
//! An [`Editor`] reads like the [`Function`] in it. It keeps the real uses of each value apart from
//! its debug uses, and whatever removes, moves or replaces a value also settles the records that
//! name it. This file changes code; `fate` decides about records and `lines` about source
//! locations, `risk` says what would go wrong without that care, and `journal` explains it all.

mod fate;
mod journal;
mod lines;
mod risk;
mod uses;

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Deref;

use cranelift_entity::SecondaryMap;
use irlens_ir::{
    Attachment, BlockId, Constant, Function, Instruction, InstructionId, Layout, Metadata, Module,
    Name, Opcode, Operand, Type, Value,
};
use smallvec::SmallVec;

pub use self::fate::{Stranded, Unpromotable};
pub(crate) use self::journal::{Journal, counted};
use self::lines::Lines;
pub use self::risk::{Fault, HARMLESS, Naive, Risk, Why};
pub use self::uses::Use;
use self::uses::UseLists;
use crate::effects;

/// Where an instruction or a record goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(InstructionId),
    After(InstructionId),
    /// The very start of the block: for a phi.
    First(BlockId),
    /// After the block's phis and its exception pad, before its records.
    AfterPhis(BlockId),
    /// Before the block's terminator, or last if it has none yet.
    End(BlockId),
}

pub struct Editor<'a> {
    pub module: &'a Module,
    pub layout: Layout<'a>,
    function: Function,
    /// A block is used by the terminators that go to it, not by the phis that name it.
    uses: UseLists,
    debug_uses: UseLists,
    /// The mistake that the pass makes under `<naive>`.
    pitfall: Option<Naive>,
    /// The same, but only if it is now run that way.
    naive: Option<Naive>,
    /// How often each record has been salvaged.
    salvages: SecondaryMap<InstructionId, u8>,
    lines: Lines,
    journal: Option<RefCell<Journal>>,
    changes: u64,
}

impl Deref for Editor<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        &self.function
    }
}

/// Starting and finishing.
impl<'a> Editor<'a> {
    /// The function must have no errors.
    pub(crate) fn new(module: &'a Module, function: Function, explain: bool) -> Editor<'a> {
        let (count, arguments) = (function.instruction_capacity(), function.arguments.len());
        let entries: Vec<InstructionId> = function.all_entries().collect();
        let mut editor = Editor {
            module,
            layout: Layout::new(module),
            function,
            uses: UseLists::new(count, arguments),
            debug_uses: UseLists::new(count, arguments),
            pitfall: None,
            naive: None,
            salvages: SecondaryMap::new(),
            lines: Lines::default(),
            journal: explain.then(RefCell::default),
            changes: 0,
        };
        entries.into_iter().for_each(|id| editor.register(id));
        editor
    }

    pub(crate) fn start_pass(&mut self, pitfall: Option<Naive>, naive: Option<Naive>) {
        (self.pitfall, self.naive, self.lines) = (pitfall, naive, Lines::default());
    }

    /// The notes of the pass, for the preview.
    pub(crate) fn finish_pass(&mut self) -> Journal {
        self.journal.as_ref().map(RefCell::take).unwrap_or_default()
    }

    /// A number that grows with each change.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    fn register(&mut self, id: InstructionId) {
        let instruction = &self.function[id];
        match instruction.record() {
            Some(record) => {
                record.operands().for_each(|operand| self.debug_uses.push(id, Some(operand.value)));
            }
            None => instruction
                .values()
                .for_each(|value| self.uses.push(id, listed(instruction, value))),
        }
    }

    fn unregister(&mut self, id: InstructionId) {
        self.changes += 1;
        if self[id].is_record() { self.debug_uses.clear(id) } else { self.uses.clear(id) }
    }
}

fn listed(user: &Instruction, value: Value) -> Option<Value> {
    (user.opcode != Opcode::Phi || value.block().is_none()).then_some(value)
}

/// Reading.
impl Editor<'_> {
    /// The real uses of a local value.
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + Clone {
        self.uses.of(value.into())
    }

    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.uses(value).next().is_some()
    }

    /// The records that name a local value, each once, oldest first.
    pub fn debug_users(&self, value: impl Into<Value>) -> SmallVec<[InstructionId; 4]> {
        let mut users: SmallVec<_> = self.debug_uses.of(value.into()).map(|at| at.user).collect();
        users.sort_unstable();
        users.dedup();
        users
    }

    /// The block of an instruction that has not been erased.
    pub fn home(&self, id: InstructionId) -> BlockId {
        self.block_of(id).expect("the instruction is in a block")
    }

    /// The block in which a use happens: for a phi, the one that the edge comes from.
    pub fn block_of_use(&self, at: Use) -> BlockId {
        let user = &self[at.user];
        let edge = (user.opcode == Opcode::Phi).then(|| user.operand(at.index | 1).block());
        edge.flatten().unwrap_or_else(|| self.home(at.user))
    }

    /// The predecessors as they are now, once for each edge.
    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.uses(block).filter(|at| self[at.user].ends_block()).map(|at| self.home(at.user))
    }

    /// The last of the phis and the exception pad that a block must start with.
    pub fn last_of_head(&self, block: BlockId) -> Option<InstructionId> {
        let is_head = |&id: &InstructionId| {
            self[id].opcode == Opcode::Phi || self[id].opcode.is_exception_pad()
        };
        self.instructions(block).take_while(is_head).last()
    }

    /// Whether anything but phis can stand in the block. A `catchswitch` allows nothing else.
    pub fn has_room(&self, block: BlockId) -> bool {
        self.terminator(block).is_none_or(|id| self[id].opcode != Opcode::CatchSwitch)
    }

    /// Adds a line to the preview's notes. It is formatted only if notes were asked for.
    pub fn note(&self, text: impl Display) {
        if let Some(journal) = &self.journal {
            journal.borrow_mut().notes.push(text.to_string());
        }
    }

    /// Notes how much work a pass did, if any: "sank 2 instructions".
    pub fn note_count(&self, verb: &str, count: usize, noun: &str) {
        if count > 0 {
            self.note(format_args!("{verb} {}", counted(count, noun)));
        }
    }
}

/// Changing code.
impl Editor<'_> {
    pub fn constant(&mut self, constant: Constant) -> Value {
        self.function.constant(constant)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.function.poison(ty)
    }

    pub fn fresh_name(&mut self, wanted: &str) -> Name {
        self.function.fresh_name(wanted)
    }

    pub fn derived_name(&mut self, base: Value, suffix: &str) -> Name {
        self.function.derived_name(base, suffix)
    }

    /// Adds a new instruction. Its name, if it has one, must be fresh. Code gets its location from
    /// its place, whatever it came with.
    pub fn insert(&mut self, mut instruction: Instruction, position: Position) -> InstructionId {
        if !instruction.is_record() {
            instruction.debug_location = self.location_at(instruction.opcode, position);
        }
        self.add(instruction, position)
    }

    /// Adds an instruction that takes over some of the work of `model`, if there is one.
    pub fn insert_for(
        &mut self,
        model: Option<InstructionId>,
        instruction: Instruction,
        position: Position,
    ) -> InstructionId {
        let id = self.insert(instruction, position);
        model.into_iter().for_each(|model| self.settle_stand_in(id, model));
        id
    }

    /// Ends a new block, which runs only just before or after `neighbour`, with a jump.
    pub fn insert_jump(&mut self, block: BlockId, target: BlockId, neighbour: InstructionId) {
        let mut jump = Instruction::new(Opcode::Br, Type::Void, [target.into()]);
        jump.debug_location = self.location_next_to(neighbour);
        self.add(jump, Position::End(block));
    }

    fn add(&mut self, instruction: Instruction, position: Position) -> InstructionId {
        let id = self.function.create(instruction);
        self.place(id, position);
        self.register(id);
        id
    }

    /// Adds a phi with no edges yet.
    pub fn insert_phi(&mut self, name: Name, ty: Type, block: BlockId) -> InstructionId {
        let mut phi = Instruction::new(Opcode::Phi, ty, []);
        phi.name = Some(name);
        self.insert(phi, Position::First(block))
    }

    /// Copies an instruction or a record, with its operands passed through `map`. A declare holds
    /// for the whole function and must not be copied.
    pub fn insert_copy(
        &mut self,
        id: InstructionId,
        suffix: &str,
        position: Position,
        map: impl Fn(Value) -> Value,
    ) -> InstructionId {
        let copy = self.function.duplicate(id, suffix);
        for index in 0..self[copy].operands.len() {
            self.function.set_operand(copy, index, map(self[id].operand(index)));
        }
        let is_mapped = |operand: &Operand| map(operand.value) != operand.value;
        if self[id].record().is_some_and(|record| record.operands().any(is_mapped)) {
            let operands = self.function.record_mut(copy).operands_mut();
            operands.for_each(|operand| operand.set(map(operand.value)));
        }
        self.salvages[copy] = self.salvages[id];
        self.place(copy, position);
        self.register(copy);
        self.settle_copy(copy);
        copy
    }

    /// Moves an instruction to where it still dominates all that it dominated, as hoisting and
    /// merging blocks do, or a record along with the code around it. To move one down, `sink` it.
    pub fn hoist(&mut self, id: InstructionId, position: Position) {
        self.relocate(id, position);
    }

    fn relocate(&mut self, id: InstructionId, position: Position) {
        let target = match position {
            Position::Before(anchor) | Position::After(anchor) => self.home(anchor),
            Position::First(block) | Position::AfterPhis(block) | Position::End(block) => block,
        };
        self.settle_move(id, target);
        self.place(id, position);
    }

    fn place(&mut self, id: InstructionId, position: Position) {
        self.changes += 1;
        self.function.unlink(id);
        match position {
            Position::Before(anchor) => self.function.insert_before(id, anchor),
            Position::After(anchor) => self.function.insert_after(id, anchor),
            Position::First(block) => self.function.prepend(id, block),
            Position::AfterPhis(block) => match self.last_of_head(block) {
                Some(anchor) => self.function.insert_after(id, anchor),
                None => self.function.prepend(id, block),
            },
            Position::End(block) => match self.terminator(block) {
                Some(anchor) => self.function.insert_before(id, anchor),
                None => self.function.append(id, block),
            },
        }
    }

    /// Changes one operand. Where the result then differs, `release_records` of it first.
    pub fn set_operand(&mut self, id: InstructionId, index: usize, value: Value) {
        if self[id].operand(index) != value {
            self.changes += 1;
            self.uses.set(Use { user: id, index }, listed(&self.function[id], value));
            self.function.set_operand(id, index, value);
        }
    }

    /// Changes anything about an instruction that [`Function::rebuild`] allows.
    pub fn modify(&mut self, id: InstructionId, change: impl FnOnce(&mut Instruction)) {
        self.unregister(id);
        change(self.function.rebuild(id));
        self.register(id);
    }

    /// Opens the `!dbg` and the other attachments to change.
    pub fn attachments_mut(&mut self, id: InstructionId) -> (&mut Metadata, &mut Vec<Attachment>) {
        self.changes += 1;
        self.function.attachments_mut(id)
    }

    pub fn add_incoming(&mut self, phi: InstructionId, value: Value, from: BlockId) {
        self.changes += 1;
        self.function.rebuild(phi).operands.extend([value, from.into()].map(Operand::from));
        self.uses.push(phi, Some(value));
        self.uses.push(phi, None);
    }

    /// Replaces all edges of a phi.
    pub fn set_incoming(&mut self, phi: InstructionId, edges: &[(Value, BlockId)]) {
        let operands = edges.iter().flat_map(|&(value, from)| [value, from.into()]);
        self.modify(phi, |phi| phi.operands = operands.map(Operand::from).collect());
    }

    /// Erases `old`, and gives its uses and its records to `new`, which must have the same value
    /// and be available wherever `old` was.
    pub fn replace(&mut self, old: InstructionId, new: Value) {
        debug_assert_ne!(Value::from(old), new);
        loop {
            let Some(at) = self.uses(old).next() else { break };
            self.set_operand(at.user, at.index, new);
        }
        for record in self.debug_users(old) {
            self.repoint_record(record, old.into(), new);
        }
        self.remove(old);
    }

    /// Erases an instruction that has no real use, and salvages or ends its records.
    pub fn erase(&mut self, id: InstructionId) {
        debug_assert!(self.uses(id).all(|at| at.user == id));
        self.release_records(id);
        self.remove(id);
    }

    /// Erases instructions that only each other use, such as a dead counter.
    pub fn erase_all(&mut self, ids: &[InstructionId]) {
        ids.iter().for_each(|&id| self.remove(id));
        ids.iter().for_each(|&id| self.release_records(id));
    }

    /// Erases each of `candidates` that is unused and has no effect, last first, and then what
    /// only those used. Returns how many instructions went.
    pub fn erase_dead(&mut self, mut candidates: Vec<InstructionId>) -> usize {
        let mut count = 0;
        while let Some(id) = candidates.pop() {
            let is_dead = self.block_of(id).is_some()
                && self.uses(id).all(|at| at.user == id)
                && effects::is_removable(self.module, self, id);
            if is_dead {
                candidates.extend(self[id].values().filter_map(Value::instruction));
                self.erase(id);
                count += 1;
            }
        }
        count
    }

    fn remove(&mut self, id: InstructionId) {
        self.unregister(id);
        self.function.unlink(id);
    }

    /// Adds an empty block after `anchor`, or at the end. Its name must be fresh.
    pub fn create_block(&mut self, name: Name, anchor: Option<BlockId>) -> BlockId {
        self.changes += 1;
        self.function.create_block(name, anchor)
    }

    /// Erases a block that nothing goes to any more, with all that is still in it. The phis of its
    /// successors are the caller's to change.
    pub fn erase_block(&mut self, block: BlockId) {
        let entries: Vec<InstructionId> = self.entries(block).collect();
        self.erase_all(&entries);
        self.changes += 1;
        self.function.remove_block(block);
    }
}
