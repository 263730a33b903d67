//! Leaving out the debug metadata that no pass reads.
//!
//! One pointer to a program's main structure reaches most of its types, and a compile unit lists
//! the rest. Passes ask a type only for its size and sign.

use irlens_ir::tokens::node_numbers;
use irlens_ir::{EntityKind, FieldName, Metadata, Module, Node, NodeKind};
use rustc_hash::FxHashSet;

/// The nodes that something other than a node names, and all that those name.
pub(super) fn reachable(module: &Module) -> FxHashSet<u32> {
    let roots =
        module.definitions().filter(|it| !matches!(it.entity.kind, EntityKind::Metadata(..)));
    let mut pending: Vec<u32> = roots.flat_map(|root| node_numbers(root.text())).collect();
    let mut reached = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if let Some(node) = reached.insert(id).then(|| module.metadata(id)).flatten() {
            node.visit_references(&mut |operand, _| pending.push(operand));
        }
    }
    reached
}

/// `node` without its lists, if it has any to lose.
pub(super) fn abridge(node: &Node, keeps_members: bool) -> Option<Node> {
    use FieldName::*;
    let dropped: &[FieldName] = match node.kind {
        NodeKind::CompileUnit => &[Enums, RetainedTypes, Globals, Imports, Macros],
        NodeKind::CompositeType if !keeps_members && is_record_type(node) => {
            &[Elements, TemplateParams, VtableHolder]
        }
        _ => return None,
    };
    let kept = node.fields.iter().filter(|field| !dropped.contains(&field.name));
    let abridged =
        Node { kind: node.kind, distinct: node.distinct, fields: kept.cloned().collect() };
    (abridged.fields.len() < node.fields.len()).then_some(abridged)
}

fn tag(node: &Node) -> &str {
    node.get(FieldName::Tag).as_str().unwrap_or_default().trim_start_matches("DW_TAG_")
}

fn is_record_type(node: &Node) -> bool {
    matches!(tag(node), "structure_type" | "class_type" | "union_type" | "enumeration_type")
}

/// Adds the types that make up a value of type `root`, by which an audit prints that value.
pub(super) fn add_types_held_by_value(module: &Module, root: &Metadata, held: &mut FxHashSet<u32>) {
    let mut pending = vec![root];
    while let Some(metadata) = pending.pop() {
        let is_new = if let Metadata::Id(id) = metadata { held.insert(*id) } else { true };
        let Some(node) = module.node(metadata).filter(|_| is_new) else { continue };
        match node.kind {
            NodeKind::Tuple => pending.extend(node.elements()),
            NodeKind::DerivedType if tag(node).contains("pointer") => {}
            NodeKind::DerivedType if tag(node).contains("reference") => {}
            NodeKind::DerivedType | NodeKind::CompositeType => {
                pending.extend([node.get(FieldName::BaseType), node.get(FieldName::Elements)]);
            }
            _ => {}
        }
    }
}
