//! What a name means in the text of one function that stands apart from its document, as in a preview.

use irlens_ir::{Module, Span};

use crate::Document;
use crate::features::{Destination, definition, definition_in};

pub struct Lookup {
    /// The name, in the text.
    pub span: Span,
    pub target: LookupTarget,
}

pub enum LookupTarget {
    InText(Span),
    InDocument(Span),
}

/// A name is looked for in `text` first, then in `document`.
pub fn look_up(document: &Module, text: &Document, offset: u32) -> Option<Lookup> {
    let found = |place: fn(Span) -> LookupTarget| {
        move |Destination { origin, name, .. }| Lookup { span: origin, target: place(name) }
    };
    let own = definition(text, offset).map(found(LookupTarget::InText));
    own.or_else(|| definition_in(document, text, offset).map(found(LookupTarget::InDocument)))
}
