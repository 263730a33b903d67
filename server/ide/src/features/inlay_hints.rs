//! Inlay hints: source variables, source locations and result types.

use irlens_driver::{InlayHints, readable};
use irlens_ir::tokens::number;
use irlens_ir::{FieldName, Instruction, Metadata, Module, Span, Type, excerpt};
use irlens_syntax::{Lexer, SyntaxKind, Token};

use super::locals::Body;
use super::{SourcePlace, detailed};
use crate::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlayKind {
    Variable,
    Location,
    Type,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlayHint {
    pub offset: u32,
    pub label: String,
    pub kind: InlayKind,
}

/// The hints in `span`, in text order.
pub fn inlay_hints(document: &Document, span: Span, shown: InlayHints) -> Vec<InlayHint> {
    let (module, span) = (document.module(), detailed(span));
    let mut hints = Vec::new();
    let functions =
        module.segments_in(span).iter().filter_map(|&id| module.definitions_in(id).next());
    for body in functions.filter_map(|found| Body::of(document, found)) {
        let mut add = |offset: u32, kind: InlayKind, label: Option<String>| {
            let offset = offset + body.base;
            hints.extend(label.filter(|_| span.touches(offset)).map(|label| InlayHint {
                offset,
                label,
                kind,
            }));
        };
        let attachments = body.function.header.attachments.iter();
        for attachment in
            attachments.filter(|attachment| shown.locations && attachment.name == "dbg")
        {
            add(attachment.span.end, InlayKind::Location, location(module, &attachment.value));
        }
        let text = body.function.source.as_str();
        for (_, entry) in body.entries_in(span) {
            if shown.types && !entry.name_span.is_empty() && entry.ty != Type::Unknown {
                add(
                    entry.name_span.end,
                    InlayKind::Type,
                    Some(format!(": {}", excerpt(&entry.ty.to_string()))),
                );
            }
            let end_of = |metadata: &Metadata| end_of_mention(text, entry, metadata);
            if let Some(record) = entry.record().filter(|_| shown.variables)
                && let Some((end, node)) =
                    end_of(&record.variable).zip(module.node(&record.variable))
            {
                let name = excerpt(&readable(node.get(FieldName::Name)));
                add(end, InlayKind::Variable, Some(name).filter(|name| !name.trim().is_empty()));
            }
            if let Some(end) = shown.locations.then(|| end_of(&entry.debug_location)).flatten() {
                add(end, InlayKind::Location, location(module, &entry.debug_location));
            }
        }
    }
    hints.sort_by_key(|hint| hint.offset);
    hints
}

fn location(module: &Module, metadata: &Metadata) -> Option<String> {
    Some(SourcePlace::of(module, module.node(metadata)?)?.to_string())
}

/// Where the first `!N` that names `metadata` ends in the text of `entry`.
fn end_of_mention(text: &str, entry: &Instruction, metadata: &Metadata) -> Option<u32> {
    let Metadata::Id(id) = *metadata else { return None };
    let is_id = |token: &Token| {
        token.kind == SyntaxKind::MetadataId && number(&text[token.span]) == Some(id)
    };
    Some(Lexer::within(text, entry.span).find(is_id)?.span.end)
}
