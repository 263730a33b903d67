//! What a report holds, whichever format it is printed in.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use irlens_driver::{
    Cause, Comparison, Coverage, EngineKind, LineCoverage, LocatedFinding, Shortfall,
};
use irlens_ir::Severity;
use serde::{Serialize, Serializer};

use super::listing::Line;
use super::lit::TestEntry;
use crate::cli::options::Format;
use crate::cli::status::Status;

/// So many findings are read one by one. More than that are ranked by group.
pub const FEW: usize = 30;

/// Serialises as the object that `--format json` prints, but for the groups.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub engine: Option<EngineKind>,
    pub engine_name: Option<String>,
    /// In a comparison, the functions that are proved or tested.
    pub checked: usize,
    pub proved: usize,
    pub partial: Vec<Shortfall>,
    pub unchecked: Vec<Shortfall>,
    pub findings: Vec<Reported>,
    /// Present when two versions are compared.
    pub existing: Option<Vec<LocatedFinding>>,
    pub functions: Option<Vec<FunctionChange>>,
    /// Each pass's change, when blame follows few enough to show them.
    pub steps: Vec<FunctionChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<TestEntry>>,
    /// What became of the variable that blame follows.
    pub story: Vec<String>,
    pub notes: Vec<String>,
    /// What could not be done, such as reading a file.
    pub failures: Vec<String>,
    /// The files and folders that the command was given.
    #[serde(skip)]
    pub inputs: Vec<String>,
    /// The files that those stand for, where there can be several.
    #[serde(skip)]
    pub files: Vec<String>,
    /// How many of its findings the baseline has, if there is one.
    #[serde(skip)]
    pub in_baseline: Option<usize>,
    #[serde(skip)]
    pub pipeline: Option<String>,
    #[serde(skip)]
    pub format: Format,
    /// A long list of findings is to be shown as its groups.
    #[serde(skip)]
    pub is_ranked: bool,
    /// So are the findings about lines, in a text that has the others one by one.
    #[serde(skip)]
    pub folds_lines: bool,
    /// The text starts with the passes and the variables that they harmed.
    #[serde(skip)]
    pub is_summarised: bool,
    /// The source files that are no library's.
    #[serde(skip)]
    pub own_files: HashSet<String>,
    /// How many findings of each group have an exhibit.
    #[serde(skip)]
    pub exhibited: HashMap<GroupKey, usize>,
    /// The body of the text format, with colours, unless that is ranked.
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub status: Status,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reported {
    #[serde(flatten)]
    pub found: LocatedFinding,
    #[serde(serialize_with = "as_text")]
    pub cause: Cause,
    /// The file in which the finding was saved as a test.
    pub test: Option<String>,
    pub baseline_state: Option<BaselineState>,
    /// Whether it fails the run.
    pub fails: bool,
    #[serde(skip)]
    pub is_denied: bool,
    /// Its snippet in the report's text, unless that is held back.
    #[serde(skip)]
    pub place_in_text: Option<Range<usize>>,
    #[serde(skip)]
    pub severity: Severity,
    #[serde(skip)]
    pub is_of_lines: bool,
    /// The line and column just past it.
    #[serde(skip)]
    pub end: (u32, u32),
    #[serde(skip)]
    pub exhibit: Option<Box<Exhibit>>,
}

/// In the words of SARIF.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum BaselineState {
    New,
    Unchanged,
}

/// A finding drawn for people to read, which only the first few of a group are.
pub enum Exhibit {
    /// For the text format.
    Snippet(String),
    /// For the page.
    Listing(Vec<Line>),
}

#[derive(Serialize)]
pub struct FunctionChange {
    pub function: String,
    pub pass: Option<String>,
    pub verdict: &'static str,
    #[serde(rename = "noProof")]
    pub no_proof: Option<String>,
    pub diff: String,
    pub notes: Vec<String>,
    pub coverage: Option<Coverage>,
    #[serde(rename = "lineCoverage")]
    pub line_coverage: Option<LineCoverage>,
    /// Of its gravest finding.
    #[serde(skip)]
    pub severity: Option<Severity>,
    /// The diff as the page shows it.
    #[serde(skip)]
    pub listing: Vec<Line>,
}

impl Report {
    pub fn existing_problems(&self) -> impl Iterator<Item = &LocatedFinding> {
        self.existing.iter().flatten().filter(|it| matches!(it.severity, "error" | "warning"))
    }

    /// Whether it has met neither a function nor a failure.
    pub fn is_blank(&self) -> bool {
        self.checked + self.partial.len() + self.unchecked.len() + self.failures.len() == 0
    }

    /// Whether it is of a comparison in which every function is unchecked.
    pub fn has_compared_nothing(&self) -> bool {
        self.existing.is_some()
            && self.tests.is_none()
            && self.checked + self.partial.len() == 0
            && !self.unchecked.is_empty()
    }

    /// As in `LLVM 22.1.8: 3 functions checked (1 proved, 2 tested), 1 partial, 0 errors, 1 warning`.
    pub fn totals(&self) -> String {
        let engine = self.engine_name.as_ref().map_or_else(String::new, |name| format!("{name}: "));
        engine + &self.counts()
    }

    pub fn counts(&self) -> String {
        let of = |severity| self.findings.iter().filter(|it| it.severity == severity).count();
        let (unchecked, infos, hints) =
            (self.unchecked.len(), of(Severity::Info), of(Severity::Hint));
        let mut parts = vec![format!("{} checked", counted(self.checked, "function"))];
        let some = |(count, word): (usize, &str)| (count > 0).then(|| format!("{count} {word}"));
        if self.existing.is_some() && self.checked > 0 {
            let kinds = [(self.proved, "proved"), (self.checked - self.proved, "tested")];
            let kinds: Vec<String> = kinds.into_iter().filter_map(some).collect();
            parts[0] += &format!(" ({})", kinds.join(", "));
        }
        parts.extend(some((self.partial.len(), "partial")));
        parts.extend(some((unchecked, "unchecked")));
        parts.extend([
            counted(of(Severity::Error), "error"),
            counted(of(Severity::Warning), "warning"),
        ]);
        parts.extend((infos > 0).then(|| format!("{infos} info")));
        parts.extend((hints > 0).then(|| counted(hints, "hint")));
        parts.extend((!self.failures.is_empty()).then(|| counted(self.failures.len(), "failure")));
        parts.extend(self.in_baseline.map(|count| format!("{count} more in the baseline")));
        parts.join(", ")
    }
}

impl FunctionChange {
    pub fn new(comparison: &Comparison, diff: String) -> FunctionChange {
        let (function, coverage) = (comparison.before.function.name().plain(), comparison.coverage);
        let (pass, notes, listing) = Default::default();
        let verdict = comparison.judgement.verdict.word();
        let (no_proof, line_coverage) = (comparison.no_proof.clone(), comparison.line_coverage);
        FunctionChange {
            function,
            pass,
            verdict,
            no_proof,
            diff,
            notes,
            coverage,
            line_coverage,
            severity: comparison.findings.iter().map(|finding| finding.severity()).min(),
            listing,
        }
    }
}

/// A line for each gap of a function, or else for its reason.
pub fn reasons(shortfall: &Shortfall) -> Vec<String> {
    let Shortfall { file, function, reason, gaps } = shortfall;
    let lines = gaps.iter().map(|gap| {
        let line = gap.line.map_or_else(String::new, |line| format!(":{line}"));
        let source = gap.source.as_ref().map_or_else(String::new, |it| format!(" ({it})"));
        format!("{file}{line}: @{function}: {}{source}", gap.reason)
    });
    if gaps.is_empty() { vec![format!("{file}: @{function}: {reason}")] } else { lines.collect() }
}

pub fn counted(number: usize, what: &str) -> String {
    format!("{number} {what}{}", if number == 1 { "" } else { "s" })
}

/// The code, the pass and the cause that the findings of a group share.
pub type GroupKey = (&'static str, Option<String>, Cause);

impl Reported {
    pub fn is_known(&self) -> bool {
        self.baseline_state == Some(BaselineState::Unchanged)
    }

    pub fn group_key(&self) -> GroupKey {
        (self.found.code, self.found.pass.clone(), self.cause.clone())
    }
}

fn as_text<S: Serializer>(cause: &Cause, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(cause)
}
