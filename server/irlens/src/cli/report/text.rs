//! The text format: snippets in the style of rustc, and coloured diffs.

use std::sync::LazyLock;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use irlens_driver::{Comparison, Finding, LocatedFinding, Shortfall, TestStatus};
use irlens_ir::{Severity, Span};

use super::data::{Exhibit, FEW, FunctionChange, Report, Reported, counted, reasons};
use super::groups::{self, Group as FindingGroup};
use super::listing::SourceLine;
use super::{lit, summary};
use crate::cli::input::Input;
use crate::cli::status::printable;

/// So many lines are shown of each list: of partial and unchecked functions, and of what the input had.
const LISTED: usize = 20;
/// So many groups of findings that are neither errors nor warnings are listed.
const MINOR_GROUPS: usize = 10;
/// After a summary, so many findings are read one by one, and so many lines make a list.
const BRIEF: usize = 5;
/// After a summary, so many kinds of warning have an example.
const EXAMPLES: usize = 3;
/// After a summary, the diffs have so many lines together.
const DIFF_LINES: usize = 100;

static HAS_COLOUR: LazyLock<bool> =
    LazyLock::new(|| anstream::AutoStream::choice(&std::io::stdout()) != ColorChoice::Never);

fn line(out: &mut String, style: Style, text: &str) {
    let style = if *HAS_COLOUR { style } else { Style::new() };
    out.push_str(&format!("{style}{}{style:#}\n", printable(text)));
}

/// A finding with its source line, and with `notes` under their names.
pub(super) fn finding(
    input: &Input,
    finding: &Finding,
    comparison: Option<&Comparison>,
    notes: &[(&str, &str)],
) -> String {
    let level = match finding.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let title = level
        .primary_title(printable(&finding.message.to_string()).into_owned())
        .id(finding.code.text());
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
    if let Some(text) = after.and_then(|(comparison, line)| comparison.after.shown.line(line)) {
        group = group.element(Level::NOTE.with_name("after").message(printable(text.trim())));
    }
    for &(name, text) in notes {
        group = group.element(Level::NOTE.with_name(name).message(printable(text)));
    }
    let renderer = if *HAS_COLOUR { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n\n"
}

/// The first line of `span`, with `span` marked on it.
fn snippet<'a>(
    input: &'a Input,
    span: Span,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Snippet<'a, Annotation<'a>> {
    let SourceLine { number, text, marked } = SourceLine::at(input, span);
    Snippet::source(text)
        .path(printable(&input.name))
        .line_start(number as usize)
        .annotation(kind.span(marked).label(label))
}

pub(super) fn change(out: &mut String, change: &FunctionChange) {
    if change.diff.is_empty() && change.notes.is_empty() {
        return;
    }
    for text in change.diff.lines() {
        let style = match text.as_bytes().first() {
            _ if text.starts_with("--- ") || text.starts_with("+++ ") => Style::new().bold(),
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
            &format!(
                "note: variable coverage {before:.0}% before, {after:.0}% after; {} of {} records exercised",
                coverage.exercised, coverage.records
            ),
        );
    }
    if let Some(coverage) = change.line_coverage.filter(|_| !change.diff.is_empty()) {
        let (before, after) = (100.0 * coverage.before, 100.0 * coverage.after);
        line(
            out,
            Style::new(),
            &format!("note: line coverage {before:.0}% before, {after:.0}% after"),
        );
    }
    if !change.diff.is_empty() {
        line(out, Style::new(), &format!("verdict: {}", change.verdict));
    }
    out.push('\n');
}

/// The summary.
pub(super) fn opening(report: &Report) -> String {
    let mut out = String::new();
    let most = if report.is_ranked { summary::ROWS } else { usize::MAX };
    list(&mut out, "passes, the most harmful first", summary::passes(report), most);
    list(&mut out, "variables", summary::variables(report), most);
    if !out.is_empty() {
        out.push('\n');
    }
    report.story.iter().for_each(|sentence| line(&mut out, Style::new(), sentence));
    if !report.story.is_empty() {
        out.push('\n');
    }
    out
}

/// After a summary: the findings if they are few, or else examples, and the diffs that fit.
fn briefly(out: &mut String, report: &Report) {
    let is_few = report.findings.len() <= BRIEF;
    let mut shown: Vec<&Reported> = Vec::new();
    let mut examples = 0..EXAMPLES;
    for group in groups::ranked(&report.findings) {
        match group.first.severity {
            severity if is_few || severity == Severity::Error => shown.extend(group.members),
            severity
                if (severity == Severity::Warning || group.first.fails)
                    && examples.next().is_some() =>
            {
                shown.push(group.first)
            }
            _ => {}
        }
    }
    shown.iter().for_each(|entry| exhibit(out, entry));
    if !(out.is_empty() || out.ends_with("\n\n")) {
        out.push('\n');
    }

    let length = |step: &FunctionChange| step.diff.lines().count();
    let mut steps: Vec<&FunctionChange> = report.steps.iter().collect();
    if report.steps.iter().map(length).sum::<usize>() > DIFF_LINES {
        // A loss is worth its diff only if the user asked about that variable.
        let is_worth =
            |severity: &Severity| *severity <= Severity::Warning || !report.story.is_empty();
        let gravest = steps.iter().filter_map(|step| step.severity).min().filter(is_worth);
        let mut room = DIFF_LINES;
        steps.retain(|step| {
            let is_guilty = gravest.is_some() && step.severity == gravest;
            let left = room.checked_sub(length(step)).filter(|_| is_guilty);
            left.inspect(|&left| room = left).is_some()
        });
    }
    steps.iter().for_each(|step| change(out, step));

    let more = [
        (report.findings.len() - shown.len(), "more finding"),
        (report.steps.len() - steps.len(), "more diff"),
    ];
    let more: Vec<String> =
        more.into_iter().filter(|it| it.0 > 0).map(|(count, what)| counted(count, what)).collect();
    if !more.is_empty() {
        let note = format!(
            "note: --all shows {}; --function and --variable narrow the report",
            more.join(" and ")
        );
        line(out, Style::new(), &note);
    }
}

/// All that follows the text that was made along the way.
pub(super) fn ending(report: &Report) -> String {
    let mut out = String::new();
    let is_brief = report.is_summarised && report.is_ranked;
    let is_long = report.findings.len() > FEW && !is_brief;
    if is_brief {
        briefly(&mut out, report);
    } else if report.is_ranked {
        let listed = report.findings.iter().filter(|it| !is_long || it.severity == Severity::Error);
        listed.for_each(|entry| exhibit(&mut out, entry));
    } else {
        folded(&mut out, report);
    }
    if is_long {
        ranking(&mut out, report);
    }
    report.notes.iter().for_each(|note| line(&mut out, Style::new(), &format!("note: {note}")));
    let most = if is_brief { BRIEF } else { LISTED };
    list(
        &mut out,
        "already in the input",
        report.existing_problems().map(one_line).collect(),
        most,
    );
    list(&mut out, "partial", shortfalls(&report.partial, most), most);
    list(&mut out, "unchecked", shortfalls(&report.unchecked, most), most);
    let functions = report.checked + report.partial.len() + report.unchecked.len();
    if let Some(tests) = &report.tests {
        list(&mut out, "not audited", lit::not_audited(tests), most);
        list(&mut out, "skipped", lit::having(tests, TestStatus::Skipped), usize::MAX);
        list(&mut out, "failed", lit::having(tests, TestStatus::Failed), usize::MAX);
        if functions > 0 {
            line(&mut out, Style::new(), &report.counts());
        }
        let llvm = report.engine_name.as_deref().unwrap_or_default();
        line(&mut out, Style::new().bold(), &format!("{llvm}: {}", lit::totals(tests)));
    } else if functions > 0 || !report.findings.is_empty() || report.failures.is_empty() {
        line(&mut out, Style::new().bold(), &report.totals());
    }
    out
}

/// The findings that were held back from the text. A large group has one example.
fn folded(out: &mut String, report: &Report) {
    let groups = groups::ranked(&report.findings);
    for group in groups.iter().filter(|group| group.first.place_in_text.is_none()) {
        if group.count <= FEW {
            group.members.iter().for_each(|entry| exhibit(out, entry));
        } else {
            exhibit(out, group.first);
            *out += &format!("note: {} more like this (see --format json)\n\n", group.count - 1);
        }
    }
}

/// Every gap if all of them fit in a list, and otherwise the first of each function.
fn shortfalls(all: &[Shortfall], most: usize) -> Vec<String> {
    let lines: Vec<Vec<String>> = all.iter().map(reasons).collect();
    if lines.iter().map(Vec::len).sum::<usize>() <= most {
        return lines.concat();
    }
    let first = |lines: &Vec<String>| match lines.len() {
        1 => lines[0].clone(),
        count => format!("{}; {}", lines[0], counted(count - 1, "more gap")),
    };
    lines.iter().map(first).collect()
}

pub(super) fn one_line(found: &LocatedFinding) -> String {
    let LocatedFinding { file, line, column, severity, code, message, .. } = found;
    let source = found.source.as_ref().map_or_else(String::new, |it| format!(" ({it})"));
    format!("{file}:{line}:{column}: {severity}[{code}]: {message}{source}")
}

fn exhibit(out: &mut String, entry: &Reported) {
    match entry.exhibit.as_deref() {
        Some(Exhibit::Snippet(snippet)) => out.push_str(snippet),
        _ => {
            let pass = entry.found.pass.as_ref().map(|pass| format!(" (pass: {pass})"));
            line(out, Style::new(), &(one_line(&entry.found) + &pass.unwrap_or_default()));
        }
    }
}

/// An example of each kind of warning, and then a line for each group.
fn ranking(out: &mut String, report: &Report) {
    let groups = groups::ranked(&report.findings);
    if report.is_ranked {
        let warnings = groups.iter().filter(|FindingGroup { first, .. }| {
            first.severity == Severity::Warning || first.fails && first.severity != Severity::Error
        });
        warnings.take(LISTED).for_each(|group| exhibit(out, group.first));
    }
    line(out, Style::new().bold(), "findings by cause:");
    let problems = groups.partition_point(|group| group.first.severity <= Severity::Warning);
    let (listed, rest) = groups.split_at(groups.len().min(problems + MINOR_GROUPS));
    let width = listed.iter().filter_map(|group| group.pass).map(|pass| pass.len() + 2).max();
    for FindingGroup { count, code, pass, cause, first, .. } in listed {
        let (pass, width) = (pass.unwrap_or_default(), width.unwrap_or(0));
        let style = match first.severity {
            Severity::Error => AnsiColor::Red.on_default(),
            Severity::Warning => AnsiColor::Yellow.on_default(),
            _ => Style::new(),
        };
        let place = format!("{}:{}", first.found.file, first.found.line);
        line(out, style, &format!("{count:7}  {code:17}{pass:width$}{cause} ({place})"));
    }
    if !rest.is_empty() {
        let findings = counted(rest.iter().map(|group| group.count).sum(), "minor finding");
        line(
            out,
            Style::new(),
            &format!("  and {findings} in {}", counted(rest.len(), "more group")),
        );
    }
    if report.is_ranked {
        line(out, Style::new(), "note: --all lists every finding");
    }
}

fn list(out: &mut String, heading: &str, items: Vec<String>, most: usize) {
    if !items.is_empty() {
        line(out, AnsiColor::Yellow.on_default().bold(), &format!("{heading}:"));
    }
    items.iter().take(most).for_each(|item| line(out, Style::new(), &format!("  {item}")));
    if items.len() > most {
        line(out, Style::new(), &format!("  and {} more (see --format json)", items.len() - most));
    }
}
