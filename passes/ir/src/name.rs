//! Names, and the symbols by which a module is indexed.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use irlens_syntax::{SyntaxKind, is_name_byte};
use smol_str::SmolStr;

/// A name without its sigil. `Display` adds quotes where they are needed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Number(u32),
    /// Escaped as LLVM prints it, so that equal names have equal text and all of it is printable.
    Text(SmolStr),
}

impl Name {
    /// Reads a name as it is written after its sigil, or before a label's colon.
    pub fn parse(written: &str) -> Name {
        match Self::read(written) {
            Ok(number) => Name::Number(number),
            Err(text) => Name::Text(text.into()),
        }
    }

    /// The number, or else the canonical text, borrowed where it can be.
    #[inline]
    pub(crate) fn read(written: &str) -> Result<u32, Cow<'_, str>> {
        match written.as_bytes() {
            [b'"', .., b'"'] => Err(escape(&unescape(&written[1..written.len() - 1])).into()),
            [b'0'..=b'9', ..] => written.parse().map_err(|_| written.into()),
            _ => Err(written.into()),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Name::Number(_) => None,
            Name::Text(text) => Some(text),
        }
    }

    pub fn number(&self) -> Option<u32> {
        if let Name::Number(number) = self { Some(*number) } else { None }
    }

    /// The name without quotes, as a user would give it on a command line.
    pub fn plain(&self) -> String {
        self.text().map_or_else(|| self.to_string(), str::to_owned)
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name::Text(text.into())
    }
}

impl Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Number(number) => number.fmt(formatter),
            Name::Text(text) => match text.as_bytes() {
                [b'0'..=b'9' | b'$', ..] | [] => write!(formatter, "\"{text}\""),
                _ if text.bytes().all(is_name_byte) => formatter.write_str(text),
                _ => write!(formatter, "\"{text}\""),
            },
        }
    }
}

/// The bytes that the inside of a quoted string stands for.
pub fn unescape(written: &str) -> Cow<'_, [u8]> {
    let mut rest = written.as_bytes();
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => {
                digit(high).zip(digit(low)).map_or((first, 1), |(high, low)| (high << 4 | low, 3))
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.into()
}

/// The inside of a quoted string that stands for `bytes`.
pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b'\\' => text.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => text.push(char::from(byte)),
            _ => write!(text, "\\{byte:02X}").expect("a string takes any text"),
        }
    }
    text
}

/// Something that can be looked up in a module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(Name),
    Type(Name),
    Comdat(Name),
    AttributeGroup(u32),
    Metadata(u32),
    NamedMetadata(SmolStr),
    Summary(u32),
    DataLayout,
    Triple,
    /// Defined by each top-level `uselistorder`.
    UseListOrder,
    /// Defined by each function whose `!dbg` is this node.
    Describes(u32),
    /// Defined by each entity that takes the address of a block of this function.
    BlockAddress(Name),
}

impl Symbol {
    /// The symbol that a token names. A `%` name is taken for a type.
    pub fn of_token(kind: SyntaxKind, text: &str) -> Option<Symbol> {
        let written = text.get(1..)?.trim_start();
        Some(match kind {
            SyntaxKind::GlobalName => Symbol::Global(Name::parse(written)),
            SyntaxKind::LocalName => Symbol::Type(Name::parse(written)),
            SyntaxKind::ComdatName => Symbol::Comdat(Name::parse(written)),
            SyntaxKind::AttributeGroupId => Symbol::AttributeGroup(written.parse().ok()?),
            SyntaxKind::MetadataId => Symbol::Metadata(written.parse().ok()?),
            SyntaxKind::MetadataName => Symbol::NamedMetadata(written.into()),
            SyntaxKind::SummaryId => Symbol::Summary(written.parse().ok()?),
            _ => return None,
        })
    }
}

impl Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Symbol::Global(name) | Symbol::BlockAddress(name) => write!(formatter, "@{name}"),
            Symbol::Type(name) => write!(formatter, "%{name}"),
            Symbol::Comdat(name) => write!(formatter, "${name}"),
            Symbol::AttributeGroup(id) => write!(formatter, "#{id}"),
            Symbol::Metadata(id) | Symbol::Describes(id) => write!(formatter, "!{id}"),
            Symbol::NamedMetadata(name) => write!(formatter, "!{name}"),
            Symbol::Summary(id) => write!(formatter, "^{id}"),
            Symbol::DataLayout => formatter.write_str("target datalayout"),
            Symbol::Triple => formatter.write_str("target triple"),
            Symbol::UseListOrder => formatter.write_str("uselistorder"),
        }
    }
}
