//! Lowering metadata.

use std::cell::RefCell;
use std::sync::Arc;

use irlens_syntax::{Element, SyntaxKind as S};
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::{
    Attachment, Diagnostic, Expression, Field, FieldName, Keyword as K, Metadata, Node, NodeKind,
    NodeSchema, Span, Symbol, Type, dwarf,
};

impl Lowerer<'_> {
    pub(super) fn attachment(&mut self, node: Element<'_>) -> Attachment {
        let mut children = node.children();
        let name = children.next().map_or("", |name| &self.text_of(name)[1..]).into();
        let value = children.next().map_or(Metadata::Null, |value| self.metadata(value));
        Attachment { name, value, span: node.span() }
    }

    /// Metadata outside a metadata definition, whose references are noted.
    #[inline]
    pub(super) fn metadata(&mut self, element: Element<'_>) -> Metadata {
        let metadata = self.field_value(element);
        match &metadata {
            Metadata::Id(id) => self.refer(Symbol::Metadata(*id), element.span()),
            Metadata::Node(node) => {
                node.visit_references(&mut |id, span| self.refer(Symbol::Metadata(id), span))
            }
            _ => {}
        }
        metadata
    }

    #[inline]
    fn field_value(&mut self, element: Element<'_>) -> Metadata {
        let text = self.text_of(element);
        match (element.kind(), element.keyword()) {
            (S::MetadataId, _) => Metadata::Id(self.id(element)),
            (S::Integer, _) => text
                .parse()
                .map(Metadata::Unsigned)
                .or_else(|_| text.parse().map(Metadata::Negative))
                .unwrap_or_else(|_| Metadata::word(text)),
            (S::String, _) => Metadata::Text(self.source.part(self.inside_quotes(element)).into()),
            (S::MetadataString, _) => {
                Metadata::String(self.source.part(self.inside_quotes(element)).into())
            }
            (S::Word, K::Null) => Metadata::Null,
            (S::Word, K::True | K::False) => Metadata::Bool(element.keyword() == K::True),
            (S::Word, _) => shared_word(text, || Metadata::word(text)),
            (S::Operand, _) => {
                Metadata::Value(Arc::new(self.constant_operand(element, Type::Unknown)))
            }
            (S::MetadataTuple | S::SpecializedNode, _) => {
                Metadata::Node(Arc::new(self.node(element, false)))
            }
            _ => Metadata::Null,
        }
    }

    pub(super) fn node(&mut self, element: Element<'_>, distinct: bool) -> Node {
        let mut children = element.children();
        let name = (element.kind() == S::SpecializedNode).then(|| children.next()).flatten();
        let mut kind = name.map_or(NodeKind::Tuple, |name| self.node_kind(name));
        let is_positional = matches!(
            kind,
            NodeKind::Tuple | NodeKind::Expression | NodeKind::ArgList | NodeKind::LayerList
        );
        let errors = self.diagnostics.len();
        let mut fields = Vec::with_capacity(children.clone().count());
        if let Some(name) = name.filter(|_| kind == NodeKind::Unknown) {
            let spelling = Metadata::word(&self.text_of(name)[1..]);
            fields.push(Field::new(FieldName::Spelling, spelling, name.span()));
        }
        for child in children {
            let is_named = child.kind() == S::MetadataField;
            if kind != NodeKind::Unknown && is_named == is_positional {
                let wanted = if is_named {
                    "a value without a field name"
                } else {
                    "a field such as `line: 1`"
                };
                self.invalid(child.span(), format!("expected {wanted}"));
            } else if is_named {
                fields.extend(self.field(child, kind));
            } else {
                if kind == NodeKind::Expression {
                    self.expression_element(child);
                }
                fields.push(Field::new(
                    FieldName::Positional,
                    self.field_value(child),
                    child.span(),
                ));
            }
        }
        if self.diagnostics.len() > errors && kind != NodeKind::Unknown {
            let found = &mut self.diagnostics[errors..];
            // Where a field that must be there is not, the unknown one is its misspelling.
            let has = |name: FieldName| fields.iter().any(|field| field.name == name);
            if !is_positional
                && NodeSchema::of(kind).fields.iter().any(|it| it.required && !has(it.name))
            {
                found.iter_mut().for_each(|found| found.is_unknown_word = false);
            }
            if found.iter().any(Diagnostic::is_obstacle) {
                kind = NodeKind::Unknown;
            }
        }
        Node { kind, distinct, fields: fields.into() }
    }

    #[inline]
    fn node_kind(&mut self, name: Element<'_>) -> NodeKind {
        NodeKind::from_text(&self.text_of(name)[1..]).unwrap_or_else(|| {
            self.unknown_word(
                name.span(),
                "metadata node",
                NodeKind::ALL.iter().map(|kind| kind.text()),
            );
            NodeKind::Unknown
        })
    }

    #[inline]
    fn field(&mut self, node: Element<'_>, kind: NodeKind) -> Option<Field> {
        let mut children = node.children();
        let (label, first) = (children.next()?, children.next()?);
        let label_text = self.text_of(label);
        let spelling = &label_text[..label_text.len() - 1];
        let (value, span) = if children.next().is_none() {
            (self.field_value(first), first.span())
        } else {
            let flags = node.children().skip(1).map(|flag| self.text_of(flag));
            let span = Span::new(first.span().start, node.span().end);
            let joined = || Metadata::word(flags.collect::<Vec<&str>>().join(" | "));
            (shared_word(&self.text[span], joined), span)
        };
        if let Some(name) = FieldName::from_text(spelling) {
            return Some(Field::new(name, value, span));
        }
        if kind != NodeKind::Unknown {
            self.unknown_word(label.span(), "field", FieldName::ALL.iter().map(|name| name.text()));
        }
        Some(Field::unknown(spelling, value, span))
    }

    fn expression_element(&mut self, element: Element<'_>) -> u64 {
        if element.kind() != S::Word {
            return self.unsigned(element);
        }
        dwarf::code(self.text_of(element)).unwrap_or_else(|| {
            let known = dwarf::OPERATIONS.iter().chain(dwarf::ENCODINGS).map(|row| row.0);
            // How many operands it takes is not known, so the rest cannot be read either.
            self.unknown_word(element.span(), "DWARF operation", known).is_unknown_word = false;
            dwarf::OP_DEREF
        })
    }

    /// Whether `element` is a specialised node spelled `name`.
    #[inline]
    pub(super) fn is_node(&self, element: Element<'_>, name: &str) -> bool {
        element.kind() == S::SpecializedNode
            && element.children().next().is_some_and(|first| self.text_of(first) == name)
    }

    /// The expression that `element` is or names.
    pub(super) fn dwarf_expression(&mut self, element: Element<'_>) -> Option<Expression> {
        if self.is_node(element, "!DIExpression") {
            return Some(Expression(
                element.children().skip(1).map(|child| self.expression_element(child)).collect(),
            ));
        }
        let metadata = self.metadata(element);
        Expression::of_node(self.module?.node(&metadata)?)
    }
}

/// A few hundred tags and sets of flags fill a fifth of all fields, so each is made once.
fn shared_word(written: &str, make: impl FnOnce() -> Metadata) -> Metadata {
    const MOST: usize = 1024;
    const LONGEST: usize = 256;
    thread_local! {
        static WORDS: RefCell<FxHashMap<Box<str>, Metadata>> = RefCell::default();
    }
    WORDS.with_borrow_mut(|words| {
        words.get(written).cloned().unwrap_or_else(|| {
            let word = make();
            if words.len() < MOST && written.len() <= LONGEST {
                words.insert(written.into(), word.clone());
            }
            word
        })
    })
}
