//! Running a pipeline over a module. It is cut into stages, each of which ends with a pass that
//! changes the module's metadata, so that the next starts from text that has been read again.

use irlens_ir::{Module, Name};

use crate::Pipeline;
use crate::outcome::{Options, Outcome};
use crate::registry::Action;
use crate::stage::Stage;

/// Runs `pipeline` on the function `only`, or on all.
pub fn run(module: &Module, pipeline: &Pipeline, only: Option<&Name>, options: Options) -> Outcome {
    let mut outcome = Outcome { base: module.clone(), edits: Vec::new(), reports: Vec::new() };
    let mut origins = Vec::new();
    let mut stages = pipeline
        .steps
        .split_inclusive(|step| !matches!(step.pass.action, Action::Edit(_)))
        .peekable();
    while let Some(steps) = stages.next() {
        if !outcome.edits.is_empty() {
            outcome.base = outcome.base.edited(&outcome.edits);
        }
        let stage = Stage {
            module: &outcome.base,
            steps,
            only,
            options,
            names_passes: pipeline.steps.len() > 1,
            origins: &origins,
            tracks_origins: options.explain && stages.peek().is_some(),
        };
        let reports;
        (outcome.edits, reports, origins) = stage.run();
        if outcome.reports.is_empty() {
            outcome.reports = reports;
            continue;
        }
        for (earlier, later) in outcome.reports.iter_mut().zip(reports) {
            earlier.notes.extend(later.notes);
            earlier.hazards.extend(later.hazards);
            earlier.declined = earlier.declined.take().or(later.declined);
        }
    }
    outcome
}
