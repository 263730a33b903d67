//! Editor features. Each is a function of a [`crate::Document`] and an offset or a span.
//!
//! What is at the cursor is read from the rowan tree of one item. Uses of a name are found by a
//! search for its text, so no feature parses more than the functions that it is about.

mod assists;
mod call_hierarchy;
mod completion;
mod cursor;
mod definition;
mod extract;
mod folding;
mod format;
mod help;
mod highlight;
mod hover;
mod inlay_hints;
mod lenses;
mod links;
mod lit;
mod locals;
mod markup;
mod mention;
mod references;
mod rename;
mod search;
mod selection;
mod semantic_tokens;
mod signature_help;
mod statement;
mod symbols;

pub use assists::{Assist, AssistKind, assists};
pub use call_hierarchy::{Calls, callable_at, incoming_calls, outgoing_calls};
pub use completion::{Completion, CompletionKind, Completions, completions};
pub(crate) use definition::definition_in;
pub use definition::{definition, type_definition};
pub use extract::{Extraction, extract};
pub use folding::{Fold, FoldKind, folds};
pub use format::format;
pub use highlight::{Highlight, HighlightKind};
pub use hover::{Hover, hover};
pub use inlay_hints::{InlayHint, InlayKind, inlay_hints};
pub use irlens_driver::SourcePlace;
pub use irlens_driver::demangle;
pub use lenses::{Lens, LensKind, lenses, resolve_lens};
pub use links::{Link, links, source_at};
pub use lit::{IgnoredCheck, ignored_checks};
pub use markup::Markup;
pub use mention::Destination;
pub use references::{highlights, references};
pub use rename::{prepare_rename, rename};
pub use search::Occurrence;
pub use selection::selections;
pub use semantic_tokens::{encode_highlights, semantic_tokens};
pub use signature_help::{Signature, signature_help};
pub use symbols::{OutlineKind, OutlineSymbol, matching_symbols, outline};

/// An answer with an entry for each line or token covers at most this much text. A larger file
/// gets such detail only for the range that is on screen.
pub const DETAIL_BYTES: u32 = 1 << 20;

/// The part of `span` that gets detail.
fn detailed(span: irlens_ir::Span) -> irlens_ir::Span {
    irlens_ir::Span::new(span.start, span.end.min(span.start.saturating_add(DETAIL_BYTES)))
}
