//! Reading debug metadata: variables, locations, scopes and source types.
//!
//! Metadata can be cyclic or of the wrong kind, so every walk is bounded and every answer optional.

use crate::{FieldName, Metadata, Module, Node, NodeKind, dwarf};

/// Longer chains of scopes, inlined calls or typedefs are taken for cycles.
const LONGEST_CHAIN: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    pub line: u64,
    pub column: u64,
    pub scope: &'a Metadata,
    pub inlined_at: &'a Metadata,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub scope: &'a Metadata,
    pub ty: &'a Metadata,
    pub node: &'a Node,
}

impl Module {
    /// The node that `metadata` is or names, if it is of `kind`.
    pub fn node_of_kind<'a>(&'a self, metadata: &'a Metadata, kind: NodeKind) -> Option<&'a Node> {
        self.node(metadata).filter(|node| node.kind == kind)
    }

    pub fn location<'a>(&'a self, metadata: &'a Metadata) -> Option<Location<'a>> {
        let node = self.node_of_kind(metadata, NodeKind::Location)?;
        Some(Location {
            line: node.get(FieldName::Line).as_unsigned().unwrap_or(0),
            column: node.get(FieldName::Column).as_unsigned().unwrap_or(0),
            scope: node.get(FieldName::Scope),
            inlined_at: node.get(FieldName::InlinedAt),
        })
    }

    /// The location, then the call that it was inlined at, and so on outwards.
    pub fn inline_chain<'a>(
        &'a self,
        location: &'a Metadata,
    ) -> impl Iterator<Item = Location<'a>> {
        std::iter::successors(self.location(location), |inner| self.location(inner.inlined_at))
            .take(LONGEST_CHAIN)
    }

    /// `scope`, then the lexical blocks around it, then their subprogram.
    pub fn scope_chain<'a>(
        &'a self,
        scope: &'a Metadata,
    ) -> impl Iterator<Item = (&'a Metadata, &'a Node)> {
        let resolve = |scope: &'a Metadata| Some((scope, self.node(scope)?));
        std::iter::successors(resolve(scope), move |(_, node)| match node.kind {
            NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => {
                resolve(node.get(FieldName::Scope))
            }
            _ => None,
        })
        .take(LONGEST_CHAIN)
    }

    pub fn subprogram_of<'a>(&'a self, scope: &'a Metadata) -> Option<&'a Metadata> {
        let (outermost, node) = self.scope_chain(scope).last()?;
        (node.kind == NodeKind::Subprogram).then_some(outermost)
    }

    pub fn variable<'a>(&'a self, metadata: &'a Metadata) -> Option<Variable<'a>> {
        let node = self.node_of_kind(metadata, NodeKind::LocalVariable)?;
        let name = node.get(FieldName::Name).as_str().unwrap_or("");
        Some(Variable {
            name,
            scope: node.get(FieldName::Scope),
            ty: node.get(FieldName::Type),
            node,
        })
    }

    /// `ty`, then what it is a typedef, qualifier or enumeration of, down to the underlying type.
    pub fn type_chain<'a>(&'a self, ty: &'a Metadata) -> impl Iterator<Item = &'a Node> {
        std::iter::successors(self.node(ty), |node| {
            let is_transparent = matches!(
                node.get(FieldName::Tag).as_str()?.strip_prefix("DW_TAG_")?,
                "typedef"
                    | "const_type"
                    | "volatile_type"
                    | "restrict_type"
                    | "atomic_type"
                    | "immutable_type"
                    | "template_alias"
                    | "member"
                    | "enumeration_type"
            );
            self.node(node.get(FieldName::BaseType)).filter(|_| is_transparent)
        })
        .take(LONGEST_CHAIN)
    }

    /// The size of a source type in bits, if it is stated.
    pub fn type_size(&self, ty: &Metadata) -> Option<u64> {
        self.type_chain(ty)
            .find_map(|node| node.get(FieldName::Size).as_unsigned().filter(|&size| size > 0))
    }

    /// The `DW_ATE_` encoding of a source type that is, at bottom, a basic type.
    pub fn type_encoding(&self, ty: &Metadata) -> Option<u64> {
        let encoding = self.type_chain(ty).last()?.get(FieldName::Encoding);
        encoding.as_unsigned().or_else(|| dwarf::code(encoding.as_str()?))
    }

    /// The value of the module flag called `name`.
    pub fn flag(&self, name: &str) -> Option<&Metadata> {
        let mut flags = self.named_metadata("llvm.module.flags").filter_map(|flag| self.node(flag));
        flags.find_map(|flag| match &*flag.fields {
            [_, key, value, ..] if key.value.as_str() == Some(name) => Some(&value.value),
            _ => None,
        })
    }
}
