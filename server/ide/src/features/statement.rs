//! The instruction or entity that is being typed, from its start up to the cursor.
//!
//! What follows the cursor is left out, since a half-typed line can swallow the next one.

use irlens_ir::{Keyword, Span};
use irlens_syntax::{Lexer, SyntaxKind as S, SyntaxToken, Token};

use super::cursor::token_holding;
use crate::Document;

/// A statement longer than this was not typed.
const LONGEST: u32 = 256 << 10;

pub(super) struct Statement {
    /// In the document.
    pub start: u32,
    pub text: String,
    /// Without trivia. Their spans index `text`.
    pub tokens: Vec<Token>,
    pub is_in_body: bool,
    /// The comment that the cursor is in.
    pub comment: Option<Span>,
}

/// A bracket that is still open.
#[derive(Clone, Copy)]
pub(super) struct OpenList {
    /// The index of its token.
    pub opener: usize,
    /// The index of the element that the cursor is in.
    pub element: usize,
}

impl Statement {
    pub fn before(document: &Document, offset: u32) -> Option<Statement> {
        let (module, lines) = (document.module(), document.lines());
        let line = lines.line_span(lines.line_of(offset)).start;
        let start = node_start(document, offset).unwrap_or(line).min(offset);
        let is_in_body = module.definition_at(offset.saturating_sub(1)).is_some_and(|found| {
            let body =
                found.entity.body().map(|body| body.shifted(module.start_of(found.segment_id)));
            body.is_some_and(|body| {
                body.start < offset && (offset < body.end || !found.text().ends_with('}'))
            })
        });
        let read = |start: u32| {
            let text =
                (offset - start <= LONGEST).then(|| module.slice(Span::new(start, offset)))?;
            let mut tokens: Vec<Token> = Lexer::new(&text).collect();
            let comment =
                tokens.last().filter(|last| last.kind == S::Comment).map(|last| last.span);
            tokens.retain(|token| !token.kind.is_trivia());
            Some(Statement { start, text, tokens, is_in_body, comment })
        };
        match read(start) {
            Some(whole) if start >= line || whole.continues_at(line - start) => Some(whole),
            _ => read(line),
        }
    }

    /// Whether the line that starts at `line` of the text goes on with what is above it.
    fn continues_at(&self, line: u32) -> bool {
        let (above, below) =
            self.tokens.split_at(self.tokens.partition_point(|token| token.span.start < line));
        let clauses =
            [Keyword::To, Keyword::Unwind, Keyword::Catch, Keyword::Filter, Keyword::Cleanup];
        !open_lists(above).is_empty()
            || above.last().is_some_and(|last| last.kind == S::Comma)
            || below.first().is_some_and(|first| clauses.contains(&first.keyword))
    }

    pub fn text_of(&self, token: Token) -> &str {
        &self.text.as_str()[token.span]
    }

    /// The token before a list's opening bracket, such as a callee.
    pub fn head_of(&self, list: OpenList) -> Option<Token> {
        self.tokens
            .get(list.opener.checked_sub(1)?)
            .copied()
            .filter(|_| self.tokens[list.opener].kind == S::LeftParen)
    }

    /// The outermost first.
    pub fn open_lists(&self) -> Vec<OpenList> {
        open_lists(&self.tokens)
    }
}

/// Where the statement of the last token before `offset` starts, or that token's end if it is a
/// label or a brace.
fn node_start(document: &Document, offset: u32) -> Option<u32> {
    let (item, tree) = document.item_at(offset.checked_sub(1)?)?;
    let last = token_holding(&tree.syntax(), offset - 1 - item.start)?;
    let last = std::iter::successors(Some(last), SyntaxToken::prev_token)
        .find(|token| !token.kind().is_trivia())?;
    let is_statement = |kind: Option<S>| matches!(kind, Some(S::Block | S::Item));
    let node = last.parent_ancestors().find(|node| {
        matches!(node.kind(), S::Block | S::Body)
            || is_statement(node.parent().map(|parent| parent.kind()))
    })?;
    // What is typed after a whole entity is stray text to the parser, but goes on with that entity.
    let is_on_its_line = |blank: SyntaxToken| !blank.text().contains(['\n', '\r']);
    let is_stray = node.kind() == S::Error
        && node.first_token().and_then(|first| first.prev_token()).is_some_and(is_on_its_line);
    let node = node.prev_sibling().filter(|_| is_stray).unwrap_or(node);
    Some(
        item.start
            + u32::from(match node.kind() {
                S::Block | S::Body => last.text_range().end(),
                _ => node.text_range().start(),
            }),
    )
}

fn open_lists(tokens: &[Token]) -> Vec<OpenList> {
    let mut lists: Vec<OpenList> = Vec::new();
    for (opener, token) in tokens.iter().enumerate() {
        match (token.kind, lists.last_mut()) {
            (S::LeftParen | S::LeftBracket | S::LeftBrace | S::Less, _) => {
                lists.push(OpenList { opener, element: 0 })
            }
            (S::RightParen | S::RightBracket | S::RightBrace | S::Greater, _) => drop(lists.pop()),
            (S::Comma, Some(list)) => list.element += 1,
            _ => {}
        }
    }
    lists
}
