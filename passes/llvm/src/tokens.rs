//! Rewriting text token by token.

use irlens_ir::{Span, Symbol};
use irlens_syntax::{Lexer, SyntaxKind, Token};

/// `text` with each token for which `replace` gives something replaced by that.
pub fn rewrite(text: &str, mut replace: impl FnMut(Token, &str) -> Option<String>) -> String {
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for token in significant(text) {
        if let Some(replacement) = replace(token, &text[token.span]) {
            out.extend([&text[copied..token.span.start as usize], &replacement]);
            copied = token.span.end as usize;
        }
    }
    out + &text[copied..]
}

/// `text` with `spans`, which are in order and apart, replaced.
pub fn replace_spans<T: AsRef<str>>(
    text: &str,
    spans: impl IntoIterator<Item = (Span, T)>,
) -> String {
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, replacement) in spans {
        out.extend([&text[copied..span.start as usize], replacement.as_ref()]);
        copied = span.end as usize;
    }
    out + &text[copied..]
}

pub fn significant(text: &str) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text);
    std::iter::repeat_with(move || lexer.significant())
        .take_while(|token| token.kind != SyntaxKind::EndOfText)
}

/// All that `text` may name. Every `%` name is taken for a type.
pub fn symbols(text: &str) -> impl Iterator<Item = Symbol> {
    significant(text)
        .filter(|token| token.kind != SyntaxKind::MetadataName)
        .filter_map(|token| Symbol::of_token(token.kind, &text[token.span]))
}

/// The number in `%7`, or in the label `7:`.
pub(crate) fn local_number(kind: SyntaxKind, text: &str) -> Option<u32> {
    match kind {
        SyntaxKind::LocalName => text[1..].parse().ok(),
        SyntaxKind::Label => text[..text.len() - 1].parse().ok(),
        _ => None,
    }
}

/// The number in `!7`, `#7` or `@7`.
pub(crate) fn number(text: &str) -> Option<u32> {
    text.get(1..)?.trim_start().parse().ok()
}

pub(crate) const PREDECESSORS: &str = "; preds = ";

/// Whether two `; preds =` comments list the same blocks. LLVM's order follows its use lists.
pub(crate) fn lists_same_blocks(one: &str, other: &str) -> bool {
    fn names(text: &str) -> Option<Vec<&str>> {
        let mut names: Vec<&str> =
            text.split_once(PREDECESSORS)?.1.split(',').map(str::trim).collect();
        names.sort_unstable();
        Some(names)
    }
    names(one) == names(other)
}
