//! Did you mean: replacing an unknown word or name with the nearest known one.

use irlens_ir::{Diagnostic, Edit, Span, Symbol, nearest};
use irlens_syntax::{Lexer, SyntaxKind};
use irlens_verify::{CheckOptions, check_segment};

use super::offers::Assists;
use crate::features::locals::Body;

/// Each suggestion of a global looks at every name.
const MOST: usize = 8;

pub(super) fn offer(assists: &mut Assists<'_>, body: Option<&Body<'_>>) {
    let module = assists.module;
    let Some(&id) =
        body.map(|body| &body.definition.segment_id).or(module.segments_in(assists.span).first())
    else {
        return;
    };
    let (text, base) = (module.segment(id).text.as_str(), module.start_of(id));
    let checked = if body.is_some() {
        module.segment(id).diagnostics.clone()
    } else {
        check_segment(module, id, CheckOptions::default())
    };
    let all = checked.iter().chain(body.iter().flat_map(|body| &body.function.diagnostics));
    let near: Vec<&Diagnostic> =
        all.filter(|found| assists.touches(found.span.shifted(base))).take(MOST).collect();
    for found in near {
        let Some((span, word)) =
            suggested(text, found).or_else(|| nearest_symbol(assists, text, found))
        else {
            continue;
        };
        let edit = Edit { span: span.shifted(base), text: word };
        assists.fix(
            format!("Change to `{}`", edit.text),
            found.code,
            found.span.shifted(base),
            vec![edit],
        );
    }
}

/// The word that the message suggests, and the word in its span that this is for.
fn suggested(text: &str, found: &Diagnostic) -> Option<(Span, String)> {
    let word = found.message.strip_suffix("`?")?.rsplit_once("; did you mean `")?.1;
    // A message leaves out a sigil or a colon that is not in question.
    let part = |span: Span| {
        let written = &text[span];
        let skipped = u32::from(written.starts_with(['!', '@']) && !word.starts_with(['!', '@']));
        Span::new(span.start + skipped, span.end - u32::from(written.ends_with(':')))
    };
    let words: Vec<Span> = Lexer::within(text, found.span)
        .filter(|token| token.kind > SyntaxKind::Greater)
        .map(|token| part(token.span))
        .collect();
    let written = if let [only] = words[..] {
        &text[only]
    } else {
        nearest(word, words.iter().map(|&span| &text[span]))?
    };
    Some((words.into_iter().find(|&span| &text[span] == written)?, word.to_owned()))
}

fn nearest_symbol(assists: &Assists<'_>, text: &str, found: &Diagnostic) -> Option<(Span, String)> {
    let token = Lexer::within(text, found.span).next()?;
    let symbol = Symbol::of_token(token.kind, &text[token.span])
        .filter(|symbol| Diagnostic::undefined(symbol, found.span) == *found)?;
    let alike = assists
        .module
        .names()
        .filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(&symbol));
    Some((found.span, nearest(&symbol.to_string(), alike.map(Symbol::to_string))?))
}
