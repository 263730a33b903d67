//! Quick fixes and refactors.
//!
//! They look at the text itself and not at the diagnostics that a client sends along, which may be
//! out of date or missing.

mod declare;
mod names;
mod phis;
mod records;
mod respell;
mod spelling;

use irlens_ir::{Code, Edit, Module, Span};

pub(super) use self::declare::declaration_after;
use super::locals::Body;
use crate::Document;
use irlens_driver::Error;

/// Of a long selection, so many instructions are looked at.
const MOST_ENTRIES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssistKind {
    /// It mends the finding of this code at this place.
    Fix {
        code: Code,
        span: Span,
        is_preferred: bool,
    },
    Rewrite,
}

#[derive(Debug)]
pub struct Assist {
    pub title: String,
    pub kind: AssistKind,
    /// In text order. Absent if they take long to work out, and were not asked for.
    pub edits: Option<Result<Vec<Edit>, Error>>,
}

/// The assists for the lines that `span` touches. `is_built` picks, by title, the slow ones whose
/// edits are wanted.
pub fn assists(document: &Document, span: Span, is_built: &dyn Fn(&str) -> bool) -> Vec<Assist> {
    let (module, span) = (document.module(), document.lines().whole_lines(span));
    let body = irlens_driver::function_at(document.module(), span.start)
        .ok()
        .and_then(|found| Body::of(document, found));
    let mut assists = Assists { module, span, is_built, found: Vec::new() };
    spelling::offer(&mut assists, body.as_ref());
    if let Some(body) = &body {
        let entries: Vec<_> =
            body.entries_in(span).map(|entry| entry.0).take(MOST_ENTRIES).collect();
        declare::offer(&mut assists, body, &entries);
        phis::offer(&mut assists, body, &entries);
        records::offer(&mut assists, body, &entries);
        names::offer(&mut assists, body);
        respell::offer(&mut assists, body, &entries);
    }
    assists.found
}

struct Assists<'a> {
    module: &'a Module,
    /// Whole lines.
    span: Span,
    is_built: &'a dyn Fn(&str) -> bool,
    found: Vec<Assist>,
}

impl Assists<'_> {
    fn touches(&self, span: Span) -> bool {
        span.start <= self.span.end && self.span.start <= span.end
    }

    /// The first fix for a finding is the preferred one.
    fn fix(&mut self, title: String, code: Code, span: Span, mut edits: Vec<Edit>) {
        let kind = |is_preferred: bool| AssistKind::Fix { code, span, is_preferred };
        let kind = kind(!self.found.iter().any(|other| other.kind == kind(true)));
        edits.sort_by_key(|edit| edit.span);
        if !self.found.iter().any(|other| {
            other.title == title && matches!(&other.edits, Some(Ok(same)) if *same == edits)
        }) {
            self.found.push(Assist { title, kind, edits: Some(Ok(edits)) });
        }
    }

    fn slow(
        &mut self,
        title: &str,
        kind: AssistKind,
        build: impl FnOnce() -> Result<Vec<Edit>, Error>,
    ) {
        let edits = (self.is_built)(title).then(build);
        self.found.push(Assist { title: title.to_owned(), kind, edits });
    }
}

/// The blanks before `span` of `text`, if it is the first thing on its line.
fn indentation(text: &str, span: Span) -> Option<Span> {
    let before = text[..span.start as usize].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with(['\n', '\r']))
        .then(|| Span::new(before.len() as u32, span.start))
}

/// Removes `span` of a segment at `base`, with its line if nothing else stands there.
fn removal(text: &str, span: Span, base: u32) -> Edit {
    let after = text[span.end as usize..].trim_start_matches([' ', '\t']);
    let next_line = ["\r\n", "\n", "\r"].iter().find_map(|end| after.strip_prefix(end));
    let span = match indentation(text, span).zip(next_line) {
        Some((indent, rest)) => Span::new(indent.start, (text.len() - rest.len()) as u32),
        None => Span::new(span.start, (text.len() - after.len()) as u32),
    };
    Edit { span: span.shifted(base), text: String::new() }
}

/// Where a new line can go in after `offset` of `text`: past a comment, if one ends the line.
fn end_of_statement(text: &str, offset: u32) -> u32 {
    let rest = &text[offset as usize..];
    let line = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
    let is_last = line.trim_start().is_empty() || line.trim_start().starts_with(';');
    offset + if is_last { line.len() as u32 } else { 0 }
}
