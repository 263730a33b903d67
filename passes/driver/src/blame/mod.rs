//! Blame: an audit after every pass of a pipeline, so that each finding names the pass behind it.

mod story;
mod tracker;
mod variance;

use std::ops::ControlFlow;
use std::sync::Arc;

use irlens_ir::{Module, Name};
use irlens_llvm::opt::{Order, Pass};

use self::tracker::{Tracker, Version};
use crate::engine::opt::Job;
use crate::{CompareOptions, Comparison, Engine, Error, Finding, Purpose, TextOptions};

#[derive(Clone, Copy)]
pub struct BlameOptions<'a> {
    /// With a variable, only the steps that touch it are given.
    pub compare: &'a CompareOptions,
    /// Called after each pass with an estimate from 0 to 1.
    pub progress: &'a (dyn Fn(f32) + Sync),
}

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
    /// The functions that were followed, with the first reason why a step could not be checked.
    pub functions: Vec<(Name, Option<String>)>,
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

impl Step {
    /// A unified diff whose lines count from the function's first.
    pub fn diff(&self, engine: &Engine, text: TextOptions) -> String {
        let (name, pass, engine) = (&self.function, &self.pass.name, engine.name());
        let hunks = self.comparison.unified(&self.before, &self.after, text, 1);
        format!("--- @{name}\n+++ @{name} after {pass} ({engine})\n{hunks}")
    }
}

/// Follows every function, or `only` one, through the pipeline. A step is large, so each is handed
/// to `keep` as soon as it is made, on any thread.
pub fn blame<T: Send>(
    document: &Arc<Module>,
    engine: &Engine,
    only: Option<&Name>,
    options: BlameOptions<'_>,
    keep: impl Fn(Step) -> T + Sync,
) -> Result<Blame<T>, Error> {
    if let Some(foreign) = crate::foreign_format(document) {
        return Err(Error::Refused(foreign.message.to_string()));
    }
    let cancel = &options.compare.cancel;
    let runner = engine.opt_runner();
    let job = runner.map(|it| it.job(document, engine.pipeline(), only, cancel)).transpose()?;
    // An audit that entered a stand-in for a callee would end there, and miss all that follows.
    let is_within_function = job.as_ref().is_some_and(|job| job.is_function_slice);
    let compare = CompareOptions { is_within_function, ..options.compare.clone() };
    let mut tracker = Tracker::new(document, only, &compare, &keep);
    let result = match &job {
        Some(job) => through_opt(job, &mut tracker, options),
        None => through_builtin(document, engine, only, &mut tracker, options),
    };
    cancel.check()?;
    match result {
        Err(error) if !tracker.has_started() => Err(error),
        result => Ok(Blame { failure: result.err(), ..tracker.finish()? }),
    }
}

fn through_opt<T: Send>(
    job: &Job<'_>,
    tracker: &mut Tracker<'_, T>,
    options: BlameOptions<'_>,
) -> Result<(), Error> {
    tracker.blame.is_provisional = job.is_provisional;
    tracker.blame.notes.extend(job.provisional_note());
    let notes: Vec<String> = job.functions().into_iter().flat_map(|it| job.notes_on(it)).collect();
    // Every function of `clang -O0` is `optnone`, and one note says it.
    tracker.blame.notes.extend(notes.into_iter().take(2));
    for (function, finding) in variance::findings(job)? {
        tracker.expect(function, finding);
    }

    let mut failure = None;
    let order = job.trace(false, &mut |snapshot| {
        let module = Arc::new(Module::parse(snapshot.module));
        let version = Version { module, is_printed: true, reports: Vec::new() };
        failure = tracker.advance(snapshot.pass, version).err();
        (options.progress)(snapshot.progress);
        if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if failure.map_or(order, Err)? == Order::PassByPass {
        let note = "to keep the cost down, each pass ran on all functions before the next, where \
                    the real run takes turns; every step is that pass's own work, but the steps \
                    may differ from the real run's, which blame of one function follows";
        tracker.blame.notes.push(note.to_owned());
    }
    Ok(())
}

fn through_builtin<T: Send>(
    document: &Arc<Module>,
    engine: &Engine,
    only: Option<&Name>,
    tracker: &mut Tracker<'_, T>,
    options: BlameOptions<'_>,
) -> Result<(), Error> {
    let mut module = document.clone();
    let passes: Vec<&str> = engine.pipeline().split(',').map(str::trim).collect();
    for (index, &spelling) in passes.iter().enumerate() {
        let engine = engine.with_pipeline(spelling)?;
        let transformed =
            engine.transform(&module, only, Purpose::Preview, &options.compare.cancel)?;
        let after = Arc::new(transformed.module());
        if index == 0 {
            tracker.advance(None, Version { module, is_printed: false, reports: Vec::new() })?;
        }
        module = after;
        let name = engine.sole_pass().unwrap_or(spelling).to_owned();
        let pass = Pass { name, pipelines: vec![spelling.to_owned()] };
        let reports = transformed.reports;
        tracker
            .advance(Some(&pass), Version { module: module.clone(), is_printed: false, reports })?;
        (options.progress)((index + 1) as f32 / passes.len() as f32);
    }
    Ok(())
}
