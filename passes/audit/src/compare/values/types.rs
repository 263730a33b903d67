//! Variables whose type has changed, so that a debugger reads the same bits as something else.

use irlens_debuginfo::{Instance, Variables};
use irlens_ir::{FieldName, excerpt};

use crate::program::Program;

/// The instance of `old` that `instance` of `new` was, if it had other fields or kinds of them.
pub fn former_self<'p>(
    old: &'p Program<'_>,
    new: &Program<'_>,
    instance: &Instance,
) -> Option<&'p Instance> {
    let place = |variables: &Variables, it: &Instance| {
        let scope = &variables.scopes.all[it.scope as usize];
        (scope.key, scope.context)
    };
    let numbers = |program: &Program<'_>, it: &Instance| {
        let node = program.target.module.variable(&it.id.variable)?.node;
        Some([FieldName::Line, FieldName::Arg].map(|name| node.get(name).as_unsigned()))
    };
    let mut namesakes = old.variables().instances.iter().filter(|it| {
        it.name == instance.name
            && place(old.variables(), it) == place(new.variables(), instance)
            && numbers(old, it) == numbers(new, instance)
    });
    // A macro can declare two variables of one name at one place.
    let first = namesakes.clone().next()?;
    (!namesakes.any(|it| is_laid_out_like(it, instance))).then_some(first)
}

pub fn is_laid_out_like(one: &Instance, other: &Instance) -> bool {
    let [one, other] =
        [one, other].map(|it| it.cells.iter().map(|it| (it.offset, it.size, it.kind)));
    one.eq(other)
}

/// As in "type `int` (32 bits)".
pub fn describe_type(program: &Program<'_>, instance: &Instance) -> String {
    let module = program.target.module;
    let ty = module.variable(&instance.id.variable).map(|variable| variable.ty);
    let name =
        ty.and_then(|ty| module.type_chain(ty).find_map(|it| it.get(FieldName::Name).as_str()));
    let name =
        name.map_or("an unnamed type".to_owned(), |name| format!("type `{}`", excerpt(name)));
    match ty.and_then(|ty| module.type_size(ty)) {
        Some(bits) => format!("{name} ({bits} bits)"),
        None => name,
    }
}
