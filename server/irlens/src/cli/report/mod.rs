//! What a command found, gathered from any number of files and threads, and then printed.
//!
//! A report holds no document, so a file's memory is free as soon as its part is made.

mod text;

use std::io::Write;

use anyhow::Result;
use irlens_ide::{Comparison, Coverage, Engine, EngineKind, Finding, LocatedFinding, Verdict};
use serde::Serialize;

pub use self::text::printable;
use super::input::Input;
use super::options::Format;
use super::{Status, complain, output};

/// Serialises as the object that `--format json` prints.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    engine: Option<EngineKind>,
    engine_name: Option<String>,
    pub checked: usize,
    unchecked: Vec<Unchecked>,
    findings: Vec<LocatedFinding>,
    /// Present when two versions are compared.
    existing: Option<Vec<LocatedFinding>>,
    functions: Option<Vec<FunctionChange>>,
    /// What could not be done, such as reading a file.
    failures: Vec<String>,
    #[serde(skip)]
    format: Format,
    /// The body of the text format, with colours.
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    status: Status,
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

    pub fn failed(format: Format, error: &anyhow::Error) -> Report {
        Report {
            failures: vec![format!("{error:#}")],
            status: Status::Failed,
            ..Report::new(format)
        }
    }

    pub fn add_unchecked(&mut self, input: &Input, function: String, reason: String) {
        self.unchecked.push(Unchecked { file: input.name.clone(), function, reason });
    }

    pub fn add_finding(&mut self, input: &Input, finding: &Finding) {
        self.add_finding_of(input, finding, None);
    }

    fn add_finding_of(
        &mut self,
        input: &Input,
        finding: &Finding,
        comparison: Option<&Comparison>,
    ) {
        if finding.is_problem() {
            self.status = self.status.max(Status::Problems);
        }
        if self.format == Format::Text {
            text::finding(&mut self.text, input, finding, comparison);
        }
        self.findings.push(finding.locate(&input.source.document, &input.name));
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
        let change = FunctionChange { function, diff, notes, coverage: comparison.coverage };
        if self.format == Format::Text {
            text::change(&mut self.text, &change);
        }
        for finding in &comparison.findings {
            self.add_finding_of(input, finding, Some(comparison));
        }
        let existing = comparison
            .existing
            .iter()
            .map(|finding| finding.locate(&input.source.document, &input.name));
        self.existing.get_or_insert_default().extend(existing);
        self.functions.get_or_insert_default().push(change);
    }

    pub fn merge(&mut self, other: Report) {
        self.checked += other.checked;
        self.status = self.status.max(other.status);
        self.text += &other.text;
        self.unchecked.extend(other.unchecked);
        self.findings.extend(other.findings);
        self.failures.extend(other.failures);
        other
            .existing
            .into_iter()
            .for_each(|existing| self.existing.get_or_insert_default().extend(existing));
        other
            .functions
            .into_iter()
            .for_each(|functions| self.functions.get_or_insert_default().extend(functions));
    }

    pub fn print(self) -> Result<Status> {
        self.failures.iter().for_each(|failure| complain("error", failure));
        match self.format {
            Format::Json => output::write(None, |out| {
                serde_json::to_writer(&mut *out, &self)?;
                writeln!(out)
            })?,
            Format::Text => {
                let mut out = anstream::stdout().lock();
                out.write_all(self.text.as_bytes())?;
                out.write_all(text::summary(&self).as_bytes())?;
                out.flush()?;
            }
        }
        Ok(self.status)
    }
}
