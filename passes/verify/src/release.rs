//! The words that the chosen release of LLVM cannot read.

use std::sync::LazyLock;

use irlens_ir::{Code, Diagnostic, Entity, Function, Keyword as K, Name, Span, Value};
use irlens_syntax::releases::{NEWEST, before};
use rustc_hash::FxHashSet;

use crate::checker::Checker;
use crate::release_words::visit_words;

/// Reports each word of a segment that the chosen release cannot read, once for each entity.
pub(crate) fn check(checker: &mut Checker<'_>, entities: &[Entity]) {
    // The newest release lacks so few words that searching for them is much cheaper than lexing.
    static REMOVED: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let words = K::ALL.iter().filter(|word| !word.info().releases.contains(NEWEST));
        words.map(|word| word.text()).chain(["inrange "]).collect()
    });
    let text = checker.text;
    let may_object =
        |&release: &u32| release < NEWEST || REMOVED.iter().any(|word| text.contains(word));
    let Some(release) = checker.release.filter(may_object) else { return };
    let mut reported: FxHashSet<(usize, &str)> = FxHashSet::default();
    visit_words(text, Span::from(0..text.len()), |span, what, releases| {
        if releases.contains(release) {
            return;
        }
        let what = what.unwrap_or(&text[span]);
        let entity = entities.partition_point(|entity| entity.span.start <= span.start);
        if reported.insert((entity, what)) {
            let message = match release < releases.first {
                true => format!("`{what}` needs LLVM {}, not {release}", releases.first),
                false => format!("`{what}` was removed in LLVM {}", releases.last + 1),
            };
            checker.found.push(Diagnostic::new(Code::Syntax, span, message));
        }
    });
}

/// Older releases let no number be skipped among unnamed values.
pub(crate) fn check_numbering(checker: &mut Checker<'_>, function: &Function) {
    const SKIPPING: u32 = 18;
    if checker.is_at_least(SKIPPING) || function.has_errors() {
        return;
    }
    let arguments = (0..function.arguments.len() as u32).map(Value::Argument);
    let in_block = |block| {
        std::iter::once(Value::Block(block))
            .chain(function.instructions(block).map(Value::Instruction))
    };
    let mut next: u32 = 0;
    for value in arguments.chain(function.blocks().flat_map(in_block)) {
        if let Some(&Name::Number(number)) = function.name_of(value) {
            let span = function.definition_span(value).unwrap_or_default();
            ensure!(
                checker,
                before(SKIPPING),
                number == next,
                span,
                "the next number is `%{next}`"
            );
            next = number.saturating_add(1);
        }
    }
}
