//! Renumbering and renaming. The caller decides which name or number a thing gets: [`consecutive`]
//! counts as LLVM does, and [`renamed`] and [`Module::renaming`] write the outcome into the text.

use irlens_syntax::Token;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::tokens::{rewrite, significant};
use crate::{Definition, Edit, Function, Module, Name, SegmentId, Symbol, Value};

/// Numbers `unnamed` from 0. One that is `pinned` keeps that number, and the count goes on from it.
pub fn consecutive<T>(
    unnamed: impl IntoIterator<Item = T>,
    pinned: impl Fn(&T) -> Option<u32>,
) -> impl Iterator<Item = (T, u32)> {
    unnamed.into_iter().scan(0, move |next: &mut u32, item| {
        let number = pinned(&item).unwrap_or(*next);
        *next = number.saturating_add(1);
        Some((item, number))
    })
}

/// `text` with each symbol replaced by what `rename` gives for it. A `%` name is taken for a type.
pub fn renamed(text: &str, mut rename: impl FnMut(&Symbol) -> Option<Symbol>) -> String {
    rewrite(text, |token, written| new_spelling(token, written, &mut rename))
}

fn new_spelling(
    token: Token,
    written: &str,
    rename: impl FnOnce(&Symbol) -> Option<Symbol>,
) -> Option<String> {
    let old = Symbol::of_token(token.kind, written)?;
    rename(&old).filter(|new| *new != old).map(|new| new.to_string())
}

impl Module {
    /// The edits that do to the whole module what [`renamed`] does to a text.
    pub fn renaming(&self, rename: impl Fn(&Symbol) -> Option<Symbol> + Sync) -> Vec<Edit> {
        let rename = &rename;
        let in_segment = |&id: &SegmentId| {
            let (text, start) = (self.segment(id).text.as_str(), self.start_of(id));
            significant(text).filter_map(move |token| {
                let text = new_spelling(token, &text[token.span], rename)?;
                Some(Edit { span: token.span.shifted(start), text })
            })
        };
        self.segment_ids().par_iter().flat_map_iter(in_segment).collect()
    }

    /// The globals that have a number, in text order, each with that number if it is written.
    /// One written `@""` takes a number without spelling it.
    pub fn unnamed_globals(&self) -> impl Iterator<Item = (Definition<'_>, Option<u32>)> {
        self.definitions_among_code().filter_map(|found| {
            let name = &found.entity.global()?.name;
            name.text().is_none_or(str::is_empty).then(|| (found, name.number()))
        })
    }

    /// The edits that number the unnamed globals from 0 in text order, with no gap. LLVM 16 and
    /// older read nothing else.
    pub fn close_global_gaps(&self) -> Vec<Edit> {
        if !self.names().any(|symbol| matches!(symbol, Symbol::Global(Name::Number(_)))) {
            return Vec::new();
        }
        let global = |number: u32| Symbol::Global(Name::Number(number));
        let moved: FxHashMap<Symbol, u32> = consecutive(self.unnamed_globals(), |_| None)
            .filter_map(|((_, old), new)| Some((global(old.filter(|&old| old != new)?), new)))
            .collect();
        if moved.is_empty() {
            return Vec::new();
        }
        self.renaming(|old| moved.get(old).copied().map(global))
    }
}

impl Function {
    /// The arguments, blocks and results, in text order, which is the order of their numbers.
    pub fn named_values(&self) -> impl Iterator<Item = (Value, &Name)> {
        let arguments = (0..self.arguments.len() as u32).map(Value::Argument);
        let block = |block| {
            std::iter::once(Value::Block(block)).chain(self.entries(block).map(Value::from))
        };
        let all = arguments.chain(self.blocks().flat_map(block));
        all.filter_map(|value| Some((value, self.name_of(value)?)))
    }
}
