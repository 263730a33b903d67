//! Each editor feature on a fixture, where `$0` is the cursor, against a snapshot.
//! `UPDATE_EXPECT=1` refreshes the snapshots.

mod assists;
mod completion;
mod decorations;
mod format;
mod half_typed;
mod hover;
mod lit;
mod navigation;
mod rename;

use irlens_ide::Document;
use irlens_ir::{Edit, Span};

/// A function with debug info, and what it needs.
const SUM: &str = include_str!("sum.ll");

fn open(fixture: &str) -> (Document, u32) {
    let offset = fixture.find("$0").unwrap_or(0) as u32;
    (Document::new(fixture.replacen("$0", "", 1), 0).unwrap(), offset)
}

/// `text` with a cursor put in, where `place` has it.
#[track_caller]
fn at(text: &str, place: &str) -> String {
    let plain = place.replace("$0", "");
    assert!(text.contains(&plain), "no `{plain}` in the fixture");
    text.replacen(&plain, place, 1)
}

fn whole(document: &Document) -> Span {
    Span::new(0, document.module().len())
}

fn edited(document: &Document, edits: &[Edit]) -> String {
    document.module().pieces_with(edits).collect()
}

/// The lines that `edits` remove and add.
fn changes(document: &Document, edits: &[Edit]) -> String {
    let (old, new) = (document.module().text(), edited(document, edits));
    let only = |mark: &str, text: &str, other: &str| {
        let mut others: Vec<&str> = other.lines().collect();
        let mut is_kept = |line: &&str| {
            others
                .iter()
                .position(|other| other == line)
                .map(|index| others.remove(index))
                .is_some()
        };
        text.lines()
            .filter(|line| !is_kept(line))
            .map(|line| format!("{mark}{line}\n"))
            .collect::<String>()
    };
    only("-", &old, &new) + &only("+", &new, &old)
}

/// The line of each span, with the span in brackets.
fn marked(document: &Document, spans: impl IntoIterator<Item = Span>) -> String {
    let show = |span: Span| {
        let line = document.lines().line_span(document.lines().line_of(span.start));
        let [before, inside, after] =
            [Span::new(line.start, span.start), span, Span::new(span.end, line.end.max(span.end))]
                .map(|part| document.module().slice(part));
        format!("{}«{inside}»{after}\n", before.trim_start())
    };
    spans.into_iter().map(show).collect()
}
