//! Links from debug info into source files.

use irlens_ir::{EntityKind, FieldName, Metadata, Module, NodeKind, SegmentId, Span, Symbol};
use irlens_syntax::Lexer;

use super::search::{Needles, everywhere, in_segments};
use super::{DETAIL_BYTES, SourcePlace};
use crate::Document;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub span: Span,
    pub place: SourcePlace,
}

/// A link on the name of each `!DIFile`. In a file within [`DETAIL_BYTES`], also one on each word
/// `!dbg` and on each node's line. `!12` itself is left to go-to-definition.
pub fn links(document: &Document) -> Vec<Link> {
    let module = document.module();
    in_segments(module, everywhere(module), |id| {
        links_in(module, id, (module.len() <= DETAIL_BYTES).then(|| everywhere(module)))
    })
}

/// The link at `offset`, in a file of any size.
pub fn source_at(document: &Document, offset: u32) -> Option<Link> {
    let (module, cursor) = (document.module(), Span::new(offset, offset));
    let links = links_in(module, *module.segments_in(cursor).first()?, Some(cursor));
    links.into_iter().find(|link| link.span.touches(offset))
}

fn links_in(module: &Module, id: SegmentId, detail: Option<Span>) -> Vec<Link> {
    let (segment, base) = (module.segment(id), module.start_of(id));
    let link = |span: Span, node| {
        let place = SourcePlace::of(module, node).filter(|place| !place.file.is_empty())?;
        Some(Link { span: span.shifted(base), place })
    };
    let in_nodes = segment.entities.iter().filter_map(|entity| {
        let EntityKind::Metadata(_, node) = &entity.kind else { return None };
        let field = if node.kind == NodeKind::File {
            FieldName::Filename
        } else {
            detail.map(|_| FieldName::Line)?
        };
        link(node.field(field)?.span(), node)
    });
    let mut links: Vec<Link> = in_nodes.collect();
    let Some(detail) = detail else { return links };
    let is_wanted = |span: Span| span.end >= detail.start && span.start <= detail.end;
    let words = Needles::new(["!dbg"])
        .tokens(segment, |token, text| text == "!dbg" && is_wanted(token.span.shifted(base)));
    links.extend(words.into_iter().filter_map(|word| {
        let text = segment.text.as_str();
        let next = Lexer::within(text, Span::new(word.span.end, text.len() as u32)).significant();
        let Symbol::Metadata(id) = Symbol::of_token(next.kind, &text[next.span])? else {
            return None;
        };
        let node = module.metadata(id)?;
        match node.get(FieldName::Var) {
            Metadata::Null => link(word.span, node),
            variable => link(word.span, module.node(variable)?),
        }
    }));
    links.sort_by_key(|link| link.span);
    links
}
