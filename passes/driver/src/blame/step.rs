//! What blame finds.

use std::sync::Arc;

use irlens_ir::{Module, Name};
use irlens_llvm::opt::Pass;

use crate::{Comparison, Engine, Error, Finding, Judgement, TextOptions};

/// One pass's change to one function.
#[derive(Clone, Debug)]
pub struct Step {
    /// As the document has it. A function that a pass created is followed from then on.
    pub function: Name,
    pub pass: Pass,
    /// Its findings are placed in the document, and name the pass.
    pub comparison: Comparison,
    /// The whole modules around the pass. Through `opt` they are as LLVM printed them, and all of
    /// them together would not fit in memory.
    pub before: Arc<Module>,
    pub after: Arc<Module>,
}

#[derive(Debug)]
pub struct Blame<T> {
    /// In the order of the passes, and within one in that of the functions.
    pub steps: Vec<T>,
    /// The functions that were followed, each with the verdict on all its steps.
    pub functions: Vec<(Name, Judgement)>,
    /// Findings that belong to no step.
    pub findings: Vec<Finding>,
    /// What the input already had, in the functions that were followed.
    pub existing: Vec<Finding>,
    /// Why the pipeline stopped early. The steps before that stand.
    pub failure: Option<Error>,
    pub notes: Vec<String>,
    /// With a variable: what became of it, a sentence for each step.
    pub story: Vec<String>,
    pub is_provisional: bool,
}

impl<T> Blame<T> {
    /// Fails if it was to follow a `variable` that it never met.
    pub(super) fn about(self, variable: Option<&str>) -> Result<Blame<T>, Error> {
        match variable {
            Some(variable) if self.story.is_empty() => {
                Err(Error::Refused(format!("no record describes a variable called `{variable}`")))
            }
            _ => Ok(self),
        }
    }
}

impl Step {
    /// A unified diff whose lines count from the function's first.
    pub fn diff(&self, engine: &Engine, text: TextOptions) -> String {
        self.diff_by(&engine.name(), text)
    }

    /// The same, for an engine or a compiler of this name.
    pub fn diff_by(&self, engine: &str, text: TextOptions) -> String {
        let (name, pass) = (&self.function, &self.pass.name);
        let hunks = self.comparison.unified(&self.before, &self.after, text, 1);
        format!("--- @{name}\n+++ @{name} after {pass} ({engine})\n{hunks}")
    }
}
