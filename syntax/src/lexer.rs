//! Text to tokens. Every byte belongs to exactly one token.

use memchr::{memchr, memchr2, memmem};

use crate::keyword::KEYWORDS;
use crate::{Keyword, Span, SyntaxKind, WordTable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: SyntaxKind,
    /// Whether a line ended since the last significant token. Only the parser's tokens set it.
    pub(crate) starts_line: bool,
    /// `Keyword::Unknown` unless the token is a reserved word.
    pub keyword: Keyword,
    pub span: Span,
}

/// Iterates over all tokens of a text, trivia included.
#[derive(Clone)]
pub struct Lexer<'a> {
    bytes: &'a [u8],
    position: usize,
    keywords: &'static WordTable<Keyword>,
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut index = 0;
    while index < 256 {
        let byte = index as u8;
        table[index] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        index += 1;
    }
    table
};

/// Whether `byte` may stand in a name without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[byte as usize]
}

pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |length| from + length)
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        Lexer::within(text, Span::from(0..text.len()))
    }

    /// Lexes `span` as if it were all there is. Token spans are offsets into `text`.
    pub fn within(text: &'a str, span: Span) -> Lexer<'a> {
        let bytes = &text.as_bytes()[..span.end as usize];
        Lexer { bytes, position: span.start as usize, keywords: &KEYWORDS }
    }

    pub(crate) fn end(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// The next token that is not trivia, or `EndOfText`.
    #[inline]
    pub fn significant(&mut self) -> Token {
        let mut starts_line = false;
        loop {
            match self.bytes.get(self.position) {
                Some(b' ') => self.position += 1,
                Some(b'\n' | b'\r') => {
                    starts_line = true;
                    self.position += 1;
                }
                _ => {
                    let token = self.token();
                    if !token.kind.is_trivia() {
                        return Token { starts_line, ..token };
                    }
                    starts_line |= token.kind == SyntaxKind::Whitespace
                        && self.bytes[token.span.range()].iter().any(|b| b"\r\n".contains(b));
                }
            }
        }
    }

    #[inline(always)]
    fn token(&mut self) -> Token {
        use SyntaxKind::*;
        let start = self.position;
        let mut keyword = Keyword::Unknown;
        let next = start + 1;
        let (kind, end) = match self.bytes.get(start) {
            None => (EndOfText, start),
            Some(b',') => (Comma, next),
            Some(b'=') => (Equals, next),
            Some(b'(') => (LeftParen, next),
            Some(b')') => (RightParen, next),
            Some(b'[') => (LeftBracket, next),
            Some(b']') => (RightBracket, next),
            Some(b'{') => (LeftBrace, next),
            Some(b'}') => (RightBrace, next),
            Some(b'<') => (Less, next),
            Some(b'>') => (Greater, next),
            Some(b'*') => (Star, next),
            Some(b'|') => (Bar, next),
            Some(b':') => (Colon, next),
            Some(b'%') => self.name(LocalName, next),
            Some(b'@') => self.name(GlobalName, next),
            Some(b'!') => self.metadata(next),
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => self.word(start, &mut keyword),
            Some(b'0'..=b'9' | b'-' | b'+') => self.number(start),
            Some(_) => self.rare(start),
        };
        self.position = end;
        Token { kind, starts_line: false, keyword, span: Span::new(start as u32, end as u32) }
    }

    fn rare(&self, start: usize) -> (SyntaxKind, usize) {
        use SyntaxKind::*;
        let rest = &self.bytes[start..];
        let next = start + 1;
        let is_blank = |byte: u8| matches!(byte, b' ' | b'\t' | b'\n' | b'\r' | 0);
        let label = || self.label_end(self.skip(start, is_name_byte)).map(|end| (Label, end));
        match rest[0] {
            byte if is_blank(byte) => (Whitespace, self.skip(start, is_blank)),
            b';' => (Comment, line_end(self.bytes, start)),
            b'/' if self.byte(next) == b'*' => match memmem::find(&rest[2..], b"*/") {
                Some(length) => (Comment, start + length + 4),
                None => (Invalid, self.bytes.len()),
            },
            b'"' => match self.quoted(String, start) {
                (String, end) if self.byte(end) == b':' => (Label, end + 1),
                string => string,
            },
            b'#' if self.byte(next).is_ascii_digit() => (AttributeGroupId, self.digits(next)),
            b'#' => (RecordName, self.skip(next, is_name_byte)),
            b'^' if self.byte(next).is_ascii_digit() => (SummaryId, self.digits(next)),
            b'$' => label().unwrap_or_else(|| self.name(ComdatName, next)),
            b'.' => label().unwrap_or_else(|| match rest.starts_with(b"...") {
                true => (Ellipsis, start + 3),
                false => (Invalid, self.skip(start, is_name_byte)),
            }),
            _ if rest.starts_with(BYTE_ORDER_MARK) => (Whitespace, start + BYTE_ORDER_MARK.len()),
            _ => (Invalid, self.skip(next, |byte| !byte.is_ascii())),
        }
    }

    #[inline]
    fn byte(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(0)
    }

    #[inline]
    fn skip(&self, mut position: usize, wanted: impl Fn(u8) -> bool) -> usize {
        while self.bytes.get(position).is_some_and(|&byte| wanted(byte)) {
            position += 1;
        }
        position
    }

    #[inline]
    fn digits(&self, position: usize) -> usize {
        self.skip(position, |byte| byte.is_ascii_digit())
    }

    #[inline]
    fn label_end(&self, name_end: usize) -> Option<usize> {
        (self.byte(name_end) == b':').then_some(name_end + 1)
    }

    /// A string may span lines. One that is never closed takes only the rest of its line.
    fn quoted(&self, kind: SyntaxKind, quote: usize) -> (SyntaxKind, usize) {
        match memchr(b'"', &self.bytes[quote + 1..]) {
            Some(length) => (kind, quote + length + 2),
            None => (SyntaxKind::Invalid, line_end(self.bytes, quote)),
        }
    }

    #[inline]
    fn name(&self, kind: SyntaxKind, start: usize) -> (SyntaxKind, usize) {
        match self.byte(start) {
            b'0'..=b'9' => (kind, self.digits(start)),
            byte if is_name_byte(byte) => (kind, self.skip(start, is_name_byte)),
            b'"' => self.quoted(kind, start),
            _ => (SyntaxKind::Invalid, start),
        }
    }

    #[inline]
    fn metadata(&self, start: usize) -> (SyntaxKind, usize) {
        let after_blanks = self.skip(start, |byte| byte == b' ');
        let in_name = |byte: u8| is_name_byte(byte) || byte == b'\\';
        match self.byte(after_blanks) {
            b'0'..=b'9' => (SyntaxKind::MetadataId, self.digits(after_blanks)),
            b'"' => self.quoted(SyntaxKind::MetadataString, after_blanks),
            _ if in_name(self.byte(start)) => (SyntaxKind::MetadataName, self.skip(start, in_name)),
            _ => (SyntaxKind::Bang, start),
        }
    }

    #[inline]
    fn word(&self, start: usize, keyword: &mut Keyword) -> (SyntaxKind, usize) {
        let end = self.skip(start + 1, is_name_byte);
        if let Some(end) = self.label_end(end) {
            return (SyntaxKind::Label, end);
        }
        let word = &self.bytes[start..end];
        if let [b'i', b'0'..=b'9', ..] = word {
            return (SyntaxKind::IntegerType, self.digits(start + 1));
        }
        if let Some(found) = self.keywords.get(word) {
            *keyword = found;
            return (SyntaxKind::Word, end);
        }
        match word {
            [b'u' | b's', b'0', b'x', digits @ ..]
                if !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit) =>
            {
                (SyntaxKind::Integer, end)
            }
            [b'f', b'0', b'x', digits @ ..]
                if !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit) =>
            {
                (SyntaxKind::Float, end)
            }
            [b'b', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                (SyntaxKind::ByteType, end)
            }
            [b'c', b'c', b'0'..=b'9', ..] => {
                *keyword = Keyword::Cc;
                (SyntaxKind::Word, start + 2)
            }
            _ => (SyntaxKind::Word, end),
        }
    }

    #[inline]
    fn number(&self, start: usize) -> (SyntaxKind, usize) {
        let end = self.digits(start + 1);
        let has_digits = end > start + 1 || self.byte(start).is_ascii_digit();
        let run_end = self.skip(end, is_name_byte);
        if let Some(end) = self.label_end(run_end) {
            return (SyntaxKind::Label, end);
        }
        match self.byte(end) {
            _ if !has_digits => self.signed_word(start + 1, run_end),
            b'x' if matches!(&self.bytes[start..end], b"0" | b"+0" | b"-0") => {
                let has_plus = matches!(self.bytes[run_end - 1..], [b'p' | b'P', b'+', ..]);
                (SyntaxKind::Float, if has_plus { self.digits(run_end + 1) } else { run_end })
            }
            b'.' => {
                let end = self.digits(end + 1);
                let digits = end + 1 + usize::from(matches!(self.byte(end + 1), b'-' | b'+'));
                let has_exponent =
                    matches!(self.byte(end), b'e' | b'E') && self.byte(digits).is_ascii_digit();
                (SyntaxKind::Float, if has_exponent { self.digits(digits) } else { end })
            }
            _ if self.byte(start) == b'+' => (SyntaxKind::Invalid, run_end),
            _ => (SyntaxKind::Integer, end),
        }
    }

    /// The word after the sign of `+inf`, `-qnan` or `+snan(0x1)`.
    #[cold]
    fn signed_word(&self, start: usize, end: usize) -> (SyntaxKind, usize) {
        match &self.bytes[start..end] {
            b"inf" | b"qnan" => (SyntaxKind::Float, end),
            b"nan" | b"snan" if self.bytes[end..].starts_with(b"(0x") => {
                let close = self.skip(end + 3, |byte| byte.is_ascii_hexdigit());
                match self.byte(close) {
                    b')' => (SyntaxKind::Float, close + 1),
                    _ => (SyntaxKind::Invalid, close),
                }
            }
            _ => (SyntaxKind::Invalid, end),
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        Some(self.token()).filter(|token| token.kind != SyntaxKind::EndOfText)
    }
}
