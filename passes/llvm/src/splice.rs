//! Making to the user's text the change that LLVM made to its own print of that text.
//!
//! Three versions meet here: the *document*, the *baseline* (LLVM's print of the input, with no
//! pass run) and the *result*. What is the same in the last two keeps the document's bytes.
//!
//! Every change is taken, since one may rely on another: a pass that drops a parameter also drops
//! the argument of each call, and either change alone is invalid.

mod common_names;
mod emitter;
mod merge;

use irlens_ir::{Definition, Edit, EntityKind, Keyword, Module, Name, Symbol};
use rayon::prelude::*;

use crate::input::{ANCHORS, OptInput};
use common_names::{CommonNames, Side};
use emitter::Emitter;

#[derive(Debug, Default)]
pub struct Splice {
    /// In text order.
    pub edits: Vec<Edit>,
    /// The document's functions that the edits change or delete, in text order.
    pub functions: Vec<Name>,
}

/// An entity of the document that the pipeline changed or deleted.
struct Change<'a> {
    symbol: Symbol,
    original: Definition<'a>,
    /// In common names.
    before: String,
    after: Option<String>,
}

/// `baseline` and `result` are what LLVM made of [`OptInput::anchored_text`].
pub fn splice(document: &Module, input: &OptInput, baseline: &Module, result: &Module) -> Splice {
    let names = CommonNames::new(document, input, baseline, result);
    let changes = changes(document, input, &names);

    let texts: Vec<Option<String>> = changes
        .par_iter()
        .map(|change| {
            let after = change.after.as_deref()?;
            let global = change.original.entity.global().filter(|global| global.body.is_some());
            Some(match global.filter(|_| after.starts_with("define")) {
                Some(global) => {
                    let is_optnone = global.attributes.function_has(document, Keyword::Optnone);
                    let original = change.original.text();
                    merge::function(original, &change.before, after, is_optnone, document.newline())
                }
                None => after.replace('\n', document.newline()),
            })
        })
        .collect();

    let mut emitter = Emitter::new(document, &names);
    let mut spliced = Splice::default();
    for (change, text) in changes.iter().zip(texts) {
        let original = change.original;
        let edit = match text {
            Some(text) => document.replacement(original, emitter.finish(&text)),
            None => removal(document, original),
        };
        if edit.text == original.text() {
            continue;
        }
        spliced.edits.push(edit);
        if let (Symbol::Global(name), Some(_)) = (&change.symbol, original.entity.body()) {
            spliced.functions.push(name.clone());
        }
        // The result has all operands of a named node in one place.
        let repeats = document.lookup_all(&change.symbol).into_iter().skip(1);
        spliced.edits.extend(repeats.map(|repeat| removal(document, repeat)));
    }
    for symbol in names.created().filter(|symbol| !input.abridged.contains(symbol)) {
        emitter.require(symbol);
    }
    if !spliced.edits.is_empty() {
        // These give the order of a value's uses by index, which any change may invalidate.
        let orders = document.lookup_all(&Symbol::UseListOrder).into_iter();
        spliced.edits.extend(orders.map(|order| removal(document, order)));
    }
    spliced.edits.extend(emitter.additions());
    spliced.edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    spliced
}

fn changes<'a>(document: &'a Module, input: &OptInput, names: &CommonNames<'_>) -> Vec<Change<'a>> {
    let printed: Vec<Definition<'_>> = names.module(Side::Baseline).definitions().collect();
    let change = |definition: &Definition<'_>| {
        let symbol = names.common_symbol(Side::Baseline, definition.entity.symbol()?)?;
        let is_ours = matches!(&symbol, Symbol::NamedMetadata(name) if name == ANCHORS);
        // LLVM drops the declarations of the debug intrinsics that the document goes on calling.
        let is_debug_intrinsic =
            matches!(&symbol, Symbol::Global(name) if name.plain().starts_with("llvm.dbg."));
        let is_lasting =
            matches!(definition.entity.kind, EntityKind::Global(_) | EntityKind::NamedMetadata(_));
        if is_ours || is_debug_intrinsic || input.abridged.contains(&symbol) {
            return None;
        }
        let later = names.in_result(&symbol);
        // A type, a comdat or a node that nothing uses any more is not printed, but does no harm.
        if (later.is_none() && !is_lasting)
            || later.is_some_and(|it| names.are_alike(*definition, it))
        {
            return None;
        }
        let original = document.lookup(&symbol)?;
        // An intrinsic's declaration is LLVM's to fill in, and the document's may be an older form.
        if later.is_some()
            && definition.text().starts_with("declare")
            && symbol.to_string().starts_with("@llvm.")
        {
            return None;
        }
        let before = names.text(Side::Baseline, *definition);
        let after = later.map(|later| names.text(Side::Result, later));
        let is_same = after.as_ref().is_some_and(|after| match input.callees.contains(&symbol) {
            true => after.lines().next() == before.lines().next(),
            false => *after == before,
        });
        (!is_same).then_some(Change { symbol, original, before, after })
    };
    let mut changes: Vec<Change<'a>> = printed.par_iter().filter_map(change).collect();
    changes.sort_by_key(|change| document.span_of(change.original).start);
    changes
}

/// Deletes an entity and its line, but not the comments inside it, which may be CHECK lines.
fn removal(document: &Module, definition: Definition<'_>) -> Edit {
    let comments = merge::comments(definition.text());
    let text = comments.flat_map(|comment| [comment, document.newline()]).collect();
    Edit { text, ..document.removal(definition) }
}
