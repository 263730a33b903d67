//! Which static findings of the second version are the change's own doing.

use irlens_ir::{Code, Diagnostic, FieldName, Function, Metadata, Module, Name, Opcode, Place};
use irlens_verify::{CheckOptions, check_function};
use rustc_hash::{FxHashMap, FxHashSet};

/// What is left of `has` once each of `had` has excused one: its twin, or else one of its kind.
pub(crate) fn introduced(had: &[Diagnostic], mut has: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut unmatched: Vec<&Diagnostic> = had.iter().collect();
    for is_exact in [true, false] {
        let key = |found: &Diagnostic| {
            (found.code, found.variable.clone(), is_exact.then(|| found.message.clone()))
        };
        let mut excuses: FxHashMap<_, Vec<&Diagnostic>> = FxHashMap::default();
        unmatched.into_iter().for_each(|found| excuses.entry(key(found)).or_default().push(found));
        has.retain(|found| excuses.get_mut(&key(found)).and_then(Vec::pop).is_none());
        unmatched = excuses.into_values().flatten().collect();
    }
    has
}

/// Drops the records that miss a copy of a value which a record of their variable already missed.
/// Unrolling and threading only copy that.
pub(crate) fn drop_copies(
    added: &mut Vec<Diagnostic>,
    had: &[Diagnostic],
    before: (&Module, &Function),
    after: (&Module, &Function),
) {
    let mut originals: FxHashMap<_, Vec<&str>> = FxHashMap::default();
    for (key, name) in had.iter().filter_map(|found| missed_value(before, found)) {
        originals.entry(key).or_default().push(name);
    }
    // A copy has the name of its original, with a suffix.
    let is_copy = |(key, name): (Miss<'_>, &str)| {
        originals.get(&key).is_some_and(|stems| stems.iter().any(|stem| name.starts_with(stem)))
    };
    added.retain(|found| !missed_value(after, found).is_some_and(is_copy));
}

/// A variable, and the opcode, line and column of a value that does not dominate a record of it.
type Miss<'a> = (&'a str, Opcode, Option<(u64, u64)>);

/// With the value's name, which is empty for a number.
fn missed_value<'a>(
    (module, function): (&Module, &'a Function),
    found: &'a Diagnostic,
) -> Option<(Miss<'a>, &'a str)> {
    let related = found.related.as_ref().filter(|_| found.code == Code::DbgDominance)?;
    let Place::Here(span) = related.place else { return None };
    let value = &function[function.entry_at(span.end)?];
    let place = module.location(&value.debug_location).map(|at| (at.line, at.column));
    let name = value.name.as_ref().and_then(Name::text).unwrap_or_default();
    Some(((found.variable.as_deref()?, value.opcode, place), name))
}

/// Drops what was already wrong with a variable of a function that has been inlined, directly or
/// through others. Inlining only copies that.
pub(crate) fn drop_inherited(
    added: &mut Vec<Diagnostic>,
    (before, old): (&Module, &Function),
    (after, new): (&Module, &Function),
) {
    let records = added.iter().filter_map(|found| new.entry_at(found.span.start));
    let calls = records.flat_map(|id| after.inline_chain(&new[id].debug_location));
    let homes: FxHashSet<Subprogram<'_>> =
        calls.filter_map(|call| subprogram(after, call.scope)).collect();
    let is_home = |name: &Name| {
        let own = before.global(name).and_then(|it| subprogram(before, it.debug_attachment()));
        own.is_none_or(|own| homes.contains(&own))
    };
    let mut seen = FxHashSet::from_iter([old.name().clone()]);
    let mut surplus: FxHashMap<&Name, i64> = FxHashMap::default();
    for (function, weight) in [(old, 1), (new, -1)] {
        callees(function).for_each(|name| *surplus.entry(name).or_default() += weight);
    }
    let mut work: Vec<Name> =
        surplus.into_iter().filter(|it| it.1 > 0).map(|it| it.0.clone()).collect();
    while let Some(name) = work.pop().filter(|_| !added.is_empty()) {
        let is_new = is_home(&name) && seen.insert(name.clone());
        let Some(callee) = is_new.then(|| before.function(&name)).flatten() else { continue };
        let found = check_function(before, &callee, CheckOptions::default());
        let of_variables = found.iter().filter(|it| it.variable.is_some() && !it.is_error());
        let kinds: FxHashSet<_> = of_variables.map(|it| (it.code, &it.variable)).collect();
        added.retain(|it| !kinds.contains(&(it.code, &it.variable)));
        work.extend(callees(&callee).cloned());
    }
}

/// A name and a line, which mean the same in both modules.
type Subprogram<'a> = (Option<&'a str>, Option<u64>);

fn subprogram<'a>(module: &'a Module, scope: &'a Metadata) -> Option<Subprogram<'a>> {
    let node = module.node(module.subprogram_of(scope)?)?;
    Some((node.get(FieldName::Name).as_str(), node.get(FieldName::Line).as_unsigned()))
}

fn callees(function: &Function) -> impl Iterator<Item = &Name> {
    function.all_instructions().filter_map(|id| function.callee(id))
}
