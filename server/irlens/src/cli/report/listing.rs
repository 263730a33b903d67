//! The lines of IR that a page shows for a finding, with the guilty ones marked.

use std::ops::Range;

use irlens_driver::{Comparison, Finding, diff};
use irlens_ir::{Code, Span};

use crate::cli::input::Input;
use crate::cli::status::printable;

/// An excerpt has so many lines each way of a marked one.
const CONTEXT: usize = 3;
/// And then the nearest changes, until it has so many lines.
const EXCERPT_LINES: usize = 18;
/// A longer line is cut short.
const LONGEST_LINE: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Kept,
    Removed,
    Added,
    /// Stands for lines that are left out.
    Gap,
    /// A line of the user's file.
    Source,
}

pub struct Line {
    pub kind: Kind,
    pub text: String,
    /// The bytes of `text` that a finding is about, where that is not all of it.
    pub span: Option<Range<usize>>,
    pub labels: Vec<Label>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Label {
    pub text: String,
    /// The finding's severity, on the guilty line. A line that only explains it has none.
    pub severity: Option<&'static str>,
    /// The finding's code, in a diff.
    pub code: Option<&'static str>,
}

/// A line of a diff, named by the before side alone. Lines count from 0, at the function's first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Before(u32),
    /// The `index`th of the lines that are added just above that one.
    Added {
        above: u32,
        index: u32,
    },
}

/// Where the findings of one comparison are in its diff.
#[derive(Default)]
pub(super) struct Marks(rustc_hash::FxHashMap<Place, Vec<Label>>);

impl Line {
    fn new(kind: Kind, text: &str, labels: Vec<Label>) -> Line {
        let text = text.trim_end();
        let kept = &text[..text.floor_char_boundary(LONGEST_LINE)];
        let text = if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() };
        Line { kind, text, span: None, labels }
    }

    fn of_source(input: &Input, span: Span, label: &str, severity: Option<&'static str>) -> Line {
        let SourceLine { number, text, marked } = SourceLine::at(input, span);
        let label = Label { text: format!("line {number}: {label}"), severity, code: None };
        Line { kind: Kind::Source, text, span: Some(marked), labels: vec![label] }
    }
}

impl Marks {
    pub fn new<'a>(
        comparison: &Comparison,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) -> Marks {
        let mut marks = Marks::default();
        for finding in findings {
            let code = finding.code.text();
            let text = match &finding.variable {
                Some(variable) => format!("{code}: `{variable}`"),
                None => code.to_owned(),
            };
            let guilty =
                Label { text, severity: Some(finding.severity().text()), code: Some(code) };
            let before = finding.before_line.map(|line| Place::Before(line - 1));
            let after = finding.after_line.map(|line| Place::of_after(comparison, line - 1));
            let Some(place) = after.or(before) else { continue };
            marks.add(place, guilty);
            // Of a finding about no variable, the before line is only what stood at that place.
            if let (Some(before), Some(variable)) =
                (before.filter(|&it| it != place), &finding.variable)
            {
                let text = match finding.code {
                    Code::DbgLost => format!("`{variable}` had its value from here"),
                    _ => format!("`{variable}` before the change"),
                };
                marks.add(before, Label { text, severity: None, code: Some(code) });
            }
        }
        marks
    }

    fn add(&mut self, place: Place, label: Label) {
        let labels = self.0.entry(place).or_default();
        if !labels.contains(&label) {
            labels.push(label);
        }
    }

    fn at(&self, place: Place) -> Vec<Label> {
        self.0.get(&place).cloned().unwrap_or_default()
    }
}

impl Place {
    fn of_after(comparison: &Comparison, line: u32) -> Place {
        match comparison.hunks.iter().find(|hunk| hunk.after.contains(&line)) {
            Some(hunk) => Place::Added { above: hunk.before.end, index: line - hunk.after.start },
            None => Place::Before(diff::line_before(&comparison.hunks, line)),
        }
    }
}

/// What shows `finding`: the part of the diff around it if two versions were compared, or else its line.
pub(super) fn of_finding(
    input: &Input,
    finding: &Finding,
    comparison: Option<&Comparison>,
) -> Vec<Line> {
    let mut lines = comparison.map_or_else(Vec::new, |it| excerpt(it, &Marks::new(it, [finding])));
    if lines.is_empty() {
        let severity = Some(finding.severity().text());
        lines.push(Line::of_source(input, finding.span, finding.code.text(), severity));
    }
    lines.extend(
        finding.related.iter().map(|(span, label)| Line::of_source(input, *span, label, None)),
    );
    lines
}

/// A guilty record is often unchanged, and far from the change that made it wrong, so this starts
/// from both whole texts and not from the hunks.
fn excerpt(comparison: &Comparison, marks: &Marks) -> Vec<Line> {
    let [before, after] = [&comparison.before, &comparison.after]
        .map(|side| diff::lines(&side.shown.text).collect::<Vec<_>>());
    let old = |kind: Kind, lines: Range<u32>| {
        let before = &before;
        lines.map(move |line| (kind, Place::Before(line), before[line as usize]))
    };
    let (mut rows, mut next) = (Vec::new(), 0);
    for hunk in &comparison.hunks {
        rows.extend(
            old(Kind::Kept, next..hunk.before.start).chain(old(Kind::Removed, hunk.before.clone())),
        );
        next = hunk.before.end;
        rows.extend(hunk.after.clone().zip(0..).map(|(line, index)| {
            (Kind::Added, Place::Added { above: next, index }, after[line as usize])
        }));
    }
    rows.extend(old(Kind::Kept, next..before.len() as u32));

    let marked: Vec<usize> =
        (0..rows.len()).filter(|&row| marks.0.contains_key(&rows[row].1)).collect();
    let near = |row: usize| Some((marked.iter().map(|mark| mark.abs_diff(row)).min()?, row));
    let mut shown: Vec<(usize, usize)> = (0..rows.len()).filter_map(near).collect();
    shown.retain(|&(distance, row)| distance <= CONTEXT || rows[row].0 != Kind::Kept);
    shown.sort_unstable();
    let mut shown: Vec<usize> = shown.iter().take(EXCERPT_LINES).map(|found| found.1).collect();
    shown.sort_unstable();

    let mut lines = Vec::new();
    for run in shown.chunk_by(|above, below| below - above <= 2) {
        lines.extend((!lines.is_empty()).then(|| Line::new(Kind::Gap, "", Vec::new())));
        let run = rows[run[0]..=run[run.len() - 1]].iter();
        lines.extend(run.map(|&(kind, place, text)| Line::new(kind, text, marks.at(place))));
    }
    lines
}

/// The hunks of a unified diff, in which the function of `marks` starts at `first_line`.
pub(super) fn of_diff(unified: &str, first_line: u32, marks: &Marks) -> Vec<Line> {
    let start = |header: &str| header.strip_prefix("@@ -")?.split([',', ' ']).next()?.parse().ok();
    let (mut lines, mut number, mut index) = (Vec::new(), 0_u32, 0);
    for text in unified.lines().skip_while(|text| !text.starts_with("@@")) {
        let line = number.checked_sub(first_line);
        let (kind, place) = match text.as_bytes().first() {
            Some(b'+') => (Kind::Added, line.map(|above| Place::Added { above, index })),
            Some(b'-') => (Kind::Removed, line.map(Place::Before)),
            Some(b' ') => (Kind::Kept, line.map(Place::Before)),
            _ => (Kind::Gap, None),
        };
        (number, index) = match kind {
            Kind::Added => (number, index + 1),
            Kind::Gap => (start(text).unwrap_or(number), 0),
            _ => (number + 1, 0),
        };
        let text = if kind == Kind::Gap { text } else { &text[1..] };
        let labels = place.map_or_else(Vec::new, |place| marks.at(place));
        lines.push(Line { kind, text: text.to_owned(), span: None, labels });
    }
    lines
}

/// Of a longer line, only the part around a finding is shown.
const LONGEST_SOURCE_LINE: u32 = 2000;

/// The line that a span starts on, made printable.
pub(super) struct SourceLine {
    /// From 1.
    pub number: u32,
    pub text: String,
    pub marked: Range<usize>,
}

impl SourceLine {
    pub fn at(input: &Input, span: Span) -> SourceLine {
        let document = &input.source.module;
        let lines = document.lines();
        let number = lines.line_of(span.start);
        let mut shown = lines.line_span(number);
        let start = span.start.min(shown.end);
        if shown.len() > LONGEST_SOURCE_LINE {
            let position = lines.position(start, irlens_ir::Encoding::Utf32);
            let further = irlens_ir::Position { column: position.column + 120, ..position };
            shown = Span::new(start, lines.offset(further, irlens_ir::Encoding::Utf32));
        }
        let part = |span: Span| printable(&document.slice(span)).into_owned();
        let mut text = part(Span::new(shown.start, start));
        let marked_start = text.len();
        text += &part(Span::new(start, span.end.min(shown.end)));
        let marked = marked_start..text.len();
        text += &part(Span::new(span.end.min(shown.end), shown.end));
        SourceLine { number: number + 1, text, marked }
    }
}
