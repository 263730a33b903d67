//! Blame of a function together with the callees that are inlined into it. The inliner only copies
//! what an earlier pass did to a callee, so the function's own steps never show that.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use irlens_ir::{FieldName, Function, Module, Name};
use irlens_llvm::opt::{Fact, Order};

use super::tracker::{Tracker, Version};
use super::{Blame, BlameOptions, Step, follow};
use crate::engine::opt::printed_function;
use crate::{Engine, Error};

/// Like [`super::blame`] of `function`. Ahead of its steps are those of its inlined callees.
pub fn blame_with_inlined<T: Send>(
    document: &Arc<Module>,
    engine: &Engine,
    function: &Name,
    options: BlameOptions<'_>,
    keep: impl Fn(Step) -> T + Sync,
) -> Result<Blame<T>, Error> {
    let found = Mutex::new(BTreeSet::new());
    let watch = |step: &Step| {
        if Fact::Inlines.holds_for(&step.pass.name) {
            let names = inlined_into(&step.after, &step.comparison.after.function);
            found.lock().expect("no holder panics").extend(names);
        }
    };
    let progress = |share: f32| (options.progress)(share / 2.0);
    let first = BlameOptions { progress: &progress, ..options };
    let mut blame = follow(document, engine, Some(function), first, &watch, &keep)?;
    let mut callees = found.into_inner().expect("no holder panics");
    callees.retain(|name| name != function && document.function_definition(name).is_some());
    if !callees.is_empty() && blame.failure.is_none() {
        let mut theirs = of_callees(document, engine, function, &callees, options, &keep)?;
        theirs.steps.append(&mut blame.steps);
        theirs.story.append(&mut blame.story);
        (blame.steps, blame.story, blame.failure) = (theirs.steps, theirs.story, theirs.failure);
        blame.functions.extend(theirs.functions);
        blame.existing.extend(theirs.existing);
        blame.notes.extend(theirs.notes);
    }
    blame.about(options.compare.variable.as_deref())
}

fn of_callees<T: Send>(
    document: &Arc<Module>,
    engine: &Engine,
    caller: &Name,
    callees: &BTreeSet<Name>,
    options: BlameOptions<'_>,
    keep: &(dyn Fn(Step) -> T + Sync),
) -> Result<Blame<T>, Error> {
    let cancel = &options.compare.cancel;
    let runner = engine.opt_runner().expect("only LLVM inlines");
    let job = runner.job(document, engine.pipeline(), Some(caller), cancel);
    let compare = super::compare_options(engine, true, options.compare);
    let mut names: Vec<Name> = callees.iter().cloned().collect();
    let mut tracker = Tracker::new(document, Some(&names), &compare, &|_| {}, keep);
    names.push(caller.clone());

    // What happens to a callee after the caller has taken the last of them in is not the caller's.
    let (mut waiting, mut steps_in_time, mut failure) = (callees.clone(), None, None);
    let order = job.trace_of(&names, false, &mut |snapshot| {
        let module = Arc::new(Module::parse(snapshot.module));
        if snapshot.pass.is_some_and(|pass| Fact::Inlines.holds_for(&pass.name))
            && let Some(function) =
                printed_function(&module, caller).and_then(|it| module.lower(it))
        {
            waiting = &waiting - &inlined_into(&module, &function);
        }
        if waiting.is_empty() {
            steps_in_time.get_or_insert(tracker.blame.steps.len());
        }
        let version = Version { module, is_printed: true, reports: Vec::new() };
        failure = tracker.advance(snapshot.pass, version).err();
        (options.progress)(0.5 + snapshot.progress / 2.0);
        if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    cancel.check()?;
    let order = failure.map_or(order, Err);
    let is_real = matches!(order, Ok(Order::Real));
    let mut blame = tracker.finish(order.err());
    if let Some(count) = steps_in_time.filter(|_| is_real) {
        blame.steps.truncate(count);
    }
    let caveat =
        if is_real { "" } else { ", pass by pass, so their steps may differ from the real run's" };
    blame.notes = vec![match callees.len() {
        1 => format!("the function that is inlined into `@{caller}` was followed too{caveat}"),
        count => format!(
            "the {count} functions that are inlined into `@{caller}` were followed too{caveat}"
        ),
    }];
    Ok(blame)
}

/// The symbols of the functions whose code the debug info places in `function`.
pub(super) fn inlined_into(module: &Module, function: &Function) -> BTreeSet<Name> {
    let calls =
        function.all_entries().flat_map(|id| module.inline_chain(&function[id].debug_location));
    let symbols = calls.filter_map(|call| {
        let node = module.node(module.subprogram_of(call.scope)?)?;
        node.get(FieldName::LinkageName).as_str().or(node.get(FieldName::Name).as_str())
    });
    symbols.map(Name::from).collect()
}
