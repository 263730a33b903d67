//! What Apply changes besides the functions that a preview shows: globals, other functions,
//! attribute groups and metadata.

use irlens_ir::{Definition, Edit, EntityKind, GlobalKind, Module, Name, Span};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{FunctionText, TextOptions, diff};

#[derive(Clone, Debug)]
pub struct Rest {
    /// As in "Apply also changes 2 functions and 1 global".
    pub summary: String,
    /// The changed entities, in text order.
    pub before: String,
    pub after: String,
    /// A unified diff, numbered by the lines of the two modules.
    pub diff: String,
    /// The pipeline can look beyond one function, so Apply takes its result for the whole module.
    pub is_whole_module: bool,
}

/// The changes of `edits`, which lead from `before` to `after`, outside the `shown` functions.
pub(crate) fn rest(
    [before, after]: [&Module; 2],
    edits: &[Edit],
    shown: &[&Name],
    hide_records: bool,
    is_whole_module: bool,
) -> Option<Rest> {
    let regions = regions_outside(before, after, edits, shown);
    let piece = |&(old, new): &(Span, Span)| {
        let texts = [text(before, old, hide_records), text(after, new, hide_records)];
        let [left, right] = texts.each_ref().map(|it| diff::lines(it).collect::<Vec<_>>());
        let hunks = diff::hunks(left.iter().copied(), right.iter().copied());
        let firsts = [before.lines().line_of(old.start) + 1, after.lines().line_of(new.start) + 1];
        (diff::unified_from(&left, &right, &hunks, firsts), texts)
    };
    let pieces: Vec<(String, [String; 2])> =
        regions.par_iter().map(piece).filter(|piece| !piece.0.is_empty()).collect();
    if pieces.is_empty() {
        return None;
    }
    let others = Tally::within(before, after, &regions).words();
    let side = |index: usize| pieces.iter().map(|piece| piece.1[index].as_str()).collect();
    let header = "--- the rest of the module\n+++ the rest of the module after Apply\n";
    Some(Rest {
        summary: format!("Apply also changes {}", others.as_deref().unwrap_or("blank lines")),
        before: side(0),
        after: side(1),
        diff: std::iter::once(header).chain(pieces.iter().map(|it| it.0.as_str())).collect(),
        is_whole_module,
    })
}

/// The changed lines of both modules, without those of the `shown` functions.
fn regions_outside(
    before: &Module,
    after: &Module,
    edits: &[Edit],
    shown: &[&Name],
) -> Vec<(Span, Span)> {
    let span = |module: &Module, name: &Name| {
        module.function_definition(name).map(|found| module.span_of(found))
    };
    let mut functions: Vec<(Span, Option<Span>)> =
        shown.iter().filter_map(|name| Some((span(before, name)?, span(after, name)))).collect();
    functions.sort_unstable();
    let is_function = |(old, new): (Span, Span)| functions.binary_search(&(old, Some(new))).is_ok();
    if Edit::regions(edits).all(is_function) {
        return Vec::new();
    }
    let lines_of = |module: &Module, span: Span| {
        let lines = module.lines();
        let start_of = |line: u32| lines.line_span(line).start;
        Span::new(start_of(lines.line_of(span.start)), start_of(lines.line_of(span.end) + 1))
    };
    let mut outside = Vec::new();
    for (mut old, mut new) in diff::whole_line_regions(before, after, edits) {
        let first = functions.partition_point(|(function, _)| function.start < old.start);
        let end = old.end;
        for &(was, is) in functions[first..].iter().take_while(|(was, _)| was.end <= end) {
            // What is left of the region stands in place of a function that is gone.
            let is = is.map_or(Span::new(new.start, new.start), |is| lines_of(after, is));
            let was = lines_of(before, was);
            let up_to = |from: u32, to: u32| Span::new(from, to.max(from));
            outside.push((up_to(old.start, was.start), up_to(new.start, is.start)));
            (old, new) = (up_to(was.end, old.end), up_to(is.end, new.end));
        }
        outside.push((old, new));
    }
    outside.retain(|(old, new)| !old.is_empty() || !new.is_empty());
    outside
}

fn definitions_within(module: &Module, span: Span) -> impl Iterator<Item = Definition<'_>> {
    let all = module.segments_in(span).iter().flat_map(|&id| module.definitions_in(id));
    all.filter(move |found| span.covers(module.span_of(*found)))
}

fn text(module: &Module, span: Span, hide_records: bool) -> String {
    let options = TextOptions { hide_records, name_variables: false };
    let shown = |found: Definition<'_>| {
        Some(
            module
                .replacement(found, FunctionText::new(module, &module.lower(found)?, options).text),
        )
    };
    let edits: Vec<Edit> =
        definitions_within(module, span).filter(|_| hide_records).filter_map(shown).collect();
    module.pieces_within(span, &edits).collect()
}

/// How many entities of each kind differ between two modules.
pub(crate) struct Tally([usize; KINDS.len()]);

const KINDS: [&str; 6] =
    ["function", "declaration", "global", "type", "attribute group", "metadata node"];

impl Tally {
    /// Counts those that `edits` change outside the `shown` functions.
    pub fn of(before: &Module, after: &Module, edits: &[Edit], shown: &[&Name]) -> Tally {
        Tally::within(before, after, &regions_outside(before, after, edits, shown))
    }

    fn within(before: &Module, after: &Module, regions: &[(Span, Span)]) -> Tally {
        let (mut counts, mut seen) = ([0; KINDS.len()], FxHashSet::default());
        let sides = regions.iter().flat_map(|it| [(before, it.0, after), (after, it.1, before)]);
        for (module, span, other) in sides {
            for found in definitions_within(module, span) {
                let Some(symbol) = found.entity.symbol() else { continue };
                let is_same = other.lookup(&symbol).is_some_and(|it| it.text() == found.text());
                if !is_same && seen.insert(symbol) {
                    counts[kind_of(&found.entity.kind)] += 1;
                }
            }
        }
        Tally(counts)
    }

    /// As in "2 functions, 1 global and 3 metadata nodes".
    pub fn words(&self) -> Option<String> {
        let counted = self.0.iter().zip(KINDS).filter(|(count, _)| **count > 0);
        let mut parts: Vec<String> = counted
            .map(|(count, kind)| format!("{count} {kind}{}", if *count == 1 { "" } else { "s" }))
            .collect();
        let last = parts.pop()?;
        Some(if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) })
    }
}

/// An index into [`KINDS`].
fn kind_of(kind: &EntityKind) -> usize {
    match kind {
        EntityKind::Global(global) if global.body.is_some() => 0,
        EntityKind::Global(global) if global.kind == GlobalKind::Function => 1,
        EntityKind::Type(_) => 3,
        EntityKind::AttributeGroup(..) => 4,
        EntityKind::Metadata(..) | EntityKind::NamedMetadata(_) => 5,
        _ => 2,
    }
}
