//! The SSA form of one function.
//!
//! Instruction data is kept apart from its order, which is a linked list per block. Debug records
//! are entries of that list, but [`Function::instructions`] skips them and they have no operands,
//! so code that does not ask for them cannot be swayed by them.
//!
//! The mutators here only keep the lists and the printer's bookkeeping right. They know nothing of
//! uses, phis or what should become of a record.

use std::ops::Index;
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use crate::{
    Attachment, BlockId, Constant, ConstantId, ConstantKind, Detail, Diagnostic, Global,
    Instruction, InstructionId, Metadata, Name, Opcode, Operand, Record, SharedText, Span,
    Spelling, Type, Value,
};

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Name,
    pub ty: Type,
    /// The name if it is written, else the whole parameter.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: Name,
    /// The label with its colon. Without one, the empty span where the block starts.
    pub span: Span,
    /// A `blockaddress` names it, so it must stay.
    pub address_taken: bool,
    pub(crate) first: PackedOption<InstructionId>,
    pub(crate) last: PackedOption<InstructionId>,
    pub(crate) previous: PackedOption<BlockId>,
    pub(crate) next: PackedOption<BlockId>,
}

/// Where an instruction stands, and how it differs from its source text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub block: PackedOption<BlockId>,
    pub previous: PackedOption<InstructionId>,
    pub next: PackedOption<InstructionId>,
    pub moved: bool,
    pub rebuilt: bool,
    pub reattached: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub header: Arc<Global>,
    /// The text of the segment, which all spans index.
    pub source: SharedText,
    /// From `define` to `}`.
    pub span: Span,
    pub name_span: Span,
    pub arguments: Vec<Argument>,
    /// What lowering found wrong in the body: syntax, names, and types at odds with a definition.
    pub diagnostics: Vec<Diagnostic>,
    /// The header has a syntax error.
    pub broken_header: bool,
    /// Every block ends in a well-formed terminator whose targets exist.
    pub has_sound_cfg: bool,
    /// Local values that a `uselistorder`, or a `metadata` argument of an ordinary call, names.
    /// They are not operands, and the printer does not follow changes to them.
    pub opaque_uses: Vec<Operand>,
    /// The spans of the `uselistorder` directives.
    pub use_list_orders: Vec<Span>,
    /// The unknown flags and attributes of the body, with their arguments, in text order.
    pub(crate) unknown_words: Vec<Span>,
    pub(crate) instructions: PrimaryMap<InstructionId, Instruction>,
    pub(crate) links: Vec<Link>,
    pub(crate) blocks: PrimaryMap<BlockId, Block>,
    pub(crate) ends: (PackedOption<BlockId>, PackedOption<BlockId>),
    pub(crate) constants: PrimaryMap<ConstantId, Constant>,
    pub(crate) constant_ids: FxHashMap<Constant, ConstantId>,
    /// How many instructions and blocks came from the source.
    pub(crate) original: (usize, usize),
    /// Every name in use, with the last suffix tried on it. Filled when first needed.
    pub(crate) names: FxHashMap<SmolStr, u32>,
}

impl Index<InstructionId> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, id: InstructionId) -> &Instruction {
        &self.instructions[id]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    #[inline]
    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id]
    }
}

impl Index<ConstantId> for Function {
    type Output = Constant;

    #[inline]
    fn index(&self, id: ConstantId) -> &Constant {
        &self.constants[id]
    }
}

/// Reading.
impl Function {
    pub fn name(&self) -> &Name {
        &self.header.name
    }

    /// The source text, from `define` to `}`.
    pub fn text(&self) -> &str {
        &self.source.as_str()[self.span]
    }

    /// Whether lowering met an error other than an unknown word. The verifier may find more.
    pub fn has_errors(&self) -> bool {
        self.broken_header || self.diagnostics.iter().any(Diagnostic::is_obstacle)
    }

    /// The unknown flags and attributes that are written in `id`, or in what it is a copy of.
    #[inline]
    pub fn unknown_spans(&self, id: InstructionId) -> &[Span] {
        let span = self[id].span;
        let rest =
            &self.unknown_words[self.unknown_words.partition_point(|it| it.start < span.start)..];
        &rest[..rest.partition_point(|it| it.end <= span.end)]
    }

    /// There is always one, if need be an empty one.
    pub fn entry(&self) -> BlockId {
        self.ends.0.expect("a function has a block")
    }

    /// The blocks, in text order.
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> + Clone {
        std::iter::successors(self.ends.0.expand(), |&block| self.blocks[block].next.expand())
    }

    /// One more than the largest block id, for sizing tables.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    pub fn instruction_capacity(&self) -> usize {
        self.instructions.len()
    }

    /// All constants that the function has mentioned.
    pub fn constants(&self) -> impl Iterator<Item = (ConstantId, &Constant)> {
        self.constants.iter()
    }

    /// The instructions and records of a block.
    pub fn entries(&self, block: BlockId) -> impl Iterator<Item = InstructionId> + Clone {
        std::iter::successors(self.blocks[block].first.expand(), |&id| self.next_entry(id))
    }

    pub fn entries_reversed(&self, block: BlockId) -> impl Iterator<Item = InstructionId> + Clone {
        std::iter::successors(self.blocks[block].last.expand(), |&id| self.previous_entry(id))
    }

    /// The instructions of a block, without records.
    pub fn instructions(&self, block: BlockId) -> impl Iterator<Item = InstructionId> + Clone {
        self.entries(block).filter(|&id| !self[id].is_record())
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstructionId> + Clone {
        self.instructions(block).take_while(|&id| self[id].opcode == Opcode::Phi)
    }

    pub fn records(
        &self,
        block: BlockId,
    ) -> impl Iterator<Item = (InstructionId, &Record)> + Clone {
        self.entries(block).filter_map(|id| Some((id, self[id].record()?)))
    }

    /// The instructions and records of all blocks.
    pub fn all_entries(&self) -> impl Iterator<Item = InstructionId> + Clone {
        self.blocks().flat_map(|block| self.entries(block))
    }

    pub fn all_instructions(&self) -> impl Iterator<Item = InstructionId> + Clone {
        self.blocks().flat_map(|block| self.instructions(block))
    }

    pub fn all_records(&self) -> impl Iterator<Item = (InstructionId, &Record)> + Clone {
        self.blocks().flat_map(|block| self.records(block))
    }

    #[inline]
    pub fn next_entry(&self, id: InstructionId) -> Option<InstructionId> {
        self.links[id.index()].next.expand()
    }

    #[inline]
    pub fn previous_entry(&self, id: InstructionId) -> Option<InstructionId> {
        self.links[id.index()].previous.expand()
    }

    /// The block that holds `id`, unless it is unlinked.
    #[inline]
    pub fn block_of(&self, id: InstructionId) -> Option<BlockId> {
        self.links[id.index()].block.expand()
    }

    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<InstructionId> {
        self.blocks[block].last.expand().filter(|&id| self[id].ends_block())
    }

    /// The targets of the block's terminator, once for each edge.
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.terminator(block).into_iter().flat_map(|id| self[id].targets())
    }

    /// Whether `id` came from the source, as opposed to a pass.
    pub fn is_original(&self, id: InstructionId) -> bool {
        id.index() < self.original.0
    }

    /// The instruction or record whose source text touches `offset`.
    pub fn entry_at(&self, offset: u32) -> Option<InstructionId> {
        let original = &self.instructions.values().as_slice()[..self.original.0];
        let index = original.partition_point(|instruction| instruction.span.end < offset);
        original.get(index)?.span.touches(offset).then(|| InstructionId::new(index))
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Instruction(id) => self[id].ty,
            Value::Argument(index) => self.arguments[index as usize].ty,
            Value::Block(_) => Type::Label,
            Value::Constant(id) => self[id].ty,
        }
    }

    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        if let Value::Constant(id) = value { Some(&self[id]) } else { None }
    }

    pub fn name_of(&self, value: Value) -> Option<&Name> {
        match value {
            Value::Instruction(id) => self[id].name.as_ref(),
            Value::Argument(index) => Some(&self.arguments[index as usize].name),
            Value::Block(id) => Some(&self[id].name),
            Value::Constant(_) => None,
        }
    }

    /// Where a local value is defined: its name if that is written.
    pub fn definition_span(&self, value: Value) -> Option<Span> {
        match value {
            Value::Instruction(id) if self[id].name_span.is_empty() => Some(self[id].span),
            Value::Instruction(id) => Some(self[id].name_span),
            Value::Argument(index) => Some(self.arguments[index as usize].span),
            Value::Block(id) => Some(self[id].span),
            Value::Constant(_) => None,
        }
    }

    /// Displays a value without its type: `%x`, `@g`, `42`.
    pub fn display(&self, value: Value) -> impl std::fmt::Display {
        std::fmt::from_fn(move |out| match (self.name_of(value), self.as_constant(value)) {
            (Some(name), _) => write!(out, "%{name}"),
            (_, Some(constant)) => write!(out, "{constant}"),
            _ => out.write_str("<void>"),
        })
    }

    /// The global that a call names directly.
    pub fn callee(&self, id: InstructionId) -> Option<&Name> {
        self[id].call()?;
        match &self.as_constant(self[id].operand(0))?.kind {
            ConstantKind::Global(name) => Some(name),
            _ => None,
        }
    }

    /// Whether a record says that its variable has no value.
    pub fn is_kill(&self, record: &Record) -> bool {
        let is_undefined = |location: &Operand| {
            self.as_constant(location.value).is_some_and(Constant::is_undef_or_poison)
        };
        let computes_alone = record.is_list && !record.expression.without_fragment().is_empty();
        record.describes_variable()
            && (record.locations.iter().any(is_undefined)
                || (record.locations.is_empty() && !computes_alone))
    }

    /// How the function's records are spelled, if it has or had any.
    pub fn spelling(&self) -> Option<Spelling> {
        self.instructions.values().find_map(|instruction| Some(instruction.record()?.spelling))
    }
}

/// Changing.
impl Function {
    pub fn constant(&mut self, constant: Constant) -> Value {
        let entry = self.constant_ids.entry(constant);
        Value::Constant(*entry.or_insert_with_key(|constant| self.constants.push(constant.clone())))
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.constant(Constant::new(ty, ConstantKind::Poison))
    }

    /// `wanted`, with a number appended if it is taken.
    pub fn fresh_name(&mut self, wanted: &str) -> Name {
        if self.names.is_empty() {
            let arguments = self.arguments.iter().map(|argument| &argument.name);
            let blocks = self.blocks.values().map(|block| &block.name);
            let results = self.instructions.values().filter_map(|result| result.name.as_ref());
            let names = arguments.chain(blocks).chain(results).filter_map(Name::text);
            self.names = names.map(|name| (name.into(), 0)).collect();
        }
        let mut name = SmolStr::new(wanted);
        while self.names.contains_key(&name) {
            let suffix = self.names.entry(wanted.into()).or_default();
            *suffix += 1;
            name = format_smolstr!("{wanted}{suffix}");
        }
        self.names.insert(name.clone(), 0);
        Name::Text(name)
    }

    /// A fresh name made of the name of `base` (`v7` for `%7`) and `suffix`.
    pub fn derived_name(&mut self, base: Value, suffix: &str) -> Name {
        let wanted = match self.name_of(base) {
            Some(Name::Text(text)) => format!("{text}{suffix}"),
            Some(Name::Number(number)) => format!("v{number}{suffix}"),
            None => format!("v{suffix}"),
        };
        self.fresh_name(&wanted)
    }

    /// Adds an instruction that is in no block yet. Its name, if it has one, must be fresh.
    pub fn create(&mut self, mut instruction: Instruction) -> InstructionId {
        if instruction.ty != Type::Void && instruction.name.is_none() {
            instruction.name = Some(self.fresh_name("v"));
        }
        self.push(instruction, Link { moved: true, rebuilt: true, ..Link::default() })
    }

    /// Copies an instruction, which is then in no block. Its name is derived with `suffix`.
    pub fn duplicate(&mut self, id: InstructionId, suffix: &str) -> InstructionId {
        let mut copy = self[id].clone();
        copy.name = copy.name.is_some().then(|| self.derived_name(id.into(), suffix));
        let Link { rebuilt, reattached, .. } = self.links[id.index()];
        self.push(copy, Link { moved: true, rebuilt, reattached, ..Link::default() })
    }

    #[inline]
    pub(crate) fn push(&mut self, instruction: Instruction, link: Link) -> InstructionId {
        self.links.push(link);
        self.instructions.push(instruction)
    }

    pub fn insert_before(&mut self, id: InstructionId, anchor: InstructionId) {
        self.unlink(id);
        let block = self.block_of(anchor).expect("the anchor is in a block");
        self.link(id, block, self.previous_entry(anchor), Some(anchor));
    }

    pub fn insert_after(&mut self, id: InstructionId, anchor: InstructionId) {
        self.unlink(id);
        let block = self.block_of(anchor).expect("the anchor is in a block");
        self.link(id, block, Some(anchor), self.next_entry(anchor));
    }

    pub fn prepend(&mut self, id: InstructionId, block: BlockId) {
        self.unlink(id);
        self.link(id, block, None, self.blocks[block].first.expand());
    }

    #[inline]
    pub fn append(&mut self, id: InstructionId, block: BlockId) {
        self.unlink(id);
        self.link(id, block, self.blocks[block].last.expand(), None);
    }

    #[inline]
    fn link(
        &mut self,
        id: InstructionId,
        block: BlockId,
        previous: Option<InstructionId>,
        next: Option<InstructionId>,
    ) {
        self.links[id.index()].block = block.into();
        self.join(block, previous, Some(id));
        self.join(block, Some(id), next);
    }

    #[inline]
    fn join(&mut self, block: BlockId, left: Option<InstructionId>, right: Option<InstructionId>) {
        match left {
            Some(left) => self.links[left.index()].next = right.into(),
            None => self.blocks[block].first = right.into(),
        }
        match right {
            Some(right) => self.links[right.index()].previous = left.into(),
            None => self.blocks[block].last = left.into(),
        }
    }

    /// Takes an instruction out of its block, if it is in one. Its data stays readable.
    #[inline]
    pub fn unlink(&mut self, id: InstructionId) {
        let link = &mut self.links[id.index()];
        if let Some(block) = link.block.take() {
            link.moved = true;
            let (previous, next) = (link.previous.take(), link.next.take());
            self.join(block, previous, next);
        }
    }

    pub fn set_operand(&mut self, id: InstructionId, index: usize, value: Value) {
        self.instructions[id].operands[index].set(value);
    }

    /// Gives an instruction a name, which must be fresh.
    pub fn rename(&mut self, id: InstructionId, name: Name) {
        self.instructions[id].name = Some(name);
    }

    /// Opens an instruction to any change. It is then printed from its data, not its source text,
    /// which the printer cannot do for calls, atomics, exception handling and `indirectbr`.
    pub fn rebuild(&mut self, id: InstructionId) -> &mut Instruction {
        self.links[id.index()].rebuilt = true;
        &mut self.instructions[id]
    }

    /// Opens the record that `id` is to any change.
    pub fn record_mut(&mut self, id: InstructionId) -> &mut Record {
        match &mut self.rebuild(id).detail {
            Detail::Record(record) => record,
            _ => panic!("{id} is not a record"),
        }
    }

    /// Opens the `!dbg` and the other attachments of any instruction or record to change.
    pub fn attachments_mut(&mut self, id: InstructionId) -> (&mut Metadata, &mut Vec<Attachment>) {
        self.links[id.index()].reattached = true;
        let instruction = &mut self.instructions[id];
        (&mut instruction.debug_location, &mut instruction.attachments)
    }

    /// Adds an empty block after `anchor`, or at the end. Its name must be fresh.
    pub fn create_block(&mut self, name: Name, anchor: Option<BlockId>) -> BlockId {
        let (first, last, previous, next) = Default::default();
        let (span, address_taken) = (Span::NONE, false);
        let block =
            self.blocks.push(Block { name, span, address_taken, first, last, previous, next });
        self.link_block(block, anchor.or(self.ends.1.expand()));
        block
    }

    /// The block that stands before `block` in the text.
    pub fn previous_block(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block].previous.expand()
    }

    /// Takes a block out of the function. What is still in it is no longer reached or printed.
    pub fn remove_block(&mut self, block: BlockId) {
        let removed = &mut self.blocks[block];
        let (previous, next) = (removed.previous.take(), removed.next.take());
        self.join_blocks(previous, next);
    }

    fn link_block(&mut self, block: BlockId, previous: Option<BlockId>) {
        let next = previous.map_or(self.ends.0, |previous| self.blocks[previous].next).expand();
        self.join_blocks(previous, Some(block));
        self.join_blocks(Some(block), next);
    }

    fn join_blocks(&mut self, left: Option<BlockId>, right: Option<BlockId>) {
        match left {
            Some(left) => self.blocks[left].next = right.into(),
            None => self.ends.0 = right.into(),
        }
        match right {
            Some(right) => self.blocks[right].previous = left.into(),
            None => self.ends.1 = left.into(),
        }
    }
}
