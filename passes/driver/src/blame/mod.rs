//! Blame: an audit after every pass of a pipeline, so that each finding names the pass behind it.

mod compiled;
mod inlined;
mod logged;
mod step;
mod story;
mod tracker;
mod variance;

use std::ops::ControlFlow;
use std::sync::Arc;

use irlens_ir::{Module, Name};
use irlens_llvm::opt::{Order, Pass};

pub use self::compiled::Compiled;
pub use self::inlined::blame_with_inlined;
pub use self::logged::blame_log;
pub use self::step::{Blame, Step};
use self::tracker::{Tracker, Version};
use crate::License;
use crate::engine::opt::Job;
use crate::{CompareOptions, Engine, Error, Purpose};

#[derive(Clone, Copy)]
pub struct BlameOptions<'a> {
    /// With a variable, only the steps that touch it are given.
    pub compare: &'a CompareOptions,
    /// Called after each pass with an estimate from 0 to 1.
    pub progress: &'a (dyn Fn(f32) + Sync),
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
    follow(document, engine, only, options, &|_| {}, &keep)?
        .about(options.compare.variable.as_deref())
}

/// `watch` sees every step, and `keep` those that are asked for.
fn follow<T: Send>(
    document: &Arc<Module>,
    engine: &Engine,
    only: Option<&Name>,
    options: BlameOptions<'_>,
    watch: &(dyn Fn(&Step) + Sync),
    keep: &(dyn Fn(Step) -> T + Sync),
) -> Result<Blame<T>, Error> {
    if let Some(foreign) = crate::foreign_format(document) {
        return Err(Error::Refused(foreign.message.to_string()));
    }
    let cancel = &options.compare.cancel;
    let runner = engine.opt_runner();
    let job = runner.map(|it| it.job(document, engine.pipeline(), only, cancel));
    // An audit that entered a stand-in for a callee would end there, and miss all that follows.
    let is_interprocedural = job.as_ref().is_some_and(|job| !job.is_function_slice);
    let compare = compare_options(engine, is_interprocedural, options.compare);
    let mut tracker = Tracker::new(document, only.map(std::slice::from_ref), &compare, watch, keep);
    let result = match &job {
        Some(job) => through_opt(job, &mut tracker, options),
        None => through_builtin(document, engine, only, &mut tracker, options),
    };
    cancel.check()?;
    match result {
        Err(error) if !tracker.has_started() => Err(error),
        result => Ok(tracker.finish(result.err())),
    }
}

fn compare_options(
    engine: &Engine,
    is_interprocedural: bool,
    asked: &CompareOptions,
) -> CompareOptions {
    CompareOptions {
        license: License { is_interprocedural, ..License::default() },
        data_layout: engine.data_layout(),
        is_read_by_opt: engine.kind() == crate::EngineKind::Opt,
        ..asked.clone()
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
    let count = engine.pipeline().parts().len();
    for (index, part) in engine.pipeline().parts().enumerate() {
        let name = part.sole_pass().unwrap_or(part.as_str()).to_owned();
        let pass = Pass { name, pipelines: vec![part.to_string()] };
        let engine = engine.with_pipeline(part)?;
        let transformed =
            engine.transform(&module, only, Purpose::Preview, &options.compare.cancel)?;
        let after = Arc::new(transformed.module());
        if index == 0 {
            tracker.advance(None, Version { module, is_printed: false, reports: Vec::new() })?;
        }
        module = after;
        let reports = transformed.reports;
        tracker
            .advance(Some(&pass), Version { module: module.clone(), is_printed: false, reports })?;
        (options.progress)((index + 1) as f32 / count as f32);
    }
    Ok(())
}
