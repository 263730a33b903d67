//! Cutting out one function with all that a pass can see from it.
//!
//! A function pass sees more of a callee than a declaration shows: whether it is defined, its
//! linkage, and whether this is its only use. So a callee keeps its header over an empty body.

use std::borrow::Cow;
use std::collections::VecDeque;

use irlens_ir::tokens::{replace_spans, significant, symbols};
use irlens_ir::{
    AttributeSlot, Definition, EntityKind, FieldName, Global, GlobalKind, Keyword, KeywordClass,
    Metadata, Module, Name, NodeKind, Span, Symbol, Type, commas,
};
use irlens_syntax::is_name_byte;
use rustc_hash::{FxHashMap, FxHashSet};

use super::metadata;

/// Up to this size, a slice has every function's header: a pass may call a library function that
/// the module already has, perhaps in its own way. Above it, only the likely declarations.
const SMALL_MODULE_BYTES: u32 = 128 << 10;
/// How much callee text an approximation of an interprocedural run may hold.
const CALLEE_BYTES: usize = 32 << 10;
const COMPILE_UNITS: &str = "llvm.dbg.cu";
/// A global that stands for the uses outside a slice.
const OUTSIDE_USES: &str = "irlens.outside";

/// How much of the document is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Portion<'a> {
    Module,
    /// One function and all that a function pass can see from it. With `whole_types`, also the
    /// members of source types that are only pointed to, which LLVM's own passes never read.
    Function {
        name: &'a Name,
        whole_types: bool,
    },
    /// The same for a pipeline that notes on a function what it returns, where the callers that
    /// come later read it. It adds the bodies of the earlier callees that return something.
    WithResults {
        name: &'a Name,
        whole_types: bool,
    },
    /// One function and its nearest callees: a quick approximation of an interprocedural run.
    Callees(&'a Name),
}

#[derive(Default)]
pub(super) struct Slice<'a> {
    /// In the document's order, which keeps each type ahead of its uses.
    pub parts: Vec<(Definition<'a>, Cow<'a, str>)>,
    pub epilogue: String,
    pub abridged: FxHashSet<Symbol>,
    pub callees: FxHashSet<Symbol>,
}

struct Cutter<'a> {
    module: &'a Module,
    is_interprocedural: bool,
    whole_types: bool,
    /// The functions that keep their bodies.
    bodies: FxHashSet<Name>,
    seen: FxHashSet<Symbol>,
    pending: Vec<Symbol>,
    /// Composite types wait until all variables are known, since those decide what they keep.
    waiting: Vec<u32>,
    held_by_value: FxHashSet<u32>,
    units: Vec<u32>,
    slice: Slice<'a>,
}

pub(super) fn cut<'a>(module: &'a Module, portion: Portion<'_>) -> Slice<'a> {
    let (name, mut cutter) = match portion {
        Portion::Function { name, whole_types } => {
            (name, Cutter { whole_types, ..Cutter::new(module, name) })
        }
        Portion::WithResults { name, whole_types } => {
            let mut cutter = Cutter { whole_types, ..Cutter::new(module, name) };
            cutter.bodies = with_callees(module, name, |caller, callee, global| {
                module.span_of(callee).start < module.span_of(caller).start
                    && global.result() != Type::Void
            });
            let others = cutter.bodies.iter().filter(|other| *other != name);
            cutter.slice.callees.extend(others.cloned().map(Symbol::Global));
            (name, cutter)
        }
        Portion::Callees(name) => {
            let mut room = CALLEE_BYTES;
            let bodies = with_callees(module, name, |_, callee, global| {
                let may_inline = !global.attributes.function_has(module, Keyword::Noinline);
                let left = room.checked_sub(callee.text().len()).filter(|_| may_inline);
                left.inspect(|&left| room = left).is_some()
            });
            (name, Cutter { is_interprocedural: true, bodies, ..Cutter::new(module, name) })
        }
        Portion::Module => unreachable!("a whole module is not sliced"),
    };
    cutter.gather(name);
    cutter.stand_in_for_outside_uses(name);
    cutter.slice
}

/// A module of its own for one function, as the user wrote it, with declarations of its callees.
pub fn extract(module: &Module, name: &Name) -> String {
    let mut cutter =
        Cutter { is_interprocedural: true, whole_types: true, ..Cutter::new(module, name) };
    cutter.gather(name);
    let (newline, mut text, mut last) = (module.newline(), String::new(), None);
    for (definition, part) in &cutter.slice.parts {
        let kind = std::mem::discriminant(&definition.entity.kind);
        let is_apart = last
            .replace(kind)
            .is_some_and(|last| last != kind || definition.entity.body().is_some());
        text.extend([if is_apart { newline } else { "" }, part.trim_end(), newline]);
    }
    text + &cutter.slice.epilogue.replace('\n', newline)
}

fn function<'a>(module: &'a Module, name: &Name) -> Option<(Definition<'a>, &'a Global)> {
    let definition = module.function_definition(name)?;
    Some((definition, definition.entity.global()?))
}

fn globals_named(text: &str) -> impl Iterator<Item = Name> {
    symbols(text)
        .filter_map(|symbol| if let Symbol::Global(name) = symbol { Some(name) } else { None })
}

/// The function and, nearest first, the callees of each chosen function that `is_wanted` picks.
/// It is given the caller and the callee.
fn with_callees(
    module: &Module,
    name: &Name,
    mut is_wanted: impl FnMut(Definition<'_>, Definition<'_>, &Global) -> bool,
) -> FxHashSet<Name> {
    let mut chosen: FxHashSet<Name> = [name.clone()].into_iter().collect();
    let mut queue = VecDeque::from_iter(module.function_definition(name));
    while let Some(caller) = queue.pop_front() {
        for (callee, global) in globals_named(caller.text()).filter_map(|it| function(module, &it))
        {
            if !chosen.contains(&global.name) && is_wanted(caller, callee, global) {
                chosen.insert(global.name.clone());
                queue.push_back(callee);
            }
        }
    }
    chosen
}

/// Whether a pass might bring in a call of a function of this name, as it does of `memchr`.
fn is_like_libc(name: &Name) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
    name.text().is_some_and(|text| text.len() <= 16 && text.bytes().all(is_plain))
}

impl<'a> Cutter<'a> {
    fn new(module: &'a Module, name: &Name) -> Cutter<'a> {
        Cutter {
            module,
            is_interprocedural: false,
            whole_types: false,
            bodies: [name.clone()].into_iter().collect(),
            seen: FxHashSet::default(),
            pending: Vec::new(),
            waiting: Vec::new(),
            held_by_value: FxHashSet::default(),
            units: Vec::new(),
            slice: Slice::default(),
        }
    }

    fn gather(&mut self, name: &Name) {
        self.want_roots(name);
        self.close();
        self.list_units();
        self.slice.parts.sort_by_key(|(definition, _)| self.module.span_of(*definition).start);
    }

    fn want(&mut self, symbol: Symbol) {
        if self.seen.insert(symbol.clone()) {
            self.pending.push(symbol);
        }
    }

    fn want_roots(&mut self, name: &Name) {
        let module = self.module;
        self.want(Symbol::Global(name.clone()));
        let is_small = module.len() <= SMALL_MODULE_BYTES;
        for symbol in module.names() {
            let is_root = match symbol {
                Symbol::DataLayout | Symbol::Triple => true,
                Symbol::NamedMetadata(name) => name != COMPILE_UNITS,
                Symbol::Global(name)
                    if !self.is_interprocedural && (is_small || is_like_libc(name)) =>
                {
                    let sound = module.lookup(symbol).filter(|found| !found.entity.broken);
                    let global = sound.and_then(|found| found.entity.global());
                    global.is_some_and(|it| {
                        it.kind == GlobalKind::Function && (is_small || it.body.is_none())
                    })
                }
                _ => false,
            };
            if is_root {
                self.want(symbol.clone());
            }
        }
        // A block whose address is taken anywhere cannot be merged away.
        for taker in module.lookup_all(&Symbol::BlockAddress(name.clone())) {
            if let Some(global) = taker.entity.global() {
                self.bodies.insert(global.name.clone());
                self.want(Symbol::Global(global.name.clone()));
            }
        }
        let first = module.segment_ids().iter().take(4).flat_map(|&id| module.definitions_in(id));
        let sources = first.filter(|found| matches!(found.entity.kind, EntityKind::SourceFilename));
        self.slice.parts.extend(sources.map(|found| (found, found.text().into())));
    }

    fn close(&mut self) {
        let module = self.module;
        loop {
            while let Some(symbol) = self.pending.pop() {
                match symbol {
                    Symbol::Metadata(id)
                        if module
                            .metadata(id)
                            .is_some_and(|n| n.kind == NodeKind::CompositeType) =>
                    {
                        self.waiting.push(id);
                    }
                    _ => self.take(&symbol),
                }
            }
            let Some(id) = self.waiting.pop() else { return };
            self.take(&Symbol::Metadata(id));
        }
    }

    fn take(&mut self, symbol: &Symbol) {
        for definition in self.module.lookup_all(symbol) {
            let abridged = match &definition.entity.kind {
                EntityKind::Global(global) => self.abridge_global(definition, global),
                EntityKind::Metadata(id, node) => {
                    if node.kind == NodeKind::CompileUnit {
                        self.units.push(*id);
                    } else if node.kind == NodeKind::LocalVariable {
                        let (ty, held) = (node.get(FieldName::Type), &mut self.held_by_value);
                        metadata::add_types_held_by_value(self.module, ty, held);
                    }
                    let keeps_members = self.whole_types || self.held_by_value.contains(id);
                    metadata::abridge(node, keeps_members).map(|node| format!("!{id} = {node}"))
                }
                _ => None,
            };
            if abridged.is_some() {
                self.slice.abridged.insert(symbol.clone());
            }
            let text = abridged.map_or(Cow::Borrowed(definition.text()), Cow::Owned);
            symbols(&text).for_each(|symbol| self.want(symbol));
            self.slice.parts.push((definition, text));
        }
    }

    fn abridge_global(&mut self, definition: Definition<'a>, global: &Global) -> Option<String> {
        // A bare `comdat` names the one that is called like its global.
        if global.attributes.modifier(Keyword::Comdat).is_some() {
            self.want(Symbol::Comdat(global.name.clone()));
        }
        let body = global.body?;
        let name = &global.name;
        if self.bodies.contains(name) || self.module.defines(&Symbol::BlockAddress(name.clone())) {
            return None;
        }
        // An interprocedural pass would believe an empty body, but an alias needs a definition.
        let as_declaration = self.is_interprocedural && !self.is_aliased(name);
        let is_for_definitions = |keyword: Keyword| {
            use Keyword::{Comdat, Personality, Prefix, Prologue};
            keyword.class() == KeywordClass::Linkage
                || [Comdat, Personality, Prefix, Prologue].contains(&keyword)
        };
        let modifiers = global.attributes.of(AttributeSlot::Modifier);
        let dropped = modifiers.filter(|it| as_declaration && is_for_definitions(it.keyword()));
        let mut spans: Vec<Span> = dropped.map(|attribute| attribute.span).collect();
        spans.extend(global.attachments.iter().map(|attachment| attachment.span));
        spans.sort_by_key(|span| span.start);

        let text = definition.segment.text.as_str();
        let with_blank = |span: Span| {
            let blank = u32::from(text[span.end as usize..].starts_with(' '));
            (Span::new(span.start, span.end + blank), "")
        };
        let header = Span::new(definition.entity.span.start, body.start);
        let header = replace_spans(text, header, spans.into_iter().map(with_blank));
        match (as_declaration, self.is_interprocedural) {
            (true, _) => Some(header.replacen("define", "declare", 1)),
            (false, true) => None,
            (false, false) => Some(header + "{\n  unreachable\n}"),
        }
    }

    fn is_aliased(&mut self, name: &Name) -> bool {
        self.slice.parts.iter().any(|(definition, text)| {
            let kind = definition.entity.global().map(|global| global.kind);
            matches!(kind, Some(GlobalKind::Alias | GlobalKind::IFunc))
                && globals_named(text).any(|named| named == *name)
        })
    }

    fn list_units(&mut self) {
        let listed: Vec<&Metadata> = self.module.named_metadata(COMPILE_UNITS).collect();
        if listed.is_empty() {
            return;
        }
        // `debugify` and others ask whether the module has debug info at all.
        if let (true, Metadata::Id(first)) = (self.units.is_empty(), listed[0]) {
            self.want(Symbol::Metadata(*first));
            self.close();
        }
        let is_reached =
            |unit: &&&Metadata| matches!(unit, Metadata::Id(id) if self.units.contains(id));
        let units = commas(listed.iter().filter(is_reached));
        self.slice.epilogue += &format!("!{COMPILE_UNITS} = !{{{units}}}\n");
        self.slice.abridged.insert(Symbol::NamedMetadata(COMPILE_UNITS.into()));
    }

    /// Loop unrolling spares a loop with the only call of an internal function, and interprocedural
    /// passes rewrite whatever they see all uses of.
    fn stand_in_for_outside_uses(&mut self, target: &Name) {
        let module = self.module;
        let mut mentions: FxHashMap<Name, usize> = FxHashMap::default();
        let bodies: Vec<_> = self.bodies.iter().filter_map(|name| function(module, name)).collect();
        for name in bodies.iter().flat_map(|(definition, _)| globals_named(definition.text())) {
            *mentions.entry(name).or_default() += 1;
        }
        let needs_use = |global: &&Global| {
            let (name, is_function) = (&global.name, global.kind == GlobalKind::Function);
            let has_other_use = || is_mentioned_outside(module, name, &bodies);
            match self.is_interprocedural {
                true if is_function => {
                    self.bodies.contains(name) && (name == target || has_other_use())
                }
                true => global.kind == GlobalKind::Variable,
                false => {
                    is_function
                        && name != target
                        && mentions.get(name) == Some(&1)
                        && global.linkage() == Keyword::Internal
                        && !global.attributes.function_has(module, Keyword::Noinline)
                        && has_other_use()
                }
            }
        };
        let parts = &self.slice.parts;
        let globals = parts.iter().filter_map(|(found, _)| found.entity.global().map(|it| &**it));
        let mut used: Vec<&Global> =
            globals.filter(|it| it.linkage() != Keyword::External).filter(needs_use).collect();
        used.retain(|global| !global.name.plain().starts_with("llvm."));
        if used.is_empty() {
            return;
        }
        let is_opaque =
            parts.iter().any(|(_, text)| significant(text).any(|it| it.keyword == Keyword::Ptr));
        let pointer = |global: &Global| {
            let space = global.attributes.modifier(Keyword::Addrspace).and_then(|it| it.integer());
            let space = space.map(|space| format!(" addrspace({space})")).unwrap_or_default();
            if is_opaque { format!("ptr{space}") } else { format!("{}{space}*", global.ty) }
        };
        let types = commas(used.iter().map(|global| pointer(global)));
        let values = commas(used.iter().map(|it| format!("{} @{}", pointer(it), it.name)));
        let line = format!("@{OUTSIDE_USES} = global {{ {types} }} {{ {values} }}\n");
        self.slice.epilogue.insert_str(0, &line);
        self.slice.abridged.insert(Symbol::Global(OUTSIDE_USES.into()));
    }
}

/// A search of the text, since no index covers the names inside function bodies.
fn is_mentioned_outside(
    module: &Module,
    name: &Name,
    inside: &[(Definition<'_>, &Global)],
) -> bool {
    let spelled = format!("@{name}");
    let finder = memchr::memmem::Finder::new(&spelled);
    let own = module.lookup(&Symbol::Global(name.clone()));
    module.segment_ids().iter().any(|&id| {
        let segment = module.segment(id);
        if segment.has_only_nodes() || inside.iter().any(|(body, _)| body.segment_id == id) {
            return false;
        }
        let bytes = segment.text.as_bytes();
        let defined_at =
            own.filter(|own| own.segment_id == id).map(|own| own.entity.name_span.start);
        finder.find_iter(bytes).any(|at| {
            let line_start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
            defined_at != Some(at as u32)
                && !bytes.get(at + spelled.len()).copied().is_some_and(is_name_byte)
                && !bytes[line_start..at].trim_ascii_start().starts_with(b";")
        })
    })
}
