//! What a name means in text that stands apart from its document, as in a preview.

use std::sync::Arc;

use irlens_driver::{Error, Side};
use irlens_ir::{Definition, Module, Name, Span, Symbol};
use irlens_syntax::{Lexer, SyntaxKind};

use crate::Document;
use crate::features::{Destination, definition, definition_in, hover};

pub struct Lookup {
    /// The word, in the text.
    pub span: Span,
    /// Markdown, as the document's own hover words it.
    pub hover: String,
    /// Absent for a keyword.
    pub target: Option<LookupTarget>,
}

pub enum LookupTarget {
    InText(Span),
    InDocument(Span),
}

/// A name is looked for in `text` first, then in `document`.
pub fn look_up(document: &Module, text: &Document, offset: u32) -> Result<Option<Lookup>, Error> {
    // In front of the document, the text keeps its offsets and its definitions win.
    let mut both = Document::of_module(document.clone().into(), 0);
    both.edit(Span::new(0, 0), &format!("{}\n", text.module().text()))?;
    let Some(found) = hover(&both, offset) else { return Ok(None) };

    let place = |place: fn(Span) -> LookupTarget| move |Destination { name, .. }| place(name);
    let own = definition(text, offset).map(place(LookupTarget::InText));
    let target =
        own.or_else(|| definition_in(document, text, offset).map(place(LookupTarget::InDocument)));
    Ok(Some(Lookup { span: found.span, hover: found.markup.markdown, target }))
}

/// The entity that `name` names: a global without its `@`, or anything else as it is written.
pub fn entity_named<'a>(module: &'a Module, name: &str) -> Option<Definition<'a>> {
    let global = Symbol::Global(Name::parse(&format!("\"{name}\"")));
    let other = || Symbol::of_token(Lexer::new(name).significant().kind, name);
    module.lookup(&global).or_else(|| module.lookup(&other()?))
}

/// The `!N` at `offset` of `text`, and its number.
pub fn node_at(text: &str, offset: u32) -> Option<(Span, u32)> {
    let span = nodes(text).find(|span| span.start <= offset && offset < span.end)?;
    Some((span, text[span][1..].parse().ok()?))
}

/// The hover of the node that `side` shows as `!number`, for one that a pass made and so only the
/// side's own `module` has. If LLVM numbered that module, the nodes that the side does not show
/// have no number that would mean anything to the reader.
pub fn describe_node(
    module: Arc<Module>,
    side: &Side,
    number: u32,
    is_numbered_by_llvm: bool,
) -> Option<String> {
    let (text, wanted) = (side.function.text(), format!("!{number}"));
    let shown = |own: &str| side.renumbered.as_ref().map_or(own.to_owned(), |it| it.apply(own));
    let own = nodes(text).find(|&span| shown(&text[span]) == wanted)?;
    let offset = module.start_of(side.segment) + side.function.span.start + own.start;
    let found = hover(&Document::of_module(module, 0), offset + 1)?;

    let is_shown = |node: &str| nodes(text).any(|span| &text[span] == node);
    let mut pieces = found.markup.markdown.split('!');
    let mut markdown = pieces.next()?.to_owned();
    for piece in pieces {
        let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        let is_foreign =
            is_numbered_by_llvm && !digits.is_empty() && !is_shown(&format!("!{digits}"));
        markdown.extend(["!", if is_foreign { "…" } else { digits }, rest]);
    }
    Some(shown(&markdown))
}

fn nodes(text: &str) -> impl Iterator<Item = Span> {
    Lexer::new(text).filter(|token| token.kind == SyntaxKind::MetadataId).map(|token| token.span)
}
