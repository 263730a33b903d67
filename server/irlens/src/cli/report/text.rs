//! The text format: snippets in the style of rustc, and coloured diffs.

use std::borrow::Cow;
use std::sync::LazyLock;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use irlens_ide::{Comparison, Finding, diff};
use irlens_ir::{Severity, Span};

use super::{FunctionChange, Report};
use crate::cli::input::Input;

/// Of a longer line, only the part around a finding is shown.
const LONGEST_LINE: u32 = 2000;
/// So many unchecked functions, and findings that the input already had, are listed.
const LISTED: usize = 20;

static HAS_COLOUR: LazyLock<bool> =
    LazyLock::new(|| anstream::AutoStream::choice(&std::io::stdout()) != ColorChoice::Never);

/// Text from a file, with nothing left in it that a terminal would act on.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if text.contains(is_active) { text.replace(is_active, "\u{fffd}").into() } else { text.into() }
}

fn line(out: &mut String, style: Style, text: &str) {
    let style = if *HAS_COLOUR { style } else { Style::new() };
    out.push_str(&format!("{style}{}{style:#}\n", printable(text)));
}

pub(super) fn finding(
    out: &mut String,
    input: &Input,
    finding: &Finding,
    comparison: Option<&Comparison>,
) {
    let level = match finding.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let title = level.primary_title(printable(&finding.message)).id(finding.code.text());
    let mut group = Group::with_title(title).element(snippet(
        input,
        finding.span,
        AnnotationKind::Primary,
        None,
    ));
    if let Some((span, label)) = &finding.related {
        group = group.element(snippet(input, *span, AnnotationKind::Context, Some(label)));
    }
    let after = comparison.zip(finding.after_line);
    if let Some(text) = after.and_then(|(comparison, line)| {
        diff::lines(&comparison.after.shown.text).nth(line as usize - 1)
    }) {
        group = group.element(Level::NOTE.with_name("after").message(printable(text.trim())));
    }
    let renderer = if *HAS_COLOUR { Renderer::styled() } else { Renderer::plain() };
    out.extend([&renderer.render(&[group]), "\n\n"]);
}

/// The first line of `span`, with `span` marked on it.
fn snippet<'a>(
    input: &'a Input,
    span: Span,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Snippet<'a, Annotation<'a>> {
    let document = &input.source.document;
    let number = document.lines().line_of(span.start);
    let mut shown = document.lines().line_span(number);
    let start = span.start.min(shown.end);
    if shown.len() > LONGEST_LINE {
        let position = document.lines().position(start, irlens_ide::Encoding::Utf32);
        let further = irlens_ide::Position { column: position.column + 120, ..position };
        shown = Span::new(start, document.lines().offset(further, irlens_ide::Encoding::Utf32));
    }
    let part = |span: Span| printable(&document.module().slice(span)).into_owned();
    let mut text = part(Span::new(shown.start, start));
    let marked_start = text.len();
    text += &part(Span::new(start, span.end.min(shown.end)));
    let marked = marked_start..text.len();
    text += &part(Span::new(span.end.min(shown.end), shown.end));
    Snippet::source(text)
        .path(printable(&input.name))
        .line_start(number as usize + 1)
        .annotation(kind.span(marked).label(label))
}

pub(super) fn change(out: &mut String, change: &FunctionChange) {
    if change.diff.is_empty() && change.notes.is_empty() {
        return;
    }
    for (index, text) in change.diff.lines().enumerate() {
        let style = match text.as_bytes().first() {
            _ if index < 2 => Style::new().bold(),
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        line(out, style, text);
    }
    if change.diff.is_empty() {
        line(out, Style::new().bold(), &format!("@{}: no change", change.function));
    }
    for note in &change.notes {
        line(out, Style::new(), &format!("note: {note}"));
    }
    if let Some(coverage) = change.coverage.filter(|_| !change.diff.is_empty()) {
        let (before, after) = (100.0 * coverage.before, 100.0 * coverage.after);
        line(
            out,
            Style::new(),
            &format!("note: variable coverage {before:.0}% before, {after:.0}% after"),
        );
    }
    out.push('\n');
}

pub(super) fn summary(report: &Report) -> String {
    let mut out = String::new();
    let existing = report
        .existing
        .iter()
        .flatten()
        .filter(|found| matches!(found.severity, "error" | "warning"));
    let describe = |found: &irlens_ide::LocatedFinding| {
        format!(
            "{}:{}:{}: {}[{}]: {}",
            found.file, found.line, found.column, found.severity, found.code, found.message
        )
    };
    list(&mut out, "already in the input", existing.map(describe).collect());
    let unchecked = report
        .unchecked
        .iter()
        .map(|function| format!("@{}: {}", function.function, function.reason));
    list(&mut out, "not checked", unchecked.collect());
    if report.checked == 0 && report.findings.is_empty() && !report.failures.is_empty() {
        return out;
    }
    let count = |number: usize, what: &str| {
        format!("{number} {what}{}", if number == 1 { "" } else { "s" })
    };
    let of = |severity: &str| {
        report.findings.iter().filter(|finding| finding.severity == severity).count()
    };
    let mut parts = vec![format!("{} checked", count(report.checked, "function"))];
    parts.extend(
        (!report.unchecked.is_empty()).then(|| format!("{} not checked", report.unchecked.len())),
    );
    parts.extend([count(of("error"), "error"), count(of("warning"), "warning")]);
    parts.extend((of("info") > 0).then(|| format!("{} info", of("info"))));
    parts.extend((of("hint") > 0).then(|| count(of("hint"), "hint")));
    let engine = report.engine_name.as_ref().map_or_else(String::new, |name| format!("{name}: "));
    line(&mut out, Style::new().bold(), &format!("{engine}{}", parts.join(", ")));
    out
}

fn list(out: &mut String, heading: &str, items: Vec<String>) {
    if !items.is_empty() {
        line(out, AnsiColor::Yellow.on_default().bold(), &format!("{heading}:"));
    }
    items.iter().take(LISTED).for_each(|item| line(out, Style::new(), &format!("  {item}")));
    if items.len() > LISTED {
        line(
            out,
            Style::new(),
            &format!("  and {} more (see --format json)", items.len() - LISTED),
        );
    }
}
