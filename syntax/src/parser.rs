//! The machinery under the grammar: one token of lookahead, nodes, errors and recovery.

use crate::flat::{FlatElement, FlatTree, SyntaxError};
use crate::{Keyword, KeywordClass, Lexer, Span, SyntaxKind, Token, did_you_mean, excerpt};

/// How deeply types, constants and metadata may nest. Every consumer recurses over them.
pub const MAX_NESTING: u32 = 256;

/// Whether to parse function bodies, or to leave each as an empty `Body` node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bodies {
    Parse,
    Skip,
}

/// The rule gave up. Its error is already recorded.
pub(crate) struct Failed;

pub(crate) type Parsed = Result<(), Failed>;

pub(crate) struct Parser<'a> {
    tree: &'a mut FlatTree,
    pub text: &'a str,
    pub bodies: Bodies,
    pub token: Token,
    lexer: Lexer<'a>,
    previous: Span,
    pub depth: u32,
    /// The current statement has its error; further ones would only follow from it.
    reported: bool,
    guessing: Guessing,
}

/// Whether the current statement is read on the guess that its unknown words are a later LLVM's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guessing {
    NotYet,
    Guessed,
    /// The statement made no sense that way, as when the word is a misspelt type.
    Refuted,
}

impl<'a> Parser<'a> {
    pub fn new(tree: &'a mut FlatTree, text: &'a str, span: Span, bodies: Bodies) -> Parser<'a> {
        tree.entries.clear();
        tree.errors.clear();
        let mut lexer = Lexer::within(text, span);
        let token = lexer.significant();
        let previous = Span::new(span.start, span.start);
        let guessing = Guessing::NotYet;
        Parser { tree, text, bodies, token, lexer, previous, depth: 0, reported: false, guessing }
    }

    #[inline]
    pub fn at(&self, kind: SyntaxKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub fn at_word(&self, keyword: Keyword) -> bool {
        self.token.keyword == keyword
    }

    #[inline]
    pub fn at_class(&self, class: KeywordClass) -> bool {
        self.token.keyword.class() == class
    }

    pub fn at_unknown_word(&self) -> bool {
        self.at(SyntaxKind::Word) && self.at_word(Keyword::Unknown)
    }

    pub fn peek(&self) -> Token {
        self.lexer.clone().significant()
    }

    /// The text that is left, from the current token on.
    pub fn rest(&self) -> Span {
        Span::new(self.token.span.start, self.lexer.end())
    }

    /// Goes on with `span`, as if nothing came after it.
    pub fn resume(&mut self, span: Span) {
        self.previous = Span::new(span.start, span.start);
        self.lexer = Lexer::within(self.text, span);
        self.token = self.lexer.significant();
    }

    /// Moves on without storing the token.
    #[inline(never)]
    pub fn advance(&mut self) {
        self.previous = self.token.span;
        self.token = self.lexer.significant();
    }

    #[inline]
    pub fn bump(&mut self) {
        if !self.token.kind.is_punctuation() {
            let Token { kind, keyword, span, .. } = self.token;
            self.tree.entries.push(FlatElement {
                kind,
                has_error: false,
                keyword,
                span,
                descendants: 0,
            });
        }
        self.advance();
    }

    #[inline]
    pub fn eat(&mut self, kind: SyntaxKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    pub fn eat_word(&mut self, keyword: Keyword) -> bool {
        let found = self.at_word(keyword);
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, kind: SyntaxKind) -> Parsed {
        if self.eat(kind) { Ok(()) } else { self.expected(kind.description(), &[]) }
    }

    pub fn expect_word(&mut self, keyword: Keyword) -> Parsed {
        if self.eat_word(keyword) { Ok(()) } else { self.expected(&format!("`{keyword}`"), &[]) }
    }

    pub fn expect_class(&mut self, class: KeywordClass, what: &str) -> Parsed {
        if !self.at_class(class) {
            return self.expected(what, &[class]);
        }
        self.bump();
        Ok(())
    }

    /// Parses `rule` separated by commas, and then `close`.
    #[inline]
    pub fn list(&mut self, close: SyntaxKind, mut rule: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if !self.at(close) {
            rule(self)?;
            while self.eat(SyntaxKind::Comma) {
                rule(self)?;
            }
        }
        self.expect(close)
    }

    /// Marks where a node may later be found to have started.
    #[inline]
    pub fn checkpoint(&self) -> usize {
        self.tree.entries.len()
    }

    /// Wraps what `rule` consumes in a node, whether or not it fails.
    #[inline]
    pub fn node<T>(&mut self, kind: SyntaxKind, rule: impl FnOnce(&mut Self) -> T) -> T {
        let index = self.checkpoint();
        let Token { keyword, span, .. } = self.token;
        self.tree.entries.push(FlatElement {
            kind,
            has_error: false,
            keyword,
            span,
            descendants: 0,
        });
        let result = rule(self);
        self.close(index);
        result
    }

    /// Like [`Self::node`], but also takes in the node that was parsed at `checkpoint`.
    pub fn wrap(
        &mut self,
        checkpoint: usize,
        kind: SyntaxKind,
        rule: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        let inner = self.tree.entries[checkpoint];
        self.tree.entries.insert(checkpoint, FlatElement { kind, ..inner });
        let result = rule(self);
        self.close(checkpoint);
        result
    }

    #[inline]
    fn close(&mut self, index: usize) {
        let descendants = (self.tree.entries.len() - index - 1) as u32;
        let entry = &mut self.tree.entries[index];
        if self.previous.end > entry.span.start {
            entry.span.end = self.previous.end;
            entry.descendants = descendants;
        } else {
            self.tree.entries.truncate(index);
        }
    }

    /// Makes what was parsed the content of a root that covers `span`.
    pub fn root(&mut self, span: Span, rule: impl FnOnce(&mut Self)) {
        let (kind, keyword) = (SyntaxKind::Item, Keyword::Unknown);
        self.tree.entries.push(FlatElement {
            kind,
            has_error: false,
            keyword,
            span,
            descendants: 0,
        });
        rule(self);
        self.tree.entries[0].descendants = self.tree.entries.len() as u32 - 1;
    }

    /// Runs `rule` one level deeper.
    #[inline]
    pub fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth >= MAX_NESTING {
            let message = format!("nested more than {MAX_NESTING} levels deep, which is the limit");
            self.report(self.token.span, message);
            return Err(Failed);
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Parses one statement. If it fails, skips to where `resumes` holds, leaving an `Error` node.
    #[inline]
    pub fn statement(
        &mut self,
        kind: SyntaxKind,
        resumes: fn(&Self) -> bool,
        rule: impl Fn(&mut Self) -> Parsed,
    ) {
        let outer = (self.reported, self.guessing);
        (self.reported, self.guessing) = (false, Guessing::NotYet);
        let (index, errors) = (self.checkpoint(), self.tree.errors.len());
        let (token, previous, lexer) = (self.token, self.previous, self.lexer.clone());
        loop {
            self.node(kind, |parser| {
                if rule(parser).is_err() {
                    parser.recover(token.span.start, resumes);
                }
            });
            if !self.reported || self.guessing != Guessing::Guessed {
                break;
            }
            self.tree.entries.truncate(index);
            self.tree.errors.truncate(errors);
            (self.token, self.previous, self.lexer) = (token, previous, lexer.clone());
            (self.reported, self.guessing) = (false, Guessing::Refuted);
        }
        if let Some(entry) = self.tree.entries.get_mut(index) {
            entry.has_error = self.reported;
        }
        (self.reported, self.guessing) = outer;
    }

    pub fn may_guess(&self) -> bool {
        self.guessing != Guessing::Refuted
    }

    /// Reports what was read from `start` on as an unknown word, which does not break the statement.
    pub fn guess(&mut self, start: u32, message: String) {
        self.guessing = Guessing::Guessed;
        let span = Span::new(start, self.previous.end);
        self.tree.errors.push(SyntaxError { span, message, is_unknown_word: true });
    }

    #[cold]
    pub fn recover(&mut self, start: u32, resumes: fn(&Self) -> bool) {
        self.node(SyntaxKind::Error, |parser| {
            while !parser.at(SyntaxKind::EndOfText)
                && (parser.token.span.start == start || !resumes(parser))
            {
                parser.bump();
            }
        });
    }

    pub fn report(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.reported, true) {
            self.tree.errors.push(SyntaxError { span, message, is_unknown_word: false });
        }
    }

    /// Reports that `what` should stand here. A misspelling is matched against `classes`.
    #[cold]
    pub fn expected(&mut self, what: &str, classes: &[KeywordClass]) -> Parsed {
        if self.reported {
            return Err(Failed);
        }
        let found = &self.text[self.token.span];
        let line_is_unfinished = self.at(SyntaxKind::EndOfText)
            || (self.token.starts_line && self.at_statement() && !self.previous.is_empty());
        let (span, message) = match self.token.kind {
            _ if line_is_unfinished => {
                let last = excerpt(&self.text[self.previous]);
                (self.previous, format!("expected {what} after `{last}`"))
            }
            SyntaxKind::Invalid if found.starts_with("/*") => {
                let start = self.token.span.start;
                (Span::new(start, start + 2), "this comment is never closed".to_owned())
            }
            SyntaxKind::Invalid if found.contains('"') => {
                (self.token.span, "this quote is never closed".to_owned())
            }
            SyntaxKind::Invalid if !found.starts_with(|first: char| first.is_ascii_graphic()) => {
                (self.token.span, format!("expected {what}, found {}", stray_character(found)))
            }
            _ => {
                let known = classes.iter().flat_map(|class| class.keywords()).map(Keyword::text);
                let hint =
                    if self.at_unknown_word() { did_you_mean(found, known) } else { String::new() };
                (self.token.span, format!("expected {what}, found `{}`{hint}", excerpt(found)))
            }
        };
        self.report(span, message);
        Err(Failed)
    }
}

/// Names what pasting from a page or a terminal leaves behind, and what a quotation would not show.
fn stray_character(text: &str) -> String {
    let character = text.chars().next().unwrap_or_default();
    let kind = match character {
        '\u{1b}' => "a terminal's colour or escape code",
        '\u{2018}'..='\u{201f}' => "a typographic quote",
        '\u{fffd}' => return "bytes that are not UTF-8".to_owned(),
        _ if character.is_whitespace() => "a blank that is no plain space",
        _ if character.is_control() => "a control character",
        _ => "a character that can stand only in a string or a comment",
    };
    format!("{kind} (U+{:04X})", u32::from(character))
}
