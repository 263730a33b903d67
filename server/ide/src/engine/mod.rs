//! The engines that run a pipeline. Each turns a module into a module; all else is shared.

mod builtin;

use irlens_ir::{Edit, Module, Name};
use irlens_transforms::Pipeline;
use serde::{Deserialize, Serialize};

pub use self::builtin::builtin_passes;
use crate::{Cancel, Error, Finding, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Builtin,
    Opt,
}

/// An engine with the pipeline that it is to run.
#[derive(Clone)]
pub struct Engine {
    pipeline: String,
    runner: Runner,
}

#[derive(Clone)]
enum Runner {
    Builtin(Pipeline),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Explain everything, and keep numbered values as they are so that the diff is quiet.
    Preview,
    /// Explain nothing, and number values so that the file's own LLVM reads them.
    Apply,
}

/// What a pipeline made of a module: `base` with `edits`.
pub struct Transformed {
    pub base: Module,
    pub edits: Vec<Edit>,
    pub reports: Vec<FunctionReport>,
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

impl Engine {
    /// Without a `wanted` engine, a pipeline of built-in names runs built-in.
    pub fn select(
        _settings: &Settings,
        pipeline: &str,
        _wanted: Option<EngineKind>,
    ) -> Result<Engine, Error> {
        let parsed =
            Pipeline::parse(pipeline).map_err(|error| Error::Refused(error.to_string()))?;
        Ok(Engine { pipeline: pipeline.to_owned(), runner: Runner::Builtin(parsed) })
    }

    pub fn kind(&self) -> EngineKind {
        match self.runner {
            Runner::Builtin(_) => EngineKind::Builtin,
        }
    }

    /// How results name the engine.
    pub fn name(&self) -> String {
        match self.runner {
            Runner::Builtin(_) => "built-in".to_owned(),
        }
    }

    pub fn pipeline(&self) -> &str {
        &self.pipeline
    }

    /// Runs the pipeline on every function, or `only` one. Fails if it could run on none.
    pub fn transform(
        &self,
        module: &Module,
        only: Option<&Name>,
        purpose: Purpose,
        cancel: &Cancel,
    ) -> Result<Transformed, Error> {
        if let Some(foreign) = crate::foreign::finding(module) {
            return Err(Error::Refused(foreign.message));
        }
        let transformed = match &self.runner {
            Runner::Builtin(pipeline) => builtin::transform(module, pipeline, only, purpose),
        };
        cancel.check()?;
        match transformed.reports.first() {
            Some(first) if transformed.declined().count() == transformed.reports.len() => {
                Err(Error::Refused(first.refusal().unwrap_or_default()))
            }
            _ => Ok(transformed),
        }
    }
}

impl Transformed {
    pub fn module(&self) -> Module {
        self.base.edited(&self.edits)
    }

    /// A sentence for each function that the pipeline could not run on.
    pub fn declined(&self) -> impl Iterator<Item = String> {
        self.reports.iter().filter_map(FunctionReport::refusal)
    }
}

impl FunctionReport {
    fn refusal(&self) -> Option<String> {
        self.declined.as_ref().map(|reason| format!("declined `@{}`: {reason}", self.function))
    }
}
