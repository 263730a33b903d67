//! The quick fixes for `dbg-dominance` and `dbg-redundant`.

use irlens_analysis::{Cfg, Dominators};
use irlens_debuginfo::{VariableId, redundant_records};
use irlens_ir::{
    Code, Edit, Function, InstructionId, Module, Opcode, Value, end_of_statement, excerpt,
    indentation, missing_declarations, print_record,
};
use irlens_transforms::salvage::{end_record, end_uses, restore_dominance};

use super::offers::{AssistKind, Assists};
use crate::features::locals::Body;

/// Each fix is tried on a copy of the function, so only so many records of a selection get any.
const MOST: usize = 4;

pub(super) fn offer(assists: &mut Assists<'_>, body: &Body<'_>, entries: &[InstructionId]) {
    let function = &*body.function;
    let records: Vec<InstructionId> =
        entries.iter().copied().filter(|&id| function[id].is_record()).collect();
    if records.is_empty() {
        return;
    }
    if function.has_sound_cfg {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(function, &cfg);
        let missing = |&id: &InstructionId| {
            let values = function[id].record()?.operands().map(|operand| operand.value);
            let missing: Vec<Value> = values
                .filter(|&value| !dominators.is_available_at(function, &cfg, value, id))
                .collect();
            (!missing.is_empty()).then_some((id, missing))
        };
        for (id, missing) in records.iter().filter_map(missing).take(MOST) {
            dominance(assists, body, &cfg, id, &missing);
        }
    }
    let mut redundant: Vec<InstructionId> =
        redundant_records(assists.module, function).into_iter().map(|found| found.0).collect();
    redundant.sort_unstable();
    redundant.dedup();
    let remove =
        |&id: &InstructionId| Edit::removal(&function.source, function[id].span, body.base);
    let here: Vec<&InstructionId> =
        records.iter().filter(|id| redundant.binary_search(id).is_ok()).take(MOST).collect();
    let place = |id: InstructionId| function[id].span.shifted(body.base);
    for &id in &here {
        let title =
            format!("Remove the redundant record of `{}`", variable(assists.module, function, *id));
        assists.fix(title, Code::DbgRedundant, place(*id), vec![remove(id)]);
    }
    if let Some(&&id) = here.first().filter(|_| redundant.len() > 1) {
        let kind =
            AssistKind::Fix { code: Code::DbgRedundant, span: place(id), is_preferred: false };
        assists.slow("Remove all redundant records of this function", kind, || {
            Ok(redundant.iter().map(remove).collect())
        });
    }
}

fn variable(module: &Module, function: &Function, id: InstructionId) -> String {
    excerpt(
        function[id]
            .record()
            .and_then(|record| module.variable(&record.variable))
            .map_or("", |variable| variable.name),
    )
}

fn dominance(
    assists: &mut Assists<'_>,
    body: &Body<'_>,
    cfg: &Cfg,
    id: InstructionId,
    missing: &[Value],
) {
    let (module, function) = (assists.module, &*body.function);
    let (span, name) = (function[id].span.shifted(body.base), variable(module, function, id));
    let reprinted = |changed: &Function| {
        let declarations = missing_declarations(module, changed)
            .into_iter()
            .map(|line| module.addition_beside(body.definition, &line));
        std::iter::once(Edit { span, text: print_record(module, changed, id) })
            .chain(declarations)
            .collect()
    };
    let mut changed = function.clone();
    if restore_dominance(module, &mut changed, id) {
        assists.fix(
            format!("Salvage the record of `{name}`"),
            Code::DbgDominance,
            span,
            reprinted(&changed),
        );
        *changed.rebuild(id) = function[id].clone();
    }
    missing.iter().for_each(|&value| end_uses(&mut changed, id, value));
    let ended: Vec<Edit> = reprinted(&changed);
    if let Some(Landing { anchor, is_seen }) = landing(module, function, cfg, id, missing) {
        let text = function.source.as_str();
        let end = end_of_statement(text, function[anchor].span.end) + body.base;
        let indent = indentation(text, function[id].span).map_or("  ", |indent| &text[indent]);
        let line = format!("{}{indent}{}", module.newline(), &text[function[id].span]);
        let moved = Edit::insertion(end, line);
        end_record(&mut changed, id);
        let left = if is_seen {
            Edit { span, text: print_record(module, &changed, id) }
        } else {
            Edit::removal(text, function[id].span, body.base)
        };
        assists.fix(
            format!("Move the record of `{name}` below the definition"),
            Code::DbgDominance,
            span,
            vec![left, moved],
        );
    }
    assists.fix(
        format!("End the record of `{name}`: the variable has no value here"),
        Code::DbgDominance,
        span,
        ended,
    );
}

struct Landing {
    /// What the record can stand after.
    anchor: InstructionId,
    /// A call on the way could show the variable's earlier value, which has to be ended.
    is_seen: bool,
}

/// Follows the only path from the record `id` until all `missing` values are defined. There is no
/// landing if another path joins it, or if it passes another assignment of the same bits.
fn landing(
    module: &Module,
    function: &Function,
    cfg: &Cfg,
    id: InstructionId,
    missing: &[Value],
) -> Option<Landing> {
    let (own, fragment) =
        (VariableId::of(module, &function[id]), function[id].record()?.fragment());
    let assigns_same_bits = |other: InstructionId| {
        other != id
            && function[other].record().is_some_and(|record| record.fragment().overlaps(fragment))
            && VariableId::of(module, &function[other]) == own
    };
    let next = |&at: &InstructionId| {
        function.next_entry(at).or_else(|| match *cfg.successors(function.block_of(at)?) {
            [only] if cfg.predecessors(only).len() == 1 => function.entries(only).next(),
            _ => None,
        })
    };
    let (mut missing, mut passes_call) = (missing.to_vec(), false);
    for at in std::iter::successors(next(&id), next).take_while(|&at| at != id) {
        if assigns_same_bits(at) {
            return None;
        }
        passes_call |= function[at].call().is_some();
        missing.retain(|&value| value != at.into());
        let leads = |next: InstructionId| {
            function[next].opcode == Opcode::Phi || function[next].opcode.is_exception_pad()
        };
        if missing.is_empty() && !function.next_entry(at).is_none_or(leads) {
            return Some(Landing {
                anchor: at,
                is_seen: passes_call
                    && function.all_records().any(|other| assigns_same_bits(other.0)),
            });
        }
    }
    None
}
