//! One stage of a pipeline: each function is lowered once, goes through the stage's passes, and is
//! printed once. Functions are independent, so they run on all cores.

use std::collections::BTreeSet;

use cranelift_entity::EntityRef;
use irlens_ir::{
    Definition, Edit, Function, InstructionId, Keyword, Module, Name, Span, Symbol,
    missing_declarations, print_function,
};
use irlens_verify::{CheckOptions, check_function};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::debugify::{self, Unit};
use crate::editor::Editor;
use crate::pipeline::Step;
use crate::registry::Action;
use crate::{Options, Report, strip_debug};

/// For each instruction and record of a function, in text order, the user's text that it came from.
pub(crate) type Origins = Vec<Span>;

pub(crate) struct Stage<'a> {
    pub module: &'a Module,
    pub steps: &'a [Step],
    pub only: Option<&'a Name>,
    pub options: Options,
    /// Each note starts with the name of its pass.
    pub names_passes: bool,
    /// By function. Empty in the first stage, whose text is the user's.
    pub origins: &'a [Origins],
    pub tracks_origins: bool,
}

/// One function's part of the work.
struct Job<'a> {
    definition: Definition<'a>,
    origins: Option<&'a Origins>,
    /// The number of its `DISubprogram`, if `debugify` is to give it one.
    subprogram: Option<u32>,
}

struct Transformed {
    report: Report,
    edit: Option<Edit>,
    declarations: Vec<String>,
    nodes: Vec<String>,
    origins: Origins,
}

impl<'a> Stage<'a> {
    pub fn run(&self) -> (Vec<Edit>, Vec<Report>, Vec<Origins>) {
        let (module, last) = (self.module, self.steps.last().map(|step| step.pass.action));
        let mut jobs = self.jobs();
        let unit = matches!(last, Some(Action::Debugify)).then(|| self.number_nodes(&mut jobs));
        let transformed: Vec<Transformed> =
            jobs.par_iter().filter_map(|job| self.transform(job, unit)).collect();
        let (mut edits, mut reports, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        let (mut declarations, mut nodes) = (BTreeSet::new(), Vec::new());
        for one in transformed {
            edits.extend(one.edit);
            reports.push(one.report);
            origins.push(one.origins);
            declarations.extend(one.declarations);
            nodes.extend(one.nodes);
        }
        if let Some(last) = edits.last_mut() {
            let newline = module.newline();
            declarations.iter().for_each(|line| last.text.extend([newline, newline, line]));
        }
        if let Some(unit) = unit.filter(|_| !nodes.is_empty()) {
            edits.push(unit.append(module, nodes.into_iter()));
        }
        let is_whole =
            self.only.is_none() && reports.iter().all(|report| report.declined.is_none());
        if matches!(last, Some(Action::StripDebug)) && is_whole {
            strip_debug::strip_module(module, &mut edits);
        }
        (edits, reports, origins)
    }

    fn jobs(&self) -> Vec<Job<'a>> {
        let definitions: Vec<Definition<'a>> = match self.only {
            Some(name) => self.module.lookup(&Symbol::Global(name.clone())).into_iter().collect(),
            None => self.module.functions().collect(),
        };
        let job = |(index, definition)| Job {
            definition,
            origins: self.origins.get(index),
            subprogram: None,
        };
        definitions.into_iter().enumerate().map(job).collect()
    }

    /// Hands out metadata numbers for `debugify`, which takes a trial run of the passes before it.
    fn number_nodes(&self, jobs: &mut [Job<'a>]) -> Unit {
        let unit = Unit::new(self.module);
        let count = |job: &Job<'a>| {
            let function = self.module.lower(job.definition)?;
            let is_sound = obstacle(self.module, job.definition, &function, false).is_none();
            let mut editor = is_sound.then(|| Editor::new(self.module, function, false))?;
            for step in self.steps {
                if let Action::Edit(run) = step.pass.action {
                    run(&mut editor);
                }
            }
            Some(unit.nodes_needed(&editor)).filter(|&count| count > 0)
        };
        let counts: Vec<Option<u64>> = jobs.par_iter().map(count).collect();
        let is_needed = counts.iter().any(Option::is_some);
        let pinned = if is_needed {
            debugify::called_without_location(self.module, self.only)
        } else {
            FxHashSet::default()
        };
        let mut next = unit.id + debugify::SHARED_NODES;
        for (job, count) in jobs.iter_mut().zip(counts) {
            let is_pinned =
                job.definition.entity.global().is_some_and(|global| pinned.contains(&global.name));
            if let Some(count) =
                count.filter(|count| !is_pinned && next + count < u64::from(u32::MAX))
            {
                job.subprogram = Some(next as u32);
                next += count;
            }
        }
        unit
    }

    fn transform(&self, job: &Job<'a>, unit: Option<Unit>) -> Option<Transformed> {
        let (module, explain) = (self.module, self.options.explain);
        let function = module.lower(job.definition)?;
        let strips = matches!(self.steps[0].pass.action, Action::StripDebug);
        let declined = obstacle(module, job.definition, &function, strips);
        let (notes, hazards, edit, declarations, nodes, origins) = Default::default();
        let report = Report { function: function.name().clone(), notes, hazards, declined };
        let mut done = Transformed { report, edit, declarations, nodes, origins };
        if done.report.declined.is_some() {
            return Some(done);
        }
        let is_optnone = || function.header.attributes.function_has(module, Keyword::Optnone);
        if explain && job.origins.is_none() && is_optnone() {
            let note = "the function is `optnone`, which LLVM would skip; it keeps the attribute";
            done.report.notes.push(note.to_owned());
        }
        let mut editor = Editor::new(module, function, explain);
        let mut strips_header = false;
        for &step in self.steps {
            let before = editor.changes();
            editor.start_pass(step.pass.naive, step.naive);
            match (step.pass.action, unit.zip(job.subprogram)) {
                (Action::Edit(run), _) => run(&mut editor),
                (Action::Debugify, Some((unit, first))) => {
                    done.nodes = unit.describe(&mut editor, first)
                }
                (Action::Debugify, None) => {}
                (Action::StripDebug, _) => {
                    strip_debug::run(&mut editor);
                    strips_header = !editor.header.debug_attachment().is_null();
                }
            }
            if explain {
                let is_idle = editor.changes() == before && !strips_header;
                self.explain(job, &mut editor, step, is_idle, &mut done.report);
            }
        }
        if self.tracks_origins {
            let origin = |id: InstructionId| self.locate(job, &editor, editor[id].span);
            done.origins = editor.all_entries().map(origin).collect();
        }
        if editor.changes() > 0 || strips_header {
            let mut text = print_function(module, &editor, self.options.numbering);
            if strips_header {
                strip_debug::strip_header(&editor.header, editor.span.start, &mut text);
            }
            if let Some((subprogram, body)) = job.subprogram.zip(editor.header.body) {
                let brace = (body.start - editor.span.start) as usize;
                let end = text[..brace].trim_end_matches([' ', '\t']).len();
                text.insert_str(end, &format!(" !dbg !{subprogram}"));
            }
            done.edit = Some(Edit { span: module.span_of(job.definition), text });
            done.declarations = missing_declarations(module, &editor);
        }
        Some(done)
    }

    fn explain(
        &self,
        job: &Job<'a>,
        editor: &mut Editor<'_>,
        step: Step,
        is_idle: bool,
        report: &mut Report,
    ) {
        let (journal, name) = (editor.finish_pass(), step.pass.name);
        let (notes, hazards) =
            journal.finish(self.module, editor, name, |span| self.locate(job, editor, span));
        let idle = is_idle.then(|| format!("nothing to do, because {}", step.pass.idle));
        let prefix = if self.names_passes { format!("{name}: ") } else { String::new() };
        let mut seen = FxHashSet::default();
        let distinct = idle.iter().chain(&notes).filter(|&note| seen.insert(note));
        report.notes.extend(distinct.map(|note| format!("{prefix}{note}")));
        report.hazards.extend(hazards);
    }

    /// Where in the user's text the entry with this span came from. One that a pass made up is put
    /// down to the function's first line of code.
    fn locate(&self, job: &Job<'a>, function: &Function, span: Span) -> Span {
        let source = function.entry_at(span.end).filter(|_| !span.is_empty());
        let source = source.unwrap_or(InstructionId::new(0));
        match job.origins.and_then(|origins| origins.get(source.index())) {
            Some(&origin) => origin,
            None => function[source].span.shifted(self.module.start_of(job.definition.segment_id)),
        }
    }
}

/// Why no pass can run on `function`.
fn obstacle(
    module: &Module,
    definition: Definition<'_>,
    function: &Function,
    strips: bool,
) -> Option<String> {
    let found = check_function(module, function, CheckOptions::default());
    if let Some(error) =
        definition.segment.diagnostics.iter().chain(&found).find(|found| found.is_obstacle())
    {
        return Some(format!("it has an error: {}", error.message));
    }
    if let Some((_, wanted)) =
        function.all_records().find_map(|(_, record)| record.defect.filter(|_| !strips))
    {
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
