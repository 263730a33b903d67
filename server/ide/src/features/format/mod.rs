//! Formatting as LLVM prints. Only blanks change, so every token and comment stays.
//!
//! A statement with a syntax error is left as it is, and so are the line breaks of a long
//! initialiser or metadata node.

mod gaps;
mod spacing;

use irlens_ir::{Edit, Module, SegmentId, Span};
use irlens_syntax::{Bodies, Element, FlatTree, Lexer, SyntaxKind as S, items};

use self::gaps::Gap;
use self::spacing::{Blank, Piece, Spacing};
use super::search::in_segments;
use crate::Document;

/// More edits than this in a segment go as one, which editors apply far sooner.
const MOST_EDITS: usize = 256;

/// The edits, in text order, that format the lines that `span` touches.
pub fn format(document: &Document, span: Span) -> Vec<Edit> {
    let (module, lines) = (document.module(), document.lines().whole_lines(span));
    let span = Span::new(lines.start, if span.end == module.len() { span.end } else { lines.end });
    let newline = module.newline();
    in_segments(module, span, |id| {
        let mut edits = segment(module, id, newline);
        edits.retain(|edit| span.covers(edit.span));
        if edits.len() <= MOST_EDITS {
            return edits;
        }
        let span = Span::new(edits[0].span.start, edits[edits.len() - 1].span.end);
        vec![Edit { span, text: module.pieces_within(span, &edits).collect() }]
    })
}

fn segment(module: &Module, id: SegmentId, newline: &'static str) -> Vec<Edit> {
    let (text, base) = (module.segment(id).text.as_str(), module.start_of(id));
    let end = base + text.len() as u32;
    let next = module.segments_in(Span::new(end, end)).first().filter(|&&next| next != id);
    let precedes_function = next
        .and_then(|&next| module.segment(next).entities.first())
        .is_some_and(|entity| entity.body().is_some());
    let mut formatter =
        Formatter { text, base, newline, previous: Piece::boundary(Span::NONE), edits: Vec::new() };
    let mut tree = FlatTree::default();
    for item in items(text) {
        tree.parse(text, item.span, Bodies::Parse);
        let start = Span::new(item.span.start, item.span.start);
        formatter.previous = Piece::boundary(start);
        formatter.node(tree.root(), tree.root());
        let is_last = item.span.end == text.len() as u32;
        let blank = match next {
            None if is_last => Blank::Never,
            _ if item.is_definition || (is_last && precedes_function) => Blank::Always,
            _ => Blank::Kept,
        };
        // An unclosed quote or comment would swallow what is added after it.
        if formatter.previous.kind != S::Invalid {
            formatter.space(item.span.end, Spacing::Line { indent: 0, blank });
        }
    }
    formatter.edits
}

struct Formatter<'a> {
    text: &'a str,
    base: u32,
    newline: &'static str,
    previous: Piece,
    edits: Vec<Edit>,
}

impl Formatter<'_> {
    /// `statement` is the instruction, record or entity that `node` is in.
    fn node(&mut self, node: Element<'_>, statement: Element<'_>) {
        let mut position = node.span().start;
        for child in node.children() {
            self.punctuation(Span::new(position, child.span().start), node, statement);
            position = child.span().end;
            let is_statement = matches!(node.kind(), S::Item | S::Block);
            let statement = if is_statement { child } else { statement };
            if child.has_error() || child.kind() == S::Error {
                let last = child.descendants().last().filter(|last| last.kind() == S::Invalid);
                self.piece(Piece::new(
                    last.map_or(S::Error, Element::kind),
                    child.span(),
                    node,
                    statement,
                ));
            } else if child.kind().is_node() {
                self.node(child, statement);
            } else {
                let mut piece = Piece::new(child.kind(), child.span(), node, statement);
                piece.keyword = child.keyword();
                self.piece(piece);
            }
        }
        self.punctuation(Span::new(position, node.span().end), node, statement);
    }

    /// The tree leaves punctuation out, so it is lexed from between the children of `parent`.
    #[inline]
    fn punctuation(&mut self, between: Span, parent: Element<'_>, statement: Element<'_>) {
        if matches!(self.text.as_bytes()[between.range()], [] | [b' ']) {
            return;
        }
        let mut lexer = Lexer::within(self.text, between);
        loop {
            match lexer.significant() {
                token if token.kind == S::EndOfText => return,
                token => self.piece(Piece::new(token.kind, token.span, parent, statement)),
            }
        }
    }

    #[inline]
    fn piece(&mut self, next: Piece) {
        self.space(next.span.start, spacing::between(&self.previous, &next));
        let is_in_body = if next.parent == S::Body {
            next.kind == S::LeftBrace
        } else {
            self.previous.is_in_body
        };
        self.previous = next;
        self.previous.is_in_body = is_in_body;
    }

    fn is_plain_break(&self, gap: &[u8], indent: usize) -> bool {
        let spaces = match self.previous.kind {
            S::Item => Some(gap),
            _ => gap.strip_prefix(self.newline.as_bytes()),
        };
        spaces
            .is_some_and(|spaces| spaces.len() == indent && spaces.iter().all(|&byte| byte == b' '))
    }

    /// Formats what lies between the previous piece and `end`.
    #[inline]
    fn space(&mut self, end: u32, spacing: Spacing) {
        let previous = &self.previous;
        let span = Span::new(previous.span.end, end);
        match (&self.text.as_bytes()[span.range()], spacing) {
            ([], Spacing::Nothing | Spacing::NothingOrBreak)
            | ([b' '], Spacing::Space | Spacing::SpaceOrBreak) => {}
            // By far the most usual line break is already right.
            (old, Spacing::Line { indent, blank: Blank::Kept | Blank::Never })
                if self.is_plain_break(old, indent) => {}
            _ => {
                let gap = Gap {
                    text: self.text,
                    span,
                    previous,
                    newline: self.newline,
                    is_first: self.base + span.start == 0,
                };
                gap.format(spacing, &mut |span, text| {
                    self.edits.push(Edit { span: span.shifted(self.base), text });
                });
            }
        }
    }
}
