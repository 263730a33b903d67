//! One page that needs nothing else. It has no script, and its policy lets it load nothing.

use std::io::{Result, Write};

use super::data::{Exhibit, FunctionChange, Report, Reported, counted, reasons};
use super::groups::{self, Culprit, Group, Harm};
use super::listing::{Kind, Label, Line};
use super::text::one_line;
use crate::cli::status::printable;

/// So many findings of a group are drawn, and so many more are listed.
pub(super) const EXAMPLES: usize = 3;
const LISTED: usize = 200;
/// So many inputs are named, and with no more changes than this they are unfolded.
const HANDFUL: usize = 5;

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

/// Prose, with what it has between backquotes as code.
fn prose(text: &str) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => escaped(part),
        _ => format!("<code>{}</code>", escaped(part)),
    };
    text.split('`').enumerate().map(part).collect()
}

pub(super) fn page(out: &mut dyn Write, report: &Report) -> Result<()> {
    let (inputs, style) = (inputs(report), include_str!("page.css"));
    let title = match &report.pipeline {
        Some(pipeline) => escaped(&format!("{pipeline} on {inputs}")),
        None => escaped(&inputs),
    };
    writeln!(
        out,
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>irlens: {title}</title>
<style>
{style}</style>
<h1>irlens report</h1>
<dl>"#
    )?;
    let facts = [
        ("Input", Some(inputs)),
        ("Pipeline", report.pipeline.clone()),
        ("Engine", report.engine_name.clone()),
        ("Result", Some(report.counts())),
    ];
    for (name, fact) in facts {
        if let Some(fact) = fact.filter(|fact| !fact.is_empty()) {
            writeln!(out, "<dt>{name}</dt><dd>{}</dd>", escaped(&fact))?;
        }
    }
    writeln!(out, "</dl>")?;
    list(out, "Could not be done", true, report.failures.clone())?;
    list(out, "The variable's story", true, report.story.clone())?;
    findings(out, &groups::by_pass(&report.findings))?;
    let changes = report.functions.iter().flatten().chain(&report.steps);
    let changes: Vec<_> =
        changes.filter(|it| !it.listing.is_empty() || !it.notes.is_empty()).collect();
    if !changes.is_empty() {
        writeln!(out, "<h2>Changes</h2>")?;
    }
    changes.iter().try_for_each(|it| change(out, it, changes.len() <= HANDFUL))?;
    list(out, "Already in the input", false, report.existing_problems().map(one_line).collect())?;
    for (heading, functions) in [("Partial", &report.partial), ("Unchecked", &report.unchecked)] {
        let lines = functions.iter().map(|function| reasons(function).join("\n"));
        list(out, heading, functions.len() <= HANDFUL, lines.collect())?;
    }
    list(out, "Notes", true, report.notes.clone())?;
    writeln!(out, "</html>")
}

fn open(is_open: bool) -> &'static str {
    if is_open { " open" } else { "" }
}

fn inputs(report: &Report) -> String {
    match report.inputs.split_at_checked(HANDFUL) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => report.inputs.join(", "),
    }
}

fn findings(out: &mut dyn Write, culprits: &[Culprit<'_>]) -> Result<()> {
    match culprits {
        [] => Ok(()),
        [only @ Culprit { pass: None, .. }] => {
            writeln!(out, "<h2>Findings by cause</h2>")?;
            groups(out, &only.groups)
        }
        _ => {
            writeln!(out, "<h2>Passes by harm</h2>")?;
            // An open pass would push the ranking off the screen.
            culprits.iter().try_for_each(|it| culprit(out, it, culprits.len() == 1))
        }
    }
}

fn culprit(out: &mut dyn Write, culprit: &Culprit<'_>, is_open: bool) -> Result<()> {
    let Harm { errors, miscompiles, warnings, wrong_lines, losses, others } = culprit.harm;
    let tallies = [
        (errors, "error", "error"),
        (miscompiles, "miscompile", "error"),
        (warnings, "warning", "warning"),
        (wrong_lines, "wrong line", "warning"),
        (losses, "lost variable", "info"),
        (others, "remark", "hint"),
    ];
    let tallies = tallies.iter().filter(|tally| tally.0 > 0).map(|&(count, what, class)| {
        format!(r#"<span class="badge {class}">{}</span> "#, counted(count, what))
    });
    writeln!(
        out,
        r#"<details class="pass"{}><summary><b>{}</b> <span class="wide">{}</span> {}</summary>"#,
        open(is_open),
        escaped(culprit.pass.unwrap_or("no single pass")),
        tallies.collect::<String>(),
        spread(culprit.functions)
    )?;
    groups(out, &culprit.groups)?;
    writeln!(out, "</details>")
}

fn spread(functions: usize) -> String {
    match functions {
        0 => String::new(),
        _ => format!("<small>in {}</small>", counted(functions, "function")),
    }
}

fn groups(out: &mut dyn Write, groups: &[Group<'_>]) -> Result<()> {
    groups.iter().enumerate().try_for_each(|(rank, it)| group(out, it, rank == 0))
}

fn group(out: &mut dyn Write, group: &Group<'_>, is_open: bool) -> Result<()> {
    let Group { count, code, severity, .. } = group;
    writeln!(
        out,
        r#"<details{}><summary><span class="badge {severity}">{count} × <code>{code}</code></span> <span class="wide">{}</span> {}</summary>"#,
        open(is_open),
        prose(&group.cause),
        spread(group.functions)
    )?;
    let (mut drawn, mut rest) = (0, Vec::new());
    for &entry in &group.members {
        match entry.exhibit.as_deref() {
            Some(Exhibit::Listing(lines)) if drawn < EXAMPLES => {
                example(out, entry, lines)?;
                drawn += 1;
            }
            _ => rest.push(&entry.found),
        }
    }
    if !rest.is_empty() {
        writeln!(out, "<details><summary>{} more</summary>", rest.len())?;
        items(out, rest.into_iter().map(one_line))?;
        writeln!(out, "</details>")?;
    }
    writeln!(out, "</details>")
}

fn example(
    out: &mut dyn Write,
    Reported { found, test, .. }: &Reported,
    lines: &[Line],
) -> Result<()> {
    let mut place = format!("{}:{}:{}", found.file, found.line, found.column);
    place.extend(found.function.iter().map(|function| format!(", in @{function}")));
    place.extend(found.source.iter().map(|source| format!(", from {source}")));
    place.extend(test.iter().map(|test| format!(", saved as {test}")));
    let (message, place) = (prose(&found.message), escaped(&place));
    writeln!(out, "<figure><figcaption>{message}<br><small>{place}</small></figcaption>")?;
    listing(out, lines)?;
    writeln!(out, "</figure>")
}

fn change(out: &mut dyn Write, change: &FunctionChange, is_open: bool) -> Result<()> {
    let mut coverage = change.coverage.map_or_else(String::new, |it| {
        format!(", variable coverage {:.0}% → {:.0}%", 100.0 * it.before, 100.0 * it.after)
    });
    coverage.extend(
        change.line_coverage.map(|it| {
            format!(", line coverage {:.0}% → {:.0}%", 100.0 * it.before, 100.0 * it.after)
        }),
    );
    writeln!(
        out,
        r#"<details{}><summary><b>{}</b> <code class="wide">@{}</code> <small>{}{coverage}</small></summary>"#,
        open(is_open),
        escaped(change.pass.as_deref().unwrap_or_default()),
        escaped(&change.function),
        change.verdict
    )?;
    listing(out, &change.listing)?;
    items(out, change.notes.iter().cloned())?;
    writeln!(out, "</details>")
}

fn listing(out: &mut dyn Write, lines: &[Line]) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    write!(out, "<pre>")?;
    for Line { kind, text, span, labels } in lines {
        let (tag, sign) = match kind {
            Kind::Added => ("ins", "+"),
            Kind::Removed => ("del", "-"),
            Kind::Kept => ("span", " "),
            Kind::Gap => ("i", if text.is_empty() { "⋯" } else { "" }),
            Kind::Source => ("samp", " "),
        };
        let severity = labels.iter().find_map(|label| label.severity);
        let whole = severity.map(|_| text.len() - text.trim_start().len()..text.len());
        let text = match span.clone().or(whole) {
            Some(span) => {
                let parts = [&text[..span.start], &text[span.clone()], &text[span.end..]];
                let [before, marked, after] = parts.map(escaped);
                format!("{before}<mark>{marked}</mark>{after}")
            }
            None => escaped(text),
        };
        let class = severity.map_or_else(String::new, |it| format!(r#" class="guilty {it}""#));
        write!(out, "<{tag}{class}>{sign}{text}")?;
        for Label { text, severity, .. } in labels {
            write!(
                out,
                r#" <em class="badge {}">{}</em>"#,
                severity.unwrap_or("hint"),
                prose(text)
            )?;
        }
        write!(out, "</{tag}>")?;
    }
    writeln!(out, "</pre>")
}

fn list(out: &mut dyn Write, heading: &str, is_open: bool, lines: Vec<String>) -> Result<()> {
    match lines.len() {
        0 => Ok(()),
        _ if is_open => {
            writeln!(out, "<h2>{heading}</h2>").and_then(|()| items(out, lines.into_iter()))
        }
        count => {
            writeln!(out, "<h2>{heading}</h2><details><summary>{count} in all</summary>")?;
            items(out, lines.into_iter())?;
            writeln!(out, "</details>")
        }
    }
}

fn items(out: &mut dyn Write, lines: impl ExactSizeIterator<Item = String>) -> Result<()> {
    let count = lines.len();
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "<ul>")?;
    lines.take(LISTED).try_for_each(|line| writeln!(out, "<li>{}</li>", prose(&line)))?;
    if count > LISTED {
        writeln!(out, "<li>and {} more (see <code>--format json</code>)</li>", count - LISTED)?;
    }
    writeln!(out, "</ul>")
}
