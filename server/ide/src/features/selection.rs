//! Expanding the selection along the syntax tree.

use irlens_ir::Span;
use irlens_syntax::SyntaxKind;

use super::cursor::Cursor;
use super::search::everywhere;
use crate::Document;

/// Ever larger spans around `offset`. The last is the whole text.
pub fn selections(document: &Document, offset: u32) -> Vec<Span> {
    let mut spans = Vec::new();
    if let Some(cursor) = Cursor::at(document, offset) {
        spans.extend((cursor.token.kind() != SyntaxKind::Whitespace).then(|| cursor.span()));
        let nodes = cursor.token.parent_ancestors().filter(|node| node.kind() != SyntaxKind::Item);
        spans.extend(nodes.map(|node| Span::from(node.text_range()).shifted(cursor.base)));
    }
    spans.push(everywhere(document.module()));
    spans.dedup();
    spans
}
