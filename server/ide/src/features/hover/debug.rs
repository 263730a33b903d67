//! Hovers on debug records and debug metadata.

use irlens_debuginfo::Formula;
use irlens_debuginfo::stack::Meaning;
use irlens_driver::readable;
use irlens_ir::{
    Expression, FieldName, Function, InstructionId, Metadata, Module, Node, NodeKind, RecordKind,
};

use crate::features::{Markup, SourcePlace};

/// So many calls of an inline chain are listed.
const MOST_CALLS: usize = 32;
/// So many nodes go into the name of one type, which may be cyclic.
const TYPE_NODES: u32 = 64;

pub(super) fn record(module: &Module, function: &Function, id: InstructionId, markup: &mut Markup) {
    let Some(record) = function[id].record() else { return };
    let Some(node) = module.node(&record.variable) else { return };
    if record.describes_variable() {
        let name = name_of(node);
        let subject = match record.expression.fragment() {
            Some(fragment) => format!("{name}[bits {}..{}]", fragment.offset, fragment.end()),
            None => name,
        };
        let locations: Vec<String> = record
            .locations
            .iter()
            .map(|location| function.display(location.value).to_string())
            .collect();
        let value = Formula::of_record(function, record, &locations);
        markup.block(
            "text",
            &match value {
                _ if function.is_kill(record) => format!("{subject} = <optimised out>"),
                Some(Meaning::Address(address)) if record.kind == RecordKind::Declare => {
                    format!("&{subject} = {address}")
                }
                Some(Meaning::Address(address)) => format!("{subject} = {}", address.prefixed("*")),
                Some(Meaning::Value(value)) => format!("{subject} = {value}"),
                None => format!("{subject} = {} of {}", record.expression, locations.join(", ")),
            },
        );
    }
    declaration(module, node, markup);
    let location = &function[id].debug_location;
    if module.location(location).is_some_and(|location| !location.inlined_at.is_null()) {
        inline_chain(module, location, markup);
    }
}

pub(super) fn node(module: &Module, id: u32, node: &Node, markup: &mut Markup) {
    match node.kind {
        NodeKind::Location => inline_chain(module, &Metadata::Id(id), markup),
        NodeKind::Expression => {
            let operands: Vec<String> = (0..16).map(|index| format!("arg{index}")).collect();
            let value = Expression::of_node(node)
                .and_then(|expression| Formula::computed(&expression, &operands));
            value.iter().for_each(|value| markup.paragraph("Computes {}", &[&value.to_string()]));
        }
        NodeKind::BasicType
        | NodeKind::DerivedType
        | NodeKind::CompositeType
        | NodeKind::SubroutineType => {
            markup.paragraph(
                "Source type {}",
                &[&type_name(module, &Metadata::Id(id), &mut { TYPE_NODES })],
            );
        }
        NodeKind::GlobalVariableExpression => {
            module
                .node(node.get(FieldName::Var))
                .iter()
                .for_each(|variable| declaration(module, variable, markup));
        }
        _ => declaration(module, node, markup),
    }
}

fn name_of(node: &Node) -> String {
    Some(readable(node.get(FieldName::Name)))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "<unnamed>".to_owned())
}

fn function_of(module: &Module, scope: &Metadata) -> Option<String> {
    module.node(module.subprogram_of(scope)?).map(name_of)
}

fn declaration(module: &Module, node: &Node, markup: &mut Markup) {
    let what = match node.kind {
        NodeKind::LocalVariable
            if node.get(FieldName::Arg).as_unsigned().is_some_and(|number| number > 0) =>
        {
            "Parameter"
        }
        NodeKind::LocalVariable | NodeKind::GlobalVariable => "Variable",
        NodeKind::Label => "Label",
        NodeKind::Subprogram => "Function",
        _ => return,
    };
    let (name, ty) = (name_of(node), node.get(FieldName::Type));
    match module.node(ty) {
        Some(_) => markup.paragraph(
            &format!("{what} {{}} of type {{}}"),
            &[&name, &type_name(module, ty, &mut { TYPE_NODES })],
        ),
        None => markup.paragraph(&format!("{what} {{}}"), &[&name]),
    }
    markup.list("In", function_of(module, node.get(FieldName::Scope)).as_slice());
    markup.list("Declared at", SourcePlace::of(module, node).as_slice());
}

fn inline_chain(module: &Module, location: &Metadata, markup: &mut Markup) {
    let calls = module.inline_chain(location).map(|inner| inner.inlined_at);
    let nodes = std::iter::once(location).chain(calls).filter_map(|location| module.node(location));
    for (index, node) in nodes.take(MOST_CALLS).enumerate() {
        let place = SourcePlace::of(module, node).unwrap_or_default();
        let function = function_of(module, node.get(FieldName::Scope))
            .unwrap_or_else(|| "<unknown>".to_owned());
        match index {
            0 => markup.paragraph("{} in {}", &[&place, &function]),
            _ => markup.item("inlined at {} in {}", &[&place, &function]),
        }
    }
}

/// A source type, spelled roughly as in C.
fn type_name(module: &Module, ty: &Metadata, budget: &mut u32) -> String {
    let Some(node) = module.node(ty) else { return "void".to_owned() };
    let Some(left) = budget.checked_sub(1) else { return "…".to_owned() };
    *budget = left;
    let elements =
        |field: FieldName| module.node(node.get(field)).into_iter().flat_map(Node::elements);
    if node.kind == NodeKind::SubroutineType {
        let mut types =
            elements(FieldName::Types).take(TYPE_NODES as usize).enumerate().map(|(index, ty)| {
                match ty {
                    Metadata::Null if index > 0 => "...".to_owned(),
                    _ => type_name(module, ty, budget),
                }
            });
        let result = types.next().unwrap_or_else(|| "void".to_owned());
        return format!("{result} ({})", types.collect::<Vec<_>>().join(", "));
    }
    let (name, tag) =
        (readable(node.get(FieldName::Name)), node.get(FieldName::Tag).as_str().unwrap_or(""));
    let tag = tag.trim_start_matches("DW_TAG_").trim_end_matches("_type");
    if !name.is_empty() && tag != "member" {
        return name;
    }
    let base = type_name(module, node.get(FieldName::BaseType), budget);
    let tight = if base.ends_with('*') { "" } else { " " };
    match tag {
        "pointer" | "ptr_to_member" => format!("{base}{tight}*"),
        "reference" => format!("{base}{tight}&"),
        "rvalue_reference" => format!("{base}{tight}&&"),
        "const" | "volatile" | "restrict" | "atomic" if tight.is_empty() => format!("{base}{tag}"),
        "const" | "volatile" | "restrict" | "atomic" => format!("{tag} {base}"),
        "array" => {
            elements(FieldName::Elements).take(TYPE_NODES as usize).fold(base, |text, range| {
                let count =
                    module.node(range).and_then(|range| range.get(FieldName::Count).as_unsigned());
                format!("{text}[{}]", count.map_or_else(String::new, |count| count.to_string()))
            })
        }
        "member" | "inheritance" => base,
        _ => format!("<unnamed {tag}>"),
    }
}
