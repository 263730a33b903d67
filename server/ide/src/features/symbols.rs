//! The outline of a document, and the search for symbols in it.

use irlens_driver::{LogDump, LogStep, PassLog};
use irlens_ir::{Definition, EntityKind, GlobalKind, Module, Span, Value, excerpt};

use super::locals::Body;
use super::search::{everywhere, in_segments};
use super::{DETAIL_BYTES, demangle};
use crate::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutlineKind {
    Function,
    Variable,
    Constant,
    Type,
    Comdat,
    AttributeGroup,
    NamedMetadata,
    Block,
    /// One dump of a pass log.
    Dump,
}

#[derive(Clone, Debug)]
pub struct OutlineSymbol {
    /// Demangled, or else as it is written.
    pub name: String,
    /// The name as it is written, if that differs.
    pub mangled: Option<String>,
    pub detail: String,
    pub kind: OutlineKind,
    pub name_span: Span,
    pub span: Span,
    pub children: Vec<OutlineSymbol>,
}

/// All that has a name at the top level. In a file within [`DETAIL_BYTES`], functions list blocks.
pub fn outline(document: &Document) -> Vec<OutlineSymbol> {
    if let Some(log) = document.pass_log() {
        return dumps(&log);
    }
    let module = document.module();
    in_segments(module, everywhere(module), |id| {
        let with_blocks = |found: Definition<'_>| {
            let body = (module.len() <= DETAIL_BYTES).then(|| Body::of(document, found)).flatten();
            Some(OutlineSymbol {
                children: body.map_or_else(Vec::new, |body| blocks(&body)),
                ..symbol(module, found)?
            })
        };
        module.definitions_in(id).filter_map(with_blocks).collect()
    })
}

/// Each dump, with the functions that have changed in it.
fn dumps(log: &PassLog) -> Vec<OutlineSymbol> {
    let mut changes = log.changes().peekable();
    let symbol = |(index, dump): (usize, &LogDump)| {
        let function = |step: &LogStep| OutlineSymbol {
            name: demangle(&step.function).unwrap_or_else(|| format!("@{}", step.function)),
            mangled: None,
            detail: step.pass_names().to_owned(),
            kind: OutlineKind::Function,
            name_span: Span::new(step.after.span.start, step.after.span.start),
            span: step.after.span,
            children: Vec::new(),
        };
        let own = std::iter::from_fn(|| changes.next_if(|step| step.after.dump == index));
        let children: Vec<OutlineSymbol> = own.map(function).collect();
        let target = dump.function.iter().map(|name| format!(" on @{name}"));
        OutlineSymbol {
            name: dump.title.clone() + &target.collect::<String>(),
            mangled: None,
            detail: if children.is_empty() { "" } else { "changed" }.to_owned(),
            kind: OutlineKind::Dump,
            name_span: dump.banner,
            span: Span::new(dump.banner.start, dump.text.end - 1),
            children,
        }
    };
    log.dumps.iter().enumerate().map(symbol).collect()
}

/// The symbols whose name has the letters of `query` in order, each with a rank: lower is better.
pub fn matching_symbols(document: &Document, query: &str) -> Vec<(u8, OutlineSymbol)> {
    let (module, query) = (document.module(), query.trim());
    in_segments(module, everywhere(module), |id| {
        let ranked = |symbol: OutlineSymbol| {
            let names = std::iter::once(&symbol.name).chain(&symbol.mangled);
            Some((names.filter_map(|name| likeness(query, name)).min()?, symbol))
        };
        module.definitions_in(id).filter_map(|found| ranked(symbol(module, found)?)).collect()
    })
}

/// 0 if `name` is `typed`, 1 if it starts with it, 2 if it holds it, 3 if it has its letters in
/// order. Sigils and case do not count.
pub(super) fn likeness(typed: &str, name: &str) -> Option<u8> {
    let [typed, name] = [typed, name]
        .map(|text| text.trim_start_matches(['@', '%', '!', '#', '$', '"']).as_bytes());
    let mut letters = name.iter();
    if !typed.iter().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(wanted))) {
        return None;
    }
    let is_at = |start: usize| name[start..start + typed.len()].eq_ignore_ascii_case(typed);
    Some(match (0..=name.len() - typed.len()).find(|&start| is_at(start)) {
        Some(0) => u8::from(name.len() > typed.len()),
        Some(_) => 2,
        None => 3,
    })
}

pub(super) fn symbol(module: &Module, found: Definition<'_>) -> Option<OutlineSymbol> {
    let (kind, detail, demangled) = match &found.entity.kind {
        EntityKind::Global(global) => {
            let kind = match global.kind {
                GlobalKind::Function | GlobalKind::IFunc => OutlineKind::Function,
                GlobalKind::Constant => OutlineKind::Constant,
                GlobalKind::Variable | GlobalKind::Alias => OutlineKind::Variable,
            };
            let detail =
                if found.entity.broken { String::new() } else { excerpt(&global.ty.to_string()) };
            (kind, detail, demangle(&global.name))
        }
        EntityKind::Type(definition) => {
            let body =
                definition.1.map_or_else(|| "opaque".to_owned(), |ty| excerpt(&ty.to_string()));
            (OutlineKind::Type, body, None)
        }
        EntityKind::Comdat(comdat) => (OutlineKind::Comdat, format!("comdat {}", comdat.1), None),
        EntityKind::AttributeGroup(..) => {
            (OutlineKind::AttributeGroup, "attributes".to_owned(), None)
        }
        EntityKind::NamedMetadata(_) => (OutlineKind::NamedMetadata, String::new(), None),
        _ => return None,
    };
    found.entity.symbol()?;
    let written = found.segment.text.as_str()[found.entity.name_span].to_owned();
    let (name, mangled) = match demangled.filter(|name| !name.trim().is_empty()) {
        Some(demangled) => (demangled, Some(written)),
        None => (written, None),
    };
    let (name_span, span) = (module.name_span_of(found), module.span_of(found));
    Some(OutlineSymbol { name, mangled, detail, kind, name_span, span, children: Vec::new() })
}

fn blocks(body: &Body<'_>) -> Vec<OutlineSymbol> {
    let block = |id| OutlineSymbol {
        name: body.function.display(Value::Block(id)).to_string(),
        mangled: None,
        detail: String::new(),
        kind: OutlineKind::Block,
        name_span: body.name_span(Value::Block(id)),
        span: body.extent(Value::Block(id)),
        children: Vec::new(),
    };
    body.function.blocks().map(block).filter(|block| !block.span.is_empty()).collect()
}
