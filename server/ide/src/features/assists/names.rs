//! Renumbering, and naming, the unnamed values of a function.

use irlens_ir::{Code, Module, Name, Opcode, RecordKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::offers::{AssistKind, Assists};
use crate::features::locals::Body;
use crate::features::rename::{Gaps, NewNames, rename_values, renumbering};

pub(super) fn offer(assists: &mut Assists<'_>, body: &Body<'_>) {
    let module = assists.module;
    let numbers = renumbering(body, None, Gaps::Close);
    if !numbers.is_empty() {
        let places = numbers.keys().map(|&value| body.name_span(value));
        let kind = match places.filter(|&span| assists.touches(span)).min() {
            Some(span) => AssistKind::Fix { code: Code::InvalidIr, span, is_preferred: true },
            None => AssistKind::Rewrite,
        };
        assists.slow("Renumber unnamed values", kind, || Ok(rename_values(module, body, &numbers)));
    }
    if body
        .function
        .named_values()
        .any(|(value, name)| name.text().is_none() && !body.extent(value).is_empty())
    {
        assists.slow("Name all unnamed values", AssistKind::Rewrite, || {
            Ok(rename_values(module, body, &invent(module, body)))
        });
    }
}

/// Names each value after the source variable that it holds, or else after what makes it.
fn invent(module: &Module, body: &Body<'_>) -> NewNames {
    let function = &*body.function;
    let mut sources: FxHashMap<Value, String> = FxHashMap::default();
    for (_, record) in function.all_records().filter(|found| found.1.expression.0.is_empty()) {
        let variable = module.variable(&record.variable).map(|variable| variable.name);
        let is_plain = |name: &&str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && name.bytes().all(irlens_syntax::is_name_byte)
        };
        if let (Some(name), [location]) = (variable.filter(is_plain), &record.locations[..]) {
            let suffix = if record.kind == RecordKind::Declare { ".addr" } else { "" };
            sources.entry(location.value).or_insert_with(|| format!("{name}{suffix}"));
        }
    }
    let mut taken = function.clone();
    // A later LLVM may upgrade an intrinsic to one without a result, which cannot have a name.
    let is_ignored = |value: Value| {
        let Some(id) = value.instruction().filter(|&id| function[id].name_span.is_empty()) else {
            return false;
        };
        function.callee(id).and_then(Name::text).is_some_and(|name| name.starts_with("llvm."))
    };
    let mut ignored: FxHashSet<Value> =
        body.function.named_values().map(|it| it.0).filter(|&it| is_ignored(it)).collect();
    let in_code = function.all_instructions().flat_map(|id| function[id].values());
    let in_records = function.all_records().flat_map(|it| it.1.operands()).map(|it| it.value);
    for used in in_code.chain(in_records) {
        ignored.remove(&used);
    }
    let unnamed = body
        .function
        .named_values()
        .filter(|found| found.1.text().is_none() && !ignored.contains(&found.0));
    let name = |(value, _): (Value, &Name)| {
        let wanted = sources.get(&value).map(String::as_str).unwrap_or(match value {
            Value::Block(block) if block == function.entry() => "entry",
            Value::Block(_) => "bb",
            Value::Instruction(id) => match function[id].opcode {
                Opcode::GetElementPtr => "gep",
                Opcode::ICmp | Opcode::FCmp => "cmp",
                Opcode::Unknown => "v",
                opcode => opcode.keyword().text(),
            },
            _ => "arg",
        });
        (value, taken.fresh_name(wanted))
    };
    unnamed.map(name).collect()
}
