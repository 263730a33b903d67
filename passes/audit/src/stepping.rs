//! The lines that a debugger steps through in one run of each version, as data.

use std::fmt::{self, Display};
use std::sync::Arc;

/// A message has so many lines of a sequence before the place where the two part, and from there on.
const LINES_BEFORE: usize = 5;
const LINES_AFTER: usize = 6;

/// One stop of a debugger that steps into inlined code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// As the compiler was given them.
    pub directory: Arc<str>,
    pub file: Arc<str>,
    pub line: u32,
    /// The source function that the line is in.
    pub function: Arc<str>,
    /// The lines of the calls that lead here, innermost first. Empty in the function that was called.
    pub calls: Vec<u32>,
}

/// The steps of one run, or of a long one those around `focus`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sequence {
    pub steps: Vec<Step>,
    /// The place in `steps` of the line in question, or of where the other sequence has it.
    pub focus: usize,
    /// How many steps are left out before the first, and after the last.
    pub omitted: [usize; 2],
}

/// A line that only one version has on some input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stepping {
    pub line: Step,
    /// It is the first version that has it.
    pub is_lost: bool,
    /// What the first version runs, and where a debugger stops in the second.
    pub truth: Sequence,
    pub shown: Sequence,
}

impl Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.calls.is_empty() {
            write!(out, "{}:", irlens_ir::excerpt(&self.function))?;
        }
        write!(out, "{}", self.line)
    }
}

impl Display for Sequence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.focus.saturating_sub(LINES_BEFORE);
        let end = self.steps.len().min(self.focus + LINES_AFTER);
        let more = |count: usize| (count > 0).then(|| "…".to_owned());
        let words: Vec<String> = (more(self.omitted[0] + start).into_iter())
            .chain(self.steps[start..end].iter().map(Step::to_string))
            .chain(more(self.omitted[1] + self.steps.len() - end))
            .collect();
        if words.is_empty() { out.write_str("none") } else { out.write_str(&words.join(", ")) }
    }
}

impl Display for Stepping {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Stepping { line, is_lost, truth, shown } = self;
        write!(out, "a debugger steps through lines {shown}; the program runs {truth}")?;
        match is_lost {
            true => write!(out, ", but no instruction has line {line} any more"),
            false => write!(out, ", and never {line}"),
        }?;
        line.calls.first().map_or(Ok(()), |call| write!(out, " as called from line {call}"))
    }
}
