//! Keeping `@0`, `@1` and so on in the order that every release of LLVM reads.

use irlens_ir::{Edit, Module, Name, SegmentId, Symbol};
use irlens_syntax::{SyntaxKind, Token};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::tokens::{number, significant};

/// The edits that number the unnamed globals from 0 in text order, with no gap. LLVM 16 and older
/// read nothing else. A global written `@""` takes a number without spelling it.
pub fn close_global_gaps(module: &Module) -> Vec<Edit> {
    if !module.names().any(|symbol| matches!(symbol, Symbol::Global(Name::Number(_)))) {
        return Vec::new();
    }
    let globals = module.definitions_among_code().filter_map(|found| found.entity.global());
    let unnamed = globals.filter(|global| global.name.text().is_none_or(str::is_empty));
    let moved = unnamed.zip(0..).filter_map(|(global, new)| match global.name {
        Name::Number(old) if old != new => Some((old, new)),
        _ => None,
    });
    let moved: FxHashMap<u32, u32> = moved.collect();
    if moved.is_empty() {
        return Vec::new();
    }
    let in_segment = |&id: &SegmentId| {
        let (text, start) = (module.segment(id).text.as_str(), module.start_of(id));
        let edit = |token: Token| {
            let new = moved.get(&number(&text[token.span])?)?;
            Some(Edit { span: token.span.shifted(start), text: format!("@{new}") })
        };
        let names = significant(text).filter(|token| token.kind == SyntaxKind::GlobalName);
        names.filter_map(edit).collect::<Vec<Edit>>()
    };
    module.segment_ids().par_iter().flat_map_iter(in_segment).collect()
}
