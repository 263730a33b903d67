//! The text that is sent to LLVM.
//!
//! It differs from the document in three ways. `optnone` is gone, since LLVM would skip those
//! functions. Numbered globals and types have names, since LLVM would renumber them. And a last
//! line, the *anchors*, may list the metadata: from `!irlens.anchors = !{!7, !9}` coming back as
//! `!{!0, !1}` we learn which number LLVM gave to which node.

mod metadata;
mod slice;

use std::borrow::Cow;
use std::fmt::Write;

use irlens_ir::tokens::node_numbers;
use irlens_ir::{
    Definition, EntityKind, Keyword, Module, Name, NodeKind, SegmentId, Span, Symbol, commas,
    renamed,
};
use irlens_syntax::{Bodies, FlatTree, SyntaxKind};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::slice::{Portion, extract};
use irlens_ir::tokens::{number, replace_spans, rewrite};

pub(crate) const ANCHORS: &str = "irlens.anchors";
const NUMBERED: &str = "irlens.numbered.";

#[derive(Debug, Default)]
pub struct OptInput {
    text: String,
    /// The length of `text` without the anchors.
    plain_length: usize,
    /// The document's number for each node that the anchors list.
    pub(crate) anchors: Vec<u32>,
    /// What was sent only in part, so that no change to it may come back.
    pub(crate) abridged: FxHashSet<Symbol>,
    /// Callees whose bodies were sent only for what a pass notes on their headers. That is all a
    /// function pass sees of a callee, so one whose header stays need not change.
    pub(crate) callees: FxHashSet<Symbol>,
    /// Where each part of a slice starts, here and in the document.
    origins: Vec<(usize, u32)>,
}

impl OptInput {
    pub fn new(document: &Module, portion: Portion<'_>) -> OptInput {
        let mut input = OptInput::default();
        let has_numbered_types =
            document.names().any(|symbol| matches!(symbol, Symbol::Type(Name::Number(_))));
        if portion == Portion::Module {
            input.text.reserve(document.len() as usize * 9 / 8);
            input.add_module(document, has_numbered_types);
            // LLVM never looks at a node that nothing names, and might reject it if it did.
            let live = metadata::reachable(document);
            input.anchors.retain(|id| live.contains(id));
        } else {
            let slice = slice::cut(document, portion);
            for (definition, text) in &slice.parts {
                input.origins.push((input.text.len(), document.span_of(*definition).start));
                input.add(*definition, text, has_numbered_types);
                input.text.push('\n');
            }
            input.text += &name_numbered(&slice.epilogue, has_numbered_types);
            (input.abridged, input.callees) = (slice.abridged, slice.callees);
        }
        input.text.push('\n');
        input.plain_length = input.text.len();
        let anchors = commas(input.anchors.iter().map(|&id| Symbol::Metadata(id)));
        writeln!(input.text, "!{ANCHORS} = !{{{anchors}}}").expect("a string takes any text");
        drop(anchors);
        input
    }

    /// For a run whose result goes to [`crate::splice`].
    pub fn anchored_text(&self) -> &str {
        &self.text
    }

    /// For any other run. Anchors keep dead nodes alive, which makes every print longer.
    pub fn text(&self) -> &str {
        &self.text[..self.plain_length]
    }

    /// The document's line for a line of a slice. Both count from 1.
    pub fn document_line(&self, document: &Module, line: usize) -> Option<usize> {
        let newlines = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let offset: usize =
            self.text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        let &(start, origin) = self.origins.iter().rfind(|(start, _)| *start <= offset)?;
        let before: usize = document.pieces(Span::new(0, origin)).map(newlines).sum();
        Some(before + newlines(&self.text[start..offset]) + 1)
    }

    /// Keeps what lies between the entities, so that LLVM's line numbers are the document's and it
    /// rejects whatever it would reject there.
    fn add_module(&mut self, document: &Module, has_numbered_types: bool) {
        document.lower_metadata();
        for &id in document.segment_ids() {
            let text = document.segment(id).text.as_str();
            let mut copied = 0;
            for definition in document.definitions_in(id) {
                let span = definition.entity.span;
                self.add_gap(&text[copied..span.start as usize]);
                self.add(definition, definition.text(), has_numbered_types);
                copied = span.end as usize;
            }
            self.add_gap(&text[copied..]);
        }
    }

    fn add_gap(&mut self, gap: &str) {
        self.text.push_str(gap.trim_start_matches('\u{feff}'));
    }

    fn add(&mut self, definition: Definition<'_>, text: &str, has_numbered_types: bool) {
        let mut text = name_numbered(text, has_numbered_types);
        match &definition.entity.kind {
            // LLVM prints the others in place, without a number.
            EntityKind::Metadata(id, node)
                if !matches!(node.kind, NodeKind::Expression | NodeKind::ArgList) =>
            {
                self.anchors.push(*id);
            }
            EntityKind::AttributeGroup(..) | EntityKind::Global(_) if text.contains("optnone") => {
                // A group may not be empty, and LLVM demands `noinline` beside `optnone` anyway.
                let replace = |token: irlens_syntax::Token, _: &str| {
                    (token.keyword == Keyword::Optnone).then(|| "noinline".to_owned())
                };
                text = rewrite(&text, replace).into();
            }
            _ => {}
        }
        self.text.push_str(&text);
    }
}

/// Whether `printed` is all of what LLVM printed for an [anchored](OptInput::anchored_text) input.
/// Only numbered nodes follow the anchors, and each of those is named before it is defined. So a
/// print that was cut short lacks the anchors, or a node that it names, or the end of a line.
pub fn is_whole_print(printed: &Module) -> bool {
    let has_its_nodes = |&id: &SegmentId| {
        node_numbers(&printed.segment(id).text).all(|id| printed.defines(&Symbol::Metadata(id)))
    };
    let last = printed.segment_ids().last().map(|&id| printed.segment(id).text.as_str());
    printed.defines(&Symbol::NamedMetadata(ANCHORS.into()))
        && last.is_some_and(|text| text.ends_with('\n'))
        && printed.segment_ids().par_iter().all(has_its_nodes)
}

/// What a global of the document is called in an input, and so in LLVM's output.
pub fn name_for_opt(name: &Name) -> Name {
    match name {
        Name::Number(number) => format!("{NUMBERED}{number}").as_str().into(),
        Name::Text(_) => name.clone(),
    }
}

pub fn name_in_document(name: &Name) -> Name {
    let number = name.text().and_then(|text| text.strip_prefix(NUMBERED)?.parse().ok());
    number.map_or_else(|| name.clone(), Name::Number)
}

/// [`name_in_document`] for a global or a type.
pub(crate) fn symbol_in_document(symbol: &Symbol) -> Option<Symbol> {
    match symbol {
        Symbol::Global(name) => Some(Symbol::Global(name_in_document(name))),
        Symbol::Type(name) => Some(Symbol::Type(name_in_document(name))),
        _ => None,
    }
}

fn name_numbered(text: &str, has_numbered_types: bool) -> Cow<'_, str> {
    let named = |token: &str| Some(format!("%{NUMBERED}{}", number(token)?));
    let has_digit_after = |sigil: u8| {
        let bytes = text.as_bytes();
        memchr::memchr_iter(sigil, bytes)
            .any(|at| bytes.get(at + 1).is_some_and(u8::is_ascii_digit))
    };
    let mut result = Cow::Borrowed(text);
    if has_numbered_types && has_digit_after(b'%') {
        // Only the grammar tells the type `%0` from the value `%0`.
        let mut tree = FlatTree::default();
        tree.parse(text, Span::from(0..text.len()), Bodies::Parse);
        let holders = tree.root().descendants().filter(|element| {
            matches!(element.kind(), SyntaxKind::SimpleType | SyntaxKind::TypeDefinition)
        });
        let names = holders.filter_map(|holder| holder.child(SyntaxKind::LocalName));
        let spans = names.filter_map(|name| Some((name.span(), named(&text[name.span()])?)));
        result = replace_spans(text, Span::from(0..text.len()), spans).into();
    }
    if has_digit_after(b'@') {
        let rename = |symbol: &Symbol| match symbol {
            Symbol::Global(name) => Some(Symbol::Global(name_for_opt(name))),
            _ => None,
        };
        result = renamed(&result, rename).into();
    }
    result
}
