//! Attributes, and the modifiers (linkage, section, calling convention) that are stored like them.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::{
    AllocKind, Captures, Constant, DenormalModes, Keyword, KeywordClass, MemoryEffects, Name, Span,
    Type,
};

/// What an attribute is said of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributeSlot {
    /// Not an attribute in LLVM's sense: linkage, `section`, `personality`, `fastcc`, …
    Modifier,
    /// The function, the call or the global variable as a whole.
    Function,
    Result,
    Parameter(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttributeKey {
    Word(Keyword),
    Text(SmolStr),
    Group(u32),
    /// A word that we do not know, as written with its arguments. Before a function's type it may as
    /// well be a calling convention or a flag.
    Unknown(SmolStr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttributeValue {
    None,
    Integer(u64),
    Type(Type),
    /// The inside of a string, or else the text between the parentheses.
    Text(SmolStr),
    /// `range(i32 0, 5)` has its two bounds; `personality` and its kin have one constant.
    Constants(Arc<[Constant]>),
    Comdat(Name),
    Memory(MemoryEffects),
    Captures(Captures),
    /// The classes that `nofpclass` rules out, in the bits of `llvm.is.fpclass`.
    FloatClasses(u16),
    AllocKind(AllocKind),
    Denormals(DenormalModes),
    /// The one or two numbers of `allocsize` or `vscale_range`.
    Numbers(Arc<[u32]>),
    /// The offsets that `initializes` covers, in rising order.
    ByteRanges(Arc<[Range<i64>]>),
    /// An argument that cannot be read, and so promises nothing. The verifier reports these faults.
    Invalid(Arc<[(Span, String)]>),
    /// The same, where each fault is a word that we do not know.
    Unknown(Arc<[(Span, String)]>),
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub slot: AttributeSlot,
    pub key: AttributeKey,
    pub value: AttributeValue,
    pub span: Span,
}

impl Attribute {
    /// The attribute's word, or `Keyword::Unknown` for a string, a group or an unknown word.
    pub fn keyword(&self) -> Keyword {
        if let AttributeKey::Word(keyword) = self.key { keyword } else { Keyword::Unknown }
    }

    pub fn integer(&self) -> Option<u64> {
        if let AttributeValue::Integer(value) = self.value { Some(value) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let AttributeValue::Text(text) = &self.value { Some(text) } else { None }
    }
}

/// The attributes of one global or call, in source order.
#[derive(Clone, Debug, Default)]
pub struct Attributes(pub Vec<Attribute>);

impl Attributes {
    /// The attributes written for `slot`. Groups are not looked into.
    pub fn of(&self, slot: AttributeSlot) -> impl Iterator<Item = &Attribute> {
        self.0.iter().filter(move |attribute| attribute.slot == slot)
    }

    pub fn get(&self, slot: AttributeSlot, keyword: Keyword) -> Option<&Attribute> {
        self.of(slot).find(|attribute| attribute.keyword() == keyword)
    }

    pub fn modifier(&self, keyword: Keyword) -> Option<&Attribute> {
        self.get(AttributeSlot::Modifier, keyword)
    }

    /// The calling convention, and the number after `cc`.
    pub fn convention(&self) -> (Keyword, Option<u64>) {
        let written = self.modifier_of_class(KeywordClass::CallingConvention);
        written.map_or((Keyword::Ccc, None), |written| (written.keyword(), written.integer()))
    }

    /// The linkage or the calling convention, say, if one is written.
    pub fn modifier_of_class(&self, class: KeywordClass) -> Option<&Attribute> {
        self.of(AttributeSlot::Modifier).find(|attribute| attribute.keyword().class() == class)
    }
}
