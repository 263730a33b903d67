//! Auditing what has been done to a document's debug info since it was saved.

use irlens_audit::Options;
use irlens_ir::tokens::significant;
use irlens_ir::{
    Code, Definition, EntityKind, Function, InstructionId, Metadata, Module, NodeKind,
};
use rustc_hash::FxHashSet;

use crate::wrong_lines::line_fixes;
use crate::{Cancel, CompareOptions, Error, Finding, Fix, SourceLine, compare};

const CONTEXT: &str = "since the last save";

/// The wrong values and lines that show in functions whose records and locations, and nothing
/// else, have been edited since `saved`, and the fixes of those and of lost variables. All are
/// placed in `current`.
pub fn audit_edits(
    saved: &Module,
    current: &Module,
    cancel: &Cancel,
) -> Result<(Vec<Finding>, Vec<Fix>), Error> {
    let (mut findings, mut fixes) = (Vec::new(), Vec::new());
    for (old, new, function) in edited_functions(saved, current) {
        if live_records(&function) < live_records(&old) {
            let options = CompareOptions { cancel: cancel.clone(), ..CompareOptions::default() };
            let comparison = compare(saved, current, function.name(), &options)?;
            let modules = [saved, current];
            fixes.extend(comparison.lost_records(modules, options.license, cancel, |_| true)?);
        }
        if !code_of(&old).eq(code_of(&function)) {
            continue;
        }
        let audit = irlens_audit::audit(
            irlens_audit::Side { module: saved, function: &old },
            irlens_audit::Side { module: current, function: &function },
            &Options { cancel: Some(cancel.flag()), ..Options::default() },
        );
        cancel.check()?;
        let is_wrong = |found: &irlens_audit::Finding| {
            matches!(found.code, Code::DbgOrder | Code::DbgWrongValue | Code::DbgLineWrong)
        };
        for found in audit.findings.into_iter().filter(is_wrong) {
            let span = found.span.shifted(current.start_of(new.segment_id));
            let source = SourceLine::of_entry(current, &function, found.span);
            let finding = Finding::of_audit(found, span, current, &function);
            let finding = Finding { function: Some(function.name().plain()), source, ..finding };
            fixes.extend(line_fixes(current, new.segment_id, &function, &finding));
            findings.push(finding);
        }
    }
    for finding in findings.iter_mut().chain(fixes.iter_mut().map(|fix| &mut fix.finding)) {
        finding.message.context = Some(CONTEXT.to_owned());
    }
    Ok((findings, fixes))
}

fn live_records(function: &Function) -> usize {
    function.all_records().filter(|it| !function.is_kill(it.1)).count()
}

/// Each function whose text, or one of whose locations, has changed since `saved`: as it was, where
/// it is, and as it is.
fn edited_functions<'a>(
    saved: &'a Module,
    current: &'a Module,
) -> impl Iterator<Item = (Function, Definition<'a>, Function)> {
    let segments = current.segment_ids().iter().filter(|&&id| !current.shares_segment(saved, id));
    let mut edited: Vec<Definition<'a>> =
        segments.flat_map(|&id| current.definitions_in(id)).collect();
    let relocated: FxHashSet<Metadata> =
        edited.iter().filter_map(|&found| relocated_subprogram(saved, current, found)).collect();
    let is_relocated = move |found: Definition<'_>| {
        found.entity.global().is_some_and(|global| relocated.contains(global.debug_attachment()))
    };
    if edited.iter().any(|found| matches!(found.entity.kind, EntityKind::Metadata(..))) {
        let untouched = |found: &Definition<'_>| current.shares_segment(saved, found.segment_id);
        edited.extend(current.functions().filter(|&found| is_relocated(found)).filter(untouched));
    }
    edited.into_iter().filter_map(move |new| {
        let name = &new.entity.body().and(new.entity.global())?.name;
        let old = saved.function_definition(name)?;
        let old = Some(old).filter(|old| old.text() != new.text() || is_relocated(new))?;
        Some((saved.lower(old)?, new, current.lower(new)?))
    })
}

/// The subprogram of the function that a location is for, if `found` is one that has changed.
fn relocated_subprogram(
    saved: &Module,
    current: &Module,
    found: Definition<'_>,
) -> Option<Metadata> {
    let EntityKind::Metadata(number, _) = found.entity.kind else { return None };
    let id = Metadata::Id(number);
    let node = current.node_of_kind(&id, NodeKind::Location)?;
    let outermost = current.inline_chain(&id).last().filter(|_| saved.node(&id) != Some(node))?;
    current.subprogram_of(outermost.scope).cloned()
}

/// The text of each instruction that is no record, and its attachments other than `!dbg`.
fn code_of(function: &Function) -> impl Iterator<Item = (&str, Vec<(&str, &Metadata)>)> {
    function.all_instructions().map(move |id: InstructionId| {
        let instruction = &function[id];
        let text = &function.source.as_str()[instruction.span];
        let is_attachment = |word: &str| {
            let name = word.strip_prefix('!');
            name == Some("dbg") || instruction.attachments.iter().any(|it| Some(&*it.name) == name)
        };
        let first = significant(text).find(|token| is_attachment(&text[token.span]));
        let end = first.map_or(text.len(), |it| it.span.start as usize);
        let attachments: Vec<_> =
            instruction.attachments.iter().map(|it| (&*it.name, &it.value)).collect();
        (text[..end].trim_end().trim_end_matches(','), attachments)
    })
}
