//! `strip-debug`: removes records and source locations. Run on a whole module, it also removes the
//! debug metadata that nothing needs any more.

use irlens_ir::tokens::node_numbers;
use irlens_ir::{
    Attachment, Definition, Edit, EntityKind, Field, Function, Global, GlobalKind, InstructionId,
    Metadata, Module, Node, NodeKind,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::editor::Editor;

fn is_debug(attachment: &Attachment) -> bool {
    matches!(&*attachment.name, "dbg" | "DIAssignID" | "heapallocsite")
}

pub(crate) fn may_apply(module: &Module, function: &Function) -> bool {
    !crate::debugify::may_apply(module, function)
}

pub(crate) fn run(editor: &mut Editor<'_>) {
    for id in editor.all_entries().collect::<Vec<InstructionId>>() {
        if editor[id].is_record() {
            editor.erase_record(id);
        } else if !editor[id].debug_location.is_null()
            || editor[id].attachments.iter().any(is_debug)
        {
            let (location, attachments) = editor.attachments_mut(id);
            *location = Metadata::Null;
            attachments.retain(|attachment| !is_debug(attachment));
        }
    }
}

/// Removes the `!dbg` attachments from `text`, which starts with `global` as it stands at `start`.
pub(crate) fn strip_header(global: &Global, start: u32, text: &mut String) {
    for attachment in global.attachments.iter().rev().filter(|attachment| is_debug(attachment)) {
        let (from, to) = (attachment.span.start - start, attachment.span.end - start);
        let before = text[..from as usize].trim_end_matches([' ', '\t']);
        let kept = match global.kind {
            GlobalKind::Function => before.len(),
            _ => before.rfind(',').unwrap_or(before.len()),
        };
        text.replace_range(kept..to as usize, "");
    }
}

/// Adds the edits outside functions to `edits`, which has stripped every function.
pub(crate) fn strip_module(module: &Module, edits: &mut Vec<Edit>) {
    let debug = debug_nodes(module);
    let mut units = Vec::new();
    for definition in module.definitions() {
        let span = module.span_of(definition);
        match &definition.entity.kind {
            EntityKind::Global(global) if global.body.is_some() => {}
            EntityKind::Global(global) if is_record_intrinsic(global) => {
                edits.push(module.removal(definition));
            }
            EntityKind::Global(global) if global.attachments.iter().any(is_debug) => {
                let mut text = definition.text().to_owned();
                strip_header(global, definition.entity.span.start, &mut text);
                edits.push(Edit { span, text });
            }
            EntityKind::NamedMetadata(named)
                if named.0.starts_with("llvm.dbg.") || named.0 == "llvm.gcov" =>
            {
                units.push(definition);
            }
            EntityKind::Metadata(id, node) if is_loop_node(*id, node) => {
                let is_kept = |field: &&Field| module.location(&field.value).is_none();
                let fields: Box<[_]> = node.fields.iter().filter(is_kept).cloned().collect();
                if fields.len() < node.fields.len() {
                    let text = format!("!{id} = {}", Node { fields, ..node.clone() });
                    edits.push(Edit { span, text });
                }
            }
            _ => {}
        }
    }
    edits.sort_unstable_by_key(|edit| edit.span);
    let mut live = FxHashSet::default();
    mark(module, roots(module, edits, &debug, &units), &mut live);
    // A unit that something else still refers to has to stay listed.
    if live
        .iter()
        .any(|&id| module.metadata(id).is_some_and(|node| node.kind == NodeKind::CompileUnit))
    {
        mark(
            module,
            units.drain(..).flat_map(|unit| node_numbers(unit.text())).collect(),
            &mut live,
        );
    }
    let is_dead = |definition: &Definition<'_>| {
        matches!(&definition.entity.kind, EntityKind::Metadata(id, node)
            if debug.contains(id) && !live.contains(id) && !is_loop_node(*id, node))
    };
    edits
        .extend(module.definitions().filter(is_dead).chain(units).map(|dead| module.removal(dead)));
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by(|next, kept| {
        let is_adjacent = next.text.is_empty() && kept.span.end >= next.span.start;
        kept.span.end = if is_adjacent { next.span.end } else { kept.span.end };
        is_adjacent
    });
}

fn is_record_intrinsic(global: &Global) -> bool {
    let kind = global.name.text().and_then(|name| name.strip_prefix("llvm.dbg."));
    matches!(kind, Some("value" | "declare" | "declare_value" | "assign" | "label" | "addr"))
}

/// A loop's identity or one of its properties. These list the loop's source range too.
fn is_loop_node(id: u32, node: &Node) -> bool {
    node.kind == NodeKind::Tuple
        && node.elements().next().is_some_and(|first| {
            *first == Metadata::Id(id)
                || first.as_str().is_some_and(|name| name.starts_with("llvm.loop."))
        })
}

/// The specialised nodes, and all that they refer to.
fn debug_nodes(module: &Module) -> FxHashSet<u32> {
    let specialised = module.definitions().filter_map(|definition| match &definition.entity.kind {
        EntityKind::Metadata(id, node) if node.kind != NodeKind::Tuple => Some(*id),
        _ => None,
    });
    let mut debug = FxHashSet::default();
    mark(module, specialised.collect(), &mut debug);
    debug
}

/// Adds `pending` and all that it refers to, but for the source ranges of loops, to `marked`.
fn mark(module: &Module, mut pending: Vec<u32>, marked: &mut FxHashSet<u32>) {
    while let Some(id) = pending.pop() {
        if let Some(node) = module.metadata(id).filter(|_| marked.insert(id)) {
            let is_loop = is_loop_node(id, node);
            node.visit_references(&mut |inner, _| {
                if !(is_loop && module.location(&Metadata::Id(inner)).is_some()) {
                    pending.push(inner);
                }
            });
        }
    }
}

/// The nodes that the text refers to once `edits` are made, and those that are not debug info.
fn roots(
    module: &Module,
    edits: &[Edit],
    debug: &FxHashSet<u32>,
    units: &[Definition<'_>],
) -> Vec<u32> {
    let of_definition = |definition: Definition<'_>| match &definition.entity.kind {
        EntityKind::Metadata(id, node) if debug.contains(id) && !is_loop_node(*id, node) => {
            Vec::new()
        }
        EntityKind::Metadata(id, _) => vec![*id],
        EntityKind::NamedMetadata(_) if units.iter().any(|unit| unit.is(definition.entity)) => {
            Vec::new()
        }
        _ => {
            let span = module.span_of(definition);
            let edit = edits.get(edits.partition_point(|edit| edit.span.end <= span.start));
            let edit = edit.filter(|edit| edit.span.covers(span));
            node_numbers(edit.map_or(definition.text(), |edit| &edit.text)).collect()
        }
    };
    let of_segment = |&segment| module.definitions_in(segment).flat_map(of_definition);
    module.segment_ids().par_iter().flat_map_iter(of_segment).collect()
}
