//! The two stepping sequences of a finding about a line, side by side against the source text.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::Path;

use irlens_audit::{Step, Stepping};
use serde::Serialize;

use crate::source_text::{SourceText, inert};
use crate::{Finding, SourcePlace, diff};

/// A comparison gets no more tables, and a table reads no more files.
const MOST_TABLES: usize = 8;
const MOST_FILES: usize = 8;
/// As text, a table has so many rows each way of the line in question.
const REACH: usize = 12;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StepTable {
    code: &'static str,
    message: String,
    before_line: Option<u32>,
    after_line: Option<u32>,
    rows: Vec<Row>,
    /// The row of the line in question.
    focus: usize,
    /// Whether the run has steps before the first row, and after the last.
    goes_on: [bool; 2],
    /// Why some rows have no text.
    notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Row {
    file: String,
    line: u32,
    /// As a message has it: the line, after the name of its function if that was called.
    label: String,
    /// The first version runs it.
    runs: bool,
    /// A debugger stops on it in the second.
    stops: bool,
    text: Option<String>,
}

/// A table for each of the first `findings` that are about a line, in IR that lies in `folder`.
pub fn step_tables(findings: &[Finding], folder: &Path) -> Vec<StepTable> {
    let table = |it: &Finding| Some(StepTable::new(it, it.message.stepping()?, folder));
    findings.iter().filter_map(table).take(MOST_TABLES).collect()
}

impl StepTable {
    fn new(finding: &Finding, stepping: &Stepping, folder: &Path) -> StepTable {
        let Stepping { line, truth, shown, .. } = stepping;
        let steps = aligned(&truth.steps, &shown.steps);
        let (texts, notes) = texts_of(steps.iter().map(|it| it.0), folder);
        let row = |&(step, runs, stops): &(&Step, bool, bool)| Row {
            file: inert(&step.file),
            line: step.line,
            label: inert(&step.to_string()),
            runs,
            stops,
            text: texts.get(&(file_of(step), step.line)).cloned(),
        };
        StepTable {
            code: finding.code.text(),
            message: finding.message.to_string(),
            before_line: finding.before_line,
            after_line: finding.after_line,
            rows: steps.iter().map(row).collect(),
            focus: steps.iter().position(|it| it.0 == line).unwrap_or(0),
            goes_on: [0, 1].map(|end| truth.omitted[end] + shown.omitted[end] > 0),
            notes,
        }
    }
}

/// Both sequences as one, with whether each has the step.
fn aligned<'a>(truth: &'a [Step], shown: &'a [Step]) -> Vec<(&'a Step, bool, bool)> {
    let key = |step: &'a Step| (&*step.function, step.line, &step.calls[..]);
    let (mut rows, mut done) = (Vec::new(), 0);
    for hunk in diff::hunks(truth.iter().map(key), shown.iter().map(key)) {
        let [before, after] =
            [hunk.before, hunk.after].map(|it| it.start as usize..it.end as usize);
        rows.extend(truth[done..before.start].iter().map(|step| (step, true, true)));
        done = before.end;
        rows.extend(truth[before].iter().map(|step| (step, true, false)));
        rows.extend(shown[after].iter().map(|step| (step, false, true)));
    }
    rows.extend(truth[done..].iter().map(|step| (step, true, true)));
    rows
}

/// A directory, and a file in it.
type File<'a> = (&'a str, &'a str);

fn file_of(step: &Step) -> File<'_> {
    (&step.directory, &step.file)
}

/// The text of each step that has one, and why the others have none.
fn texts_of<'a>(
    steps: impl Iterator<Item = &'a Step>,
    folder: &Path,
) -> (BTreeMap<(File<'a>, u32), String>, Vec<String>) {
    let mut wanted: BTreeMap<File<'a>, Vec<u32>> = BTreeMap::new();
    steps.for_each(|step| wanted.entry(file_of(step)).or_default().push(step.line));
    let (mut texts, mut notes) = (BTreeMap::new(), Vec::new());
    for (index, (file, mut numbers)) in wanted.into_iter().enumerate() {
        numbers.sort_unstable();
        numbers.dedup();
        let (directory, name) = (file.0.to_owned(), inert(file.1));
        let place = SourcePlace { directory, file: file.1.to_owned(), ..SourcePlace::default() };
        let source = match index < MOST_FILES {
            true => SourceText::read(&place, folder),
            false => Err(format!("only {MOST_FILES} files are read")),
        };
        let lines = source.and_then(|source| {
            let lines: Vec<(u32, String)> = source.lines(&numbers).collect();
            let is_whole = lines.len() == numbers.len();
            is_whole.then_some(lines).ok_or("it is too short to be what was compiled".to_owned())
        });
        match lines {
            Ok(lines) => texts.extend(lines.into_iter().map(|(line, text)| ((file, line), text))),
            Err(reason) => notes.push(format!("the text of `{name}` is not shown: {reason}")),
        }
    }
    (texts, notes)
}

impl Display for StepTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.focus.saturating_sub(REACH);
        let end = self.rows.len().min(self.focus + REACH + 1);
        let labels = self.rows[start..end].iter().map(|row| row.label.chars().count());
        let width = labels.fold("debugger".len(), usize::max);
        let mut lines = vec![format!("  {:>width$}  {:>width$}", "program", "debugger")];
        let more = format!("  {:>width$}  {:>width$}", "…", "…");
        lines.extend((start > 0 || self.goes_on[0]).then(|| more.clone()));
        for (index, row) in self.rows.iter().enumerate().take(end).skip(start) {
            let [runs, stops] = [row.runs, row.stops].map(|has| if has { &*row.label } else { "" });
            let mark = if index == self.focus { '>' } else { ' ' };
            let text = row.text.as_ref().map(|text| format!(" | {text}")).unwrap_or_default();
            lines.push(format!("{mark} {runs:>width$}  {stops:>width$}{text}"));
        }
        lines.extend((end < self.rows.len() || self.goes_on[1]).then_some(more));
        write!(out, "the steps of {}:", self.code)?;
        lines.iter().chain(&self.notes).try_for_each(|line| write!(out, "\n{}", line.trim_end()))
    }
}
