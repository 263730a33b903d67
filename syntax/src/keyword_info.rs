//! What a line of `keywords.txt` can say of a word.

use crate::releases::{self, Releases};

pub const FUNCTION: u8 = 1;
pub const PARAMETER: u8 = 2;
pub const RESULT: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub struct KeywordInfo {
    pub text: &'static str,
    /// `summary` or `form :: summary`, in Markdown. It may be empty.
    pub help: &'static str,
    pub releases: Releases,
    /// Where an attribute may stand: a set of [`FUNCTION`], [`PARAMETER`] and [`RESULT`].
    pub places: u8,
    /// What the parameter or result that has the attribute must be, if not anything.
    pub applies_to: Option<TypeClass>,
    pub argument: Option<ArgumentKind>,
    pub needs_argument: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeClass {
    /// Anything but `void`.
    Value,
    Integer,
    Pointer,
    /// A pointer, or a vector of them.
    Pointers,
    Floats,
}

/// What an attribute has in its parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// `dereferenceable(8)`
    Bytes,
    /// `byval(i32)`
    Type,
    /// `range(i32 0, 5)`
    Range,
    /// One or two, as in `allocsize(0, 1)`.
    Numbers,
    /// `initializes((0, 4), (8, 12))`
    ByteRanges,
    /// `memory(read, argmem: write)`
    Memory,
    /// `captures(address, ret: provenance)`
    Captures,
    /// `nofpclass(nan inf)`
    FloatClasses,
    /// `denormal_fpenv(ieee|dynamic, float: preservesign)`
    Denormals,
    /// `allockind("alloc,zeroed")`
    AllocKind,
    /// One of these words, which commas separate.
    OneOf(&'static str),
    /// Any words and numbers, kept as text.
    Unchecked,
}

impl KeywordInfo {
    pub(crate) const fn new(text: &'static str, help: &'static str) -> Self {
        let (releases, applies_to, argument) = (releases::ALL, None, None);
        Self { text, help, releases, places: 0, applies_to, argument, needs_argument: false }
    }

    pub(crate) const fn since(self, release: u32) -> Self {
        Self { releases: Releases { first: release, ..self.releases }, ..self }
    }

    pub(crate) const fn before(self, release: u32) -> Self {
        Self { releases: Releases { last: release - 1, ..self.releases }, ..self }
    }

    pub(crate) const fn on(self, places: u8) -> Self {
        Self { places, ..self }
    }

    pub(crate) const fn of(self, class: TypeClass) -> Self {
        Self { applies_to: Some(class), ..self }
    }

    pub(crate) const fn takes(self, kind: ArgumentKind) -> Self {
        Self { needs_argument: true, ..self.may_take(kind) }
    }

    pub(crate) const fn may_take(self, kind: ArgumentKind) -> Self {
        Self { argument: Some(kind), ..self }
    }
}
