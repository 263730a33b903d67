//! Lowering a function body: its blocks, and the definition and use of local names.

use std::borrow::Cow;
use std::cell::RefCell;

use cranelift_entity::{EntityRef, PrimaryMap};
use irlens_syntax::{Bodies, Element, FlatTree, SyntaxKind as S};
use rustc_hash::FxHashMap;

use super::constants::parts;
use super::{Lookups, Lowerer, TypeAliases};
use crate::function::Link;
use crate::{
    Argument, BlockId, Constant, ConstantKind, DataLayout, Definition, Detail, Diagnostic,
    Function, InstructionId, Metadata, Module, Name, Node, Opcode, Operand, Place, Span, Symbol,
    Type, Value, did_you_mean, excerpt,
};

thread_local! {
    /// The parser's buffer. One body is never lowered inside another, so it is free when needed.
    static TREE: RefCell<FlatTree> = RefCell::default();
}

pub(super) struct BodyLowerer<'a> {
    pub lowerer: Lowerer<'a>,
    pub module: &'a Module,
    pub function: Function,
    pub program_space: u32,
    named: FxHashMap<Cow<'a, str>, Value>,
    /// Sorted by number, since numbers have to rise.
    numbered: Vec<(u32, Value)>,
    /// Numbers that were defined out of order.
    misnumbered: FxHashMap<u32, Value>,
    next_number: u32,
    /// Uses of names that were not yet defined. Each operand holds [`pending`] of its index here.
    forward: Vec<Forward>,
    /// Constants by type and text, which spares lowering and hashing most of them.
    constants: FxHashMap<(Type, &'a str), Value>,
}

struct Forward {
    user: InstructionId,
    span: Span,
    ty: Type,
}

/// Stands for a forward reference until the body is done. No function has that many arguments.
fn pending(index: usize) -> Value {
    Value::Argument(!(index as u32))
}

fn function(
    module: &Module,
    definition: Definition<'_>,
    aliases: &TypeAliases,
) -> Option<Function> {
    let Definition { segment, entity, .. } = definition;
    let (header, body) = (entity.global()?, entity.body()?);
    // About one instruction to a line, and one block to eight.
    let lines = body.len() as usize / 48;
    let mut lowering = BodyLowerer {
        lowerer: Lowerer::new(&segment.text, aliases, Some(module)),
        module,
        function: Function {
            header: header.clone(),
            source: segment.text.clone(),
            span: entity.span,
            name_span: entity.name_span,
            arguments: Vec::with_capacity(header.parameters.len()),
            diagnostics: Vec::new(),
            broken_header: entity.broken,
            has_sound_cfg: true,
            opaque_uses: Vec::new(),
            use_list_orders: Vec::new(),
            unknown_words: Vec::new(),
            instructions: PrimaryMap::with_capacity(lines),
            links: Vec::with_capacity(lines),
            blocks: PrimaryMap::with_capacity(lines / 8),
            ends: Default::default(),
            constants: PrimaryMap::new(),
            constant_ids: FxHashMap::default(),
            original: (0, 0),
            names: FxHashMap::default(),
        },
        program_space: module.data_layout().program_space,
        named: FxHashMap::with_capacity_and_hasher(lines / 2, Default::default()),
        numbered: Vec::with_capacity(lines / 2),
        misnumbered: FxHashMap::default(),
        next_number: 0,
        forward: Vec::new(),
        constants: FxHashMap::default(),
    };
    for (index, parameter) in header.parameters.iter().enumerate() {
        let written = parameter.name.as_ref().map(|name| name.1);
        let name = lowering.define(written, Value::Argument(index as u32));
        let span = written.unwrap_or(parameter.span);
        lowering.function.arguments.push(Argument { name, ty: parameter.ty, span });
    }
    TREE.with_borrow_mut(|tree| {
        tree.parse(&segment.text, entity.span, Bodies::Parse);
        let errors = tree.errors().iter().filter(|error| error.span.start >= body.start);
        for error in errors {
            lowering.lowerer.syntax_error(error);
            lowering.function.unknown_words.extend(error.is_unknown_word.then_some(error.span));
        }
        let node = tree.root().children().next().and_then(|function| function.child(S::Body));
        node.into_iter().flat_map(Element::children).for_each(|block| lowering.blocks(block));
    });
    Some(lowering.finish(body))
}

impl<'a> BodyLowerer<'a> {
    /// Lowers a label and what follows it, which is more than one block if some have no label.
    fn blocks(&mut self, node: Element<'_>) {
        let mut open: Option<BlockId> = None;
        for child in node.children() {
            match child.kind() {
                S::Label => open = Some(self.start_block(child.span())),
                S::UseListOrder => {
                    self.function.use_list_orders.push(child.span());
                    if let Some(operand) = child.child(S::Operand).filter(|_| !child.has_error()) {
                        let used = self.operand(operand, Type::Unknown).0;
                        self.function.opaque_uses.push(used);
                    }
                }
                // A half-typed line after a terminator does not start a block.
                _ if open.is_none()
                    && child.has_error()
                    && child.child(S::LocalName).is_none()
                    && !self.function.blocks.is_empty() =>
                {
                    self.function.has_sound_cfg = false;
                }
                _ => {
                    let start = child.span().start;
                    let block = open.unwrap_or_else(|| self.start_block(Span::new(start, start)));
                    let instruction = self.entry(child);
                    open = (!instruction.ends_block()).then_some(block);
                    self.function.has_sound_cfg &=
                        open.is_some() || instruction.opcode != Opcode::Unknown;
                    let id = self.function.push(instruction, Link::default());
                    self.function.append(id, block);
                }
            }
        }
        if let Some(block) = open {
            self.function.has_sound_cfg = false;
            let last = self.function.entries_reversed(block).next().map(|id| &self.function[id]);
            if last.is_none_or(|last| last.opcode != Opcode::Unknown) {
                let name = excerpt(&self.function[block].name.to_string());
                let span = last.map_or(self.function[block].span, |last| last.span);
                self.lowerer.invalid(span, format!("block `%{name}` does not end in a terminator"));
            }
        }
    }

    fn start_block(&mut self, label: Span) -> BlockId {
        let value = Value::Block(self.function.blocks.next_key());
        let name = self.define((!label.is_empty()).then_some(label), value);
        let block = self.function.create_block(name, None);
        self.function.blocks[block].span = label;
        block
    }

    /// The id that the instruction being lowered will have.
    pub fn current(&self) -> InstructionId {
        self.function.instructions.next_key()
    }

    /// The text of a `%name` or a `label:`, without the sigil or the colon.
    #[inline]
    fn bare(&self, span: Span) -> &'a str {
        let text = &self.lowerer.text[span];
        text.strip_prefix('%').unwrap_or(&text[..text.len() - 1])
    }

    /// Gives `value` the name written at `written`, or the next number.
    #[inline]
    pub fn define(&mut self, written: Option<Span>, value: Value) -> Name {
        let span = written.unwrap_or_default();
        let (name, earlier) =
            match written.map_or(Ok(self.next_number), |span| Name::read(self.bare(span))) {
                Ok(number) if number >= self.next_number => {
                    self.numbered.push((number, value));
                    self.next_number = number.saturating_add(1);
                    return Name::Number(number);
                }
                Ok(number) => (Name::Number(number), self.misnumber(number, value, span)),
                Err(text) if text.is_empty() => return self.define(None, value),
                Err(text) => {
                    (Name::Text(text.as_ref().into()), *self.named.entry(text).or_insert(value))
                }
            };
        if earlier != value {
            let error = Diagnostic::invalid(
                span,
                format!("`%{}` is defined twice", excerpt(&name.to_string())),
            );
            let first = self.function.definition_span(earlier).unwrap_or(span);
            self.lowerer
                .diagnostics
                .push(error.with_related(Place::Here(first), "first defined here"));
        }
        name
    }

    /// Defines a number that is too low, and returns the value that keeps it.
    #[cold]
    fn misnumber(&mut self, number: u32, value: Value, span: Span) -> Value {
        if let Some(earlier) = self.lookup_number(number) {
            return earlier;
        }
        let message = format!(
            "`%{number}` is out of order: the next number is `%{}` or higher",
            self.next_number
        );
        self.lowerer.invalid(span, message);
        self.misnumbered.insert(number, value);
        value
    }

    #[inline]
    fn lookup_number(&self, number: u32) -> Option<Value> {
        match self.numbered.get(number as usize) {
            Some(&(found, value)) if found == number => Some(value),
            _ => match self.numbered.binary_search_by_key(&number, |entry| entry.0) {
                Ok(index) => Some(self.numbered[index].1),
                Err(_) => self.misnumbered.get(&number).copied(),
            },
        }
    }

    #[inline]
    fn lookup(&self, span: Span) -> Option<Value> {
        match Name::read(self.bare(span)) {
            Ok(number) => self.lookup_number(number),
            Err(text) => self.named.get(text.as_ref()).copied(),
        }
    }

    /// Lowers an operand, and returns the type that it states, or else `implied`.
    #[inline]
    pub fn operand(&mut self, node: Element<'_>, implied: Type) -> (Operand, Type) {
        let (ty, value) = parts(node);
        let ty = ty.map_or(implied, |ty| self.lowerer.ty(ty));
        (self.value(value.unwrap_or(node), ty), ty)
    }

    #[inline]
    pub fn value(&mut self, element: Element<'_>, ty: Type) -> Operand {
        let span = element.span();
        let value = match element.kind() {
            S::LocalName => match self.lookup(span) {
                Some(value) => self.checked(value, ty, span),
                None => {
                    self.forward.push(Forward { user: self.current(), span, ty });
                    pending(self.forward.len() - 1)
                }
            },
            _ => self.constant(element, ty),
        };
        Operand { value, span, replaced: false }
    }

    fn constant(&mut self, element: Element<'_>, ty: Type) -> Value {
        let key = (ty, self.lowerer.text_of(element));
        if let Some(&value) = self.constants.get(&key) {
            return value;
        }
        let errors = self.lowerer.diagnostics.len();
        let constant = if ty == Type::Metadata {
            self.metadata_argument(element)
        } else {
            self.lowerer.constant(element, ty)
        };
        let value = self.function.constant(constant);
        if self.lowerer.diagnostics.len() == errors {
            self.constants.insert(key, value);
        }
        value
    }

    /// Checks a use against the type of its definition.
    #[inline]
    fn checked(&mut self, value: Value, written: Type, span: Span) -> Value {
        let defined = self.function.type_of(value);
        if defined == written { value } else { self.reconciled(value, defined, written, span) }
    }

    fn reconciled(&mut self, value: Value, defined: Type, written: Type, span: Span) -> Value {
        if !defined.agrees_with(written) {
            let name = excerpt(&self.lowerer.text[span]);
            let error = Diagnostic::invalid(
                span,
                format!("`{name}` has type `{defined}`, not `{written}`"),
            );
            let definition = self.function.definition_span(value).unwrap_or(span);
            self.lowerer
                .diagnostics
                .push(error.with_related(Place::Here(definition), "defined here"));
            return self.stand_in(written);
        }
        match value {
            Value::Instruction(_) if written == Type::Label => return self.stand_in(written),
            // Only its uses say that an `alloca` or a `getelementptr` is an `i32*`, not a `ptr`.
            Value::Instruction(id) if written != Type::Unknown && defined == written.opaque() => {
                self.function.instructions[id].ty = written;
            }
            _ => {}
        }
        value
    }

    fn stand_in(&mut self, ty: Type) -> Value {
        self.function.has_sound_cfg &= ty != Type::Label;
        self.function.constant(Constant::new(ty, ConstantKind::Invalid))
    }

    fn resolve(&mut self, forward: &Forward, suggests: bool) -> Value {
        if let Some(value) = self.lookup(forward.span) {
            return self.checked(value, forward.ty, forward.span);
        }
        let user = self.function.instructions.get(forward.user);
        // A broken header may have lost the very parameter that is missing.
        if !self.function.broken_header
            && user.is_none_or(|user| !matches!(user.detail, Detail::Broken(_)))
        {
            let is_label = forward.ty == Type::Label;
            let alike = self
                .named
                .iter()
                .filter(|(_, value)| suggests && value.block().is_some() == is_label);
            let name = &self.lowerer.text[forward.span];
            let hint = if suggests {
                did_you_mean(name, alike.map(|(name, _)| format!("%{name}")))
            } else {
                String::new()
            };
            let what = if is_label { "label" } else { "value" };
            self.lowerer
                .invalid(forward.span, format!("undefined {what} `{}`{hint}", excerpt(name)));
        }
        self.stand_in(forward.ty)
    }

    fn finish(mut self, body: Span) -> Function {
        /// Each suggestion looks at every name, so only the first few errors get one.
        const SUGGESTIONS: usize = 8;
        let forward = std::mem::take(&mut self.forward);
        let resolve = |use_| self.resolve(use_, self.lowerer.diagnostics.len() < SUGGESTIONS);
        let resolved: Vec<Value> = forward.iter().map(resolve).collect();
        let patch = |operand: &mut Operand| {
            if let Value::Argument(index) = operand.value {
                operand.value = resolved.get(!index as usize).copied().unwrap_or(operand.value);
            }
        };
        self.function.opaque_uses.iter_mut().for_each(patch);
        for uses in forward.chunk_by(|left, right| left.user == right.user) {
            if let Some(user) = self.function.instructions.get_mut(uses[0].user) {
                user.operands.iter_mut().for_each(patch);
                if let Detail::Record(record) = &mut user.detail {
                    record.operands_mut().for_each(patch);
                }
            }
        }
        if self.function.blocks.is_empty() {
            self.start_block(Span::new(body.start + 1, body.start + 1));
            self.function.has_sound_cfg = false;
            if self.lowerer.diagnostics.is_empty() {
                self.lowerer.invalid(body, "a function body needs at least one block");
            }
        }
        self.mark_taken_addresses();
        self.function.original = (self.current().index(), self.function.blocks.len());
        self.function.diagnostics = self.lowerer.diagnostics;
        self.function
    }

    fn mark_taken_addresses(&mut self) {
        let name = self.function.header.name.clone();
        let mut takers = self.module.lookup_all(&Symbol::BlockAddress(name.clone()));
        takers.dedup_by_key(|taker| taker.segment_id);
        let addresses = takers.iter().flat_map(|taker| &taker.segment.block_addresses);
        for address in addresses.filter(|address| address.function == name) {
            let found = match &address.block {
                Name::Number(number) => self.lookup_number(*number),
                Name::Text(text) => self.named.get(text.as_str()).copied(),
            };
            match found.and_then(Value::block) {
                Some(block) => self.function.blocks[block].address_taken = true,
                None => {
                    let block = excerpt(&address.block.to_string());
                    let message = format!(
                        "a `blockaddress` names `%{block}`, which is not a block of this function"
                    );
                    self.lowerer.invalid(self.function.name_span, message);
                }
            }
        }
    }
}

impl Module {
    /// Lowers the body of a function definition. The result is not cached.
    pub fn lower(&self, definition: Definition<'_>) -> Option<Function> {
        function(self, definition, &self.aliases)
    }

    pub fn function(&self, name: &Name) -> Option<Function> {
        self.lower(self.function_definition(name)?)
    }
}

impl Lookups for Module {
    fn defines(&self, symbol: &Symbol) -> bool {
        Module::defines(self, symbol)
    }

    fn node<'a>(&'a self, metadata: &'a Metadata) -> Option<&'a Node> {
        Module::node(self, metadata)
    }

    fn data_layout(&self) -> &DataLayout {
        Module::data_layout(self)
    }
}
