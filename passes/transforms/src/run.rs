//! Running a pipeline over a module, and turning its result into edits.

use std::collections::BTreeSet;

use irlens_analysis::{CheckOptions, check_function};
use irlens_ir::{
    Definition, Edit, Function, Keyword, Module, Name, Numbering, Span, Symbol,
    missing_declarations, print_function,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Pipeline;
use crate::editor::Editor;
use crate::pipeline::Step;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub numbering: Numbering,
    /// Whether to collect notes and hazards.
    pub explain: bool,
}

/// The result is `base.edited(&edits)`.
#[derive(Debug)]
pub struct Outcome {
    /// The module that was passed in, unless an earlier stage had to change the text.
    pub base: Module,
    pub edits: Vec<Edit>,
    /// One for each function that was asked for, in text order.
    pub reports: Vec<Report>,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub function: Name,
    pub notes: Vec<String>,
    pub hazards: Vec<Hazard>,
    /// Why the pipeline could not run on the function at all.
    pub declined: Option<String>,
}

/// A record that would have broken dominance or ordering, and what the pass did about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hazard {
    pub pass: &'static str,
    /// In the whole text of the module that was passed in.
    pub span: Span,
    pub variable: String,
    pub message: String,
}

struct Transformed {
    report: Report,
    edit: Option<Edit>,
    declarations: Vec<String>,
}

/// Runs `pipeline` on the function `only`, or on all.
pub fn run(module: &Module, pipeline: &Pipeline, only: Option<&Name>, options: Options) -> Outcome {
    let definitions: Vec<Definition<'_>> = match only {
        Some(name) => module.lookup(&Symbol::Global(name.clone())).into_iter().collect(),
        None => module.functions().collect(),
    };
    let transformed: Vec<Transformed> = definitions
        .into_par_iter()
        .filter_map(|definition| transform(module, definition, &pipeline.steps, options))
        .collect();
    let (mut edits, mut reports, mut declarations) = (Vec::new(), Vec::new(), BTreeSet::new());
    for one in transformed {
        edits.extend(one.edit);
        reports.push(one.report);
        declarations.extend(one.declarations);
    }
    if let Some(last) = edits.last_mut() {
        let newline = module.newline();
        declarations.iter().for_each(|line| last.text.extend([newline, newline, line]));
    }
    Outcome { base: module.clone(), edits, reports }
}

fn transform(
    module: &Module,
    definition: Definition<'_>,
    steps: &[Step],
    options: Options,
) -> Option<Transformed> {
    let function = module.lower(definition)?;
    let (name, declined) = (function.name().clone(), obstacle(module, definition, &function));
    let mut report = Report { function: name, notes: Vec::new(), hazards: Vec::new(), declined };
    if report.declined.is_some() {
        return Some(Transformed { report, edit: None, declarations: Vec::new() });
    }
    if options.explain && function.header.attributes.function_has(module, Keyword::Optnone) {
        report.notes.push("the function is `optnone`, which LLVM skips; it is transformed here, and keeps the attribute".into());
    }
    let start = module.start_of(definition.segment_id);
    let mut editor = Editor::new(module, function, options.explain);
    for &Step { pass, naive } in steps {
        let before = editor.changes();
        let journal = editor.run(naive, pass.run);
        let (mut notes, hazards) =
            journal.finish(module, &editor, pass.name, |span| span.shifted(start));
        if options.explain && editor.changes() == before {
            notes.insert(0, format!("nothing to do, because {}", pass.idle));
        }
        let prefix = if steps.len() > 1 { format!("{}: ", pass.name) } else { String::new() };
        let mut seen = FxHashSet::default();
        let distinct = notes.iter().filter(|&note| seen.insert(note));
        report.notes.extend(distinct.map(|note| format!("{prefix}{note}")));
        report.hazards.extend(hazards);
    }
    let text = (editor.changes() > 0).then(|| print_function(module, &editor, options.numbering));
    let edit = text.map(|text| Edit { span: module.span_of(definition), text });
    Some(Transformed { report, edit, declarations: missing_declarations(module, &editor) })
}

/// Why no pass can run on `function`.
fn obstacle(module: &Module, definition: Definition<'_>, function: &Function) -> Option<String> {
    let found = check_function(module, function, CheckOptions::default());
    if let Some(error) =
        definition.segment.diagnostics.iter().chain(&found).find(|found| found.is_error())
    {
        return Some(format!("it has an error: {}", error.message));
    }
    if let Some((_, wanted)) = function.all_records().find_map(|(_, record)| record.defect) {
        return Some(format!("an operand of a debug record is not {wanted}"));
    }
    let reason = if !function.use_list_orders.is_empty() || module.defines(&Symbol::UseListOrder) {
        "a `uselistorder` directive pins the uses that a pass would change"
    } else if !function.opaque_uses.is_empty() {
        "a call takes a local value as `metadata`, which a pass cannot follow"
    } else {
        return None;
    };
    Some(reason.into())
}
