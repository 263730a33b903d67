//! Two versions of one function, side by side: their diff, and what the second got wrong.
//!
//! This knows nothing of where the versions came from.

use std::borrow::Cow;
use std::sync::Arc;

pub use irlens_audit::{License, Verdict};
use irlens_ir::{Diagnostic, Edit, Function, Module, Name, SegmentId, Span};
use irlens_llvm::Renumbered;
use irlens_llvm::opt::Fact;
use irlens_verify::{CheckOptions, check_function};
use serde::Serialize;

use crate::diff::{self, Hunk};
use crate::novelty::{drop_copies, drop_inherited, introduced};
use crate::{Cancel, Error, Finding, FunctionText, Gap, Judgement, SourceLine, TextOptions};

/// With more instructions than this, an audit takes long enough to be worth deferring.
const LARGE_FUNCTION: usize = 1500;

/// How hard the prover tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Proving {
    #[default]
    Off,
    Brief,
    Quick,
    Thorough,
}

impl Proving {
    /// For every function of `module`, or `only` one. Hard proofs add up in a large module.
    pub fn usual(module: &Module, only: Option<&Name>) -> Proving {
        const MANY_FUNCTIONS: usize = 200;
        let is_large = only.is_none() && module.functions().nth(MANY_FUNCTIONS).is_some();
        if is_large { Proving::Brief } else { Proving::Quick }
    }

    /// The solver's budget for one function.
    fn conflicts(self) -> u64 {
        match self {
            Proving::Off => 0,
            Proving::Brief => 300,
            Proving::Quick => 5_000,
            Proving::Thorough => 500_000,
        }
    }
}

#[derive(Clone, Debug)]
pub struct CompareOptions {
    pub text: TextOptions,
    /// Report only on this source variable.
    pub variable: Option<String>,
    pub cancel: Cancel,
    /// The user's `opt` reads both versions, so no word is unknown.
    pub is_read_by_opt: bool,
    /// Both versions run under this, whatever their modules say.
    pub data_layout: Option<String>,
    /// What the change may do.
    pub license: License,
    pub proving: Proving,
    /// The audit of a large function may be left for later.
    pub may_defer: bool,
    /// Why the versions are only to be verified, and not run.
    pub obstacle: Option<String>,
    /// What to show in place of each side's text, where their numbers do not correspond.
    pub renumbered: [Option<Arc<Renumbered>>; 2],
}

impl Default for CompareOptions {
    fn default() -> CompareOptions {
        let (text, variable, cancel, is_read_by_opt, may_defer, renumbered) = Default::default();
        let (license, proving) = (License::OPTIMISER, Proving::Off);
        CompareOptions {
            text,
            variable,
            cancel,
            is_read_by_opt,
            data_layout: None,
            license,
            proving,
            may_defer,
            obstacle: None,
            renumbered,
        }
    }
}

/// What a change may do, where `may` tells the facts of the passes that made it.
pub(crate) fn license(is_interprocedural: bool, may: impl Fn(Fact) -> bool) -> License {
    License {
        is_interprocedural,
        may_change_parameters: may(Fact::ChangesParameters),
        may_instrument: may(Fact::Instruments),
    }
}

/// One version of the function.
#[derive(Clone, Debug)]
pub struct Side {
    pub segment: SegmentId,
    pub function: Function,
    pub shown: FunctionText,
    pub renumbered: Option<Arc<Renumbered>>,
}

/// The share of variables that have a value, from 0 to 1, and how much of the after side ran.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Coverage {
    pub before: f64,
    pub after: f64,
    pub records: usize,
    pub exercised: usize,
}

/// The share of the instructions that become code which have a line, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LineCoverage {
    pub before: f64,
    pub after: f64,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub before: Side,
    pub after: Side,
    /// Where the lines of the two shown texts differ.
    pub hunks: Vec<Hunk>,
    /// What the change introduced. Spans are in the before module.
    pub findings: Vec<Finding>,
    /// What the before version already had.
    pub existing: Vec<Finding>,
    pub judgement: Judgement,
    /// Why the prover, if it was asked, gave no proof of a function that has no warning.
    pub no_proof: Option<String>,
    pub coverage: Option<Coverage>,
    pub line_coverage: Option<LineCoverage>,
    /// The versions have not been run, because that was left for later.
    pub is_deferred: bool,
}

/// Compares the function called `name`, which both modules must define.
pub fn compare(
    before: &Module,
    after: &Module,
    name: &Name,
    options: &CompareOptions,
) -> Result<Comparison, Error> {
    compare_functions([before, after], [name; 2], options)
}

pub(crate) fn compare_functions(
    [before, after]: [&Module; 2],
    [name, new_name]: [&Name; 2],
    options: &CompareOptions,
) -> Result<Comparison, Error> {
    let _stage = tracing::info_span!("compare", function = name.plain()).entered();
    let diffing = tracing::info_span!("diff").entered();
    let (old, new) =
        (Side::new(before, name, 0, options)?, Side::new(after, new_name, 1, options)?);
    let hunks = diff::hunks(diff::lines(&old.shown.text), diff::lines(&new.shown.text));
    drop(diffing);
    let [had, has] = [(before, &old), (after, &new)].map(|(module, side)| {
        let mut found = check_function(module, &side.function, CheckOptions::default());
        found.retain(|found| !(found.is_unknown_word && options.is_read_by_opt));
        found
    });
    options.cancel.check()?;
    let is_deferred = options.may_defer
        && !hunks.is_empty()
        && old.function.instruction_capacity() > LARGE_FUNCTION;
    let obstacle = match [&had, &has].map(|found| found.iter().any(Diagnostic::is_obstacle)) {
        _ if options.obstacle.is_some() => options.obstacle.as_deref(),
        [true, _] => Some("it has errors"),
        [_, true] => Some("the new version has errors"),
        _ => is_deferred.then_some("the audit is still running"),
    };
    let judgement = Judgement::unchecked(obstacle.unwrap_or_default());
    let (findings, existing, coverage) = Default::default();
    let mut comparison = Comparison {
        before: old,
        after: new,
        hunks,
        findings,
        existing,
        judgement,
        no_proof: None,
        coverage,
        line_coverage: None,
        is_deferred,
    };
    if obstacle.is_none() {
        tracing::info_span!("audit").in_scope(|| comparison.audit(before, after, options));
        options.cancel.check()?;
    }
    let mut added = introduced(&had, has);
    let (old, new) = ((before, &comparison.before.function), (after, &comparison.after.function));
    drop_copies(&mut added, &had, old, new);
    if options.license.is_interprocedural {
        drop_inherited(&mut added, old, new);
    }
    for diagnostic in added {
        let finding = Finding {
            related: None,
            source: comparison.source_of([before, after], None, Some(diagnostic.span)),
            ..Finding::of_diagnostic(after, comparison.after.segment, &diagnostic)
        };
        comparison.add(before, finding, None, Some(diagnostic.span));
    }
    for diagnostic in &had {
        let before_line = Some(comparison.before.shown.line_of(diagnostic.span.start));
        let finding = Finding::of_diagnostic(before, comparison.before.segment, diagnostic);
        comparison.existing.push(Finding { before_line, ..finding });
    }
    comparison.keep_only(options.variable.as_deref());
    Ok(comparison)
}

/// The last layout in a module is the one that counts, and a line at the end moves no span.
fn with_layout<'m>(module: &'m Module, layout: Option<&str>) -> Cow<'m, Module> {
    let Some(layout) = layout.filter(|&it| *it != *module.data_layout().text) else {
        return Cow::Borrowed(module);
    };
    let (end, text) = (module.len(), format!("\ntarget datalayout = \"{layout}\"\n"));
    Cow::Owned(module.edited(&[Edit::insertion(end, text)]))
}

impl Side {
    fn new(
        module: &Module,
        name: &Name,
        index: usize,
        options: &CompareOptions,
    ) -> Result<Side, Error> {
        let missing = || Error::NoSuchFunction { name: name.plain(), hint: String::new() };
        let definition = module.function_definition(name).ok_or_else(missing)?;
        let function = module.lower(definition).ok_or_else(missing)?;
        let renumbered = options.renumbered[index].clone();
        Ok(Side {
            segment: definition.segment_id,
            shown: FunctionText::renumbered(module, &function, renumbered.as_deref(), options.text),
            function,
            renumbered,
        })
    }

    /// Its text as `options` would show it. `module` is the one that it is part of.
    pub fn text(&self, module: &Module, options: TextOptions) -> FunctionText {
        FunctionText::renumbered(module, &self.function, self.renumbered.as_deref(), options)
    }
}

impl Comparison {
    /// Runs both versions.
    fn audit(&mut self, before: &Module, after: &Module, options: &CompareOptions) {
        let [old, new] = [before, after].map(|it| with_layout(it, options.data_layout.as_deref()));
        let audit = irlens_audit::audit(
            irlens_audit::Side { module: &old, function: &self.before.function },
            irlens_audit::Side { module: &new, function: &self.after.function },
            &irlens_audit::Options {
                variable: options.variable.as_deref(),
                license: options.license,
                conflicts: options.proving.conflicts(),
                cancel: Some(options.cancel.flag()),
            },
        );
        let (records, exercised) = (audit.records, audit.exercised);
        let gaps = if let Verdict::Partial(gaps) = &audit.verdict { &gaps[..] } else { &[] };
        let gaps = gaps.iter().map(|gap| self.place(gap, before, after)).collect();
        self.judgement = Judgement { verdict: audit.verdict, gaps };
        self.no_proof = audit.no_proof;
        self.coverage =
            audit.coverage.map(|(before, after)| Coverage { before, after, records, exercised });
        self.line_coverage =
            audit.line_coverage.map(|(before, after)| LineCoverage { before, after });
        for found in audit.findings {
            let truth = found.truth_span.filter(|&truth| Some(truth) != found.before_span);
            let start = before.start_of(self.before.segment);
            let related =
                truth.map(|it| (it.shifted(start), "this gives the true value".to_owned()));
            let (old, new) = (found.before_span, Some(found.span));
            let source = self.source_of([before, after], old, new);
            let finding = Finding::of_audit(found, Span::NONE, after, &self.after.function);
            self.add(before, Finding { related, source, ..finding }, old, new);
        }
    }

    fn place(&self, gap: &irlens_audit::Gap, before: &Module, after: &Module) -> Gap {
        let origin = gap.before_span.or_else(|| self.origin(before, gap.span?, None));
        Gap {
            reason: gap.reason.clone(),
            span: origin.map(|span| span.shifted(before.start_of(self.before.segment))),
            source: self.source_of([before, after], gap.before_span, gap.span),
            before_line: origin.map(|span| self.before.shown.line_of(span.start)),
            after_line: gap.span.map(|span| self.after.shown.line_of(span.start)),
        }
    }

    fn source_of(
        &self,
        modules: [&Module; 2],
        before: Option<Span>,
        after: Option<Span>,
    ) -> Option<SourceLine> {
        let old = before.and_then(|it| SourceLine::of_entry(modules[0], &self.before.function, it));
        old.or_else(|| SourceLine::of_entry(modules[1], &self.after.function, after?))
    }

    /// Adds a finding about a span of either side's segment, or of both. It is placed in the before
    /// module at `before`, or else at what the `after` span came from.
    pub fn add(
        &mut self,
        module: &Module,
        mut finding: Finding,
        before: Option<Span>,
        after: Option<Span>,
    ) {
        let source = before.or_else(|| self.origin(module, after?, finding.variable.as_deref()));
        let source = source.unwrap_or(self.before.function.name_span);
        if let Some(renumbered) = self.after.renumbered.as_ref().filter(|_| after.is_some()) {
            finding.message.rename_values(|text| renumbered.apply(text));
        }
        let function = &self.before.function;
        finding.source = (finding.source.take())
            .or_else(|| SourceLine::of_entry(module, function, source))
            .or_else(|| SourceLine::of_function(module, function));
        self.findings.push(Finding {
            span: source.shifted(module.start_of(self.before.segment)),
            function: Some(self.before.function.name().plain()),
            before_line: Some(self.before.shown.line_of(source.start)),
            after_line: after.map(|span| self.after.shown.line_of(span.start)),
            ..finding
        });
    }

    /// The line that stood where `after` stands, or the record of `variable` nearest to that.
    fn origin(&self, module: &Module, after: Span, variable: Option<&str>) -> Option<Span> {
        /// How many lines each way a record is looked for.
        const REACH: usize = 512;
        let function = &self.before.function;
        let line = diff::line_before(&self.hunks, self.after.shown.line_of(after.start) - 1) + 1;
        let entry_on = |line: u32| {
            let start = self.before.shown.start_of(line)?;
            let rest = &function.source[start as usize..];
            Some(function.entry_at(start + (rest.len() - rest.trim_start().len()) as u32))
        };
        let below = (line..).map_while(entry_on).take(REACH).flatten();
        let above = (1..line).rev().map_while(entry_on).take(REACH).flatten();
        let is_of_variable = |&id: &irlens_ir::InstructionId| {
            let named = function[id].record().and_then(|record| module.variable(&record.variable));
            variable.is_some() && named.map(|named| named.name) == variable
        };
        let distance = |&id: &irlens_ir::InstructionId| {
            self.before.shown.line_of(function[id].span.start).abs_diff(line)
        };
        let nearest = [above.clone().find(is_of_variable), below.clone().find(is_of_variable)];
        nearest
            .into_iter()
            .flatten()
            .min_by_key(distance)
            .or_else(|| below.chain(above).next())
            .map(|id| function[id].span)
    }

    /// Drops the findings about other variables, and puts the rest in order.
    pub fn keep_only(&mut self, variable: Option<&str>) {
        for findings in [&mut self.findings, &mut self.existing] {
            findings.retain(|finding| {
                variable.is_none()
                    || finding.variable.is_none()
                    || finding.variable.as_deref() == variable
            });
            findings.sort_by_key(|it| (it.rank(), it.span, it.after_line));
        }
    }

    /// The `@@` parts of the unified diff, with each record's variable named.
    pub fn unified(
        &self,
        before: &Module,
        after: &Module,
        options: TextOptions,
        first_line: u32,
    ) -> String {
        let options = TextOptions { name_variables: true, ..options };
        let (old, new) = (self.before.text(before, options), self.after.text(after, options));
        let (old, new): (Vec<&str>, Vec<&str>) =
            (diff::lines(&old.text).collect(), diff::lines(&new.text).collect());
        diff::unified(&old, &new, &self.hunks, first_line)
    }
}
