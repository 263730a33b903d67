//! A definition dominates each real use of it.

use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{Diagnostic, Function, Opcode, Place, excerpt};

pub(crate) fn check(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    found: &mut Vec<Diagnostic>,
) {
    for &block in cfg.reverse_postorder() {
        for id in function.instructions(block) {
            let user = &function[id];
            for (index, operand) in user.operands.iter().enumerate() {
                let value = operand.value;
                let is_available = match user.opcode {
                    Opcode::Unknown => true,
                    Opcode::Phi => user.operand(index | 1).block().is_none_or(|from| {
                        dominators.is_available_on_edge(function, cfg, value, (from, block))
                    }),
                    _ => dominators.is_available_at(function, cfg, value, id),
                };
                if !is_available {
                    let name = excerpt(&function.display(value).to_string());
                    let error = Diagnostic::invalid(
                        operand.span,
                        format!("`{name}` does not dominate this use"),
                    );
                    let definition = function.definition_span(value).unwrap_or(operand.span);
                    found.push(error.with_related(
                        Place::Here(definition),
                        format!("`{name}` is defined here"),
                    ));
                }
            }
        }
    }
}
