//! Where items and function bodies end, found without parsing.

use std::cell::LazyCell;

use memchr::{memchr2, memchr3, memmem};

use crate::{Keyword, Lexer, Span, SyntaxKind, Token};

/// An item runs from a line that can only start a top-level entity up to the next such line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ItemExtent {
    pub span: Span,
    /// The item starts with `define`.
    pub is_definition: bool,
    /// The item opens a `/*` comment that nothing in the rest of the text closes.
    pub has_open_comment: bool,
}

/// Cuts `text` into items. They cover it without gaps; the first may hold only trivia.
pub fn items(text: &str) -> impl Iterator<Item = ItemExtent> {
    let bytes = text.as_bytes();
    let opener = memmem::Finder::new("/*");
    let last_closer = LazyCell::new(|| memmem::rfind(bytes, b"*/"));
    let mut next_opener = opener.find(bytes);
    let mut start = 0;
    std::iter::from_fn(move || {
        if start == text.len() {
            return None;
        }
        let mut end = next_item_start(text, start);
        let mut has_open_comment = false;
        let mut lexed = start;
        while next_opener.is_some_and(|position| position < end) {
            let last = Lexer::within(text, Span::from(lexed..end)).last();
            let open = last.filter(|token| {
                token.kind == SyntaxKind::Invalid && text[token.span].starts_with("/*")
            });
            match open {
                Some(_) if last_closer.is_some_and(|closer| closer >= end) => {
                    lexed = end + memmem::find(&bytes[end..], b"*/")? + 2;
                    end = next_item_start(text, lexed);
                }
                _ => {
                    has_open_comment = open.is_some();
                    next_opener = opener.find(&bytes[end..]).map(|offset| end + offset);
                }
            }
        }
        let span = Span::from(start..end);
        let is_definition =
            text[span].trim_start_matches([' ', '\t', '\u{feff}']).starts_with("define");
        start = end;
        Some(ItemExtent { span, is_definition, has_open_comment })
    })
}

/// The `N` of an item that is one line starting with `!N =`, if no other sound definition can follow
/// on it. That would take a `=` or a `@` outside strings, and a comment could hide where those are.
pub fn lone_node(item: &str) -> Option<u32> {
    let (number, rest) = item.trim_ascii().strip_prefix('!')?.split_once('=')?;
    let mut rest = rest.as_bytes();
    let is_sign = |byte: &u8| matches!(byte, b'=' | b'@' | b';' | b'/' | b'\n' | b'\r');
    loop {
        let (outside, string) = rest.split_at(memchr::memchr(b'"', rest).unwrap_or(rest.len()));
        // Without an early exit, this is vectorised.
        if outside.iter().fold(false, |any, byte| any | is_sign(byte)) {
            return None;
        }
        let Some(inside) = string.get(1..) else { break };
        rest = &inside[memchr::memchr(b'"', inside)? + 1..];
    }
    number.trim_end_matches([' ', '\t']).parse().ok().filter(|_| !number.starts_with('+'))
}

/// The start of the first item line after the line that holds `from`.
fn next_item_start(text: &str, from: usize) -> usize {
    let bytes = text.as_bytes();
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[from..]).map(|end| from + end);
    let Some(mut start) = ends.next().map(|end| end + 1) else { return text.len() };
    for end in ends.chain([text.len()]) {
        if starts_item(text, start, end) {
            return start;
        }
        start = end + 1;
    }
    text.len()
}

#[inline]
fn starts_item(text: &str, start: usize, end: usize) -> bool {
    let line = text.as_bytes()[start..end].trim_ascii_start();
    // Nearly every line of a function body is turned away here, unlexed.
    let possible = match line {
        [b'!' | b'@' | b'$' | b'^' | b'd' | b'a' | b'm', ..] | [b's', b'o', ..] => true,
        [b't', b'a', b'r', ..] | [b'%', b'"', ..] => true,
        [b'%', ..] => memchr::memchr(b'=', line)
            .is_some_and(|equals| line[equals + 1..].trim_ascii_start().starts_with(b"ty")),
        _ => false,
    };
    possible && starts_entity(Lexer::within(text, Span::from(start..end)))
}

/// Whether the next tokens can only be the start of a top-level entity.
pub(crate) fn starts_entity(mut lexer: Lexer<'_>) -> bool {
    use SyntaxKind::*;
    let first = lexer.significant();
    let mut next = || -> Token { lexer.significant() };
    match (first.kind, first.keyword) {
        (GlobalName | ComdatName | MetadataId | MetadataName | SummaryId, _) => {
            next().kind == Equals
        }
        (LocalName, _) => next().kind == Equals && next().keyword == Keyword::Type,
        (_, Keyword::Define | Keyword::Declare | Keyword::SourceFilename) => true,
        (_, Keyword::Attributes) => true,
        (_, Keyword::Target) => matches!(next().keyword, Keyword::Triple | Keyword::Datalayout),
        (_, Keyword::Module) => next().keyword == Keyword::Asm,
        _ => false,
    }
}

/// The end of the body whose `{` is at `span.start`: past the matching `}`, or else `span.end`.
pub(crate) fn body_end(text: &str, span: Span) -> u32 {
    let bytes = &text.as_bytes()[..span.end as usize];
    let mut depth: u32 = 0;
    // Invariant: `position` is outside any string or comment.
    let mut position = span.start as usize;
    while let Some(offset) = memchr2(b'{', b'}', &bytes[position..]) {
        let brace = position + offset;
        while position <= brace {
            let Some(offset) = memchr3(b'"', b';', b'/', &bytes[position..brace]) else {
                depth = if bytes[brace] == b'{' { depth + 1 } else { depth - 1 };
                position = brace + 1;
                break;
            };
            let token = Lexer::within(text, Span::from(position + offset..bytes.len())).next();
            position = token.map_or(bytes.len(), |token| token.span.end as usize);
        }
        if depth == 0 {
            return position as u32;
        }
    }
    span.end
}
