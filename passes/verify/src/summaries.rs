//! Summary entries: their kinds, and the names in them.

use irlens_ir::{Diagnostic, Name, Span, Symbol, did_you_mean, excerpt};
use irlens_syntax::{Lexer, SyntaxKind, Token};

use crate::checker::Checker;

const KINDS: [&str; 6] =
    ["module", "gv", "typeid", "typeidCompatibleVTable", "flags", "blockcount"];

pub(crate) fn check(checker: &mut Checker<'_>, entry: Span) {
    let text = checker.text;
    let is_word = |token: &Token| !token.kind.is_trivia() && !token.kind.is_punctuation();
    let tokens: Vec<Token> = Lexer::within(text, entry).filter(is_word).collect();
    let word = |token: &Token| text[token.span].trim_end_matches(':');
    let [_, kind, rest @ ..] = &tokens[..] else { return };
    if !KINDS.contains(&word(kind)) {
        let (hint, found) = (did_you_mean(word(kind), KINDS), excerpt(word(kind)));
        checker.error(kind.span, format_args!("unknown kind of summary `{found}`{hint}"));
    }
    let named = match rest {
        [key, name, ..] if (word(kind), word(key)) == ("gv", "name") => {
            Some((Symbol::Global(Name::parse(&text[name.span])), name.span))
        }
        _ => None,
    };
    // LLVM does not look up the module of a summary.
    let is_reference =
        |pair: &&[Token]| pair[1].kind == SyntaxKind::SummaryId && word(&pair[0]) != "module";
    let references = rest.windows(2).filter(is_reference).map(|pair| pair[1]);
    let references =
        references.filter_map(|it| Some((Symbol::of_token(it.kind, &text[it.span])?, it.span)));
    for (symbol, span) in named.into_iter().chain(references) {
        if !checker.module.defines(&symbol) {
            checker.found.push(Diagnostic::undefined(&symbol, span));
        }
    }
}
