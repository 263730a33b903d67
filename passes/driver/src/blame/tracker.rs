//! Following functions from one version of a module to the next.

use std::sync::Arc;

use irlens_ir::{Code, Definition, Module, Name, Span, Spelling};
use irlens_llvm::opt::{Fact, Pass};
use irlens_llvm::{
    ContentHashes, FreeNumbers, Renumbered, StableNumbers, debug_spelling, name_for_opt,
    name_in_document, respell,
};
use irlens_verify::{CheckOptions, check_function};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::story::Story;
use super::{Blame, Step};
use crate::compare::license;
use crate::engine::FunctionReport;
use crate::relocate::relocate;
use crate::{CompareOptions, Comparison, Error, Finding, Judgement, SourceLine, Verdict, compare};

/// The module after a pass.
pub(super) struct Version {
    pub module: Arc<Module>,
    /// LLVM printed it, from an input and under numbers of its own.
    pub is_printed: bool,
    /// What the built-in engine says of the pass, placed in the version before.
    pub reports: Vec<FunctionReport>,
}

/// A step of one function that was not run here, and is no version of the document.
pub(super) trait Recorded: Send {
    fn function(&self) -> &Name;
    fn pass(&self) -> Pass;
    /// Whether it is a change even if the modules have the same function.
    fn differs(&self) -> bool;
    /// Before and after.
    fn modules(&self) -> [Arc<Module>; 2];
    fn prepare(&self, modules: [&Module; 2], options: &mut CompareOptions);
    /// Moves the findings and gaps to where the user can look at them.
    fn place(&self, comparison: &mut Comparison);
}

struct TrackedFunction {
    name: Name,
    fingerprint: Option<u64>,
    /// Made at the first change, since most functions of a large module change late or little.
    numbering: Option<StableNumbers>,
    /// A finding that waits for the step of its pass.
    expected: Option<Finding>,
    /// On all steps so far. One that is unchecked counts as a gap.
    judgement: Judgement,
    is_compared: bool,
    /// The pass that removed it, if that is known.
    removal: Option<Option<String>>,
    story: Story,
    /// Each variable that was lost, with the line of its record and that at which the loss showed.
    losses: FxHashSet<(Option<String>, Option<SourceLine>, SourceLine)>,
}

pub(super) struct Tracker<'a, T> {
    pub blame: Blame<T>,
    followed: Vec<TrackedFunction>,
    places: FxHashMap<Name, usize>,
    previous: Option<Arc<Module>>,
    context: Context<'a, T>,
}

struct Context<'a, T> {
    document: &'a Module,
    follows_all: bool,
    options: &'a CompareOptions,
    watch: &'a (dyn Fn(&Step) + Sync),
    keep: &'a (dyn Fn(Step) -> T + Sync),
    free: FreeNumbers,
    spelling: Spelling,
}

/// One pass, as all functions see it.
struct PassRun<'a> {
    pass: Option<&'a Pass>,
    before: Option<&'a Arc<Module>>,
    version: &'a Version,
    reports: FxHashMap<&'a Name, &'a FunctionReport>,
}

impl<'a, T: Send> Tracker<'a, T> {
    pub fn new(
        document: &'a Module,
        only: Option<&[Name]>,
        options: &'a CompareOptions,
        watch: &'a (dyn Fn(&Step) + Sync),
        keep: &'a (dyn Fn(Step) -> T + Sync),
    ) -> Tracker<'a, T> {
        let module = document;
        let (free, spelling) = (FreeNumbers::of(module), debug_spelling(module));
        let context =
            Context { document, follows_all: only.is_none(), options, watch, keep, free, spelling };
        let (steps, functions, findings, existing, failure, notes, story) = Default::default();
        let blame = Blame {
            steps,
            functions,
            findings,
            existing,
            failure,
            notes,
            story,
            is_provisional: false,
        };
        let mut tracker = Tracker {
            blame,
            followed: Vec::new(),
            places: FxHashMap::default(),
            previous: None,
            context,
        };
        match only {
            Some(names) => names.iter().for_each(|name| tracker.follow(name.clone())),
            None => tracker.follow_all(module),
        }
        tracker
    }

    fn follow_all(&mut self, module: &Module) {
        for function in module.functions().filter_map(|found| found.entity.global()) {
            self.follow(name_in_document(&function.name));
        }
    }

    fn follow(&mut self, name: Name) {
        if !self.places.contains_key(&name) {
            self.places.insert(name.clone(), self.followed.len());
            let (fingerprint, numbering, expected, removal, story) = Default::default();
            self.followed.push(TrackedFunction {
                name,
                fingerprint,
                numbering,
                expected,
                judgement: Judgement::PROVED,
                is_compared: false,
                removal,
                story,
                losses: FxHashSet::default(),
            });
        }
    }

    /// Adds `finding` to the step of its pass on `function`, if one comes.
    pub fn expect(&mut self, function: Name, finding: Finding) {
        self.followed[self.places[&function]].expected = Some(finding);
    }

    pub fn has_started(&self) -> bool {
        self.previous.is_some()
    }

    /// Without a `pass`, the version is only taken as the one that the next pass starts from.
    pub fn advance(&mut self, pass: Option<&Pass>, version: Version) -> Result<(), Error> {
        if self.context.follows_all {
            self.follow_all(&version.module);
        }
        let reports = version.reports.iter().map(|report| (&report.function, report)).collect();
        let run = PassRun { pass, before: self.previous.as_ref(), version: &version, reports };
        let context = &self.context;
        let steps = self.followed.par_iter_mut().with_max_len(8).map_init(
            || ContentHashes::new(&version.module),
            |contents, followed| followed.advance(&run, contents, context).transpose(),
        );
        self.blame.steps.extend(steps.flatten().collect::<Result<Vec<T>, Error>>()?);
        if !self.context.follows_all {
            let notes = version.reports.iter().flat_map(|report| &report.notes);
            let new: Vec<String> =
                notes.filter(|note| !self.blame.notes.contains(note)).cloned().collect();
            self.blame.notes.extend(new);
        }
        self.previous = Some(version.module);
        Ok(())
    }

    /// Audits `steps`, whose functions are followed: those of each function in turn.
    pub fn take(&mut self, steps: Vec<impl Recorded>) -> Result<(), Error> {
        let mut queues: Vec<Vec<_>> = self.followed.iter().map(|_| Vec::new()).collect();
        for (index, step) in steps.into_iter().enumerate() {
            queues[self.places[step.function()]].push((index, step));
        }
        let context = &self.context;
        let work = self.followed.par_iter_mut().zip(queues).with_max_len(8);
        let kept = work.flat_map_iter(|(followed, queue)| {
            queue.into_iter().map(move |(index, step)| Ok((index, followed.take(&step, context)?)))
        });
        let mut kept = kept.collect::<Result<Vec<(usize, Option<T>)>, Error>>()?;
        kept.sort_by_key(|it| it.0);
        self.blame.steps.extend(kept.into_iter().filter_map(|it| it.1));
        Ok(())
    }

    /// Notes that something happened to `function` which no step shows.
    pub fn leave_unchecked(&mut self, function: &Name, reason: String) {
        self.followed[self.places[function]].judge(Judgement::unchecked(reason));
    }

    pub fn finish(mut self, failure: Option<Error>) -> Blame<T> {
        let Context { document, options, follows_all, .. } = self.context;
        let (module, variable) = (document, options.variable.as_deref());
        let had = |followed: &TrackedFunction| {
            let definition = module.function_definition(&followed.name)?;
            let found = check_function(module, &module.lower(definition)?, CheckOptions::default());
            let found =
                found.iter().map(|it| Finding::of_diagnostic(module, definition.segment_id, it));
            let is_wanted = |it: &Finding| variable.is_none() || it.variable.as_deref() == variable;
            Some(found.filter(is_wanted).collect::<Vec<_>>())
        };
        self.blame.existing = self.followed.par_iter().filter_map(had).flatten().collect();

        for followed in self.followed {
            let name = followed.name;
            if let Some(pass) = followed.removal.filter(|_| !follows_all) {
                let pass = pass.map_or("a later pass".to_owned(), |pass| format!("`{pass}`"));
                self.blame
                    .notes
                    .push(format!("{pass} removed `@{name}`: nothing calls it any more"));
            }
            self.blame.findings.extend(followed.expected);
            self.blame
                .story
                .extend(variable.into_iter().flat_map(|it| followed.story.tell(it, &name)));
            let mut judgement = followed.judgement;
            if failure.is_some() {
                judgement = Judgement::partial("the pipeline stopped early".into()).and(judgement);
            }
            if let Some(gap) = judgement.gaps.first().filter(|_| !followed.is_compared) {
                judgement = Judgement::unchecked(gap.reason.clone());
            }
            self.blame.functions.push((name, judgement));
        }
        self.blame.failure = failure;
        self.blame
    }
}

/// A step of a log may be the work of several passes.
fn options_for(pass: &Pass, options: &CompareOptions) -> CompareOptions {
    let may = |fact: Fact| pass.name.split(',').any(|name| fact.holds_for(name));
    CompareOptions { license: license(options.license.is_interprocedural, may), ..options.clone() }
}

/// The inliner empties a function that it has inlined everywhere, and deletes it only later.
fn is_emptied(pass: Option<&Pass>, function: Definition<'_>) -> bool {
    pass.is_some_and(|pass| Fact::Inlines.holds_for(&pass.name))
        && function.text().lines().skip(1).map(str::trim).eq(["unreachable", "}"])
}

impl TrackedFunction {
    fn advance<T>(
        &mut self,
        run: &PassRun<'_>,
        contents: &mut ContentHashes<'_>,
        context: &Context<'_, T>,
    ) -> Result<Option<T>, Error> {
        context.options.cancel.check()?;
        let Version { module: after, is_printed, .. } = run.version;
        let own_name = if *is_printed { name_for_opt(&self.name) } else { self.name.clone() };
        let function =
            after.function_definition(&own_name).filter(|found| !is_emptied(run.pass, *found));
        let Some(function) = function.filter(|_| self.removal.is_none()) else {
            if let Some((before, pass)) = run.before.zip(run.pass)
                && self.removal.is_none()
                && before.function_definition(&own_name).is_some()
                && after.function_definition(&own_name).is_none()
            {
                let removal = Judgement::of_removal(before, after, &own_name);
                if !removal.verdict.is_checked() {
                    self.judge(removal.within(&format!("after `{}`", pass.name)));
                }
            }
            self.removal.get_or_insert_with(|| run.pass.map(|pass| pass.name.clone()));
            self.numbering = None;
            return Ok(None);
        };
        let report = run.reports.get(&self.name);
        if let Some(reason) = report.and_then(|report| report.declined.clone()) {
            self.judge(Judgement::unchecked(reason));
        }
        let fingerprint = contents.fingerprint(function);
        let earlier = self.fingerprint.replace(fingerprint);
        let variable = context.options.variable.as_deref();
        let (Some(pass), Some(before), Some(earlier)) = (run.pass, run.before, earlier) else {
            if let Some((variable, function)) =
                variable.and_then(|it| Some((it, after.lower(function)?)))
            {
                self.story.begin(after, &function, variable);
            }
            return Ok(None);
        };
        if earlier == fingerprint {
            return Ok(None);
        }

        let mut options = options_for(pass, context.options);
        if let Some(old) = before.function_definition(&own_name).filter(|_| *is_printed) {
            options.renumbered = self.renumber((before, old), (after, function), context).map(Some);
        }
        let mut comparison = compare(before, after, &own_name, &options)?;
        let start = before.start_of(comparison.before.segment);
        let extent = comparison.before.function.span.shifted(start);
        for finding in report.iter().flat_map(|report| report.findings.clone()) {
            let Span { start: from, end } = finding.span;
            let span = extent.covers(finding.span).then(|| Span::new(from - start, end - start));
            comparison.add(before, finding, span, None);
        }
        if let Some(finding) = self.expected.take_if(|it| it.pass.as_ref() == Some(&pass.name)) {
            comparison.add(before, finding, None, None);
        }
        comparison.existing.clear();
        comparison.keep_only(variable);
        relocate(&mut comparison, before, context.document, &self.name);
        Ok(self.conclude(pass, [before, after], comparison, context))
    }

    fn take<T>(
        &mut self,
        step: &impl Recorded,
        context: &Context<'_, T>,
    ) -> Result<Option<T>, Error> {
        context.options.cancel.check()?;
        let (pass, [before, after], name) = (step.pass(), step.modules(), step.function());
        let Some((old, new)) =
            before.function_definition(name).zip(after.function_definition(name))
        else {
            self.judge(Judgement::unchecked(format!("after `{}`: it cannot be read", pass.name)));
            return Ok(None);
        };
        if let Some(variable) = context.options.variable.as_deref()
            && let Some(function) = before.lower(old)
        {
            self.story.begin(&before, &function, variable);
        }
        let fingerprint = |module, function| ContentHashes::new(module).fingerprint(function);
        if is_emptied(Some(&pass), new)
            || !step.differs() && fingerprint(&before, old) == fingerprint(&after, new)
        {
            return Ok(None);
        }
        let mut options = options_for(&pass, context.options);
        step.prepare([&before, &after], &mut options);
        let mut comparison = compare(&before, &after, name, &options)?;
        step.place(&mut comparison);
        comparison.existing.clear();
        Ok(self.conclude(&pass, [&before, &after], comparison, context))
    }

    /// `comparison` has nothing existing: that is either the input's or an earlier step's.
    fn conclude<T>(
        &mut self,
        pass: &Pass,
        [before, after]: [&Arc<Module>; 2],
        mut comparison: Comparison,
        context: &Context<'_, T>,
    ) -> Option<T> {
        let variable = context.options.variable.as_deref();
        self.drop_known_losses(&mut comparison.findings);
        comparison.findings.iter_mut().for_each(|finding| finding.pass = Some(pass.name.clone()));
        self.judge(comparison.judgement.clone().within(&format!("after `{}`", pass.name)));

        let (function, pass) = (self.name.clone(), pass.clone());
        let step =
            Step { function, pass, comparison, before: before.clone(), after: after.clone() };
        (context.watch)(&step);
        let is_wanted = match variable {
            Some(variable) => self.story.add(&step, variable),
            None => !step.comparison.hunks.is_empty() || !step.comparison.findings.is_empty(),
        };
        is_wanted.then(|| (context.keep)(step))
    }

    /// A pass that copies or moves the code around a loss has not lost the variable again.
    fn drop_known_losses(&mut self, findings: &mut Vec<Finding>) {
        findings.retain(|finding| {
            let Some(seen_at) = finding.message.seen_at().filter(|_| finding.code == Code::DbgLost)
            else {
                return true;
            };
            let loss = (finding.variable.clone(), finding.source.clone(), seen_at.clone());
            self.losses.insert(loss)
        });
    }

    fn judge(&mut self, mut step: Judgement) {
        step.gaps.iter_mut().for_each(|gap| (gap.before_line, gap.after_line) = (None, None));
        match step.verdict {
            Verdict::Unchecked(reason) => step = Judgement::partial(reason),
            _ => self.is_compared = true,
        }
        self.judgement = std::mem::replace(&mut self.judgement, Judgement::PROVED).and(step);
    }

    /// Both versions under the numbers and in the spelling of the document.
    fn renumber<T>(
        &mut self,
        before: (&Module, Definition<'_>),
        after: (&Module, Definition<'_>),
        context: &Context<'_, T>,
    ) -> [Arc<Renumbered>; 2] {
        let document = context.document;
        let numbers = self.numbering.get_or_insert_with(|| {
            let text = document.function_definition(&self.name).map_or("", |found| found.text());
            StableNumbers::new(document, text, context.free)
        });
        // The version before is read again: passes on other functions have renumbered its metadata.
        [before, after].map(|(module, function)| {
            let text = respell(function.text().to_owned(), context.spelling, document);
            Arc::new(numbers.renumber(module, &text))
        })
    }
}
