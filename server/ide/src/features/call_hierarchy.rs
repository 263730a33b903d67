//! Who calls a function, and what it calls. Only direct calls count.

use irlens_ir::{Definition, Module, Name, Span, Symbol};
use irlens_syntax::{Lexer, SyntaxKind};
use rustc_hash::FxHashMap;

use super::mention::{Mention, Target};
use super::search::{Needles, everywhere, symbol_occurrences};
use super::symbols::{OutlineKind, OutlineSymbol, symbol};
use crate::Document;

#[derive(Clone, Debug)]
pub struct Calls {
    /// The function at the other end.
    pub name: Name,
    pub function: OutlineSymbol,
    /// The callee's name at each call.
    pub sites: Vec<Span>,
}

/// The function that is named at `offset`, or else the one around it.
pub fn callable_at(document: &Document, offset: u32) -> Option<(Name, OutlineSymbol)> {
    let module = document.module();
    let callable = |found: Definition<'_>| {
        let function =
            symbol(module, found).filter(|symbol| symbol.kind == OutlineKind::Function)?;
        Some((found.entity.global()?.name.clone(), function))
    };
    match Mention::at(document, offset).map(|mention| mention.target) {
        Some(Target::Symbol(named @ Symbol::Global(_))) => callable(module.lookup(&named)?),
        _ => callable(module.definition_at(offset)?),
    }
}

pub fn incoming_calls(document: &Document, callee: &Name) -> Vec<Calls> {
    let module = document.module();
    let uses = symbol_occurrences(module, &Symbol::Global(callee.clone()), everywhere(module));
    let calls = uses.into_iter().filter_map(|found| {
        let caller = module.definition_at(found.span.start)?;
        is_callee(module, caller, found.span).then_some((caller, found.span))
    });
    grouped(module, calls)
}

pub fn outgoing_calls(document: &Document, caller: &Name) -> Vec<Calls> {
    let module = document.module();
    let Some(caller) = module.lookup(&Symbol::Global(caller.clone())) else { return Vec::new() };
    let names =
        Needles::new(["@"]).tokens(caller.segment, |_, text| !text.starts_with("@llvm.dbg."));
    let calls = names.into_iter().filter_map(|token| {
        let callee = module
            .lookup(&Symbol::of_token(token.kind, &caller.segment.text.as_str()[token.span])?)?;
        let span = token.span.shifted(module.start_of(caller.segment_id));
        is_callee(module, caller, span).then_some((callee, span))
    });
    grouped(module, calls)
}

/// In a body, only a callee is followed by a parenthesis.
fn is_callee(module: &Module, caller: Definition<'_>, name: Span) -> bool {
    let end = name.end - module.start_of(caller.segment_id);
    caller.entity.body().is_some_and(|body| {
        body.touches(end)
            && Lexer::within(&caller.segment.text, Span::new(end, body.end)).significant().kind
                == SyntaxKind::LeftParen
    })
}

fn grouped<'a>(module: &Module, calls: impl Iterator<Item = (Definition<'a>, Span)>) -> Vec<Calls> {
    let (mut groups, mut places): (Vec<Calls>, FxHashMap<Span, usize>) = Default::default();
    for (other, site) in calls {
        if let Some(&place) = places.get(&module.span_of(other)) {
            groups[place].sites.push(site);
        } else if let Some((global, function)) = other.entity.global().zip(symbol(module, other)) {
            places.insert(function.span, groups.len());
            groups.push(Calls { name: global.name.clone(), function, sites: vec![site] });
        }
    }
    groups
}
