//! Blame of a pass log. Its dumps stand in for a run of `opt`, and findings are placed in the log.

use std::sync::{Arc, OnceLock};

use irlens_ir::tokens::symbols;
use irlens_ir::{Code, Diagnostic, Keyword, Module, Name, Severity, Span, Symbol};
use irlens_llvm::log::Content;
use irlens_llvm::opt::{Fact, Pass};
use irlens_llvm::{FreeNumbers, Renumbered, StableNumbers};
use irlens_verify::{CheckOptions, check_function};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tracker::{Recorded, Tracker};
use super::{Blame, BlameOptions, Step};
use crate::pass_log::{LogStep, PassLog, Printed, Rebuilt, is_complete, rebuild};
use crate::{CompareOptions, Comparison, Error, Finding, Judgement, License, Side};

/// The steps that are audited side by side have about so much of the log as modules in memory.
const BATCH_BYTES: u32 = 4 << 20;
const MORE: &str = "`-print-module-scope` would";

/// Like [`super::blame`], for the text of a log.
pub fn blame_log<T: Send>(
    document: &Module,
    only: Option<&Name>,
    options: BlameOptions<'_>,
    keep: impl Fn(Step) -> T + Sync,
) -> Result<Blame<T>, Error> {
    let text = document.text();
    let log = PassLog::read(&text);
    let is_wanted = |name: &Name| only.is_none_or(|only| only == name);
    let functions: Vec<_> = log.functions.iter().filter(|it| is_wanted(&it.0)).collect();
    if functions.is_empty() {
        let reason = "this log shows no function of IR; `-print-changed -print-module-scope` would";
        return Err(Error::Refused(reason.to_owned()));
    }
    let names: Vec<Name> = functions.iter().map(|it| it.0.clone()).collect();
    let license = License { is_interprocedural: true, ..License::default() };
    let compare = CompareOptions { license, is_read_by_opt: true, ..options.compare.clone() };
    let nothing = Module::default();
    let mut tracker = Tracker::new(&nothing, Some(&names), &compare, &|_| {}, &keep);

    let steps = log.steps.iter().filter(|it| is_wanted(&it.function) && !it.is_lowered);
    let (mut rest, unnamed): (Vec<&LogStep>, Vec<&LogStep>) =
        steps.partition(|step| !step.passes.is_empty());
    let mut gaps: Vec<(&Name, String)> =
        functions.iter().filter_map(|(name, gap)| Some((name, gap.clone()?))).collect();
    let left_out = "it changes in passes that the log leaves out";
    gaps.extend(unnamed.iter().filter(|it| it.differs).map(|it| (&it.function, left_out.into())));
    let mut has_parts = false;
    let mut dumps = Dumps { text: &text, log: &log, modules: FxHashMap::default() };
    while let Some(first) = rest.first().map(|step| step.after) {
        let count = rest.partition_point(|step| {
            step.after.dump == first.dump || step.after.span.start - first.span.start < BATCH_BYTES
        });
        let later = rest.split_off(count);
        dumps.keep_for(&rest);
        let mut batch = Vec::new();
        for step in std::mem::replace(&mut rest, later) {
            let is_whole = dumps.is_whole(step);
            has_parts |= !is_whole;
            if !is_whole && text.as_str()[step.after.span].contains("!dbg") {
                let reason = format!("the log does not show its debug info; {MORE}");
                gaps.push((&step.function, reason));
            }
            if step.differs || is_whole && dumps.text_of(step.before) != dumps.text_of(step.after) {
                batch.push(Logged { dumps: &dumps, step, is_whole, sides: OnceLock::new() });
            }
        }
        tracker.take(batch)?;
        (options.progress)(first.span.start as f32 / text.len() as f32);
    }
    let mut said = FxHashSet::default();
    for (name, reason) in gaps.into_iter().filter(|gap| said.insert(gap.clone())) {
        tracker.leave_unchecked(name, reason);
    }
    let mut blame = tracker.finish(None);
    blame.notes = notes(&log, has_parts);
    blame.about(compare.variable.as_deref())
}

fn notes(log: &PassLog, has_parts: bool) -> Vec<String> {
    let parts = "this log has functions without their module, so variables and lines were not \
                 compared there; add `-print-module-scope` for a full audit";
    let first = log.first_unseen.iter().map(|pass| {
        format!("the log does not show what `{pass}` started from; `-print-changed` would")
    });
    let last = log
        .last_unseen
        .iter()
        .map(|pass| format!("the log does not show what `{pass}` made; `-print-changed` would"));
    let lowered = "the steps in machine code, and those that prepare IR for it, were not audited";
    let lowered = log.changes().any(|step| step.is_lowered).then(|| lowered.to_owned());
    has_parts
        .then(|| parts.to_owned())
        .into_iter()
        .chain(first)
        .chain(last)
        .chain(lowered)
        .collect()
}

/// The whole dumps that a batch needs. Each is parsed when it is first asked for.
struct Dumps<'a> {
    text: &'a str,
    log: &'a PassLog,
    /// With whether it is complete.
    modules: FxHashMap<usize, (bool, OnceLock<Arc<Module>>)>,
}

impl Dumps<'_> {
    fn keep_for(&mut self, steps: &[&LogStep]) {
        let wanted: FxHashSet<usize> = steps
            .iter()
            .flat_map(|step| [step.before.context, step.after.context])
            .flatten()
            .collect();
        self.modules.retain(|dump, _| wanted.contains(dump));
        for dump in wanted {
            let text = &self.text[self.log.dumps[dump].text];
            self.modules.entry(dump).or_insert_with(|| (is_complete(text), OnceLock::new()));
        }
    }

    fn text_of(&self, printed: Printed) -> &str {
        &self.text[self.log.dumps[printed.dump].text]
    }

    fn context_of(&self, printed: Printed) -> Option<Arc<Module>> {
        let dump = printed.context?;
        let (_, slot) = self.modules.get(&dump).filter(|it| it.0)?;
        // Parsing takes other work from the pool while it waits, so no lock is held over it.
        if slot.get().is_none() {
            _ = slot.set(Arc::new(Module::parse(&self.text[self.log.dumps[dump].text])));
        }
        slot.get().cloned()
    }

    /// Whether both sides are whole modules, and no other function was seen to change between them.
    fn is_whole(&self, step: &LogStep) -> bool {
        let mut between = self.log.dumps[step.before.dump..=step.after.dump].iter();
        between.all(|dump| dump.content != Content::Part)
            && [step.before, step.after]
                .iter()
                .all(|it| self.modules.get(&it.dump).is_some_and(|it| it.0))
    }
}

struct Logged<'a> {
    dumps: &'a Dumps<'a>,
    step: &'a LogStep,
    is_whole: bool,
    /// What each side names and the log does not show.
    sides: OnceLock<[Vec<String>; 2]>,
}

impl Recorded for Logged<'_> {
    fn function(&self) -> &Name {
        &self.step.function
    }

    fn pass(&self) -> Pass {
        Pass { name: self.step.passes.clone(), pipelines: vec![self.step.passes.clone()] }
    }

    fn differs(&self) -> bool {
        self.step.differs
    }

    fn modules(&self) -> [Arc<Module>; 2] {
        let (text, name) = (self.dumps.text, &self.step.function);
        let [(before, had), (after, has)] = [self.step.before, self.step.after].map(|printed| {
            match self.dumps.context_of(printed) {
                Some(module) if self.is_whole => {
                    let missing = |symbol: Symbol| match &symbol {
                        Symbol::Global(name) if !module.defines(&symbol) => {
                            Some(format!("`@{name}`"))
                        }
                        _ => None,
                    };
                    // Only a dump that was cut short among its functions lacks one.
                    let is_last = printed.dump + 1 == self.dumps.log.dumps.len();
                    let named = symbols(if is_last { &text[printed.span] } else { "" });
                    let unseen = named.filter_map(missing).collect();
                    (module, unseen)
                }
                context => {
                    let (function, attributes) = (&text[printed.span], &text[printed.attributes]);
                    let Rebuilt { module, mut unseen } =
                        rebuild(name, function, attributes, context.as_deref());
                    let linkage = module.global(name).map(|it| it.linkage());
                    if self.step.is_interprocedural
                        && matches!(linkage, Some(Keyword::Internal | Keyword::Private))
                    {
                        unseen.push("its callers".to_owned());
                    }
                    (Arc::new(module), unseen)
                }
            }
        });
        _ = self.sides.set([had, has]);
        [before, after]
    }

    fn prepare(&self, [before, after]: [&Module; 2], options: &mut CompareOptions) {
        let [old, new] = [self.step.before, self.step.after].map(|it| &self.dumps.text[it.span]);
        options.renumbered = match self.is_whole {
            true => {
                let mut numbers = StableNumbers::new(before, old, FreeNumbers::of(before));
                [None, Some(Arc::new(numbers.renumber(after, new)))]
            }
            false => [old, new].map(|text| Some(Arc::new(Renumbered::values(old, text)))),
        };
        let unseen = self.sides.get().into_iter().flatten().flatten().next();
        options.obstacle = unseen.map(|it| format!("the log does not show {it}; {MORE}"));
    }

    fn place(&self, comparison: &mut Comparison) {
        let is_error = |it: &Finding| it.severity() == Severity::Error;
        let is_garbled = |it: &Finding| it.code == Code::Syntax;
        let is_unseen =
            self.sides.get().is_some_and(|[had, has]| has.iter().any(|it| !had.contains(it)));
        // LLVM prints no bad syntax, and a type that is not defined is only not shown.
        let is_of_type = |it: &Finding| is_error(it) && it.message.to_string().contains("type");
        if comparison.findings.iter().chain(&comparison.existing).any(is_garbled) {
            comparison.findings.clear();
            let reason = "its dump cannot be read; other output may be mixed into it";
            comparison.judgement = Judgement::unchecked(reason);
        } else if is_unseen {
            comparison.findings.retain(|it| !is_error(it));
        } else if !self.is_whole
            && (comparison.existing.iter().any(is_error)
                || comparison.findings.iter().any(is_of_type))
        {
            comparison.findings.retain(|it| !is_error(it));
            let reason = format!("the log does not show all that it names; {MORE}");
            comparison.judgement = Judgement::unchecked(reason);
        }
        if !self.is_whole {
            comparison.findings.extend(self.stray_records(&comparison.after));
        }
        let Comparison { findings, judgement, before, after, .. } = comparison;
        let place = |before_line: Option<u32>, after_line: Option<u32>| {
            let old = || self.line(self.step.before, before, before_line?);
            after_line.and_then(|line| self.line(self.step.after, after, line)).or_else(old)
        };
        for finding in findings {
            let header = || self.line(self.step.after, after, 1).unwrap_or(self.step.after.span);
            finding.span = place(finding.before_line, finding.after_line).unwrap_or_else(header);
            finding.related = None;
        }
        for gap in &mut judgement.gaps {
            gap.span = place(gap.before_line, gap.after_line);
        }
    }
}

impl Logged<'_> {
    /// Where the log has a line of a side's shown text, without its indentation.
    fn line(&self, printed: Printed, side: &Side, line: u32) -> Option<Span> {
        let start = side.shown.start_of(line)?.checked_sub(side.function.span.start)?;
        let text = self.dumps.text[printed.span].get(start as usize..)?.lines().next()?;
        let content = Span::from(text.len() - text.trim_start().len()..text.len());
        Some(content.shifted(printed.span.start + start))
    }

    /// `dbg-dominance` needs no metadata. But records cannot be told apart without it, so it is
    /// reported only in a function that had none, and that took in no other's records.
    fn stray_records(&self, after: &Side) -> Vec<Finding> {
        let strays = |printed: Printed| -> Option<Vec<Diagnostic>> {
            let text = &self.dumps.text[printed.span];
            let module = Module::parse(Some(text).filter(|it| it.contains("dbg"))?);
            let function = module.lower(module.functions().next()?)?;
            let mut found = check_function(&module, &function, CheckOptions::default());
            found.retain(|it| it.code == Code::DbgDominance);
            Some(found)
        };
        let found = strays(self.step.after).unwrap_or_default();
        if found.is_empty()
            || self.step.passes.split(',').any(|pass| Fact::Inlines.holds_for(pass))
            || strays(self.step.before).is_none_or(|had| !had.is_empty())
        {
            return Vec::new();
        }
        let finding = |found: Diagnostic| Finding {
            function: Some(self.step.function.plain()),
            after_line: Some(after.shown.line_of(after.function.span.start + found.span.start)),
            ..Finding::new(found.code, Span::NONE, found.message.replace(" of ``", ""))
        };
        found.into_iter().map(finding).collect()
    }
}
