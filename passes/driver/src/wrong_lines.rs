//! The fixes of `dbg-line-wrong`. Neither needs a proof: line 0 is never wrong, nor is no line.

use irlens_ir::{Code, Edit, Function, InstructionId, Metadata, Module, Name, Numbering, Opcode};
use irlens_ir::{SegmentId, print_function};

use crate::fix::applied;
use crate::{Cancel, Engine, Error, Finding, Fix, FixKind, compare, diff};

/// An audit names one place for each line, so a fix may bring the next to light.
const MOST_ROUNDS: usize = 8;

/// The fixes of `finding`, which is placed in `function` of `module`.
pub(crate) fn line_fixes(
    module: &Module,
    segment: SegmentId,
    function: &Function,
    finding: &Finding,
) -> Vec<Fix> {
    let start = module.start_of(segment);
    let is_wrong = finding.code == Code::DbgLineWrong;
    let Some(id) = is_wrong.then(|| function.entry_at(finding.span.start - start)).flatten() else {
        return Vec::new();
    };
    let kinds = [FixKind::DropLine, FixKind::MergeLine].into_iter();
    let possible = kinds.filter(|&it| it != FixKind::DropLine || function[id].call().is_none());
    let fix = |kind: FixKind| Fix {
        finding: finding.clone(),
        kind,
        edits: edits(module, start, function, &[id], kind),
    };
    possible.map(fix).filter(|fix| !fix.edits.is_empty()).collect()
}

/// The edits that apply the pipeline to the function `name`, and mend all its wrong lines. There
/// are none if it has no such line, or would keep one.
pub fn apply_mending_lines(
    module: &Module,
    engine: &Engine,
    name: &Name,
    kind: FixKind,
    cancel: &Cancel,
) -> Result<Option<Vec<Edit>>, Error> {
    let Some((mut after, options)) = applied(module, engine, name, cancel)? else {
        return Ok(None);
    };
    for round in 0..MOST_ROUNDS {
        let comparison = compare(module, &after, name, &options)?;
        let (function, start) =
            (&comparison.after.function, after.start_of(comparison.after.segment));
        let wrong = comparison.findings.iter().filter(|it| it.code == Code::DbgLineWrong);
        let wrong: Vec<InstructionId> = wrong
            .filter_map(|it| function.entry_at(comparison.span_after(&after, it).start - start))
            .collect();
        if wrong.is_empty() {
            return Ok((round > 0).then(|| diff::module_edits(module, &after)));
        }
        after = after.edited(&edits(&after, start, function, &wrong, kind));
    }
    Ok(None)
}

/// Mends each of `wrong`, and the rest of its line in its block, where a debugger would stop next.
fn edits(
    module: &Module,
    start: u32,
    function: &Function,
    wrong: &[InstructionId],
    kind: FixKind,
) -> Vec<Edit> {
    let line_of = |id: InstructionId| {
        let location = module.location(&function[id].debug_location)?;
        let is_code = function[id].opcode != Opcode::Phi && location.line > 0;
        is_code.then_some((location.line, location.inlined_at))
    };
    let mut draft = function.clone();
    for &found in wrong {
        let Some((line, block)) = line_of(found).zip(function.block_of(found)) else { continue };
        let all = function.instructions(block).filter(|&id| line_of(id).is_some());
        let (own, others): (Vec<_>, Vec<_>) = all.partition(|&id| line_of(id) == Some(line));
        for id in own {
            let neighbour = others.iter().find(|&&other| other > id).or(others.last());
            let neighbour = neighbour.filter(|_| kind == FixKind::MergeLine);
            let is_dropped = kind == FixKind::DropLine && function[id].call().is_none();
            *draft.attachments_mut(id).0 =
                if is_dropped { Metadata::Null } else { merged(module, function, id, neighbour) };
        }
    }
    let text = print_function(module, &draft, Numbering::Keep);
    diff::text_edits(function.text(), &text, start + function.span.start)
}

/// Line 0 in the innermost scope that holds both instructions, or else in the function's own.
fn merged(
    module: &Module,
    function: &Function,
    id: InstructionId,
    neighbour: Option<&InstructionId>,
) -> Metadata {
    let scopes = |id: InstructionId| {
        module.inline_chain(&function[id].debug_location).flat_map(|location| {
            module.scope_chain(location.scope).map(move |scope| (scope.0, location.inlined_at))
        })
    };
    let around: Vec<_> = neighbour.into_iter().flat_map(|&other| scopes(other)).collect();
    let common = scopes(id).find(|scope| around.contains(scope)).or_else(|| scopes(id).last());
    common.map_or(Metadata::Null, |(scope, call)| Metadata::line_zero(scope, call))
}
