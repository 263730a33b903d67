//! What lowering makes of the text of a segment.

use crate::{Diagnostic, Entity, Name, Span, Symbol};

#[derive(Debug)]
pub struct Contents {
    pub entities: Vec<Entity>,
    /// What is wrong outside function bodies, as far as the text of the segment shows.
    pub diagnostics: Vec<Diagnostic>,
    /// The symbols named outside function bodies, but for `!N` inside a metadata definition.
    pub references: Vec<(Symbol, Span)>,
    /// Every `blockaddress`, those in function bodies too.
    pub block_addresses: Vec<BlockAddress>,
}

#[derive(Clone, Debug)]
pub struct BlockAddress {
    pub function: Name,
    pub block: Name,
    /// The span of the block's name.
    pub span: Span,
}
