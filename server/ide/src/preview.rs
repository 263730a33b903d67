//! The one path of every preview: engine, then comparison, then diff or edit.

use std::sync::Arc;

use irlens_ir::{Edit, Module, Name, Span};
use rayon::prelude::*;

use crate::engine::FunctionReport;
use crate::{
    Cancel, CompareOptions, Comparison, Document, Engine, Error, Finding, Purpose, Verdict,
    compare, diff,
};

#[derive(Clone, Debug)]
pub struct Preview {
    pub comparison: Comparison,
    /// The module that the after side is part of.
    pub after: Arc<Module>,
    /// A unified diff, numbered by the document's lines. Empty if nothing changed.
    pub diff: String,
    pub notes: Vec<String>,
}

pub fn preview(
    document: &Document,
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
    document: &Document,
    engine: &Engine,
    only: Option<&Name>,
    options: &CompareOptions,
    keep: impl Fn(Preview) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let transformed =
        engine.transform(document.module(), only, Purpose::Preview, &options.cancel)?;
    let after = Arc::new(transformed.module());
    let one = |report: FunctionReport| finish(document, engine, &after, report, options).map(&keep);
    match transformed.reports.len() {
        1 => transformed.reports.into_iter().map(one).collect(),
        _ => transformed.reports.into_par_iter().with_max_len(1).map(one).collect(),
    }
}

fn finish(
    document: &Document,
    engine: &Engine,
    after: &Arc<Module>,
    report: FunctionReport,
    options: &CompareOptions,
) -> Result<Preview, Error> {
    let before = document.module();
    let mut comparison = compare(before, after, &report.function, options)?;
    let start = before.start_of(comparison.before.segment);
    let function = comparison.before.function.span.shifted(start);
    for finding in report.findings {
        let Finding { span, .. } = finding;
        let span = function.covers(span).then(|| Span::new(span.start - start, span.end - start));
        comparison.add(before, finding, span, None);
    }
    for finding in &mut comparison.findings {
        finding.pass.get_or_insert_with(|| engine.pipeline().to_owned());
    }
    comparison.keep_only(options.variable.as_deref());
    if let Some(reason) = report.declined {
        comparison.verdict = Verdict::Unchecked(reason);
    }
    let mut diff = String::new();
    if !comparison.hunks.is_empty() {
        let (name, first_line) = (&report.function, document.lines().line_of(function.start) + 1);
        diff = format!(
            "--- @{name}\n+++ @{name} after {} ({})\n",
            irlens_ir::excerpt(engine.pipeline()),
            engine.name()
        );
        diff += &comparison.unified(before, after, options.text, first_line);
    }
    Ok(Preview { comparison, after: after.clone(), diff, notes: report.notes })
}

/// The edits to the document that apply the pipeline to one function.
pub fn apply(
    document: &Document,
    engine: &Engine,
    function: &Name,
    cancel: &Cancel,
) -> Result<Vec<Edit>, Error> {
    let transformed =
        engine.transform(document.module(), Some(function), Purpose::Apply, cancel)?;
    Ok(diff::module_edits(document.module(), &transformed.module()))
}
