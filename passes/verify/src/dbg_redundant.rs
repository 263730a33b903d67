//! `dbg-redundant`: a record is overwritten before any instruction, or repeats what already holds.

use irlens_debuginfo::{Redundancy, redundant_records};
use irlens_ir::{Code, Diagnostic, Function, Module, Place, excerpt};

pub(crate) fn check(module: &Module, function: &Function, found: &mut Vec<Diagnostic>) {
    for (id, redundancy) in redundant_records(module, function) {
        let (other, fault, label) = match redundancy {
            Redundancy::OverwrittenBy(other) => {
                (other, "is overwritten before any instruction", "overwritten here")
            }
            Redundancy::Repeats(other) => (other, "repeats what already holds", "first said here"),
        };
        let variable = function[id].record().and_then(|record| module.variable(&record.variable));
        let variable = variable.map_or("", |variable| variable.name);
        let message = format!("this record of `{}` {fault}", excerpt(variable));
        found.push(
            Diagnostic::new(Code::DbgRedundant, function[id].span, message)
                .with_variable(variable)
                .with_related(Place::Here(function[other].span), label),
        );
    }
}
