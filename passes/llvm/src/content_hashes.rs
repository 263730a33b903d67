//! Telling metadata and attribute groups by what they say rather than by their numbers.

use std::hash::{Hash, Hasher};

use irlens_ir::tokens::{number, significant};
use irlens_ir::{Definition, FieldName, Metadata, Module, Node, NodeKind, Symbol};
use irlens_syntax::SyntaxKind;
use rustc_hash::{FxHashMap, FxHasher};

/// How far chains of scopes and inlined calls are followed. They may be cyclic in a bad file.
const CHAIN_DEPTH: u32 = 256;
const TUPLE_DEPTH: u32 = 3;

/// Hashes that are equal in two modules when the things hashed say the same. They go only as deep
/// as it takes to tell nodes of one function apart, and serve display and shortcuts, never edits.
pub struct ContentHashes<'a> {
    module: &'a Module,
    nodes: FxHashMap<u32, u64>,
    groups: FxHashMap<u32, u64>,
}

impl<'a> ContentHashes<'a> {
    pub fn new(module: &'a Module) -> ContentHashes<'a> {
        ContentHashes { module, nodes: FxHashMap::default(), groups: FxHashMap::default() }
    }

    /// Changes when the entity does, and not when it is merely renumbered.
    pub fn fingerprint(&mut self, definition: Definition<'_>) -> u64 {
        let text = definition.text();
        let mut hasher = FxHasher::default();
        for token in significant(text) {
            let written = &text[token.span];
            match self.of_token(token.kind, written) {
                Some(content) => content.hash(&mut hasher),
                None => written.hash(&mut hasher),
            }
        }
        hasher.finish()
    }

    /// The content behind `!7` or `#7`.
    pub(crate) fn of_token(&mut self, kind: SyntaxKind, text: &str) -> Option<u64> {
        match kind {
            SyntaxKind::MetadataId => Some(self.of_node(number(text)?, CHAIN_DEPTH)),
            SyntaxKind::AttributeGroupId => Some(self.of_group(number(text)?)),
            _ => None,
        }
    }

    fn of_group(&mut self, id: u32) -> u64 {
        *self.groups.entry(id).or_insert_with(|| {
            let mut hasher = FxHasher::default();
            group_members(self.module, id).hash(&mut hasher);
            hasher.finish()
        })
    }

    fn of_node(&mut self, id: u32, depth: u32) -> u64 {
        if let Some(known) = self.nodes.get(&id) {
            return *known;
        }
        let Some(node) = self.module.metadata(id).filter(|_| depth > 0) else { return 0 };
        let mut hasher = FxHasher::default();
        self.hash_node(node, depth, TUPLE_DEPTH, &mut hasher);
        *self.nodes.entry(id).or_insert(hasher.finish())
    }

    fn hash_node(&mut self, node: &'a Node, depth: u32, tuples: u32, hasher: &mut FxHasher) {
        use FieldName::*;
        let module = self.module;
        node.kind.hash(hasher);
        if node.kind == NodeKind::Tuple {
            for element in node.elements() {
                match module.node(element) {
                    Some(inner) if tuples > 0 && !std::ptr::eq(inner, node) => {
                        self.hash_node(inner, depth, tuples - 1, hasher);
                    }
                    Some(_) => {}
                    None => element.hash(hasher),
                }
            }
            return;
        }
        if node.kind == NodeKind::Expression {
            return node.hash(hasher);
        }
        // LLVM leaves out a field that is zero or empty, and people often write it.
        for name in [Line, Column, Arg, Discriminator, AtomGroup, AtomRank] {
            node.get(name).as_unsigned().unwrap_or(0).hash(hasher);
        }
        for name in [Name, LinkageName] {
            node.get(name).as_str().unwrap_or_default().hash(hasher);
        }
        if node.kind != NodeKind::Subprogram {
            for name in [Scope, InlinedAt] {
                if let Metadata::Id(id) = node.get(name) {
                    self.of_node(*id, depth - 1).hash(hasher);
                }
            }
        }
    }
}

/// The attributes of `#id` as text without spaces, sorted.
pub(crate) fn group_members(module: &Module, id: u32) -> Vec<String> {
    let mut members = Vec::new();
    for definition in module.lookup_all(&Symbol::AttributeGroup(id)) {
        if let irlens_ir::EntityKind::AttributeGroup(_, attributes) = &definition.entity.kind {
            members.extend(attributes.0.iter().map(|attribute| {
                let text = &definition.segment.text.as_str()[attribute.span];
                significant(text).map(|token| &text[token.span]).collect::<String>()
            }));
        }
    }
    members.sort_unstable();
    members.dedup();
    members
}
