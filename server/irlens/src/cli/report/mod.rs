//! What a command found, gathered from any number of files and threads, and then printed.
//!
//! A report holds no document, so a file's memory is free as soon as its part is made.

mod data;
mod gating;
mod groups;
mod html;
mod listing;
mod lit;
mod sarif;
mod summary;
mod text;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use irlens_driver::{Comparison, Engine, Finding, Judgement, LocatedFinding, Verdict};
use irlens_ir::{Severity, Span};
use serde::Serialize;

pub use self::data::Report;
use self::data::{Exhibit, FEW, FunctionChange, Reported};
use self::listing::Marks;
use super::baseline::FORMAT_VERSION;
use super::gate::Gate;
use super::input::{self, Input};
use super::options::Format;
use super::output;
use super::status::{Status, complain};

/// Where a finding of blame came from.
#[derive(Default)]
pub struct Origin<'a> {
    pub comparison: Option<&'a Comparison>,
    pub test: Option<String>,
}

impl Report {
    pub fn new(format: Format) -> Report {
        Report { format, ..Report::default() }
    }

    /// For a command that compares two versions, made by `engine` if by any.
    pub fn comparing(format: Format, engine: Option<&Engine>) -> Report {
        Report {
            engine: engine.map(Engine::kind),
            engine_name: engine.map(Engine::name),
            pipeline: engine.map(|engine| engine.pipeline().to_string()),
            existing: Some(Vec::new()),
            functions: Some(Vec::new()),
            ..Report::new(format)
        }
    }

    /// Whether a long list of findings is shown as its groups. Parts must agree on this.
    pub fn ranked(self, is_ranked: bool) -> Report {
        Report { is_ranked, ..self }
    }

    /// For blame, whose text starts with a summary.
    pub fn summarised(self) -> Report {
        Report { is_summarised: true, ..self }
    }

    /// Names what the report is about. Without this, it is the file of its first comparison.
    pub fn about<'a>(self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Report {
        Report { inputs: paths.into_iter().map(|path| input::name_of(path)).collect(), ..self }
    }

    /// With `--prove`, each function that is not proved is a problem.
    pub fn needing_proofs(mut self, is_needed: bool) -> Report {
        let unproved = self.checked - self.proved + self.partial.len() + self.unchecked.len();
        if is_needed && unproved > 0 {
            self.status = self.status.max(Status::Problems);
            let reason = |it: &FunctionChange| {
                Some(format!("@{} is not proved: {}", it.function, it.no_proof.as_ref()?))
            };
            self.notes.extend(self.functions.iter().flatten().filter_map(reason));
            self.notes.push(format!("--prove: {} not proved", data::counted(unproved, "function")));
        }
        self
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

    pub fn add_verdict(&mut self, input: &Input, function: String, judgement: &Judgement) {
        let shortfall = judgement.shortfall(&input.source.module, &input.name, function);
        self.checked += usize::from(judgement.verdict.is_checked());
        match judgement.verdict {
            Verdict::Proved => self.proved += 1,
            Verdict::Tested => {}
            Verdict::Partial(_) => self.partial.extend(shortfall),
            Verdict::Unchecked(_) => self.unchecked.extend(shortfall),
        }
    }

    pub fn add_existing(&mut self, input: &Input, findings: &[Finding]) {
        let located = findings.iter().map(|it| it.locate(&input.source.module, &input.name));
        self.existing.get_or_insert_default().extend(located);
    }

    pub fn add_finding(&mut self, input: &Input, finding: &Finding, origin: Origin<'_>) {
        let (document, Span { end, .. }) = (&input.source.module, finding.span);
        let mut entry = Reported {
            found: finding.locate(document, &input.name),
            cause: finding.cause.clone(),
            test: origin.test,
            severity: finding.severity(),
            is_of_lines: finding.code.is_of_lines(),
            end: document.lines().line_and_column(end),
            exhibit: None,
            place_in_text: None,
            baseline_state: None,
            is_denied: false,
            fails: false,
        };
        let snippet = |entry: &Reported, names_pass: bool| {
            let pass = finding.pass.as_deref().filter(|_| names_pass);
            let pass = pass
                .map(|pass| format!("{pass}, in @{}", finding.function.as_deref().unwrap_or("?")));
            let seen_at = finding.message.seen_at();
            let source = entry.found.source.as_ref().map(|source| match seen_at {
                Some(seen_at) if seen_at != source => format!("{source}, seen at {seen_at}"),
                _ => source.to_string(),
            });
            let assumed = finding.message.all_assumptions().filter(|_| finding.is_problem());
            let notes = [
                ("source", source.as_deref()),
                ("where", assumed.as_deref()),
                ("pass", pass.as_deref()),
                ("test", entry.test.as_deref()),
            ];
            let notes: Vec<_> =
                notes.iter().filter_map(|&(name, text)| Some((name, text?))).collect();
            text::finding(input, finding, origin.comparison, &notes)
        };
        // Blame of a module yields minor findings by the hundred thousand, each in a part of its own.
        let is_minor = self.is_ranked && origin.comparison.is_some() && !finding.is_problem();
        let format = self.format;
        let exhibit = match format {
            Format::Text if self.folds_lines && entry.is_of_lines => {
                self.has_room_for(&entry, FEW).then(|| Exhibit::Snippet(snippet(&entry, false)))
            }
            Format::Text if !self.is_ranked => {
                let start = self.text.len();
                self.text += &snippet(&entry, self.steps.is_empty());
                entry.place_in_text = Some(start..self.text.len());
                None
            }
            Format::Text if !is_minor && self.has_room_for(&entry, FEW) => {
                Some(Exhibit::Snippet(snippet(&entry, true)))
            }
            Format::Html
                if self.has_room_for(&entry, if is_minor { 1 } else { html::EXAMPLES }) =>
            {
                Some(Exhibit::Listing(listing::of_finding(input, finding, origin.comparison)))
            }
            _ => None,
        };
        entry.exhibit = exhibit.map(Box::new);
        // These formats have no more use for it, and it is most of a finding's memory.
        entry.found.counterexample.take_if(|_| matches!(format, Format::Text | Format::Html));
        self.findings.push(entry);
    }

    /// Counts `entry` as exhibited, if its group has fewer than `most` that are. Every error is.
    fn has_room_for(&mut self, entry: &Reported, most: usize) -> bool {
        let count = self.exhibited.entry(entry.group_key()).or_default();
        *count += 1;
        *count <= most || entry.severity == Severity::Error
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
        self.add_verdict(input, function, &comparison.judgement);
        if self.inputs.is_empty() {
            self.inputs.push(input.name.clone());
        }
        let (document, before) = (&input.source.module, &comparison.before);
        let start = document.start_of(before.segment) + before.function.span.start;
        let mut change = FunctionChange { notes, ..FunctionChange::new(comparison, diff) };
        self.show(&mut change, comparison, document.lines().line_of(start) + 1);
        self.folds_lines = true;
        for finding in &comparison.findings {
            let origin = Origin { comparison: Some(comparison), ..Origin::default() };
            self.add_finding(input, finding, origin);
        }
        self.add_existing(input, &comparison.existing);
        self.functions.get_or_insert_default().push(change);
    }

    /// Adds what one pass did to one function. Its findings are added after it.
    pub fn add_step(&mut self, pass: &str, comparison: &Comparison, diff: String) {
        let pass = Some(pass.to_owned());
        let mut change = FunctionChange { pass, ..FunctionChange::new(comparison, diff) };
        // A ranked text chooses among the steps when it has them all.
        if !(self.is_ranked && self.format == Format::Text) {
            self.show(&mut change, comparison, 1);
        }
        self.steps.push(change);
    }

    /// The diff numbers the function's lines from `first_line`.
    fn show(&mut self, change: &mut FunctionChange, comparison: &Comparison, first_line: u32) {
        match self.format {
            Format::Text => text::change(&mut self.text, change),
            Format::Html => {
                let marks = Marks::new(comparison, &comparison.findings);
                change.listing =
                    listing::of_diff(&std::mem::take(&mut change.diff), first_line, &marks);
            }
            Format::Json | Format::Sarif => {}
        }
    }

    pub fn merge(&mut self, mut other: Report) {
        if self.inputs.is_empty() {
            self.inputs = other.inputs;
        }
        self.engine_name = self.engine_name.take().or(other.engine_name);
        self.checked += other.checked;
        self.proved += other.proved;
        self.partial.extend(other.partial);
        self.status = self.status.max(other.status);
        let shift = self.text.len();
        self.text += &other.text;
        for entry in &mut other.findings {
            entry.place_in_text =
                entry.place_in_text.take().map(|it| it.start + shift..it.end + shift);
            if entry.exhibit.is_some() && !self.has_room_for(entry, FEW) {
                entry.exhibit = None;
            }
        }
        self.findings.extend(other.findings);
        self.unchecked.extend(other.unchecked);
        self.steps.extend(other.steps);
        if let Some(tests) = other.tests {
            self.tests.get_or_insert_default().extend(tests);
        }
        self.own_files.extend(other.own_files);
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

    pub fn print(mut self, gate: &Gate) -> Result<Status> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Grouped<'a> {
            format_version: u32,
            #[serde(flatten)]
            report: &'a Report,
            groups: Vec<groups::Group<'a>>,
        }
        if self.failures.is_empty() && self.has_compared_nothing() {
            self.add_failure("nothing was compared: every function is unchecked".to_owned());
        }
        LocatedFinding::tell_apart(self.findings.iter_mut().map(|entry| &mut entry.found));
        LocatedFinding::tell_apart(self.existing.iter_mut().flatten());
        self.pass_through(gate);
        self.failures.iter().for_each(|failure| complain("error", failure));
        match self.format {
            Format::Json => print_json(&Grouped {
                format_version: FORMAT_VERSION,
                report: &self,
                groups: groups::ranked(&self.findings),
            })?,
            Format::Sarif => print_json(&sarif::log(&self))?,
            Format::Html => output::print(|out| html::page(out, &self))?,
            Format::Text => {
                let mut out = anstream::stdout().lock();
                if self.is_summarised {
                    out.write_all(text::opening(&self).as_bytes())?;
                }
                out.write_all(self.text.as_bytes())?;
                out.write_all(text::ending(&self).as_bytes())?;
                out.flush()?;
            }
        }
        Ok(self.status)
    }
}

fn print_json(value: &impl Serialize) -> Result<()> {
    output::print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}
