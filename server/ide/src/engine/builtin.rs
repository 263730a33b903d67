//! The built-in engine.

use irlens_ir::{Code, Module, Name, Numbering};
use irlens_transforms::{Hazard, Options, PASSES, Pass, Pipeline, Report};

use super::{FunctionReport, Purpose, Transformed};
use crate::Finding;

pub fn builtin_passes() -> &'static [Pass] {
    PASSES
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
    Transformed {
        base: outcome.base,
        edits: outcome.edits,
        reports: outcome.reports.into_iter().map(report).collect(),
        is_provisional: false,
    }
}

fn report(report: Report) -> FunctionReport {
    let finding = |hazard: Hazard| Finding {
        function: Some(report.function.plain()),
        variable: Some(hazard.variable),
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
