//! The engines that run a pipeline. Each turns a module into a module; all else is shared.

mod builtin;
pub(crate) mod opt;
mod transformed;

use irlens_ir::{Module, Name, excerpt, nearest};
use irlens_llvm::opt::Pipeline;
use irlens_transforms::{Pipeline as BuiltinPipeline, PipelineError};
use irlens_verify::CheckOptions;
use serde::{Deserialize, Serialize};

pub use self::builtin::builtin_passes;
use self::opt::OptRunner;
pub use self::transformed::{FunctionReport, Purpose, Transformed};
use crate::{Cancel, Error, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Builtin,
    Opt,
}

/// An engine with the pipeline that it is to run.
#[derive(Clone)]
pub struct Engine {
    /// For `opt`, with the level of each pass.
    pipeline: Pipeline,
    runner: Runner,
    /// The release that must accept what the built-in passes write.
    pub(crate) check: CheckOptions,
}

#[derive(Clone)]
enum Runner {
    Builtin(BuiltinPipeline),
    Opt(OptRunner),
}

impl Engine {
    /// Without a `wanted` engine, a pipeline of built-in names runs built-in, and any other goes to
    /// `opt`. Finding that may start a child, so this is no call for the protocol thread.
    pub fn select(
        settings: &Settings,
        pipeline: &str,
        wanted: Option<EngineKind>,
    ) -> Result<Engine, Error> {
        let pipeline = Pipeline::parse(pipeline)?;
        let (opt, not_builtin) = match (builtin::pipeline(&pipeline), wanted) {
            (Ok(passes), None | Some(EngineKind::Builtin)) => {
                let check = settings.check_options();
                return Ok(Engine { pipeline, runner: Runner::Builtin(passes), check });
            }
            (Err(PipelineError::MissingPass), _) => return Err(PipelineError::MissingPass.into()),
            (_, Some(EngineKind::Opt)) => (settings.find_opt()?, None),
            (Err(error), None) if !pipeline.has_parameter("naive") => {
                let opt = settings.find_opt().map_err(|reason| {
                    Error::Refused(format!("{error}\nany other pass needs LLVM, but {reason}"))
                })?;
                (opt, Some(error))
            }
            (Err(error), _) => return Err(error.into()),
        };
        let pipeline = opt.resolve(pipeline)?;
        // What neither engine knows may be a slip for a built-in name.
        if let Some(error @ PipelineError::UnknownPass { name }) = &not_builtin
            && nearest(name, builtin_passes().iter().map(|pass| pass.name)).is_some()
            && pipeline.lacks_level_of(name)
        {
            return Err(Error::Refused(format!("{error}\n{} has no such pass either", opt.name())));
        }
        let runner = Runner::Opt(OptRunner::new(opt, settings));
        Ok(Engine { pipeline, runner, check: settings.check_options() })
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

    /// The data layout that `opt` is told to use in place of the file's.
    pub(crate) fn data_layout(&self) -> Option<String> {
        let runner = self.opt_runner()?;
        let mut words = runner.opt.arguments().iter().chain(&runner.options);
        let mut layout = None;
        while let Some(word) = words.next() {
            match word.trim_start_matches('-').strip_prefix("data-layout") {
                Some("") => layout = words.next().map(String::as_str),
                Some(rest) => layout = rest.strip_prefix('=').or(layout),
                None => {}
            }
        }
        layout.filter(|it| !it.is_empty()).map(str::to_owned)
    }

    /// The same engine with another pipeline.
    pub fn with_pipeline(&self, pipeline: Pipeline) -> Result<Engine, Error> {
        let (runner, pipeline) = match &self.runner {
            Runner::Builtin(_) => (Runner::Builtin(builtin::pipeline(&pipeline)?), pipeline),
            Runner::Opt(runner) => (self.runner.clone(), runner.opt.resolve(pipeline)?),
        };
        Ok(Engine { pipeline, runner, check: self.check })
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

    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Whether the pipeline can look beyond one function, and so always runs on the whole module.
    pub fn needs_whole_module(&self) -> bool {
        self.opt_runner().is_some_and(|runner| runner.needs_whole_module(&self.pipeline))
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
        let _stage =
            tracing::info_span!("engine", name = self.name(), pipeline = self.pipeline.as_str())
                .entered();
        let transformed = match &self.runner {
            Runner::Builtin(pipeline) => builtin::transform(module, pipeline, only, purpose),
            Runner::Opt(runner) => {
                runner.job(module, &self.pipeline, only, cancel).transform(purpose)?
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
