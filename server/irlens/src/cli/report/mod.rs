//! What a command found, gathered from any number of files and threads, and then printed.
//!
//! A report holds no document, so a file's memory is free as soon as its part is made.

mod groups;
mod html;
mod sarif;
mod text;

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::io::Write;

use anyhow::Result;
use irlens_ide::{Comparison, Coverage, Engine, EngineKind, Finding, LocatedFinding, Verdict};
use irlens_ir::{Severity, Span};
use serde::Serialize;

pub use self::text::printable;
use super::input::Input;
use super::options::Format;
use super::{Status, complain, output};

/// So many findings are read one by one. More than that are ranked by group.
const FEW: usize = 30;

/// Serialises as the object that `--format json` prints, but for the groups.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    engine: Option<EngineKind>,
    engine_name: Option<String>,
    pub checked: usize,
    unchecked: Vec<Unchecked>,
    findings: Vec<Entry>,
    /// Present when two versions are compared.
    existing: Option<Vec<LocatedFinding>>,
    functions: Option<Vec<FunctionChange>>,
    /// Each pass's change, when blame follows few enough to show them.
    steps: Vec<FunctionChange>,
    /// What became of the variable that blame follows.
    pub story: Vec<String>,
    notes: Vec<String>,
    /// What could not be done, such as reading a file.
    failures: Vec<String>,
    #[serde(skip)]
    format: Format,
    /// A long list of findings is to be shown as its groups.
    #[serde(skip)]
    is_ranked: bool,
    /// How many findings of each group have an exhibit.
    #[serde(skip)]
    exhibited: HashMap<groups::Key, usize>,
    /// The body of the text format, with colours, unless that is ranked.
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    status: Status,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    found: LocatedFinding,
    cause: String,
    /// The file in which the finding was saved as a test.
    test: Option<String>,
    #[serde(skip)]
    severity: Severity,
    /// The line and column just past it.
    #[serde(skip)]
    end: (u32, u32),
    #[serde(skip)]
    exhibit: Option<Box<Exhibit>>,
}

/// A finding drawn for people to read, which only the first few of a group are.
struct Exhibit {
    snippet: String,
    /// The part of a step's diff that the finding is in.
    hunk: String,
}

/// Where a finding of blame came from.
#[derive(Default)]
pub struct Origin<'a> {
    pub comparison: Option<&'a Comparison>,
    pub diff: &'a str,
    pub test: Option<String>,
}

#[derive(Serialize)]
struct Unchecked {
    file: String,
    function: String,
    reason: String,
}

#[derive(Serialize)]
struct FunctionChange {
    function: String,
    pass: Option<String>,
    diff: String,
    notes: Vec<String>,
    coverage: Option<Coverage>,
}

impl Report {
    pub fn new(format: Format) -> Report {
        Report { format, ..Report::default() }
    }

    /// For a command that compares two versions, made by `engine` if by any.
    pub fn comparing(format: Format, engine: Option<&Engine>) -> Report {
        let (engine, engine_name) = engine.map(|engine| (engine.kind(), engine.name())).unzip();
        Report {
            engine,
            engine_name,
            existing: Some(Vec::new()),
            functions: Some(Vec::new()),
            ..Report::new(format)
        }
    }

    /// Whether a long list of findings is shown as its groups. Parts must agree on this.
    pub fn ranked(self, is_ranked: bool) -> Report {
        Report { is_ranked, ..self }
    }

    pub fn add_failure(&mut self, failure: String) {
        self.failures.push(failure);
        self.status = Status::Failed;
    }

    pub fn add_note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn add_unchecked(&mut self, input: &Input, function: String, reason: String) {
        self.unchecked.push(Unchecked { file: input.name.clone(), function, reason });
    }

    pub fn add_existing(&mut self, input: &Input, findings: &[Finding]) {
        let located = findings.iter().map(|it| it.locate(&input.source.document, &input.name));
        self.existing.get_or_insert_default().extend(located);
    }

    pub fn add_finding(&mut self, input: &Input, finding: &Finding, origin: Origin<'_>) {
        if finding.is_problem() {
            self.status = self.status.max(Status::Problems);
        }
        let (document, Span { end, .. }) = (&input.source.document, finding.span);
        let mut entry = Entry {
            found: finding.locate(document, &input.name),
            cause: finding.cause(),
            test: origin.test,
            severity: finding.severity(),
            end: document.lines().line_and_column(end),
            exhibit: None,
        };
        let is_text = self.format == Format::Text;
        let snippet = |entry: &Entry, names_pass: bool| {
            let pass = finding.pass.as_deref().filter(|_| names_pass);
            let pass = pass
                .map(|pass| format!("{pass}, in @{}", finding.function.as_deref().unwrap_or("?")));
            let notes = [("pass", pass.as_deref()), ("test", entry.test.as_deref())];
            let notes: Vec<_> =
                notes.iter().filter_map(|&(name, text)| Some((name, text?))).collect();
            text::finding(input, finding, origin.comparison, &notes, is_text)
        };
        // Blame of a module yields minor findings by the hundred thousand, each in a part of its own.
        let is_minor = self.is_ranked && origin.comparison.is_some() && !finding.is_problem();
        if is_text && !self.is_ranked {
            self.text += &snippet(&entry, false);
        } else if (is_text || self.format == Format::Html) && !is_minor && self.has_room_for(&entry)
        {
            let line = finding.after_line.filter(|_| !is_text);
            let hunk =
                line.and_then(|line| hunk_at(origin.diff, line)).unwrap_or_default().to_owned();
            entry.exhibit = Some(Box::new(Exhibit { snippet: snippet(&entry, true), hunk }));
        }
        self.findings.push(entry);
    }

    /// Counts `entry` as exhibited, if its group has room for one more.
    fn has_room_for(&mut self, entry: &Entry) -> bool {
        let count = self.exhibited.entry(groups::Key::of(entry)).or_default();
        *count += 1;
        *count <= FEW || entry.severity == Severity::Error
    }

    /// Adds one function's two versions. `input` holds the before version.
    pub fn add_comparison(
        &mut self,
        input: &Input,
        comparison: &Comparison,
        diff: String,
        notes: Vec<String>,
    ) {
        let function = comparison.before.function.name().plain();
        match &comparison.verdict {
            Verdict::Checked => self.checked += 1,
            Verdict::Unchecked(reason) => {
                self.add_unchecked(input, function.clone(), reason.clone())
            }
        }
        let change =
            FunctionChange { function, pass: None, diff, notes, coverage: comparison.coverage };
        self.show(&change);
        for finding in &comparison.findings {
            let origin = Origin { comparison: Some(comparison), ..Origin::default() };
            self.add_finding(input, finding, origin);
        }
        self.add_existing(input, &comparison.existing);
        self.functions.get_or_insert_default().push(change);
    }

    /// Adds what one pass did to one function. Its findings are added after it.
    pub fn add_step(&mut self, pass: &str, comparison: &Comparison, diff: String) {
        let (function, pass) = (comparison.before.function.name().plain(), Some(pass.to_owned()));
        let coverage = comparison.coverage;
        let change = FunctionChange { function, pass, diff, notes: Vec::new(), coverage };
        self.show(&change);
        self.steps.push(change);
    }

    fn show(&mut self, change: &FunctionChange) {
        if self.format == Format::Text {
            text::change(&mut self.text, change);
        }
    }

    pub fn merge(&mut self, mut other: Report) {
        self.checked += other.checked;
        self.status = self.status.max(other.status);
        self.text += &other.text;
        for entry in &mut other.findings {
            if entry.exhibit.is_some() && !self.has_room_for(entry) {
                entry.exhibit = None;
            }
        }
        self.findings.extend(other.findings);
        self.unchecked.extend(other.unchecked);
        self.steps.extend(other.steps);
        self.story.extend(other.story);
        self.failures.extend(other.failures);
        other.notes.into_iter().for_each(|note| self.add_note(note));
        if let Some(existing) = other.existing {
            self.existing.get_or_insert_default().extend(existing);
        }
        if let Some(functions) = other.functions {
            self.functions.get_or_insert_default().extend(functions);
        }
    }

    pub fn print(self) -> Result<Status> {
        #[derive(Serialize)]
        struct Grouped<'a> {
            #[serde(flatten)]
            report: &'a Report,
            groups: Vec<groups::Group<'a>>,
        }
        self.failures.iter().for_each(|failure| complain("error", failure));
        match self.format {
            Format::Json => {
                print_json(&Grouped { report: &self, groups: groups::ranked(&self.findings) })?
            }
            Format::Sarif => print_json(&sarif::log(&self))?,
            Format::Html => output::print(|out| html::page(out, &self))?,
            Format::Text => {
                let mut out = anstream::stdout().lock();
                out.write_all(self.text.as_bytes())?;
                out.write_all(text::ending(&self).as_bytes())?;
                out.flush()?;
            }
        }
        Ok(self.status)
    }

    fn existing_problems(&self) -> impl Iterator<Item = &LocatedFinding> {
        self.existing.iter().flatten().filter(|it| matches!(it.severity, "error" | "warning"))
    }

    /// As in `LLVM 22.1.8: 3 functions checked, 0 errors, 1 warning`.
    fn totals(&self) -> String {
        let of = |severity| self.findings.iter().filter(|it| it.severity == severity).count();
        let (unchecked, infos, hints) =
            (self.unchecked.len(), of(Severity::Info), of(Severity::Hint));
        let mut parts = vec![format!("{} checked", counted(self.checked, "function"))];
        parts.extend((unchecked > 0).then(|| format!("{unchecked} not checked")));
        parts.extend([
            counted(of(Severity::Error), "error"),
            counted(of(Severity::Warning), "warning"),
        ]);
        parts.extend((infos > 0).then(|| format!("{infos} info")));
        parts.extend((hints > 0).then(|| counted(hints, "hint")));
        parts.extend((!self.failures.is_empty()).then(|| counted(self.failures.len(), "failure")));
        let engine = self.engine_name.as_ref().map_or_else(String::new, |name| format!("{name}: "));
        format!("{engine}{}", parts.join(", "))
    }
}

impl Display for Unchecked {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "@{}: {}", self.function, self.reason)
    }
}

fn print_json(value: &impl Serialize) -> Result<()> {
    output::print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

fn counted(number: usize, what: &str) -> String {
    format!("{number} {what}{}", if number == 1 { "" } else { "s" })
}

/// The last part of a unified diff that starts at or before a line of its after side.
fn hunk_at(diff: &str, line: u32) -> Option<&str> {
    let first_line = |hunk: &str| hunk.split_once(" +")?.1.split_once(',')?.0.parse::<u32>().ok();
    let hunks = || diff.split("\n@@ ").skip(1);
    let found = hunks().take_while(|hunk| first_line(hunk) <= Some(line)).last();
    Some(found.or_else(|| hunks().next())?.split_once('\n')?.1)
}
