//! Pipelines: `mem2reg,loop-rotate<naive>`.

use std::fmt::{self, Display};

use irlens_ir::{did_you_mean, excerpt};

use crate::editor::Naive;
use crate::{PASSES, Pass};

#[derive(Clone, Debug)]
pub struct Pipeline {
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub pass: &'static Pass,
    pub naive: Option<Naive>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PipelineError {
    #[error("unknown pass `{}`{}", excerpt(name), did_you_mean(name, PASSES.iter().map(|pass| pass.name)))]
    UnknownPass { name: String },
    #[error("`{pass}` takes no parameter but `<naive>`, found `<{}`", excerpt(parameter))]
    UnknownParameter { pass: &'static str, parameter: String },
    #[error("`{pass}` has no `<naive>` form")]
    NoNaive { pass: &'static str },
    #[error("expected the name of a pass, such as `mem2reg`")]
    MissingPass,
}

impl Pipeline {
    pub fn parse(text: &str) -> Result<Pipeline, PipelineError> {
        Pipeline::of(text.split(','))
    }

    /// Takes each pass with its parameter, as in `mem2reg<naive>`.
    pub fn of(passes: impl Iterator<Item = impl AsRef<str>>) -> Result<Pipeline, PipelineError> {
        let steps: Vec<Step> =
            passes.map(|it| parse_step(it.as_ref())).collect::<Result<_, _>>()?;
        if steps.is_empty() { Err(PipelineError::MissingPass) } else { Ok(Pipeline { steps }) }
    }

    pub fn passes(&self) -> impl Iterator<Item = &'static Pass> {
        self.steps.iter().map(|step| step.pass)
    }
}

fn parse_step(text: &str) -> Result<Step, PipelineError> {
    let text = text.trim();
    let (name, parameter) =
        text.split_once('<').map_or((text, None), |(name, rest)| (name, Some(rest)));
    if name.is_empty() {
        return Err(PipelineError::MissingPass);
    }
    let pass = Pass::named(name).ok_or_else(|| PipelineError::UnknownPass { name: name.into() })?;
    let naive = match parameter {
        None => None,
        Some("naive>") => Some(pass.naive.ok_or(PipelineError::NoNaive { pass: pass.name })?),
        Some(other) => {
            return Err(PipelineError::UnknownParameter {
                pass: pass.name,
                parameter: other.into(),
            });
        }
    };
    Ok(Step { pass, naive })
}

impl Display for Pipeline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().enumerate().try_for_each(|(index, step)| {
            let separator = if index == 0 { "" } else { "," };
            write!(out, "{separator}{}{}", step.pass.name, step.naive.map_or("", |_| "<naive>"))
        })
    }
}
