//! Changes to a module's text: making them, and applying several at once.

use crate::{Definition, Module, Span};

/// Replaces a span of the whole text. In a list, edits are in text order and do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn insertion(at: u32, text: String) -> Edit {
        Edit { span: Span::new(at, at), text }
    }

    /// Removes `span` of a segment at `base`, with its line if nothing else stands there.
    pub fn removal(text: &str, span: Span, base: u32) -> Edit {
        let after = text[span.end as usize..].trim_start_matches([' ', '\t']);
        let span = match indentation(text, span).zip(after_newline(after)) {
            Some((indent, rest)) => Span::new(indent.start, (text.len() - rest.len()) as u32),
            None => Span::new(span.start, (text.len() - after.len()) as u32),
        };
        Edit { span: span.shifted(base), text: String::new() }
    }

    /// For each edit, the span that it replaces and the span that its text gets.
    pub fn regions(edits: &[Edit]) -> impl Iterator<Item = (Span, Span)> {
        edits.iter().scan((0, 0), |(old_end, new_end), edit| {
            let start = *new_end + (edit.span.start - *old_end);
            (*old_end, *new_end) = (edit.span.end, start + edit.text.len() as u32);
            Some((edit.span, Span::new(start, *new_end)))
        })
    }
}

impl Module {
    pub fn replacement(&self, definition: Definition<'_>, text: String) -> Edit {
        Edit { span: self.span_of(definition), text }
    }

    /// Removes an entity, with its line if nothing else stands there.
    pub fn removal(&self, definition: Definition<'_>) -> Edit {
        let base = self.start_of(definition.segment_id);
        Edit::removal(&definition.segment.text, definition.entity.span, base)
    }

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
        self.pieces_within(Span::new(0, self.len()), edits)
    }

    /// The same for `span`, which holds all the edits.
    pub fn pieces_within<'a>(
        &'a self,
        span: Span,
        edits: &'a [Edit],
    ) -> impl Iterator<Item = &'a str> {
        let starts = std::iter::once(span.start).chain(edits.iter().map(|edit| edit.span.end));
        let ends = edits.iter().map(|edit| (edit.span.start, edit.text.as_str()));
        starts
            .zip(ends.chain([(span.end, "")]))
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

/// What follows the line end with which `text` starts.
pub(crate) fn after_newline(text: &str) -> Option<&str> {
    ["\r\n", "\n", "\r"].iter().find_map(|newline| text.strip_prefix(newline))
}

/// The blanks before `span` of `text`, if it is the first thing on its line.
pub fn indentation(text: &str, span: Span) -> Option<Span> {
    let before = text[..span.start as usize].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with(['\n', '\r']))
        .then(|| Span::new(before.len() as u32, span.start))
}

/// Where a new line can go in after `offset` of `text`: past a comment, if one ends the line.
pub fn end_of_statement(text: &str, offset: u32) -> u32 {
    let rest = &text[offset as usize..];
    let line = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
    let is_last = line.trim_start().is_empty() || line.trim_start().starts_with(';');
    offset + if is_last { line.len() as u32 } else { 0 }
}
