//! The built-in engine.

use irlens_ir::{Code, Module, Name, Numbering};
use irlens_transforms::{Hazard, Options, PASSES, Pass, Pipeline, PipelineError, Report};

use super::{FunctionReport, Purpose, Transformed};
use crate::{Error, Finding, diff};

pub fn builtin_passes() -> &'static [Pass] {
    PASSES
}

/// `tree` in built-in passes, if it has no others.
pub(super) fn pipeline(tree: &irlens_llvm::opt::Pipeline) -> Result<Pipeline, PipelineError> {
    Pipeline::of(tree.parts().map(|part| part.to_string()))
}

impl From<PipelineError> for Error {
    fn from(error: PipelineError) -> Error {
        Error::Refused(error.to_string())
    }
}

pub(super) fn transform(
    module: &Module,
    pipeline: &Pipeline,
    only: Option<&Name>,
    purpose: Purpose,
) -> Transformed {
    let options = match purpose {
        Purpose::Preview => Options { numbering: Numbering::Keep, explain: true },
        Purpose::Apply => Options { numbering: Numbering::Portable, explain: false },
    };
    let outcome = irlens_transforms::run(module, pipeline, only, options);
    let is_of_input = outcome.base.len() == module.len()
        && outcome.base.segment_ids().iter().all(|&id| outcome.base.shares_segment(module, id));
    let edits = match is_of_input {
        true => outcome.edits,
        false => diff::segment_edits(module, &outcome.base.edited(&outcome.edits)),
    };
    Transformed {
        base: module.clone(),
        edits,
        reports: outcome.reports.into_iter().map(report).collect(),
        is_provisional: false,
    }
}

fn report(report: Report) -> FunctionReport {
    let finding = |hazard: Hazard| Finding {
        function: Some(report.function.plain()),
        variable: hazard.variable,
        pass: Some(hazard.pass.to_owned()),
        ..Finding::new(Code::DbgHazard, hazard.span, hazard.message)
    };
    let findings = report.hazards.into_iter().map(finding).collect();
    FunctionReport {
        function: report.function,
        notes: report.notes,
        findings,
        declined: report.declined,
    }
}
