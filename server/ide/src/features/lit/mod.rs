//! lit tests: the highlighting of `RUN` and `CHECK` lines, and FileCheck's variables.

mod directives;
mod ignored;
mod variables;

use std::cell::OnceCell;

use irlens_ir::{Edit, Module, Span};
use irlens_syntax::SyntaxKind;

pub(super) use self::directives::Directive;
use self::directives::{Piece, check_runs};
pub use self::ignored::{IgnoredCheck, ignored_checks};
use self::variables::Variables;
use super::cursor::Cursor;
use super::{Destination, Highlight, HighlightKind, Occurrence};
use crate::Document;
use irlens_driver::Error;

pub(super) struct Highlighter<'a> {
    module: &'a Module,
    /// Read only once a comment looks like a directive.
    runs: OnceCell<Vec<Vec<String>>>,
}

impl<'a> Highlighter<'a> {
    pub fn new(module: &'a Module) -> Highlighter<'a> {
        Highlighter { module, runs: OnceCell::new() }
    }

    /// Adds the tokens of a comment that starts at `start`.
    pub fn comment(&self, text: &str, start: u32, found: &mut Vec<Highlight>) {
        let is_live = |directive: &Directive<'_>| {
            let runs = || self.runs.get_or_init(|| check_runs(self.module));
            directive.is_for_lit()
                || directive.prefix == "CHECK"
                || runs().iter().flatten().any(|prefix| prefix == directive.prefix)
        };
        let mut position = 0;
        let mut add = |end: u32, kind: HighlightKind, modifiers: u32| {
            let span = Span::new(std::mem::replace(&mut position, end), end).shifted(start);
            found.extend((!span.is_empty()).then_some(Highlight { span, kind, modifiers }));
        };
        let mut between = HighlightKind::Comment;
        if let Some(directive) = Directive::parse(text).filter(is_live) {
            add(directive.head.start, between, 0);
            add(directive.head.end, HighlightKind::Keyword, 0);
            if directive.prefix == "RUN" {
                between = HighlightKind::String;
            }
            for (piece, span) in directive.pieces() {
                add(span.start, between, 0);
                match piece {
                    Piece::Definition => {
                        add(span.end, HighlightKind::Variable, Highlight::DEFINITION)
                    }
                    Piece::Use => add(span.end, HighlightKind::Variable, 0),
                    Piece::Pattern => add(span.end, HighlightKind::Pattern, 0),
                }
            }
        }
        add(text.len() as u32, between, 0);
    }
}

/// The name of the variable at `offset`.
pub(super) fn variable_at(document: &Document, offset: u32) -> Option<Span> {
    let cursor =
        Cursor::at(document, offset).filter(|cursor| cursor.token.kind() == SyntaxKind::Comment)?;
    let names = Directive::parse(cursor.token.text())?
        .pieces()
        .into_iter()
        .filter(|piece| piece.0 != Piece::Pattern);
    names.map(|piece| piece.1.shifted(cursor.span().start)).find(|span| span.touches(offset))
}

/// All variables, the group of each, and the group at `offset`.
fn group_at(document: &Document, offset: u32) -> Option<(Variables<'_>, Vec<usize>, usize)> {
    let span = variable_at(document, offset)?;
    let variables = Variables::of(document.module());
    let groups = variables.groups();
    let own = groups[variables.mentions.iter().position(|mention| mention.span == span)?];
    Some((variables, groups, own))
}

pub(super) fn references(document: &Document, offset: u32) -> Vec<Occurrence> {
    let Some((variables, groups, own)) = group_at(document, offset) else { return Vec::new() };
    let members = variables.mentions.iter().zip(groups).filter(|member| member.1 == own);
    members
        .map(|(mention, _)| Occurrence { span: mention.span, is_definition: mention.is_definition })
        .collect()
}

pub(super) fn definition(document: &Document, offset: u32) -> Option<Destination> {
    let origin = variable_at(document, offset)?;
    let is_read = |found: &Occurrence| found.is_definition && found.span.start <= origin.start;
    let name = references(document, offset).into_iter().rfind(is_read)?.span;
    Some(Destination {
        origin,
        name,
        whole: document.lines().line_span(document.lines().line_of(name.start)),
    })
}

pub(super) fn rename(document: &Document, offset: u32, name: &str) -> Result<Vec<Edit>, Error> {
    let Some((mut variables, groups, own)) = group_at(document, offset) else {
        return Ok(Vec::new());
    };
    let bare = name.strip_prefix('$').unwrap_or(name);
    let is_valid = bare.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && bare.starts_with(|first: char| !first.is_ascii_digit());
    if !is_valid {
        return Err(Error::Refused(
            "a FileCheck variable has only letters, digits and `_`, and no digit first".to_owned(),
        ));
    }
    let name =
        if variables.mentions[own].name.starts_with('$') { &format!("${bare}") } else { name };
    let mut edits = Vec::new();
    for (mention, _) in variables.mentions.iter_mut().zip(&groups).filter(|member| *member.1 == own)
    {
        mention.name = name;
        edits.push(Edit { span: mention.span, text: name.to_owned() });
    }
    match variables.groups() == groups {
        true => Ok(edits),
        false => Err(Error::Refused(format!(
            "`{name}` is in use here, so some pattern would change its meaning"
        ))),
    }
}

/// The names of the variables that are defined before `offset`, the nearest first.
pub(super) fn variables_before(module: &Module, offset: u32) -> impl Iterator<Item = &str> {
    let mentions = Variables::of(module).mentions.into_iter().rev();
    mentions
        .filter(move |mention| mention.is_definition && mention.span.end < offset)
        .map(|mention| mention.name)
}
