//! Placing in the user's document the findings about a later version of one of its functions.

use irlens_ir::{Function, InstructionId, Module, Name, Span, Symbol};

use crate::{Comparison, Document};

/// Moves the findings of `comparison` from `module`, which holds its before side, to the function
/// called `name` in `document`. Each goes to the record of the same variable or the instruction of
/// the same source location or name, and failing those to the function's name.
pub(crate) fn relocate(
    comparison: &mut Comparison,
    module: &Module,
    document: &Document,
    name: &Name,
) {
    let Comparison { findings, existing, before, .. } = comparison;
    if findings.is_empty() && existing.is_empty() {
        return;
    }
    let own = document.module();
    let definition = own.lookup(&Symbol::Global(name.clone()));
    let home =
        definition.and_then(|found| Some((own.start_of(found.segment_id), document.lower(found)?)));
    let start = module.start_of(before.segment);
    for finding in findings.iter_mut().chain(existing) {
        let entry =
            finding.span.start.checked_sub(start).and_then(|at| before.function.entry_at(at));
        let wanted = Clues {
            variable: finding.variable.as_deref(),
            ..entry.map(|id| Clues::of(module, &before.function, id)).unwrap_or_default()
        };
        finding.span = home.as_ref().map_or(Span::new(0, 0), |(start, function)| {
            let scored =
                function.all_entries().map(|id| (wanted.score(&Clues::of(own, function, id)), id));
            // The first of the best, as `max_by_key` would give the last.
            let best = scored.filter(|(score, _)| *score > 0).min_by_key(|(score, _)| -score);
            best.map_or(function.name_span, |(_, id)| function[id].span).shifted(*start)
        });
        finding.function = Some(name.plain());
        finding.related = None;
    }
}

#[derive(Default)]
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
            place: module.inline_chain(&entry.debug_location).last().map(|at| (at.line, at.column)),
            name: entry.name.as_ref().or(described),
        }
    }

    fn score(&self, other: &Clues<'_>) -> i32 {
        let is_same_place =
            self.place.is_some_and(|place| place.0 > 0) && self.place == other.place;
        4 * i32::from(self.variable.is_some() && self.variable == other.variable)
            + 2 * i32::from(is_same_place)
            + i32::from(self.name.is_some() && self.name == other.name)
    }
}
