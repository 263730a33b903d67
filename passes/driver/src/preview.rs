//! The one path of every preview: engine, then comparison, then diff or edit.

use std::sync::Arc;

use irlens_ir::{Module, Name, Span, Symbol};
use irlens_llvm::Renumbered;
use irlens_llvm::opt::Pipeline;
use rayon::prelude::*;

use crate::compare::license;
use crate::engine::FunctionReport;
use crate::relocate::relocate;
use crate::rest::{Rest, rest};
use crate::{
    CompareOptions, Comparison, Engine, EngineKind, Error, Finding, FunctionText, Judgement,
    Purpose, compare, diff,
};

#[derive(Clone, Debug)]
pub struct Preview {
    pub comparison: Comparison,
    /// The module that the before side is part of: the document's, unless it was debugified.
    pub before: Arc<Module>,
    /// The module that the after side is part of.
    pub after: Arc<Module>,
    /// The function's unified diff, numbered by the document's lines. Empty if it did not change.
    pub diff: String,
    /// The number that the diff gives to the function's first line.
    pub first_line: u32,
    /// What else Apply changes. Of several previews that share a run, the last has it.
    pub rest: Option<Arc<Rest>>,
    pub notes: Vec<String>,
    pub is_provisional: bool,
}

impl Preview {
    /// All that Apply changes: the function's diff, and then that of the rest.
    pub fn whole_diff(&self) -> String {
        self.diff.clone() + self.rest.as_ref().map_or("", |rest| &rest.diff)
    }
}

/// What the previews of one run share.
struct Run<'a> {
    document: &'a Arc<Module>,
    engine: &'a Engine,
    options: &'a CompareOptions,
    before: Arc<Module>,
    after: Arc<Module>,
    /// With the function whose preview has it.
    rest: Option<(Name, Arc<Rest>)>,
    is_debugified: bool,
    is_provisional: bool,
}

pub fn preview(
    document: &Arc<Module>,
    engine: &Engine,
    function: &Name,
    options: &CompareOptions,
) -> Result<Preview, Error> {
    let mut previews = preview_each(document, engine, Some(function), options, |preview| preview)?;
    previews.pop().ok_or(Error::NotInFunction)
}

/// Previews every function, or `only` one, in text order. A preview is large, so each is handed to
/// `keep` as soon as it is made.
pub fn preview_each<T: Send>(
    document: &Arc<Module>,
    engine: &Engine,
    only: Option<&Name>,
    options: &CompareOptions,
    keep: impl Fn(Preview) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let transform = |engine: &Engine, module: &Module, purpose: Purpose| {
        engine.transform(module, only, purpose, &options.cancel)
    };
    // Made-up debug info is there to be audited, so it belongs on the before side.
    let later = engine.pipeline().after_debugify();
    let is_debugified = later.is_some();
    let (before, transformed) = match later {
        Some(later) => {
            let first = engine.with_pipeline(Pipeline::EMPTY.debugified())?;
            let before = Arc::new(transform(&first, document, Purpose::Apply)?.module());
            let transformed = transform(&engine.with_pipeline(later)?, &before, Purpose::Preview)?;
            (before, transformed)
        }
        None => (document.clone(), transform(engine, document, Purpose::Preview)?),
    };
    let (after, is_provisional) = (Arc::new(transformed.module()), transformed.is_provisional);
    let shown: Vec<&Name> = transformed.reports.iter().map(|report| &report.function).collect();
    let is_whole_module = engine.needs_whole_module();
    let rest = shown.last().filter(|_| !is_provisional).and_then(|&last| {
        let (edits, hide_records) = (&transformed.edits, options.text.hide_records);
        let rest = rest([&before, &after], edits, &shown, hide_records, is_whole_module)?;
        Some((last.clone(), Arc::new(rest)))
    });
    let run = Run { document, engine, options, before, after, rest, is_debugified, is_provisional };
    let one = |report: FunctionReport| run.finish(report).map(&keep);
    match transformed.reports.len() {
        1 => transformed.reports.into_iter().map(one).collect(),
        _ => transformed.reports.into_par_iter().with_max_len(1).map(one).collect(),
    }
}

impl Run<'_> {
    fn finish(&self, mut report: FunctionReport) -> Result<Preview, Error> {
        let Run { document, engine, before, .. } = self;
        let name = &report.function;
        let text_in = |module: &'_ Module| {
            module.function_definition(name).map(|found| found.text().to_owned())
        };
        let (old, new) = (text_in(before).unwrap_or_default(), text_in(&self.after));
        let mut options = self.options.clone();
        options.license =
            license(engine.kind() == EngineKind::Opt, |fact| engine.pipeline().may(fact));
        options.data_layout = engine.data_layout();
        options.is_read_by_opt = engine.kind() == EngineKind::Opt;
        // LLVM numbers values afresh. The built-in passes keep their numbers for a preview.
        if let Some(new) =
            new.as_ref().filter(|new| engine.kind() == EngineKind::Opt && **new != old)
        {
            options.renumbered[1] = Some(Arc::new(Renumbered::values(&old, new)));
        }
        let after = if new.is_some() { &self.after } else { before };
        let mut comparison = compare(before, after, name, &options)?;

        let start = before.start_of(comparison.before.segment);
        let function = comparison.before.function.span.shifted(start);
        for finding in report.findings {
            let Finding { span, .. } = finding;
            let span =
                function.covers(span).then(|| Span::new(span.start - start, span.end - start));
            comparison.add(before, finding, span, None);
        }
        let pass = engine.pipeline().sole_pass().unwrap_or(engine.pipeline().as_str());
        for finding in &mut comparison.findings {
            finding.pass.get_or_insert_with(|| pass.to_owned());
        }
        comparison.keep_only(options.variable.as_deref());
        if new.is_none() {
            comparison.judgement =
                comparison.judgement.and(Judgement::of_removal(before, &self.after, name));
        }
        if let Some(reason) = report.declined {
            comparison.judgement = Judgement::unchecked(reason);
        }
        if self.is_debugified {
            relocate(&mut comparison, before, document, name);
            report
                .notes
                .push("the before side has the debug info that `debugify` made up, which Apply writes too".to_owned());
        }

        let own = document.lookup(&Symbol::Global(name.clone()));
        let start = own.map_or(0, |it| document.span_of(it).start);
        let first_line = document.lines().line_of(start) + 1;
        let hunks = if new.is_none() {
            let is_unused = comparison.judgement == Judgement::PROVED;
            let why = if is_unused { ": nothing calls it any more" } else { "" };
            report.notes.push(format!("the pipeline removes this function{why}"));
            show_as_removed(&mut comparison, first_line)
        } else if comparison.hunks.is_empty() {
            String::new()
        } else {
            comparison.unified(before, after, options.text, first_line)
        };
        let (pipeline, engine) = (irlens_ir::excerpt(engine.pipeline().as_str()), engine.name());
        let diff = match hunks.is_empty() {
            true => hunks,
            false => format!("--- @{name}\n+++ @{name} after {pipeline} ({engine})\n{hunks}"),
        };
        let is_provisional = self.is_provisional || comparison.is_deferred;
        let (before, after) = (before.clone(), after.clone());
        let rest = self.rest.as_ref().filter(|(last, _)| last == name).map(|it| it.1.clone());
        Ok(Preview {
            comparison,
            before,
            after,
            diff,
            first_line,
            rest,
            notes: report.notes,
            is_provisional,
        })
    }
}

/// Empties the after side of a function's comparison with itself, and returns the diff.
fn show_as_removed(comparison: &mut Comparison, first_line: u32) -> String {
    comparison.after.shown = FunctionText::default();
    let lines: Vec<&str> = diff::lines(&comparison.before.shown.text).collect();
    comparison.hunks = diff::hunks(lines.iter().copied(), std::iter::empty());
    diff::unified(&lines, &[], &comparison.hunks, first_line)
}
