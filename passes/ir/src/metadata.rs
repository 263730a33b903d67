//! Metadata. Equality and hashing go by content and ignore spans.

use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smol_str::SmolStr;

use crate::print::commas;
use crate::{Constant, FieldName, NodeKind, SharedText, Span};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Metadata {
    /// `null`, and also what is absent.
    #[default]
    Null,
    /// `!12`; [`crate::Module::node`] resolves it.
    Id(u32),
    /// A node written in place.
    Node(Arc<Node>),
    /// The inside of `"…"` in a field, with its escapes as written.
    Text(Box<SharedText>),
    /// The inside of `!"…"`, with its escapes as written.
    String(Box<SharedText>),
    Unsigned(u64),
    Negative(i64),
    Bool(bool),
    /// `DW_TAG_member`, `FullDebug`, flags joined by ` | `, or an integer wider than 64 bits.
    Word(Arc<SharedText>),
    Value(Arc<Constant>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: NodeKind,
    pub distinct: bool,
    pub fields: Box<[Field]>,
}

/// Fields are most of the memory that a module takes, so their span is packed.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: FieldName,
    pub value: Metadata,
    start: u32,
    length: u16,
}

/// `!tbaa !12`
#[derive(Clone, Debug)]
pub struct Attachment {
    pub name: SmolStr,
    pub value: Metadata,
    pub span: Span,
}

impl Metadata {
    pub const NULL: &Metadata = &Metadata::Null;

    /// A new node to be written in place.
    pub fn node(
        kind: NodeKind,
        fields: impl IntoIterator<Item = (FieldName, Metadata)>,
    ) -> Metadata {
        let field = |(name, value)| Field::new(name, value, Span::NONE);
        let fields = fields.into_iter().map(field).collect();
        Metadata::Node(Arc::new(Node { kind, distinct: false, fields }))
    }

    /// A location that is on no line of `scope`.
    pub fn line_zero(scope: &Metadata, inlined_at: &Metadata) -> Metadata {
        let fields = [
            (FieldName::Line, Metadata::Unsigned(0)),
            (FieldName::Scope, scope.clone()),
            (FieldName::InlinedAt, inlined_at.clone()),
        ];
        Metadata::node(NodeKind::Location, fields.into_iter().filter(|field| !field.1.is_null()))
    }

    pub fn text(text: impl Into<SharedText>) -> Metadata {
        Metadata::Text(Box::new(text.into()))
    }

    pub fn word(word: impl Into<SharedText>) -> Metadata {
        Metadata::Word(Arc::new(word.into()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Metadata::Null)
    }

    /// A plain integer, or an integer constant such as `i32 3`.
    pub fn as_unsigned(&self) -> Option<u64> {
        match self {
            Metadata::Unsigned(value) => Some(*value),
            Metadata::Value(constant) => constant.as_unsigned()?.try_into().ok(),
            _ => None,
        }
    }

    /// The text of a string or a word.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Metadata::Text(text) | Metadata::String(text) => Some(text),
            Metadata::Word(word) => Some(word),
            _ => None,
        }
    }

    /// Whether this is `flag`, or a list of flags that has it.
    pub fn has_flag(&self, flag: &str) -> bool {
        matches!(self, Metadata::Word(words) if words.split(" | ").any(|word| word == flag))
    }
}

impl Node {
    pub fn field(&self, name: FieldName) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The value of a field, or `Null` if it is absent.
    #[inline]
    pub fn get(&self, name: FieldName) -> &Metadata {
        self.field(name).map_or(Metadata::NULL, |field| &field.value)
    }

    /// The elements of a tuple.
    pub fn elements(&self) -> impl ExactSizeIterator<Item = &Metadata> {
        self.fields.iter().map(|field| &field.value)
    }

    /// Calls `visit` with every `!N` in this node and in the nodes written inside it.
    pub fn visit_references(&self, visit: &mut impl FnMut(u32, Span)) {
        for field in &self.fields {
            match &field.value {
                Metadata::Id(id) => visit(*id, field.span()),
                Metadata::Node(inner) => inner.visit_references(visit),
                _ => {}
            }
        }
    }
}

impl Field {
    pub fn new(name: FieldName, value: Metadata, span: Span) -> Field {
        Field { name, value, start: span.start, length: span.len().try_into().unwrap_or(1) }
    }

    /// A field that we do not know. It holds a pair of its name and `value`, so that it prints and
    /// compares as written, and what it refers to is found.
    pub fn unknown(name: &str, value: Metadata, span: Span) -> Field {
        let part = |value: Metadata| Field::new(FieldName::Positional, value, span);
        let fields = [part(Metadata::word(name)), part(value)].into();
        let pair = Node { kind: NodeKind::Tuple, distinct: false, fields };
        Field::new(FieldName::Unknown, Metadata::Node(Arc::new(pair)), span)
    }

    /// The name of a field, or of a node, that we do not know.
    pub fn unknown_name(&self) -> Option<&str> {
        match (self.name, &self.value) {
            (FieldName::Unknown, Metadata::Node(pair)) => pair.fields[0].value.as_str(),
            (FieldName::Spelling, name) => name.as_str(),
            _ => None,
        }
    }

    /// The span of the value, or of its first character if it is longer than 64 KB.
    #[inline]
    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + u32::from(self.length))
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Field) -> bool {
        self.name == other.name && self.value == other.value
    }
}

impl Eq for Field {}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name, &self.value).hash(state);
    }
}

impl Display for Metadata {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Metadata::Null => out.write_str("null"),
            Metadata::Id(id) => write!(out, "!{id}"),
            Metadata::Node(node) => node.fmt(out),
            Metadata::Text(text) => write!(out, "\"{text}\""),
            Metadata::String(text) => write!(out, "!\"{text}\""),
            Metadata::Unsigned(value) => value.fmt(out),
            Metadata::Negative(value) => value.fmt(out),
            Metadata::Bool(value) => value.fmt(out),
            Metadata::Word(word) => word.fmt(out),
            Metadata::Value(constant) => constant.typed().fmt(out),
        }
    }
}

impl Display for Field {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name, &self.value) {
            (FieldName::Positional, value) => value.fmt(out),
            (FieldName::Unknown, Metadata::Node(pair)) => {
                write!(out, "{}: {}", pair.fields[0], pair.fields[1])
            }
            (FieldName::Operands, Metadata::Node(tuple)) => {
                write!(out, "operands: {{{}}}", commas(&tuple.fields))
            }
            (name, value) => write!(out, "{}: {value}", name.text()),
        }
    }
}

impl Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.distinct { "distinct " } else { "" })?;
        match (self.kind, &*self.fields) {
            (NodeKind::Tuple, _) => write!(out, "!{{{}}}", commas(&self.fields)),
            (_, [first, rest @ ..]) if first.name == FieldName::Spelling => {
                write!(out, "!{}({})", first.value, commas(rest))
            }
            (kind, _) => write!(out, "!{}({})", kind.text(), commas(&self.fields)),
        }
    }
}
