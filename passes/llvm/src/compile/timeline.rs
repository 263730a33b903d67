//! The module between any two of the optimiser's passes on some functions.
//!
//! Dumping it around every pass takes up to forty times as long as the compile. From LLVM 22 the
//! passes are numbered instead, and the compile is run again for the few modules that are wanted.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::compiler::{Compiler, Goal, filter, unreadable};
use crate::log::{self, Content, Moment};
use crate::opt::Failure;
use crate::opt::child::into_text;

const NUMBERED: &str = " Running pass ";

/// One pass on one function, or on the module.
#[derive(Clone, Debug)]
pub struct PassRun {
    /// What `-passes=` takes.
    pub name: String,
    pub function: Option<String>,
    class: String,
    /// Each of rustc's pipelines counts from 1.
    number: Option<u32>,
    before: Option<Arc<str>>,
}

#[derive(Debug)]
pub struct Timeline {
    functions: Vec<String>,
    /// In the order of the real run. The last changes nothing.
    pub passes: Vec<PassRun>,
}

impl Compiler {
    /// The option with which a log has what [`Compiler::timeline`] needs, if there is one.
    pub fn numbering_option(&self) -> Option<&'static str> {
        // LLVM names each dump after a class, and Windows allows no `<` or `:` there.
        (self.llvm_major() >= 22 && !cfg!(windows)).then_some("-print-pass-numbers")
    }

    /// `log` is of the same `functions`. Unless it numbers the passes, the compile is run again.
    pub fn timeline(
        &self,
        functions: &[String],
        log: &str,
        cancel: &AtomicBool,
    ) -> Result<Timeline, Failure> {
        let numbered = |line: &str| {
            let (number, rest) = line.strip_prefix(NUMBERED)?.split_once(' ')?;
            let (class, target) = rest.split_once(" on ")?;
            Some(PassRun::new(class, log::function_of(target), Some(number.parse().ok()?), None))
        };
        let mut passes: Vec<PassRun> = log.lines().filter_map(numbered).collect();
        if passes.is_empty() {
            let options = ["-print-changed", "-print-module-scope"].map(String::from);
            let options: Vec<String> = options.into_iter().chain(filter(functions)).collect();
            let log = self.run(Goal::Optimised, &options, cancel)?.finished.messages;
            let mut last: Option<Arc<str>> = None;
            for dump in log::dumps(&log).filter(|it| it.content() == Content::Module) {
                if let Some(before) = last.replace(dump.text.into()) {
                    let class = if dump.moment == Moment::Start { "" } else { dump.pass };
                    passes.push(PassRun::new(class, dump.function, None, Some(before)));
                }
            }
            passes.extend(last.map(|last| PassRun::new("", None, None, Some(last))));
        }
        Ok(Timeline { functions: functions.to_vec(), passes })
    }
}

impl PassRun {
    fn new(
        class: &str,
        function: Option<&str>,
        number: Option<u32>,
        before: Option<Arc<str>>,
    ) -> PassRun {
        let (name, function) = (log::pass_name(class).to_owned(), function.map(String::from));
        PassRun { name, function, class: class.to_owned(), number, before }
    }

    /// The module that it was given, if that is at hand.
    pub fn before(&self) -> Option<&Arc<str>> {
        self.before.as_ref()
    }
}

impl Timeline {
    /// How many passes it takes to see `function` as the optimiser leaves it. Those that come later
    /// are on other codegen units.
    pub fn end_of(&self, function: &str) -> usize {
        let own = self.passes.iter().rposition(|it| it.function.as_deref() == Some(function));
        own.map_or(self.passes.len(), |own| self.passes.len().min(own + 2))
    }

    /// Gets [`PassRun::before`] for the passes at `places`, in at most one run.
    pub fn fetch(
        &mut self,
        compiler: &Compiler,
        places: &[usize],
        cancel: &AtomicBool,
    ) -> Result<(), Failure> {
        let missing: Vec<usize> =
            places.iter().copied().filter(|&at| self.passes[at].before.is_none()).collect();
        let numbers = missing.iter().filter_map(|&at| Some(self.passes[at].number?.to_string()));
        let numbers = numbers.collect::<Vec<_>>().join(",");
        if numbers.is_empty() {
            return Ok(());
        }
        let mut options = vec![format!("-print-before-pass-number={numbers}")];
        options.extend(["-ir-dump-directory=", "-print-module-scope"].map(String::from));
        options.extend(filter(&self.functions));
        options.extend(compiler.numbering_option().map(String::from));
        // A dump is complete once the next pass is announced.
        let next = missing.iter().max().map_or(0, |last| last + 1);
        let is_past = |log: &[u8]| memchr::memmem::find_iter(log, NUMBERED).nth(next).is_some();
        let run = compiler.run_until(Goal::Optimised, &options, &is_past, cancel)?;
        let files = run.files("-before.ll")?;
        for at in missing {
            let PassRun { class, number, .. } = &self.passes[at];
            let (start, end) = (format!("{}-", number.unwrap_or(0)), format!("-{class}-before.ll"));
            let is_twin = |it: &&PassRun| it.number == *number && it.class == *class;
            let mut twins = files.iter().filter(|path| {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                name.starts_with(&start) && name.ends_with(&end)
            });
            if let Some(path) = twins.nth(self.passes[..at].iter().filter(is_twin).count()) {
                let text = into_text(std::fs::read(path).map_err(unreadable)?);
                self.passes[at].before = log::dumps(&text).next().map(|dump| dump.text.into());
            }
        }
        Ok(())
    }
}
