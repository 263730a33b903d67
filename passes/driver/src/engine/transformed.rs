//! What an engine is asked for, and what it gives back.

use irlens_ir::{Edit, Module, Name};

use crate::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Explain everything, and keep numbered values as they are so that the diff is quiet.
    Preview,
    /// Explain nothing, and number values so that the file's own LLVM reads them.
    Apply,
}

/// What a pipeline made of the module `base`.
pub struct Transformed {
    pub base: Module,
    pub edits: Vec<Edit>,
    pub reports: Vec<FunctionReport>,
    /// It is only a likeness of the real result, and must not be applied.
    pub is_provisional: bool,
}

/// What an engine has to say about one function.
#[derive(Clone, Debug)]
pub struct FunctionReport {
    pub function: Name,
    pub notes: Vec<String>,
    /// Placed in the module that the engine was given.
    pub findings: Vec<Finding>,
    /// Why the pipeline could not run on it.
    pub declined: Option<String>,
}

impl Transformed {
    pub fn module(&self) -> Module {
        self.base.edited(&self.edits)
    }

    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.reports.iter().flat_map(|report| &report.notes)
    }

    /// A sentence for each function that the pipeline could not run on.
    pub fn declined(&self) -> impl Iterator<Item = String> {
        self.reports.iter().filter_map(FunctionReport::refusal)
    }
}

impl FunctionReport {
    pub(super) fn refusal(&self) -> Option<String> {
        self.declined.as_ref().map(|reason| format!("declined `@{}`: {reason}", self.function))
    }
}
