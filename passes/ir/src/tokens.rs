//! Reading and rewriting a piece of text token by token, without parsing it.

use irlens_syntax::{Lexer, SyntaxKind, Token};

use crate::{Span, Symbol};

/// `text` with each token for which `replace` gives something replaced by that.
pub fn rewrite(text: &str, mut replace: impl FnMut(Token, &str) -> Option<String>) -> String {
    let replacement = |token: Token| Some((token.span, replace(token, &text[token.span])?));
    replace_spans(text, Span::from(0..text.len()), significant(text).filter_map(replacement))
}

/// The part `within` of `text`, with the `spans` in it replaced. They are in order and apart.
pub fn replace_spans<T: AsRef<str>>(
    text: &str,
    within: Span,
    spans: impl IntoIterator<Item = (Span, T)>,
) -> String {
    let mut out = String::with_capacity(within.len() as usize);
    let mut copied = within.start;
    for (span, replacement) in spans.into_iter().filter(|(span, _)| within.covers(*span)) {
        out.extend([&text[Span::new(copied, span.start)], replacement.as_ref()]);
        copied = span.end;
    }
    out + &text[Span::new(copied, within.end)]
}

/// All tokens but blanks and comments.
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

/// The number of each `!7` in `text`.
pub fn node_numbers(text: &str) -> impl Iterator<Item = u32> {
    let ids = significant(text).filter(|token| token.kind == SyntaxKind::MetadataId);
    ids.filter_map(|token| number(&text[token.span]))
}

/// The number in `%7`, or in the label `7:`.
pub fn local_number(kind: SyntaxKind, text: &str) -> Option<u32> {
    match kind {
        SyntaxKind::LocalName => text[1..].parse().ok(),
        SyntaxKind::Label => text[..text.len() - 1].parse().ok(),
        _ => None,
    }
}

/// The number in `!7`, `#7` or `@7`.
pub fn number(text: &str) -> Option<u32> {
    text.get(1..)?.trim_start().parse().ok()
}
