//! Placing in the user's document the findings about a later version of one of its functions.

use irlens_ir::{Function, InstructionId, Module, Name, Span};
use rustc_hash::FxHashMap;

use crate::Comparison;

/// Moves the findings and gaps of `comparison` from `module`, which holds its before side, to the function
/// called `name` in `document`. Each goes to the record of the same variable or the instruction of
/// the same source location or name, and failing those to the function's name.
pub(crate) fn relocate(
    comparison: &mut Comparison,
    module: &Module,
    document: &Module,
    name: &Name,
) {
    let Comparison { findings, existing, before, judgement, .. } = comparison;
    if findings.is_empty() && existing.is_empty() && judgement.gaps.is_empty() {
        return;
    }
    let definition = document.function_definition(name);
    let home = definition
        .and_then(|found| Some((document.start_of(found.segment_id), document.lower(found)?)));
    let start = module.start_of(before.segment);
    let gaps = judgement.gaps.iter().filter_map(|gap| Some((gap.span?, None)));
    let all = findings.iter().chain(&*existing).map(|it| (it.span, it.variable.as_deref()));
    let all = all.chain(gaps).map(|(span, variable)| {
        let entry = span.start.checked_sub(start).and_then(|at| before.function.entry_at(at));
        let clues = entry.map(|id| Clues::of(module, &before.function, id)).unwrap_or_default();
        Clues { variable, ..clues }
    });
    let all: Vec<Clues<'_>> = all.collect();
    let spans: Vec<Span> = match &home {
        Some((start, function)) => {
            matches(document, function, &all).map(|span| span.shifted(*start)).collect()
        }
        None => vec![Span::NONE; all.len()],
    };
    let gaps = judgement.gaps.iter_mut().filter(|gap| gap.span.is_some());
    for (gap, &span) in gaps.zip(&spans[findings.len() + existing.len()..]) {
        gap.span = Some(span).filter(|_| home.is_some());
    }
    for (finding, span) in findings.iter_mut().chain(existing).zip(spans) {
        (finding.span, finding.function, finding.related) = (span, Some(name.plain()), None);
    }
}

/// For each of `wanted`, the first of the entries that agree with it best.
fn matches<'a>(
    module: &'a Module,
    function: &'a Function,
    wanted: &'a [Clues<'a>],
) -> impl Iterator<Item = Span> {
    let mut firsts: FxHashMap<Clues<'_>, Option<Span>> =
        wanted.iter().flat_map(|clues| clues.subsets()).map(|clues| (clues, None)).collect();
    for id in function.all_entries() {
        for clues in Clues::of(module, function, id).subsets() {
            firsts.entry(clues).and_modify(|first| *first = first.or(Some(function[id].span)));
        }
    }
    let best = move |clues: &Clues<'a>| clues.subsets().find_map(|clues| firsts[&clues]);
    wanted.iter().map(best).map(|span| span.unwrap_or(function.name_span))
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Clues<'a> {
    variable: Option<&'a str>,
    /// The line and column in the function's own source: for inlined code, those of the call.
    place: Option<(u64, u64)>,
    /// The instruction's result, or the value that a record describes.
    name: Option<&'a Name>,
}

impl<'a> Clues<'a> {
    fn of(module: &'a Module, function: &'a Function, id: InstructionId) -> Clues<'a> {
        let entry = &function[id];
        let described = entry.record().and_then(|it| function.name_of(it.locations.first()?.value));
        Clues {
            variable: entry.record().and_then(|it| Some(module.variable(&it.variable)?.name)),
            place: module
                .inline_chain(&entry.debug_location)
                .last()
                .filter(|at| at.line > 0)
                .map(|at| (at.line, at.column)),
            name: entry.name.as_ref().or(described),
        }
    }

    /// The weightiest first: the variable outweighs the place, and that the name.
    fn subsets(self) -> impl Iterator<Item = Clues<'a>> {
        fn keep<T>(clue: Option<T>, is_kept: bool) -> Option<Option<T>> {
            if is_kept { clue.map(Some) } else { Some(None) }
        }
        (1..8).rev().filter_map(move |bits: u8| {
            Some(Clues {
                variable: keep(self.variable, bits & 4 != 0)?,
                place: keep(self.place, bits & 2 != 0)?,
                name: keep(self.name, bits & 1 != 0)?,
            })
        })
    }
}
