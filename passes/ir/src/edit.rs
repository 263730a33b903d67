//! Several changes to a module's text at once.

use crate::{Module, Span};

/// Replaces a span of the whole text. In a list, edits are in text order and do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Module {
    /// This module with `edits` made.
    pub fn edited(&self, edits: &[Edit]) -> Module {
        /// Beyond this, parsing afresh on all cores is the quicker way.
        const FEW: usize = 64;
        if edits.len() > FEW {
            return Module::parse(self.pieces_with(edits).collect::<String>());
        }
        let mut module = self.clone();
        for edit in edits.iter().rev() {
            module.edit(edit.span, &edit.text);
        }
        module
    }

    /// The text that `edits` would give, in pieces.
    pub fn pieces_with<'a>(&'a self, edits: &'a [Edit]) -> impl Iterator<Item = &'a str> {
        let starts = std::iter::once(0).chain(edits.iter().map(|edit| edit.span.end));
        let ends = edits.iter().map(|edit| (edit.span.start, edit.text.as_str()));
        starts
            .zip(ends.chain([(self.len(), "")]))
            .flat_map(|(start, (end, text))| self.pieces(Span::new(start, end)).chain([text]))
    }

    /// The line end that the text uses, judging by its first line.
    pub fn newline(&self) -> &'static str {
        let mut pieces = self.pieces(Span::new(0, self.len()));
        pieces.find_map(newline_of).unwrap_or("\n")
    }
}

pub(crate) fn newline_of(text: &str) -> Option<&'static str> {
    let end = &text[memchr::memchr2(b'\n', b'\r', text.as_bytes())?..];
    ["\r\n", "\r", "\n"].into_iter().find(|newline| end.starts_with(newline))
}
