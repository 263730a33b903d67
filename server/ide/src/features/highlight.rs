//! A coloured piece of text.

use irlens_ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighlightKind {
    Keyword,
    Modifier,
    Type,
    Struct,
    Function,
    Variable,
    Parameter,
    Label,
    Metadata,
    Field,
    Constant,
    Group,
    Number,
    String,
    Pattern,
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    pub span: Span,
    pub kind: HighlightKind,
    /// The bits are [`Self::DEFINITION`] and its neighbours.
    pub modifiers: u32,
}

impl Highlight {
    pub const DEFINITION: u32 = 1;
    pub const GLOBAL: u32 = 2;
    pub const READ_ONLY: u32 = 4;
    pub const BUILT_IN: u32 = 8;
}
