//! The module after each pass that changed it, for blame.
//!
//! An audit needs a function together with the metadata it names, and LLVM prints that only as a
//! whole module. There are two ways to get those modules:
//!
//! * **Watched.** The real pipeline runs, and LLVM dumps the module before every pass. What differs
//!   between two dumps is the work of the first one's pass, even if that pass deleted its own loop.
//!   The cost is passes x functions x size, or passes x size when one function is followed.
//! * **Staged.** Each pass runs over all functions before the next begins, with a dump in between.
//!   The cost is passes x size. Every step is real work of that pass, but a pipeline that takes
//!   turns along the call graph or within a loop nest may end up somewhere else.

mod dumps;

use std::ops::ControlFlow;

use crate::opt::naming::{MARKER, MARKER_CLASS};
use crate::opt::stages::{NamedStages, Pass, Stage};
use crate::opt::{Fact, Failure, FailureKind, Level, Opt, Pipeline, Request};
use dumps::Dumps;

/// The most that a staged run leaves on disk when the caller falls behind.
const STAGED_BYTES: usize = 384 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Snapshot<'a> {
    /// `None` for the first snapshot, which is the input as LLVM prints it. Also `None`, with an
    /// empty module, if the function being followed was deleted by a pass that ran on another.
    pub pass: Option<&'a Pass>,
    /// Complete, and numbered on its own: `!7` here need not be `!7` in the next snapshot.
    pub module: &'a str,
    /// An estimate, from 0 to 1.
    pub progress: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The steps are those of the real run.
    Real,
    /// Each pass ran over all functions before the next, where the real run interleaves them.
    PassByPass,
}

impl Opt {
    /// Calls `receive` with the input, and then with the module after each pass that changed it.
    /// When `functions` (as LLVM knows them: no `@`, quotes or escapes) are given, the snapshots are
    /// right for those only. The time that `receive` takes counts against no limit. On
    /// failure the snapshots already received stand, and the failure names the pass if it can.
    pub fn trace(
        &self,
        request: &Request<'_>,
        functions: &[String],
        receive: &mut dyn FnMut(Snapshot<'_>) -> ControlFlow<()>,
    ) -> Result<Order, Failure> {
        let named = self.named_stages(request)?;
        let mut steps = Steps { receive, last: None, running: None, done: 0, expected: 1 };
        let result = match self.choose(&named, request, functions) {
            Method::Watched { function, dumps } => {
                steps.expected = dumps;
                self.watch(request, &named, function.as_deref(), &mut steps).map(|()| Order::Real)
            }
            Method::Staged => self
                .stage(request, &named.stages, &mut steps)
                .map(|()| if named.interleaves { Order::PassByPass } else { Order::Real }),
        };
        result.map_err(|mut failure| {
            if failure.is_of_a_pass() {
                failure.pass = steps.running.map(|pass| pass.name);
            }
            self.with_nearest_pass(failure)
        })
    }

    /// Only the ratios of these estimates matter, so they hold on any machine.
    fn choose(&self, named: &NamedStages, request: &Request<'_>, functions: &[String]) -> Method {
        let megabytes = request.module.len() as f64 / 1e6;
        let (dump_seconds, stage_seconds) = if Dumps::can_use_files(self) {
            (megabytes / 100.0 + 0.0001, megabytes / 70.0)
        } else {
            (megabytes / 6.0, megabytes / 22.0 + 0.015)
        };
        let dumps_for = |functions: usize| -> usize {
            let each = |stage: &Stage| match stage.level {
                Some(Level::Module) => 1,
                // An alias that could not be expanded.
                None if Fact::IsAlias.holds_for(&stage.name) => 100 * functions,
                _ => functions,
            };
            named.stages.iter().map(each).sum()
        };
        let all =
            dumps_for(memchr::memmem::find_iter(request.module.as_bytes(), "define ").count());
        let watching = |dumps: usize| dumps as f64 * dump_seconds;
        let can_stage = named.stages.iter().all(|stage| stage.level.is_some());
        let staging = named.stages.len() as f64 * stage_seconds;

        // `argpromotion` rewrites the callers of what it runs on, which a filter would hide. In a
        // default pipeline such a change can be told by where it falls: see `watch`.
        let hides_changes = named.has("argpromotion") && !named.has("require");
        let can_filter = !hides_changes && !functions.iter().any(|name| name.contains([',', '\0']));
        if can_filter && !functions.is_empty() && watching(all) > 0.1 {
            let dumps = dumps_for(functions.len());
            if !can_stage || watching(dumps) <= f64::max(10.0, 3.0 * staging) {
                return Method::Watched { function: Some(functions.join(",")), dumps };
            }
        } else if !can_stage || watching(all) <= if named.interleaves { 8.0 } else { 0.1 } {
            return Method::Watched { function: None, dumps: all };
        }
        Method::Staged
    }

    fn watch(
        &self,
        request: &Request<'_>,
        named: &NamedStages,
        function: Option<&str>,
        steps: &mut Steps<'_>,
    ) -> Result<(), Failure> {
        let mut options = vec!["-print-before-all".to_owned(), "-print-module-scope".to_owned()];
        options.extend(function.map(|name| format!("-filter-print-funcs={name}")));
        // The filter cuts down opt's result too, so the last module is taken from a marker's dump.
        let pipeline = match named.whole.as_str() {
            "" => MARKER.to_owned(),
            whole => format!("{whole},{MARKER}"),
        };
        options.push("-disable-output".to_owned());
        let promotes = function.is_some() && named.has("argpromotion");
        let mut has_finished = false;
        self.dumping(request, &pipeline, options, &mut |class, module| {
            steps.reach(module)?;
            has_finished |= class == MARKER_CLASS;
            let pass = named.pass(class);
            // An analysis changes nothing, so what follows it was done from a callee's component.
            let is_gap = promotes && pass.name == "require";
            steps.running = Some(if is_gap { named.pass_named("argpromotion") } else { pass });
            Ok(())
        })
        .map_err(|failure| self.reproduced(failure, request, &named.whole))?;
        if has_finished {
            Ok(())
        } else if function.is_some() {
            steps.running = None;
            steps.reach(String::new())
        } else {
            Err(Failure::new(FailureKind::Other, "opt printed no module"))
        }
    }

    fn stage(
        &self,
        request: &Request<'_>,
        stages: &[Stage],
        steps: &mut Steps<'_>,
    ) -> Result<(), Failure> {
        let is_analysis = |stage: &Stage| matches!(stage.name.as_str(), "require" | "invalidate");
        let stages: Vec<&Stage> = stages.iter().filter(|stage| stage.name != MARKER).collect();
        steps.expected = stages.iter().filter(|stage| !is_analysis(stage)).count();
        if !Dumps::can_use_files(self) {
            steps.reach(self.run(&Request { pipeline: Pipeline::EMPTY, ..*request })?.module)?;
        }

        let mut next = 0;
        loop {
            let input = steps.last.clone();
            let module = input.as_deref().unwrap_or(request.module);
            let capacity =
                if Dumps::can_use_files(self) { STAGED_BYTES / (module.len() + 1) } else { 0 };
            // A new process has none of the module analyses that earlier stages asked for.
            let mut parts: Vec<&str> = stages[..next]
                .iter()
                .filter(|stage| stage.name == "require" && stage.level == Some(Level::Module))
                .map(|stage| stage.pipeline.as_str())
                .collect();
            let mut passes = Vec::new();
            while next < stages.len() && passes.len() <= capacity {
                let stage = stages[next];
                if !is_analysis(stage) {
                    if input.is_none() || !passes.is_empty() {
                        parts.push(MARKER);
                    }
                    passes.push(Pass {
                        name: stage.name.clone(),
                        pipelines: vec![stage.pipeline.clone()],
                    });
                }
                parts.push(&stage.pipeline);
                next += 1;
            }
            // The first element sets the level of the list, and every stage is module-level.
            let pipeline = format!("module({})", parts.join(","));
            let mut passes = passes.into_iter();
            if input.is_some() {
                steps.running = passes.next();
            }
            let batch = Request { module, ..*request };
            let options =
                Vec::from_iter(parts.contains(&MARKER).then(|| format!("-print-before={MARKER}")));
            let result = self.dumping(&batch, &pipeline, options, &mut |_, module| {
                steps.reach(module)?;
                steps.running = passes.next();
                Ok(())
            });
            steps.reach(result.map_err(|failure| {
                let so_far: Vec<&str> =
                    stages[..next].iter().map(|s| s.pipeline.as_str()).collect();
                self.reproduced(failure, request, &format!("module({})", so_far.join(",")))
            })?)?;
            if next == stages.len() {
                return Ok(());
            }
        }
    }

    /// Runs with options that make LLVM dump, and returns the final module.
    fn dumping(
        &self,
        request: &Request<'_>,
        passes: &str,
        mut options: Vec<String>,
        receive: &mut dyn FnMut(&str, String) -> Result<(), Failure>,
    ) -> Result<String, Failure> {
        let mut dumps = Dumps::new(self, receive).map_err(|error| {
            Failure::new(FailureKind::Other, format!("cannot make a temporary folder: {error}"))
        })?;
        options.extend(dumps.option());
        Ok(self.execute(request, passes, request.module.as_bytes(), &options, &mut dumps)?.module)
    }
}

enum Method {
    Watched { function: Option<String>, dumps: usize },
    Staged,
}

/// Turns the modules seen between passes into snapshots of the changes.
struct Steps<'a> {
    receive: &'a mut dyn FnMut(Snapshot<'_>) -> ControlFlow<()>,
    last: Option<String>,
    /// The pass that began on `last`.
    running: Option<Pass>,
    done: usize,
    expected: usize,
}

impl Steps<'_> {
    fn reach(&mut self, module: String) -> Result<(), Failure> {
        let pass = self.running.take();
        self.done += 1;
        if self.last.as_deref().is_some_and(|last| last.trim_end() == module.trim_end()) {
            return Ok(());
        }
        let progress = (self.done as f32 / (self.expected + 1) as f32).min(1.0);
        let module = self.last.insert(module);
        match (self.receive)(Snapshot { pass: pass.as_ref(), module, progress }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Failure::cancelled()),
        }
    }
}
