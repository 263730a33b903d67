//! Hovers on the values and blocks of a function.

use irlens_analysis::{Cfg, Dominators, Loops};
use irlens_driver::readable;
use irlens_ir::{BlockId, FieldName, Function, Module, RecordKind, Type, Value};

use crate::features::Markup;
use crate::features::locals::Body;

pub(super) fn describe(module: &Module, body: &Body<'_>, value: Value, markup: &mut Markup) {
    let function = &*body.function;
    if let Value::Block(id) = value {
        return block(function, id, markup);
    }
    let name = function.display(value);
    markup.block("llvm", &module.slice(body.extent(value)));
    match function.type_of(value) {
        Type::Unknown => markup.paragraph("{}", &[&name]),
        ty => markup.paragraph("{} has type {}", &[&name, &ty]),
    }
    match value {
        Value::Argument(index) => {
            markup.item(
                &format!("Parameter {} of {{}}", index + 1),
                &[&format!("@{}", function.name())],
            );
        }
        _ => markup.list(
            "In block",
            &names(function, value.instruction().and_then(|id| function.block_of(id))),
        ),
    }
    let (mut uses, mut held, mut stored) = (0, Vec::new(), Vec::new());
    for id in function.all_entries() {
        uses += function[id].values().filter(|&operand| operand == value).count();
        let Some(record) = function[id].record() else { continue };
        let is_location = record.locations.iter().any(|location| location.value == value);
        let list = match record.operands().any(|operand| operand.value == value) {
            false => continue,
            true if is_location && record.kind != RecordKind::Declare => &mut held,
            true => &mut stored,
        };
        list.extend(module.node(&record.variable).map(|node| readable(node.get(FieldName::Name))));
    }
    markup.item(&format!("{uses} use{}", if uses == 1 { "" } else { "s" }), &[]);
    for (title, mut variables) in [("Describes", held), ("Address of", stored)] {
        variables.retain(|name| !name.is_empty());
        variables.sort_unstable();
        variables.dedup();
        markup.list(title, &variables);
    }
}

fn names(function: &Function, blocks: impl IntoIterator<Item = BlockId>) -> Vec<String> {
    let mut blocks: Vec<BlockId> = blocks.into_iter().collect();
    blocks.sort_unstable();
    blocks.dedup();
    blocks.into_iter().map(|block| function.display(block.into()).to_string()).collect()
}

fn block(function: &Function, id: BlockId, markup: &mut Markup) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let loops = Loops::new(function, &cfg, &dominators);
    let words = match cfg.is_reachable(id) {
        _ if id == function.entry() => "Entry block {}",
        true => "Block {}",
        false => "Block {}, which is unreachable",
    };
    markup.paragraph(words, &[&function.display(id.into())]);
    markup.list("Predecessors", &names(function, cfg.predecessors(id).iter().copied()));
    markup.list("Successors", &names(function, cfg.successors(id).iter().copied()));
    markup.list("Immediate dominator", &names(function, dominators.parent(id)));
    if let Some(inner) = loops.loop_of(id) {
        let (header, depth) = (loops.header(inner), loops.depth(inner));
        if header == id {
            markup.item(&format!("Header of a loop at depth {depth}"), &[]);
            markup.list("Latches", &names(function, loops.latches(&cfg, inner)));
        } else {
            markup.item(
                &format!("In the loop at depth {depth} with header {{}}"),
                &[&function.display(header.into())],
            );
        }
    }
}
