//! References and highlights.

use irlens_ir::{Span, Symbol};

use super::locals::Body;
use super::mention::{Mention, Target};
use super::search::{Needles, Occurrence, everywhere, local_mentions, symbol_occurrences};
use super::{DETAIL_BYTES, lit};
use crate::Document;

/// Every occurrence of the name at `offset`, its definition included, in text order.
pub fn references(document: &Document, offset: u32) -> Vec<Occurrence> {
    occurrences(document, offset, everywhere(document.module()))
}

/// Like [`references`], but editors ask at each move of the cursor, so this stays near it.
pub fn highlights(document: &Document, offset: u32) -> Vec<Occurrence> {
    let near = Span::new(offset.saturating_sub(DETAIL_BYTES), offset.saturating_add(DETAIL_BYTES));
    occurrences(document, offset, near)
}

fn occurrences(document: &Document, offset: u32, within: Span) -> Vec<Occurrence> {
    let module = document.module();
    let Some(mention) = Mention::at(document, offset) else {
        return lit::references(document, offset);
    };
    let (function, name) = match mention.target {
        Target::Symbol(symbol) => return symbol_occurrences(module, &symbol, within),
        Target::Local { function, name } => (function, name),
    };
    let Some(body) = Body::at(document, function) else {
        return vec![Occurrence { span: mention.span, is_definition: mention.is_definition }];
    };
    let definitions = body.function.named_values().filter(|found| *found.1 == name);
    let mut found: Vec<Occurrence> = definitions
        .map(|(value, _)| Occurrence { span: body.name_span(value), is_definition: true })
        .collect();
    let needles = Needles::of(&Symbol::Type(name.clone()));
    let uses = local_mentions(module, body.definition, &needles, |other| *other == name);
    found.extend(uses.into_iter().map(|(span, _)| Occurrence { span, is_definition: false }));
    found.sort_by_key(|occurrence| occurrence.span);
    found.dedup_by_key(|occurrence| occurrence.span);
    found
}
