//! Converting between `llvm.dbg.*` calls and `#dbg_*` records. LLVM refuses a module that has
//! both, so this always takes the whole file.

use irlens_driver::Error;
use irlens_ir::{
    Definition, Edit, InstructionId, Module, Span, Spelling, Symbol, indentation,
    missing_declarations, print_record,
};
use irlens_syntax::SyntaxKind;

use super::offers::{AssistKind, Assists};
use crate::features::locals::Body;
use crate::features::search::{Needles, everywhere, in_segments};

pub(super) fn offer(assists: &mut Assists<'_>, body: &Body<'_>, entries: &[InstructionId]) {
    let (title, spelling) = match entries
        .iter()
        .find_map(|&id| body.function[id].record())
        .map(|record| record.spelling)
    {
        Some(Spelling::Intrinsic) => ("Convert debug intrinsic calls to records", Spelling::Record),
        Some(Spelling::Record) => ("Convert debug records to intrinsic calls", Spelling::Intrinsic),
        None => return,
    };
    let module = assists.module;
    assists.slow(title, AssistKind::Rewrite, || convert(module, spelling));
}

fn convert(module: &Module, spelling: Spelling) -> Result<Vec<Edit>, Error> {
    let converted = in_segments(module, everywhere(module), |id| {
        module
            .definitions_in(id)
            .filter_map(|found| function(module, found, spelling).transpose())
            .collect()
    });
    let (mut edits, mut declarations) = (Vec::new(), Vec::new());
    for result in converted {
        let (own, needed) = result?;
        edits.extend(own);
        declarations.extend(needed);
    }
    declarations.sort_unstable();
    declarations.dedup();
    if let Some(last) = module.functions().last().filter(|_| !declarations.is_empty()) {
        edits.push(module.addition_beside(last, &declarations.join(module.newline())));
    }
    if spelling == Spelling::Record {
        let is_intrinsic = |symbol: &&Symbol| matches!(symbol, Symbol::Global(name) if name.text().is_some_and(|name| name.starts_with("llvm.dbg.")));
        let declared =
            module.names().filter(is_intrinsic).flat_map(|symbol| module.lookup_all(symbol));
        edits.extend(declared.map(|found| undeclare(module, found)));
    }
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}

type Converted = (Vec<Edit>, Vec<String>);

/// The edits for one function, and the declarations that it then needs.
fn function(
    module: &Module,
    found: Definition<'_>,
    spelling: Spelling,
) -> Result<Option<Converted>, Error> {
    let (mark, old_indent, new_indent) = match spelling {
        Spelling::Record => ("@llvm.dbg.", "  ", "    "),
        Spelling::Intrinsic => ("#dbg_", "    ", "  "),
    };
    let is_mark = |token: irlens_syntax::Token, _: &str| {
        token.kind != SyntaxKind::Invalid && found.entity.span.covers(token.span)
    };
    let expected = found
        .entity
        .body()
        .map_or(0, |_| Needles::new([mark]).tokens(found.segment, is_mark).len());
    let Some(mut function) = (expected > 0).then(|| module.lower(found)).flatten() else {
        return Ok(None);
    };
    let is_convertible = |&(id, record): &(InstructionId, &irlens_ir::Record)| {
        record.spelling != spelling
            && record.defect.is_none()
            && !function[id].debug_location.is_null()
    };
    let ids: Vec<InstructionId> =
        function.all_records().filter(is_convertible).map(|found| found.0).collect();
    if ids.len() < expected || function.has_errors() {
        let name = irlens_ir::excerpt(&function.name().to_string());
        return Err(Error::Refused(format!(
            "`@{name}` has an error, or a debug record that is malformed or has no location"
        )));
    }
    let (text, base) = (found.segment.text.as_str(), module.start_of(found.segment_id));
    let mut edits = Vec::new();
    for id in ids {
        function.record_mut(id).spelling = spelling;
        let (span, printed) = (function[id].span, print_record(module, &function, id));
        edits.push(match indentation(text, span).filter(|&indent| &text[indent] == old_indent) {
            Some(indent) => Edit {
                span: Span::new(indent.start, span.end).shifted(base),
                text: format!("{new_indent}{printed}"),
            },
            None => Edit { span: span.shifted(base), text: printed },
        });
    }
    Ok(Some((edits, missing_declarations(module, &function))))
}

/// Removes a declaration, with the comment that LLVM prints above it and the empty line below.
fn undeclare(module: &Module, found: Definition<'_>) -> Edit {
    let lines = module.removal(found).span;
    let piece = module.segments_in(Span::new(lines.start.saturating_sub(1), lines.start))[0];
    let above = &module.segment(piece).text[..(lines.start - module.start_of(piece)) as usize];
    let comment = irlens_driver::diff::lines(above)
        .last()
        .filter(|line| line.starts_with("; Function Attrs:"))
        .unwrap_or("");
    let below = module.pieces(Span::new(lines.end, module.len())).next().unwrap_or("");
    let empty = if below.starts_with(module.newline()) { module.newline().len() } else { 0 };
    Edit {
        span: Span::new(lines.start - comment.len() as u32, lines.end + empty as u32),
        text: String::new(),
    }
}
