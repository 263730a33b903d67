//! One page that needs nothing else. It has no script, and its policy lets it load nothing.

use std::io::{Result, Write};

use irlens_ir::Severity;

use super::groups::{self, Group};
use super::text::one_line;
use super::{FunctionChange, Report, counted, printable};

/// So many findings of a group are drawn, and so many more are listed.
const DRAWN: usize = 5;
const LISTED: usize = 200;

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
    let (totals, style) = (escaped(&report.totals()), include_str!("page.css"));
    writeln!(
        out,
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>irlens: {totals}</title>
<style>
{style}</style>
<h1>irlens report</h1>
<p class="totals">{totals}</p>"#
    )?;
    list(out, "Could not be done", true, report.failures.clone())?;
    list(out, "The variable's story", true, report.story.clone())?;
    let groups = groups::ranked(&report.findings);
    if !groups.is_empty() {
        writeln!(out, "<h2>Findings by cause</h2>")?;
    }
    // An open group would push the ranking off the screen.
    let is_open = groups.iter().filter(|it| it.first.severity <= Severity::Warning).count() == 1;
    groups.iter().try_for_each(|found| group(out, found, is_open))?;
    let changes = report.functions.iter().flatten().chain(&report.steps);
    let changes: Vec<_> =
        changes.filter(|it| !it.diff.is_empty() || !it.notes.is_empty()).collect();
    if !changes.is_empty() {
        writeln!(out, "<h2>Changes</h2>")?;
    }
    changes.iter().try_for_each(|it| change(out, it, changes.len() <= DRAWN))?;
    list(out, "Already in the input", false, report.existing_problems().map(one_line).collect())?;
    let unchecked = report.unchecked.iter().map(|it| format!("{}: {it}", it.file));
    list(out, "Not checked", false, unchecked.collect())?;
    list(out, "Notes", true, report.notes.clone())?;
    writeln!(out, "</html>")
}

fn open(is_open: bool) -> &'static str {
    if is_open { " open" } else { "" }
}

fn group(out: &mut dyn Write, group: &Group<'_>, is_open: bool) -> Result<()> {
    let Group { count, code, severity, .. } = group;
    let (pass, cause) = (escaped(group.pass.unwrap_or_default()), prose(group.cause));
    let spread =
        (group.functions > 0).then(|| format!("in {}", counted(group.functions, "function")));
    writeln!(
        out,
        r#"<details{}><summary><span class="count">{count}</span> <span class="code {severity}">{code}</span> <b>{pass}</b> <span class="cause">{cause}</span> <small>{}</small></summary>"#,
        open(is_open && group.first.severity <= Severity::Warning),
        spread.unwrap_or_default()
    )?;
    let exhibits = group.members.iter().map_while(|it| it.exhibit.as_ref()).take(DRAWN);
    for exhibit in exhibits.clone() {
        writeln!(out, r#"<pre class="snippet">{}</pre>"#, escaped(exhibit.snippet.trim_end()))?;
        diff(out, &exhibit.hunk)?;
    }
    items(out, group.members[exhibits.count()..].iter().map(|it| one_line(&it.found)))?;
    writeln!(out, "</details>")
}

fn change(out: &mut dyn Write, change: &FunctionChange, is_open: bool) -> Result<()> {
    let coverage = change.coverage.map_or_else(String::new, |it| {
        format!("variable coverage {:.0}% → {:.0}%", 100.0 * it.before, 100.0 * it.after)
    });
    writeln!(
        out,
        r#"<details{}><summary><b>{}</b> <code class="cause">@{}</code> <small>{coverage}</small></summary>"#,
        open(is_open),
        escaped(change.pass.as_deref().unwrap_or_default()),
        escaped(&change.function)
    )?;
    diff(out, change.diff.splitn(3, '\n').nth(2).unwrap_or_default())?;
    items(out, change.notes.iter().cloned())?;
    writeln!(out, "</details>")
}

fn diff(out: &mut dyn Write, hunks: &str) -> Result<()> {
    if hunks.is_empty() {
        return Ok(());
    }
    write!(out, r#"<pre class="diff">"#)?;
    for line in hunks.lines() {
        let tag = match line.as_bytes().first() {
            Some(b'+') => "ins",
            Some(b'-') => "del",
            Some(b'@') => "i",
            _ => "span",
        };
        write!(out, "<{tag}>{}</{tag}>", escaped(line))?;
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
