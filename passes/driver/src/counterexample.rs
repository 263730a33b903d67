//! A counterexample in the form that JSON output and `irlens/` requests give.

use irlens_audit::{Difference, Evidence, Sequence, Shown};
use serde::Serialize;

use crate::SourceLine;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Counterexample {
    function: String,
    arguments: Vec<String>,
    /// All of them, in the order in which the run meets them.
    assumptions: Vec<Assumption>,
    at: Moment,
    /// What the first version has there, and what the second has.
    expected: Option<String>,
    actual: Option<String>,
    /// For a finding about a line.
    stepping: Option<Stepping>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Stepping {
    /// The wrong line, or the lost one.
    line: Step,
    /// What the first version runs, and where a debugger stops in the second.
    expected: Steps,
    actual: Steps,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Steps {
    steps: Vec<Step>,
    focus: usize,
    omitted: [usize; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Step {
    directory: String,
    file: String,
    line: u32,
    function: String,
    calls: Vec<u32>,
}

impl From<irlens_audit::Step> for Step {
    fn from(step: irlens_audit::Step) -> Step {
        let [directory, file, function] =
            [step.directory, step.file, step.function].map(|text| text.to_string());
        Step { directory, file, line: step.line, function, calls: step.calls }
    }
}

impl From<Sequence> for Steps {
    fn from(Sequence { steps, focus, omitted }: Sequence) -> Steps {
        Steps { steps: steps.into_iter().map(Step::from).collect(), focus, omitted }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Assumption {
    kind: &'static str,
    subject: String,
    call: Option<u32>,
    value: Option<String>,
    bits: Option<u32>,
    /// Where a callee stores the value.
    argument: Option<usize>,
    offset: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Moment {
    instruction: Option<String>,
    source: Option<SourceLine>,
    time: Option<u32>,
    /// The variable, with its field, or the memory that differs.
    subject: Option<String>,
}

impl Counterexample {
    /// The difference shows at `source`.
    pub(crate) fn new(evidence: Evidence, source: Option<SourceLine>) -> Counterexample {
        let Evidence { counterexample: inputs, difference, visit } = evidence;
        let mut stepping = None;
        let (instruction, subject, expected, actual) = match difference {
            Difference::Variable { at, name, shown, truth } => {
                let shown = if let Shown::Value(value) = shown { Some(value) } else { None };
                (Some(at), Some(name), truth, shown)
            }
            Difference::Stop { before, after } => {
                (Some(after.clone()), None, Some(before), Some(after))
            }
            Difference::Undefined { before, .. } => (None, None, Some(before), None),
            Difference::Memory { at, place, before, after } => (at, Some(place), before, after),
            Difference::Line { at, stepping: found } => {
                let irlens_audit::Stepping { line, truth, shown, .. } = *found;
                let (expected, actual) = (truth.to_string(), shown.to_string());
                stepping = Some(Stepping {
                    line: line.into(),
                    expected: truth.into(),
                    actual: shown.into(),
                });
                (Some(at), None, Some(expected), Some(actual))
            }
            Difference::Claim { at, word } => (Some(at), None, None, Some(word.to_owned())),
        };
        let assumption = |it: irlens_audit::Assumption| Assumption {
            kind: it.act.word(),
            subject: it.subject,
            call: it.call,
            value: it.value,
            bits: it.bits,
            argument: it.destination.map(|it| it.argument),
            offset: it.destination.map(|it| it.offset),
        };
        Counterexample {
            function: inputs.function,
            arguments: inputs.arguments,
            assumptions: inputs.assumptions.into_iter().map(assumption).collect(),
            at: Moment { instruction, source, time: visit.time, subject },
            expected,
            actual,
            stepping,
        }
    }
}
