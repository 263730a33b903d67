//! From a run of `opt` that crashes, hangs or leaves invalid IR, to a small test that does the same.
//!
//! The first run names the pass and the function, so the usual case is cut down to those two at
//! once. Each further step is tried only if the cheaper one before it does not bring the crash back.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use irlens_ir::{Module, Name, unescape};
use irlens_llvm::opt::{Crash, FailureKind, Opt, Pipeline, Request};
use irlens_llvm::{OptInput, Portion};
use irlens_reduce::{Subject, shrink};

use super::lit;
use super::options::{ReduceOptions, Reduction};
use crate::{Engine, Error};

/// Stops at the pass that leaves invalid IR, where the last verifier would not say which it was.
const VERIFY_EACH: &str = "-verify-each";
/// While a hang is shrunk, a pass that takes this long, and more for a large module, has hung.
const PATIENCE: Duration = Duration::from_millis(250);
const PATIENCE_PER_MEBIBYTE: Duration = Duration::from_secs(2);

/// `None` if the pipeline, run as for a preview of `only`, does not break down.
pub fn reduce_crash(
    document: &Module,
    engine: &Engine,
    only: Option<&Name>,
    options: &ReduceOptions<'_>,
) -> Result<Option<Reduction>, Error> {
    let Some(runner) = engine.opt_runner() else { return Ok(None) };
    let job = runner.job(document, engine.pipeline(), only, options.cancel);
    let (opt, module, pipeline) = (&*runner.opt, job.input.text(), engine.pipeline());
    let cancel = options.cancel.flag();
    let mut request =
        Request { module, pipeline, options: &runner.options, file: &runner.file, cancel };
    let mut crash = match opt.crash(&request, None) {
        Ok(Some(crash)) => crash,
        Err(mut failure) if failure.kind == FailureKind::TimedOut => {
            failure.message += ", but no one pass hung; give it more time";
            return Err(failure.into());
        }
        // The job that comes next reports any other failure, in the lines of the document.
        _ => return options.cancel.check().map(|()| None),
    };
    let verifying = [&runner.options[..], &[VERIFY_EACH.to_owned()]].concat();
    if crash.failure.kind == FailureKind::LeftInvalidIr
        && !runner.options.iter().any(|it| it.ends_with(VERIFY_EACH))
        && let Ok(Some(sooner)) = opt.crash(&Request { options: &verifying, ..request }, None)
    {
        (crash, request.options) = (sooner, &verifying);
    }

    let is_hang = crash.failure.kind == FailureKind::TimedOut;
    let (is_cut_short, is_hasty) = (Cell::new(false), Cell::new(is_hang));
    let start = Instant::now();
    let search = Search { opt, request, crash, options, start, is_hasty, is_cut_short };
    let mut case = search.smallest()?;
    // What outlasted a short patience may be only slow.
    if search.is_hasty.replace(false) && !search.fails(&case.module, &case.pipeline) {
        case = search.smallest()?;
    }
    options.cancel.check()?;
    let arguments = opt.arguments_for(&request, "");
    let test = lit::crash_test(&arguments, &case.pipeline, &search.crash, &case.module);
    Ok(Some(Reduction { test, is_cut_short: search.is_cut_short.get() }))
}

/// A module and a pipeline that show the crash.
struct Case {
    module: String,
    pipeline: Pipeline,
}

struct Search<'a> {
    opt: &'a Opt,
    /// The run that crashed.
    request: Request<'a>,
    crash: Crash,
    options: &'a ReduceOptions<'a>,
    start: Instant,
    /// A hang is not waited for in full.
    is_hasty: Cell<bool>,
    is_cut_short: Cell<bool>,
}

impl Search<'_> {
    fn smallest(&self) -> Result<Case, Error> {
        let mut case = self.isolated()?;
        let stripping = ["-strip-debug".to_owned()];
        if case.module.contains("!llvm.dbg.cu")
            && let Ok(stripped) = self
                .opt
                .run(&Request { options: &stripping, ..self.on(&case.module, Pipeline::EMPTY) })
            && self.fails(&stripped.module, &case.pipeline)
        {
            case.module = stripped.module;
        }
        self.drop_passes(&mut case);
        self.shrink_module(&mut case);
        // With less code, fewer passes may lead to the crash.
        while self.drop_passes(&mut case) {
            self.shrink_module(&mut case);
        }
        Ok(case)
    }

    fn on<'a>(&'a self, module: &'a str, pipeline: &'a Pipeline) -> Request<'a> {
        Request { module, pipeline, ..self.request }
    }

    fn fails(&self, module: &str, pipeline: &Pipeline) -> bool {
        let patience =
            PATIENCE + PATIENCE_PER_MEBIBYTE.mul_f64(module.len() as f64 / f64::from(1 << 20));
        let crash =
            self.opt.crash(&self.on(module, pipeline), self.is_hasty.get().then_some(patience));
        matches!(crash, Ok(Some(crash)) if crash.is_like(&self.crash))
    }

    fn must_stop(&self) -> bool {
        self.is_cut_short.set(self.start.elapsed() > self.options.time_limit);
        self.is_cut_short.get() || self.options.cancel.check().is_err()
    }

    /// The guilty pass alone on the guilty function, or as near to that as still crashes.
    fn isolated(&self) -> Result<Case, Error> {
        let Request { module, pipeline, .. } = self.request;
        let suspects = self.opt.suspects(&self.request, &self.crash)?;
        let alone = |module: &String| {
            let pipeline = suspects.iter().find(|pipeline| self.fails(module, pipeline))?;
            Some(Case { module: module.clone(), pipeline: pipeline.clone() })
        };
        let slices = self.slices(module);
        if let Some(case) = slices.iter().find_map(alone) {
            return Ok(case);
        }
        let slice = slices.into_iter().find(|slice| self.fails(slice, pipeline));
        let module = slice.unwrap_or_else(|| module.to_owned());
        let given = match pipeline.sole_pass() {
            _ if suspects.is_empty() || self.must_stop() => None,
            Some(_) => Some(module.clone()),
            None => self.before_the_pass(&module),
        };
        let found = given.and_then(|it| self.slices(&it).iter().chain([&it]).find_map(alone));
        if let Some(case) = found {
            return Ok(case);
        }
        // The crash needs what other passes leave in memory, or its pass has no name.
        let expanded = self.opt.expanded(&self.request)?;
        let is_alike = expanded == *pipeline || self.fails(&module, &expanded);
        Ok(Case { module, pipeline: if is_alike { expanded } else { pipeline.clone() } })
    }

    fn guilty_function(&self, module: &Module) -> Option<Name> {
        self.crash.functions.iter().find_map(|wanted| {
            let is_it = |name: &Name| *unescape(&name.plain()) == *wanted.as_bytes();
            function_names(module).find(is_it)
        })
    }

    /// The guilty function without its callees, and with them.
    fn slices(&self, module: &str) -> Vec<String> {
        let module = Module::parse(module);
        let Some(name) = &self.guilty_function(&module) else { return Vec::new() };
        let portions = [Portion::Function { name, whole_types: true }, Portion::Callees(name)];
        portions.map(|portion| OptInput::new(&module, portion).text().to_owned()).into()
    }

    fn before_the_pass(&self, module: &str) -> Option<String> {
        let (request, mut last) = (self.on(module, self.request.pipeline), None);
        let traced = self.opt.trace(&request, &self.crash.functions, &mut |snapshot| {
            last = Some(snapshot.module.to_owned());
            if self.must_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        traced.err().and(last)
    }

    /// Drops half of the passes at a time, then quarters, and so on. Says whether any went.
    fn drop_passes(&self, case: &mut Case) -> bool {
        let count = case.pipeline.pass_count();
        let mut size = count;
        while size > 1 {
            size = size.div_ceil(2);
            for start in (0..case.pipeline.pass_count()).step_by(size).rev() {
                let fewer = case.pipeline.without(start..start + size);
                if fewer.pass_count() > 0 && !self.must_stop() && self.fails(&case.module, &fewer) {
                    case.pipeline = fewer;
                }
            }
        }
        case.pipeline.pass_count() < count
    }

    fn shrink_module(&self, case: &mut Case) {
        let module = Module::parse(case.module.as_str());
        let guilty = self.guilty_function(&module);
        let Some(kept) = guilty.clone().or_else(|| function_names(&module).next()) else { return };
        let mut size = 0;
        let mut judge = |subject: &Subject| {
            if self.must_stop() {
                return ControlFlow::Break(());
            }
            let fails = self.fails(&subject.text, &case.pipeline);
            size = if fails { subject.instruction_count() } else { size };
            (self.options.progress)(size);
            ControlFlow::Continue(fails)
        };
        let Some(mut best) = shrink(&module, &kept, None, &mut judge) else { return };
        // A module pass names no function, so the one that had to stay may be of no use.
        let other = function_names(&best.module).find(|it| *it != best.function);
        if let Some(other) = other.filter(|_| guilty.is_none()) {
            best = shrink(&best.module, &other, None, &mut judge).unwrap_or(best);
        }
        case.module = best.text;
    }
}

fn function_names(module: &Module) -> impl Iterator<Item = Name> {
    module.functions().filter_map(|it| Some(it.entity.global()?.name.clone()))
}
