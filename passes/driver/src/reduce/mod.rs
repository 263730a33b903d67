//! From a finding to a small test that shows it with the guilty pass alone.

mod crash;
mod lit;
mod options;

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use irlens_ir::{Code, Module, Name, Symbol};
use irlens_llvm::opt::{Pass, Pipeline};
use irlens_llvm::{OptInput, Portion, name_for_opt};
use irlens_reduce::{Subject, shrink};

pub use self::crash::reduce_crash;
pub use self::options::{ReduceOptions, Reduction};
use crate::compare::license;
use crate::{
    BlameOptions, Cancel, CompareOptions, Engine, Error, Finding, Step, blame, compare, preview,
    survey,
};

/// Which finding to reduce. Among those that match, a warning of the earliest pass is preferred,
/// and one about a line only if there is no other.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    pub function: Option<Name>,
    pub variable: Option<String>,
    pub code: Option<Code>,
    pub pass: Option<String>,
    /// In the document, from 1.
    pub line: Option<u32>,
}

/// A finding, with the module that the guilty pass was given.
struct Suspect {
    module: Arc<Module>,
    function: Name,
    /// `None` for a finding in the document itself.
    pass: Option<Pass>,
    finding: Finding,
}

/// Reduces a finding of the engine's pipeline, or without an engine one of the document itself.
/// If `opt` breaks down, and no finding in particular is wanted, it reduces that instead.
pub fn reduce(
    document: &Arc<Module>,
    engine: Option<&Engine>,
    wanted: &Wanted,
    options: &ReduceOptions<'_>,
) -> Result<Reduction, Error> {
    if let (Some(engine), Wanted { function, variable: None, code: None, pass: None, line: None }) =
        (engine, wanted)
        && let Some(reduction) = reduce_crash(document, engine, function.as_ref(), options)?
    {
        return Ok(reduction);
    }
    let suspect = match engine {
        Some(engine) => match find_by_blame(document, engine, wanted, options.cancel) {
            Ok(Some(suspect)) => Some(suspect),
            none => find_in_whole_pass(document, engine, wanted, options.cancel)
                .map_or(none, |it| Ok(Some(it)))?,
        },
        None => find_in_document(document, wanted),
    };
    let suspect = suspect.ok_or_else(|| {
        let source =
            engine.map_or("the file has".to_owned(), |it| format!("`{}` causes", it.pipeline()));
        Error::Refused(format!(
            "nothing to reduce: {source} no such finding about a function's debug info or behaviour"
        ))
    })?;
    let engines: Vec<Option<Engine>> = match engine.zip(suspect.pass.as_ref()) {
        Some((engine, pass)) => spellings(pass)
            .map(|it| engine.with_pipeline(Pipeline::parse(it)?).map(Some))
            .collect::<Result<_, _>>()?,
        None => vec![None],
    };
    let name = &suspect.function;
    for portion in
        [Portion::Callees(name), Portion::Function { name, whole_types: true }, Portion::Module]
    {
        let module = Module::parse(OptInput::new(&suspect.module, portion).text());
        for engine in &engines {
            if let Some(reduction) = suspect.shrink(&module, engine.as_ref(), options)? {
                return Ok(reduction);
            }
        }
    }
    let pass = suspect.pass.map_or_else(String::new, |pass| format!(" with `{}` alone", pass.name));
    let message = &suspect.finding.message;
    Err(Error::Refused(format!(
        "this finding does not come back{pass} in a module of its own: {message}"
    )))
}

/// The bare name reads best, but a finding may need the parameters that the pass had.
fn spellings(pass: &Pass) -> impl Iterator<Item = &str> {
    let bare = std::iter::once(pass.name.as_str())
        .filter(|name| !pass.pipelines.iter().any(|it| it == name));
    bare.chain(pass.pipelines.iter().map(String::as_str))
}

impl Wanted {
    /// The least is the best.
    fn rank(&self, finding: &Finding) -> (bool, (irlens_ir::Severity, bool)) {
        (self.code != Some(finding.code), finding.rank())
    }

    fn matches(&self, document: &Arc<Module>, finding: &Finding) -> bool {
        let line = || document.lines().line_of(finding.span.start) + 1;
        // A reduction keeps the module valid, so it cannot keep an error.
        finding.severity() != irlens_ir::Severity::Error
            && self.code.map_or(finding.code != Code::DbgRedundant, |code| {
                is_same_fault(code, finding.code)
            })
            && (self.variable.is_none() || self.variable == finding.variable)
            && (self.pass.is_none() || self.pass == finding.pass)
            && self.line.is_none_or(|wanted| wanted == line())
    }
}

fn find_in_document(document: &Arc<Module>, wanted: &Wanted) -> Option<Suspect> {
    let module = document.clone();
    let only =
        wanted.function.as_ref().and_then(|name| module.lookup(&Symbol::Global(name.clone())));
    let found = survey(&module, only, Default::default()).findings.into_iter();
    let found = found.filter(|it| it.function.is_some() && wanted.matches(document, it));
    let finding = found.min_by_key(Finding::severity)?;
    let function =
        crate::function_at(document, finding.span.start).ok()?.entity.global()?.name.clone();
    Some(Suspect { module, function, pass: None, finding })
}

/// Blame of one function does not see what the same pass did to a callee before inlining it.
fn find_in_whole_pass(
    document: &Arc<Module>,
    engine: &Engine,
    wanted: &Wanted,
    cancel: &Cancel,
) -> Option<Suspect> {
    let (function, name) = (wanted.function.clone()?, engine.pipeline().sole_pass()?.to_owned());
    let options = CompareOptions { cancel: cancel.clone(), ..Default::default() };
    let found = preview(document, engine, &function, &options).ok()?.comparison.findings;
    let found = found.into_iter().map(|it| Finding { pass: Some(name.clone()), ..it });
    let finding =
        found.filter(|it| wanted.matches(document, it)).min_by_key(|it| wanted.rank(it))?;
    let pass = Some(Pass { name, pipelines: vec![engine.pipeline().to_string()] });
    Some(Suspect { module: document.clone(), function, pass, finding })
}

fn find_by_blame(
    document: &Arc<Module>,
    engine: &Engine,
    wanted: &Wanted,
    cancel: &Cancel,
) -> Result<Option<Suspect>, Error> {
    // Blame of all functions is stopped at the first warning, which must not cancel the caller.
    let stops_early = wanted.function.is_none();
    let stop = if stops_early { Cancel::default() } else { cancel.clone() };
    // With the rank by which it is the best so far: its severity, its pass's turn, and its size.
    let best = Mutex::new((0, None::<(_, Suspect)>));
    let lock = || best.lock().unwrap_or_else(PoisonError::into_inner);
    let keep = |step: Step| {
        let found = step.comparison.findings.iter().filter(|it| wanted.matches(document, it));
        let Some(finding) = found.min_by_key(|it| wanted.rank(it)).cloned() else { return };
        let function = &step.comparison.before.function;
        let (turn, best) = &mut *lock();
        let rank = (wanted.rank(&finding), *turn, function.span.len(), finding.span);
        if best.as_ref().is_none_or(|best| rank < best.0) {
            let (module, function) = (step.before, function.name().clone());
            *best = Some((rank, Suspect { module, function, pass: Some(step.pass), finding }));
        }
    };
    let progress = |_| {
        let (turn, best) = &mut *lock();
        *turn += 1;
        let is_settled = |suspect: &Suspect| {
            let Finding { code, .. } = suspect.finding;
            let is_grave = suspect.finding.is_problem() && !code.is_of_lines();
            wanted.code.map_or(is_grave, |wanted| wanted == code)
        };
        if cancel.check().is_err()
            || (stops_early && best.as_ref().is_some_and(|it| is_settled(&it.1)))
        {
            stop.cancel();
        }
    };
    let compare = CompareOptions {
        variable: wanted.variable.clone(),
        cancel: stop.clone(),
        ..Default::default()
    };
    let options = BlameOptions { compare: &compare, progress: &progress };
    let outcome = blame(document, engine, wanted.function.as_ref(), options, keep);
    cancel.check()?;
    match lock().1.take() {
        Some((_, suspect)) => Ok(Some(suspect)),
        None => outcome?.failure.map_or(Ok(None), Err),
    }
}

impl Suspect {
    /// `None` if `module` does not show the finding.
    fn shrink(
        &self,
        module: &Module,
        engine: Option<&Engine>,
        options: &ReduceOptions<'_>,
    ) -> Result<Option<Reduction>, Error> {
        let start = Instant::now();
        // The finding of the last candidate accepted, and how many flaws that candidate has itself.
        let mut last: Option<(Finding, usize)> = None;
        let (mut is_cut_short, mut size) = (false, 0);
        // The test's own audit will not know that a pass looked at one function, and may run a
        // callee. Once a candidate shows the finding to such an audit, all that follow must.
        let mut stands_alone = false;
        let mut judge = |subject: &Subject| {
            is_cut_short = last.is_some() && start.elapsed() > options.time_limit;
            if is_cut_short || options.cancel.check().is_err() {
                return ControlFlow::Break(());
            }
            // A pass is not to blame for what it makes of debug info that a cut has broken.
            let own = survey(&subject.module, None, Default::default()).findings;
            let flaws = own.iter().filter(|it| it.is_problem()).count();
            let cause = last.as_ref().map_or(&self.finding, |last| &last.0).cause.clone();
            // At first any cause will do: a slice may show the finding on another path.
            let same_among = |found: Vec<Finding>| {
                let is_same = |it: &Finding| {
                    is_like(it, &self.finding) && (last.is_none() || it.cause == cause)
                };
                found.into_iter().filter(is_same).min_by_key(|it| it.cause != cause)
            };
            let same = match engine {
                _ if last.as_ref().is_some_and(|last| flaws > last.1) => None,
                Some(engine) => {
                    let Subject { module, function, .. } = subject;
                    let (sought, cancel) = (&self.finding, options.cancel);
                    let audit = |knows_pass: bool| {
                        let found = findings(module, function, engine, sought, knows_pass, cancel);
                        same_among(found.unwrap_or_default())
                    };
                    let alone = audit(false);
                    stands_alone |= alone.is_some();
                    alone.or_else(|| (!stands_alone).then(|| audit(true))?)
                }
                None => same_among(own),
            };
            let is_accepted = same.is_some();
            if let Some(finding) = same {
                (last, size) = (Some((finding, flaws)), subject.instruction_count());
            }
            (options.progress)(size);
            ControlFlow::Continue(is_accepted)
        };
        let function = name_for_opt(&self.function);
        let smallest = shrink(module, &function, self.finding.variable.as_deref(), &mut judge);
        options.cancel.check()?;
        Ok(smallest.zip(last).map(|(subject, (finding, _))| Reduction {
            test: lit::test(engine, &finding, &subject.function, &subject.text),
            is_cut_short,
        }))
    }
}

/// What the engine's pipeline does to `function` of a module that has no `optnone`.
fn findings(
    module: &Module,
    function: &Name,
    engine: &Engine,
    sought: &Finding,
    knows_pass: bool,
    cancel: &Cancel,
) -> Result<Vec<Finding>, Error> {
    let variable = sought.variable.clone();
    let options = CompareOptions { variable, cancel: cancel.clone(), ..Default::default() };
    match engine.opt_runner().filter(|_| sought.code != Code::DbgVariance) {
        // One child, where a preview has three.
        Some(runner) => {
            let job = runner.job(module, engine.pipeline(), None, cancel);
            let after = Module::parse(job.run(job.input.text(), engine.pipeline(), false)?.module);
            let is_interprocedural = !knows_pass || engine.pipeline().is_interprocedural();
            let license = license(is_interprocedural, |fact| engine.pipeline().may(fact));
            let options = CompareOptions { license, data_layout: engine.data_layout(), ..options };
            Ok(compare(module, &after, function, &options)?.findings)
        }
        None => {
            let document = Arc::new(module.clone());
            Ok(preview(&document, engine, function, &options)?.comparison.findings)
        }
    }
}

impl Step {
    /// A test of `finding` that is not shrunk: the function and its nearest callees, as this step's
    /// pass was given them. An interprocedural pass gets the whole module if it needs that.
    pub fn test(&self, engine: &Engine, finding: &Finding) -> Result<String, Error> {
        let function = self.comparison.before.function.name();
        let (name, cancel) = (name_for_opt(function), Cancel::default());
        let mut input = OptInput::new(&self.before, Portion::Callees(function));
        let engines =
            self.pass.pipelines.iter().map(|it| engine.with_pipeline(Pipeline::parse(it)?));
        let engines: Vec<Engine> = engines.collect::<Result<_, _>>()?;
        // A pass that the pipeline has with several sets of parameters must be tried with each.
        let shows_it = |engine: &&Engine| {
            let found =
                findings(&Module::parse(input.text()), &name, engine, finding, true, &cancel);
            found.is_ok_and(|found| found.iter().any(|it| is_like(it, finding)))
        };
        let (last, others) = engines.split_last().unwrap_or((engine, &[]));
        let shown = others.iter().find(shows_it);
        if shown.is_none() && last.pipeline().is_interprocedural() && !shows_it(&last) {
            input = OptInput::new(&self.before, Portion::Module);
        }
        Ok(lit::test(Some(shown.unwrap_or(last)), finding, &name, input.text()))
    }
}

fn is_like(one: &Finding, other: &Finding) -> bool {
    is_same_fault(one.code, other.code) && one.variable == other.variable
}

/// Whether a wrong value is also one that the variable has at another time depends on the inputs.
fn is_same_fault(one: Code, other: Code) -> bool {
    let is_of_value = |code: Code| matches!(code, Code::DbgOrder | Code::DbgWrongValue);
    one == other || (is_of_value(one) && is_of_value(other))
}
