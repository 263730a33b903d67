//! The engines that run a pipeline. Each turns a module into a module; all else is shared.

mod builtin;
pub(crate) mod opt;

use irlens_ir::{Edit, Module, Name, excerpt, nearest};
use irlens_transforms::{Pipeline, PipelineError};
use irlens_verify::CheckOptions;
use serde::{Deserialize, Serialize};

pub use self::builtin::builtin_passes;
use self::opt::OptRunner;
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
    /// The release that must accept what the built-in passes write.
    pub(crate) check: CheckOptions,
}

#[derive(Clone)]
enum Runner {
    Builtin(Pipeline),
    Opt(OptRunner),
}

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

impl Engine {
    /// Without a `wanted` engine, a pipeline of built-in names runs built-in, and any other goes to
    /// `opt`. Finding that may start a child, so this is no call for the protocol thread.
    pub fn select(
        settings: &Settings,
        pipeline: &str,
        wanted: Option<EngineKind>,
    ) -> Result<Engine, Error> {
        let runner = match (Pipeline::parse(pipeline), wanted) {
            (Ok(parsed), None | Some(EngineKind::Builtin)) => Runner::Builtin(parsed),
            (Err(error), Some(EngineKind::Builtin)) => {
                return Err(Error::Refused(error.to_string()));
            }
            (Err(error), _) if pipeline.trim().is_empty() => {
                return Err(Error::Refused(error.to_string()));
            }
            (Err(error), None) if pipeline.contains("<naive") => {
                return Err(Error::Refused(error.to_string()));
            }
            (Err(error), None) => {
                let opt = settings.find_opt().map_err(|reason| {
                    Error::Refused(format!("{error}\nany other pass needs LLVM, but {reason}"))
                })?;
                // What neither engine knows may be a slip for a built-in name.
                if let PipelineError::UnknownPass { name } = &error
                    && nearest(name, builtin_passes().iter().map(|pass| pass.name)).is_some()
                    && !opt.has_pass(name)?
                {
                    return Err(Error::Refused(format!(
                        "{error}\n{} has no such pass either",
                        opt.name()
                    )));
                }
                Runner::Opt(OptRunner::new(opt, settings))
            }
            (_, Some(EngineKind::Opt)) => {
                Runner::Opt(OptRunner::new(settings.find_opt()?, settings))
            }
        };
        Ok(Engine { pipeline: pipeline.to_owned(), runner, check: settings.check_options() })
    }

    /// Names the input, for `opt`'s messages and the command that reproduces a failure.
    pub fn for_file(mut self, file: &str) -> Engine {
        if let Runner::Opt(runner) = &mut self.runner {
            runner.file = if file == "<stdin>" { "-" } else { file }.to_owned();
        }
        self
    }

    /// Lets the engine answer early with a provisional result.
    pub fn quick(mut self, is_quick: bool) -> Engine {
        if let Runner::Opt(runner) = &mut self.runner {
            runner.is_quick = is_quick;
        }
        self
    }

    /// Adds the options of a RUN line. Any that a RUN line could not give is refused.
    pub fn with_options(mut self, options: &[String]) -> Result<Engine, Error> {
        if let Some(option) = options.iter().find(|option| !irlens_llvm::opt::is_allowed(option)) {
            let option = excerpt(option);
            return Err(Error::Refused(format!("`{option}` can only be given in `optArguments`")));
        }
        if let Runner::Opt(runner) = &mut self.runner {
            runner.options = options.to_vec();
        }
        Ok(self)
    }

    /// The same engine with another pipeline.
    pub fn with_pipeline(&self, pipeline: &str) -> Result<Engine, Error> {
        let runner = match &self.runner {
            Runner::Builtin(_) => Runner::Builtin(
                Pipeline::parse(pipeline).map_err(|error| Error::Refused(error.to_string()))?,
            ),
            Runner::Opt(runner) => Runner::Opt(runner.clone()),
        };
        Ok(Engine { pipeline: pipeline.to_owned(), runner, check: self.check })
    }

    pub fn kind(&self) -> EngineKind {
        match self.runner {
            Runner::Builtin(_) => EngineKind::Builtin,
            Runner::Opt(_) => EngineKind::Opt,
        }
    }

    /// How results name the engine.
    pub fn name(&self) -> String {
        match &self.runner {
            Runner::Builtin(_) => "built-in".to_owned(),
            Runner::Opt(runner) => runner.opt.name(),
        }
    }

    pub(crate) fn opt_runner(&self) -> Option<&OptRunner> {
        if let Runner::Opt(runner) = &self.runner { Some(runner) } else { None }
    }

    pub fn pipeline(&self) -> &str {
        &self.pipeline
    }

    /// The name of the pipeline's only pass, without adaptors and parameters, if it has just one.
    pub fn sole_pass(&self) -> Option<&str> {
        let innermost = self.pipeline.trim().trim_end_matches(')').rsplit('(').next()?.trim();
        let name = innermost.split('<').next()?;
        // `default<O2>` and its like say nothing without their level.
        let is_alias = name == "default" || name.contains("lto");
        (!self.pipeline.contains(',') && !is_alias).then_some(name)
    }

    /// Whether the pipeline can look beyond one function, and so always runs on the whole module.
    pub fn needs_whole_module(&self, cancel: &Cancel) -> Result<bool, Error> {
        self.opt_runner().map_or(Ok(false), |it| it.needs_whole_module(&self.pipeline, cancel))
    }

    /// Runs the pipeline on every function, or `only` one unless it [needs the whole
    /// module](Self::needs_whole_module). Fails if it could run on none.
    pub fn transform(
        &self,
        module: &Module,
        only: Option<&Name>,
        purpose: Purpose,
        cancel: &Cancel,
    ) -> Result<Transformed, Error> {
        if let Some(foreign) = crate::foreign_format(module) {
            return Err(Error::Refused(foreign.message.to_string()));
        }
        let transformed = match &self.runner {
            Runner::Builtin(pipeline) => builtin::transform(module, pipeline, only, purpose),
            Runner::Opt(runner) => {
                runner.job(module, &self.pipeline, only, cancel)?.transform(purpose)?
            }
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

    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.reports.iter().flat_map(|report| &report.notes)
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
