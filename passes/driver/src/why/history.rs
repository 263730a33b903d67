//! The versions that some functions go through, and the search among them for the pass after which
//! something never held again.

use std::sync::Arc;

use irlens_backend::Detail;
use irlens_ir::Module;
use irlens_llvm::compile::{Compiler, LAST_PASS, Timeline, USUAL_SUSPECTS};
use irlens_llvm::log::{self, Content, Moment};
use rustc_hash::FxHashMap;

use super::answer::Stage;
use crate::{Cancel, Error};

/// Dumping this much takes about as long as starting a compiler.
const CHEAP_BYTES: usize = 4 << 20;

/// Whether it holds in a version. `None` if the version cannot tell.
pub(super) type Judge<'j> = &'j dyn Fn(&Module) -> Option<bool>;

/// The step at which it ceased to hold.
pub(super) struct Turn {
    pub stage: Stage,
    /// `None` if the dumps skip the step.
    pub pass: Option<String>,
    pub before: Arc<Module>,
    pub after: Arc<Module>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    /// Every version, from the last.
    Backwards,
    /// For a judge that takes long, and whose answer seldom changes back.
    Halving,
}

pub(super) struct History {
    functions: Vec<String>,
    /// Of a compile that dumped the last IR, numbered the passes, and perhaps dumped machine code.
    pub log: String,
    /// By function, as the last pass that could lose a value leaves it.
    last: FxHashMap<String, Arc<Module>>,
    timeline: Option<Timeline>,
    /// By the options that made them.
    other_logs: FxHashMap<Vec<String>, Arc<str>>,
    parsed: FxHashMap<Arc<str>, Arc<Module>>,
}

/// What a search needs from its caller.
#[derive(Clone, Copy)]
pub(super) struct Means<'a> {
    pub compiler: &'a Compiler,
    pub cancel: &'a Cancel,
    pub progress: &'a (dyn Fn(&str) + Sync),
}

impl History {
    pub fn new(
        functions: Vec<String>,
        has_losses: bool,
        means: Means<'_>,
    ) -> Result<History, Error> {
        let log_with = |dump: &str| {
            let mut options = vec![dump, "-print-module-scope"];
            options.extend(means.compiler.numbering_option());
            options.extend(if has_losses { Detail::Ends.options() } else { &[] });
            means.compiler.log_of(&functions, &options, means.cancel.flag())
        };
        let modules = |log: &str| -> FxHashMap<_, _> {
            let dumps = log::dumps(log).filter(|it| it.content() == Content::Module);
            dumps
                .filter_map(|it| Some((it.function?.to_owned(), Arc::new(Module::parse(it.text)))))
                .collect()
        };
        let mut log = log_with(&format!("-print-after={LAST_PASS}"))?;
        let mut last = modules(&log);
        // Without optimisation there is no such pass.
        if last.is_empty() {
            log = log_with("-print-isel-input")?;
            last = modules(&log);
        }
        let (timeline, other_logs, parsed) = Default::default();
        Ok(History { last, functions, log, timeline, other_logs, parsed })
    }

    pub fn last(&self, function: &str) -> Option<Arc<Module>> {
        self.last.get(function).cloned()
    }

    /// The log of one more compile, with dumps of `function`.
    pub fn log_with(
        &mut self,
        function: &str,
        options: &[&str],
        means: Means<'_>,
    ) -> Result<Arc<str>, Error> {
        let key: Vec<String> = [function].iter().chain(options).map(|&it| it.to_owned()).collect();
        if !self.other_logs.contains_key(&key) {
            let log = means.compiler.log_of(&key[..1], options, means.cancel.flag())?;
            self.other_logs.insert(key.clone(), log.into());
        }
        Ok(self.other_logs[&key].clone())
    }

    fn module(&mut self, text: &str) -> Arc<Module> {
        if !self.parsed.contains_key(text) {
            self.parsed.insert(text.into(), Arc::new(Module::parse(text)));
        }
        self.parsed[text].clone()
    }

    /// `last`, the last IR of `host`, is known to fail the judge. `None` if no version passes.
    pub fn turn(
        &mut self,
        host: &str,
        last: &Arc<Module>,
        (judge, search): (Judge<'_>, Search),
        means: Means<'_>,
    ) -> Result<Option<Turn>, Error> {
        (means.progress)("following it through the optimiser");
        let mut timeline = match self.timeline.take() {
            Some(timeline) => timeline,
            None => means.compiler.timeline(&self.functions, &self.log, means.cancel.flag())?,
        };
        let turn = self.turn_in(&mut timeline, host, last, (judge, search), means);
        self.timeline = Some(timeline);
        turn
    }

    fn turn_in(
        &mut self,
        timeline: &mut Timeline,
        host: &str,
        last: &Arc<Module>,
        (judge, search): (Judge<'_>, Search),
        means: Means<'_>,
    ) -> Result<Option<Turn>, Error> {
        let end = timeline.end_of(host);
        let mut good: Option<(usize, Arc<Module>)> = None;
        let mut bad: Option<(usize, Arc<Module>)> = None;
        // Two rounds then narrow it down to one pass.
        let width = (CHEAP_BYTES / (last.len() as usize + 1)).max(end.isqrt() + 2);
        let mut open: Vec<usize> = (0..end).collect();
        while !open.is_empty() {
            let is_at_hand = open.iter().all(|&at| timeline.passes[at].before().is_some());
            let places = if is_at_hand { open.clone() } else { spread(&open, width) };
            timeline.fetch(means.compiler, &places, means.cancel.flag())?;
            let text = |&at: &usize| Some((at, self.module(timeline.passes[at].before()?)));
            let versions: Vec<_> = places.iter().filter_map(text).collect();
            let modules: Vec<_> = versions.iter().map(|it| it.1.clone()).collect();
            let [passing, failing] = last_to_pass(&modules, judge, search, means.cancel)?;
            good = passing.map(|at| versions[at].clone()).or(good);
            bad = failing.map(|at| versions[at].clone()).or(bad);
            let is_between = |at: usize| {
                good.as_ref().is_none_or(|it| it.0 < at) && bad.as_ref().is_none_or(|it| at < it.0)
            };
            open.retain(|&at| is_between(at) && !places.contains(&at));
            // It fails from the start, so there is no turn to find.
            if good.is_none() && bad.as_ref().is_some_and(|it| it.0 == 0) {
                return Ok(None);
            }
        }
        match (good, bad) {
            (Some((_, before)), Some((at, after))) => {
                let pass = Some(timeline.passes[at - 1].name.clone()).filter(|it| !it.is_empty());
                Ok(Some(Turn { stage: Stage::Optimiser, pass, before, after }))
            }
            (Some((_, optimised)), None) => self
                .turn_in_code_generation(host, [&optimised, last], (judge, search), means)
                .map(Some),
            (None, _) => Ok(None),
        }
    }

    fn turn_in_code_generation(
        &mut self,
        host: &str,
        [optimised, last]: [&Arc<Module>; 2],
        (judge, search): (Judge<'_>, Search),
        means: Means<'_>,
    ) -> Result<Turn, Error> {
        (means.progress)("following it through code generation");
        let around =
            [format!("-print-before={USUAL_SUSPECTS}"), format!("-print-after={USUAL_SUSPECTS}")];
        let mut turn = Turn {
            stage: Stage::CodeGeneration,
            pass: None,
            before: optimised.clone(),
            after: last.clone(),
        };
        for options in [&[around[0].as_str(), around[1].as_str()][..], &["-print-after-all"]] {
            let log = self.log_with(host, &[options, &["-print-module-scope"]].concat(), means)?;
            let dumps = log::dumps(&log);
            let dumps =
                dumps.filter(|it| it.is_of_code_generation && it.content() == Content::Module);
            let (mut passes, mut modules) = (vec![None], vec![optimised.clone()]);
            for dump in dumps {
                passes.push((dump.moment == Moment::After).then(|| dump.pass.to_owned()));
                modules.push(self.module(dump.text));
            }
            if let [Some(good), Some(bad)] = last_to_pass(&modules, judge, search, means.cancel)? {
                (turn.before, turn.after) = (modules[good].clone(), modules[bad].clone());
                turn.pass = passes.swap_remove(bad);
            }
            if turn.pass.is_some() {
                break;
            }
        }
        Ok(turn)
    }
}

/// At most `count` of them, evenly spaced, with the first and the last.
fn spread(places: &[usize], count: usize) -> Vec<usize> {
    if places.len() <= count {
        return places.to_vec();
    }
    (0..count).map(|step| places[step * (places.len() - 1) / (count - 1)]).collect()
}

/// The last version that passes, and the first after it that fails.
fn last_to_pass(
    versions: &[Arc<Module>],
    judge: Judge<'_>,
    search: Search,
    cancel: &Cancel,
) -> Result<[Option<usize>; 2], Error> {
    let mut open: Vec<&[Arc<Module>]> = versions.chunk_by(Arc::ptr_eq).collect();
    let mut starts: Vec<usize> =
        open.iter().scan(0, |next, run| Some(std::mem::replace(next, *next + run.len()))).collect();
    let (mut good, mut bad) = (None, None);
    while !open.is_empty() {
        cancel.check()?;
        let at = if search == Search::Halving { open.len() / 2 } else { open.len() - 1 };
        let settled = match judge(&open[at][0]) {
            Some(true) => {
                good = Some(starts[at] + open[at].len() - 1);
                0..at + 1
            }
            Some(false) => {
                bad = Some(starts[at]);
                at..open.len()
            }
            None => at..at + 1,
        };
        open.drain(settled.clone());
        starts.drain(settled);
    }
    Ok([good, bad])
}
