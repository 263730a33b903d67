//! Top-level names that are defined twice, or used outside a function body and never defined.

use irlens_ir::{Diagnostic, EntityKind, Module, Place, SegmentId, Span, Symbol, excerpt};

pub(crate) fn check(module: &Module, id: SegmentId, found: &mut Vec<Diagnostic>) {
    let mut undefined: Vec<Diagnostic> = Vec::new();
    let mut require = |symbol: &Symbol, span: Span| {
        if !module.defines(symbol) {
            undefined.push(Diagnostic::undefined(symbol, span));
        }
    };
    let segment = module.segment(id);
    segment.references.iter().for_each(|(symbol, span)| require(symbol, *span));
    for entity in &segment.entities {
        let node = match &entity.kind {
            EntityKind::Metadata(_, node) => Some(node),
            EntityKind::NamedMetadata(named) => Some(&named.1),
            _ => None,
        };
        if let Some(node) = node {
            node.visit_references(&mut |id, span| require(&Symbol::Metadata(id), span));
        }
        // LLVM merges named metadata, and takes the last attribute group and target.
        let Some(
            symbol
            @ (Symbol::Global(_) | Symbol::Type(_) | Symbol::Comdat(_) | Symbol::Metadata(_)),
        ) = entity.symbol()
        else {
            continue;
        };
        let is_nameless = entity.global().is_some_and(|global| global.name.text() == Some(""));
        if !entity.broken
            && !is_nameless
            && module.lookup(&symbol).is_some_and(|first| !first.is(entity))
        {
            let message = format!("`{}` is defined twice", excerpt(&symbol.to_string()));
            let error = Diagnostic::invalid(entity.name_span, message);
            found.push(error.with_related(Place::DefinitionOf(symbol), "first defined here"));
        }
    }
    found.append(&mut undefined);
}
