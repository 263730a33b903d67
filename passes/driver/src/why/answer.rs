//! What a debugger shows of one variable on one line, and why.

use std::sync::Arc;

use irlens_ir::{Module, Name};
use serde::Serialize;

use crate::LocatedFinding;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    OutOfScope,
    Shown,
    Lost,
    Wrong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    FrontEnd,
    Optimiser,
    CodeGeneration,
}

/// In the form that JSON output and `irlens/` requests give.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    pub variable: String,
    pub state: State,
    pub stage: Option<Stage>,
    /// The one after which it never came back. None if no pass is at fault.
    pub pass: Option<String>,
    /// The state and then the cause, each on a line.
    pub message: String,
    pub findings: Vec<LocatedFinding>,
    pub copies: Copies,
    pub evidence: Vec<Excerpt>,
    #[serde(skip)]
    pub culprit: Option<Culprit>,
}

/// A line may be inlined or duplicated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Copies {
    /// Those that have the answer's state.
    pub holding: usize,
    pub all: usize,
}

/// A few lines of IR or of machine code.
#[derive(Clone, Debug, Serialize)]
pub struct Excerpt {
    pub title: String,
    pub lines: Vec<String>,
}

/// A pass on IR that did it.
#[derive(Clone, Debug)]
pub struct Culprit {
    pub pass: String,
    /// As `before` has it.
    pub function: Name,
    pub before: Arc<Module>,
    pub after: Arc<Module>,
}

#[derive(Clone, Debug)]
pub struct Answers {
    /// In the order in which the variables are declared.
    pub answers: Vec<Answer>,
    /// What was assumed, and what was not checked.
    pub notes: Vec<String>,
}

/// Why one copy of a line does not show the truth.
pub(super) struct Explanation {
    pub stage: Stage,
    pub pass: Option<String>,
    /// A clause in which "it" is the variable.
    pub reason: Option<String>,
    pub evidence: Vec<Excerpt>,
    pub culprit: Option<Culprit>,
}

impl Stage {
    pub fn words(self) -> &'static str {
        match self {
            Stage::FrontEnd => "the front end",
            Stage::Optimiser => "the optimiser",
            Stage::CodeGeneration => "code generation",
        }
    }
}

impl Explanation {
    pub fn without_pass(stage: Stage, reason: impl Into<String>) -> Explanation {
        let reason = Some(reason.into());
        Explanation { stage, pass: None, reason, evidence: Vec::new(), culprit: None }
    }

    pub fn sentence(&self) -> String {
        let stage = self.stage.words();
        match (&self.pass, self.reason.as_deref()) {
            (Some(pass), Some(reason)) => format!("{pass} did it, in {stage}: {reason}"),
            (Some(pass), None) => format!("{pass} did it, in {stage}"),
            (None, Some(reason)) => format!("in {stage}: {reason}"),
            (None, None) => format!("it happened in {stage}"),
        }
    }
}
