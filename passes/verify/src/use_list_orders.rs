//! `uselistorder` and `uselistorder_bb`.

use irlens_ir::{Function, Keyword as K, Name, Span, Value};
use irlens_syntax::{Lexer, SyntaxKind, Token};
use rustc_hash::FxHashMap;

use crate::checker::Checker;

/// Checks the directive at `span` on its own, and returns how many uses it orders.
pub(crate) fn check(checker: &mut Checker<'_>, span: Span) -> Option<usize> {
    let text = checker.text;
    let tokens: Vec<Token> = Lexer::within(text, span).filter(|it| !it.kind.is_trivia()).collect();
    if let [first, function, _, block, ..] = tokens[..]
        && first.keyword == K::UselistorderBb
    {
        let [name, label] = [function, block].map(|token| Name::parse(&text[token.span][1..]));
        let is_defined = checker.module.global(&name).is_some_and(|it| it.body.is_some());
        ensure!(checker, is_defined, function.span, "expected a function that is defined here");
        ensure!(checker, label.text().is_some(), block.span, "expected a block that has a name");
    }
    let open = tokens.iter().rposition(|token| token.kind == SyntaxKind::LeftBrace)?;
    let numbers = tokens[open..].iter().filter(|token| token.kind == SyntaxKind::Integer);
    let mut order: Vec<usize> =
        numbers.map(|token| text[token.span].parse().ok()).collect::<Option<_>>()?;
    let (span, was_sorted) = (Span::new(tokens[open].span.start, span.end), order.is_sorted());
    order.sort_unstable();
    let is_shuffle = !was_sorted && order.iter().copied().eq(0..order.len());
    require!(checker, is_shuffle, span, "expected the numbers from 0 on, each once, in a new order")
        .then_some(order.len())
}

/// The uses of a global are spread over the file, so only those of local values are counted.
pub(crate) fn check_in_body(checker: &mut Checker<'_>, function: &Function) {
    let Some(first) = function.use_list_orders.first().filter(|_| !function.has_errors()) else {
        return;
    };
    let mut uses: FxHashMap<Value, usize> = FxHashMap::default();
    for instruction in function.all_instructions().map(|id| &function[id]) {
        instruction.values().for_each(|value| *uses.entry(value).or_default() += 1);
    }
    let starts = function.blocks().map(|block| function[block].span);
    let later = starts.chain(function.all_entries().map(|id| function[id].span));
    if let Some(span) = later.filter(|span| span.start > first.start && !span.is_empty()).min() {
        checker.error(span, "only another `uselistorder` may follow a `uselistorder`");
    }
    for &span in &function.use_list_orders {
        let Some(count) = check(checker, span) else { continue };
        let at = function.opaque_uses.partition_point(|used| used.span.start < span.start);
        let used = function.opaque_uses.get(at).filter(|used| span.covers(used.span));
        if let Some(value @ (Value::Instruction(_) | Value::Argument(_))) = used.map(|it| it.value)
        {
            let uses = uses.get(&value).copied().unwrap_or(0);
            ensure!(checker, uses == count, span, "this orders {count} uses, but there are {uses}");
        }
    }
}
