//! `dbg-dominance`: a record names a value whose definition does not dominate it.

use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{
    Code, Diagnostic, Function, InstructionId, Module, Opcode, Place, RecordKind, excerpt,
};

pub(crate) fn check(
    module: &Module,
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    found: &mut Vec<Diagnostic>,
) {
    for (id, record) in function.all_records() {
        // The back end keeps the declare of a static slot wherever it stands.
        let is_static = |id: InstructionId| {
            function[id].opcode == Opcode::Alloca
                && function.block_of(id) == Some(function.entry())
                && function[id].values().all(|count| function.as_constant(count).is_some())
        };
        if record.kind == RecordKind::Declare
            && record.operands().all(|it| it.value.instruction().is_some_and(is_static))
        {
            continue;
        }
        let mut values = record.operands().map(|operand| operand.value);
        let Some(value) =
            values.find(|&value| !dominators.is_available_at(function, cfg, value, id))
        else {
            continue;
        };
        let name = excerpt(&function.display(value).to_string());
        let is_below = value.instruction().and_then(|defined| function.block_of(defined))
            == function.block_of(id);
        let fault = if is_below {
            "is defined only further down"
        } else {
            "is not defined on every path to it"
        };
        let variable = module.variable(&record.variable).map_or("", |variable| variable.name);
        let message =
            format!("this record of `{}` names `{name}`, which {fault}", excerpt(variable));
        let definition = function.definition_span(value).unwrap_or_default();
        found.push(
            Diagnostic::new(Code::DbgDominance, function[id].span, message)
                .with_variable(variable)
                .with_related(Place::Here(definition), format!("`{name}` is defined here")),
        );
    }
}
