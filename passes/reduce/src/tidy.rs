//! One layout for every candidate: no comments, nothing unreachable or unused, phis that agree
//! with the edges, readable names, and metadata numbered in order of first use.

use std::collections::VecDeque;

use irlens_analysis::Cfg;
use irlens_ir::tokens::{replace_spans, rewrite, symbols};
use irlens_ir::{
    BlockId, Definition, EntityKind, Function, InstructionId, Keyword, Module, Name, Opcode,
    Section, Span, Symbol, Value, renamed,
};
use irlens_syntax::SyntaxKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::operands;
use crate::names::{Names, local_names};

pub(crate) fn tidy(module: &Module) -> String {
    let mut block_names = FxHashMap::default();
    let mut text_of = |definition: Definition<'_>| {
        let Some(function) = module.lower(definition).filter(|it| it.has_sound_cfg) else {
            return definition.text().to_owned();
        };
        let cfg = Cfg::new(&function);
        let names = local_names(module, &function, &cfg);
        for block in function.blocks().filter(|&block| function[block].address_taken) {
            let key = (function.name().clone(), function[block].name.clone());
            block_names.extend(names.get(&block.into()).map(|name| (key, name.clone())));
        }
        Printer { function: &function, cfg, names }.print()
    };

    let mut pending: VecDeque<Definition<'_>> = module.definitions().filter(is_root).collect();
    let mut seen: FxHashSet<Symbol> = pending.iter().filter_map(|it| it.entity.symbol()).collect();
    let mut numbers: FxHashMap<u32, u32> = FxHashMap::default();
    let mut parts: Vec<(Place, u32, String)> = Vec::new();
    while let Some(definition) = pending.pop_front() {
        let text = text_of(definition);
        // A bare `comdat` names the one that is called like its global.
        let global = definition.entity.global();
        let comdat = global.filter(|global| global.attributes.modifier(Keyword::Comdat).is_some());
        for symbol in symbols(&text).chain(comdat.map(|it| Symbol::Comdat(it.name.clone()))) {
            if seen.insert(symbol.clone()) {
                pending.extend(module.lookup(&symbol));
            }
        }
        let order = match definition.entity.kind {
            EntityKind::Metadata(id, _) => {
                let next = numbers.len() as u32;
                *numbers.entry(id).or_insert(next)
            }
            _ => module.span_of(definition).start,
        };
        parts.push((place(definition), order, text + "\n"));
    }
    parts.sort_by_key(|part| (part.0, part.1));
    let runs =
        parts.chunk_by(|one, other| one.0 == other.0 && one.0 != (Section::Functions, false));
    let runs: Vec<String> =
        runs.map(|run| run.iter().map(|part| part.2.as_str()).collect()).collect();
    // A reference to nothing must stay one, and not come to mean another node.
    let undefined = numbers.len() as u32;
    let text = renamed(&runs.join("\n"), |symbol| match symbol {
        Symbol::Metadata(id) => Some(Symbol::Metadata(*numbers.get(id).unwrap_or(&undefined))),
        _ => None,
    });
    if block_names.is_empty() { text } else { with_block_names(&text, &block_names) }
}

fn is_root(definition: &Definition<'_>) -> bool {
    match &definition.entity.kind {
        EntityKind::Global(global) => !global.is_declaration(),
        EntityKind::NamedMetadata(_) | EntityKind::DataLayout(_) | EntityKind::Triple(_) => true,
        _ => false,
    }
}

/// Where an entity stands, and whether it only declares a function: those follow the definitions.
type Place = (Section, bool);

fn place(definition: Definition<'_>) -> Place {
    match Section::of(&definition.entity.kind) {
        Section::Comdats => (Section::Types, false),
        section => (section, section == Section::Functions && definition.entity.body().is_none()),
    }
}

/// Gives the block in each `blockaddress` its new name.
fn with_block_names(text: &str, names: &FxHashMap<(Name, Name), Name>) -> String {
    let (mut is_in_address, mut function) = (false, None);
    rewrite(text, |token, written| {
        is_in_address |= token.keyword == Keyword::Blockaddress;
        let name = || Name::parse(&written[1..]);
        match token.kind {
            SyntaxKind::GlobalName if is_in_address => function = Some(name()),
            SyntaxKind::LocalName if std::mem::take(&mut is_in_address) => {
                return Some(format!("%{}", names.get(&(function.take()?, name()))?));
            }
            _ => {}
        }
        None
    })
}

struct Printer<'a> {
    function: &'a Function,
    cfg: Cfg,
    names: Names,
}

impl Printer<'_> {
    fn print(&self) -> String {
        let (function, source) = (self.function, self.function.source.as_str());
        let start = function.span.start;
        let header = Span::new(start, function.header.body.map_or(start, |body| body.start));
        let parameters = (0..).zip(&function.header.parameters).map(|(index, parameter)| {
            let name = self.value(Value::Argument(index));
            match &parameter.name {
                Some((_, span)) => (*span, name),
                None => (Span::new(parameter.span.end, parameter.span.end), format!(" {name}")),
            }
        });
        let mut out = replace_spans(source, header, parameters).trim_end().to_owned() + " {";
        for block in function.blocks().filter(|&block| self.cfg.is_reachable(block)) {
            out += &format!("\n{}:\n", &self.value(block.into())[1..]);
            for id in function.entries(block) {
                let indent = if source[function[id].span].starts_with('#') { "    " } else { "  " };
                let result = function[id].name.as_ref().map(|_| self.value(id.into()) + " = ");
                out.extend([indent, &result.unwrap_or_default(), &self.entry(block, id), "\n"]);
            }
        }
        out + "}"
    }

    /// A value from a block that is gone gets a name that nothing defines.
    fn value(&self, value: Value) -> String {
        match (self.names.get(&value), value) {
            (Some(name), _) => format!("%{name}"),
            (None, Value::Constant(_)) => self.function.display(value).to_string(),
            (None, _) => "%.gone".to_owned(),
        }
    }

    fn entry(&self, block: BlockId, id: InstructionId) -> String {
        let (function, instruction) = (self.function, &self.function[id]);
        let mut span = instruction.span;
        span.start = span.start.max(instruction.name_span.end);
        let mut edits: Vec<(Span, String)> = Vec::new();
        if let (Opcode::Phi, [first, .., last]) = (instruction.opcode, &*instruction.operands) {
            edits.push((Span::new(first.span.start, last.span.end), self.incoming(block, id)));
        } else {
            let opaque = function.opaque_uses.iter().filter(|operand| span.covers(operand.span));
            let locals = operands(function, id).chain(opaque);
            let locals = locals.filter(|operand| !matches!(operand.value, Value::Constant(_)));
            edits.extend(locals.map(|operand| (operand.span, self.value(operand.value))));
            edits.sort_by_key(|edit| edit.0);
        }
        let text = replace_spans(function.source.as_str(), span, edits);
        text.trim_start().trim_start_matches('=').trim_start().replace("\r\n", "\n")
    }

    /// A phi's pairs for the edges that are left, without the outermost brackets.
    fn incoming(&self, block: BlockId, id: InstructionId) -> String {
        let values: FxHashMap<BlockId, Value> =
            self.function[id].incoming().map(|(value, from)| (from, value)).collect();
        let place: FxHashMap<BlockId, usize> =
            self.function[id].incoming().map(|pair| pair.1).zip(0..).collect();
        let mut edges = self.cfg.predecessors(block).to_vec();
        edges.retain(|&from| self.cfg.is_reachable(from));
        edges.sort_by_key(|from| place.get(from));
        let pair = |from: &BlockId| {
            let value = values.get(from).map_or("%.gone".to_owned(), |&value| self.value(value));
            format!("{value}, {}", self.value((*from).into()))
        };
        edges.iter().map(pair).collect::<Vec<_>>().join(" ], [ ")
    }
}
