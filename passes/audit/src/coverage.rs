//! Variable and line coverage of both versions.

use irlens_debuginfo::Context;
use rustc_hash::FxHashSet;

use crate::pair::Pair;

/// Before and after. A variable that has lost all its records still counts, if its scope has code.
pub(crate) fn of_pair(pair: &Pair<'_>) -> Option<(f64, f64)> {
    let (was, is) = (pair.before.subject.availability(), pair.after.subject.availability());
    let (old, new) = (pair.before.subject.variables(), pair.after.subject.variables());
    let kept: FxHashSet<u64> =
        new.instances.iter().map(|instance| new.identity(instance, Context::OUTERMOST)).collect();
    let scopes = new.scopes.all.iter().enumerate().filter(|(index, _)| is.has_code(*index));
    let scopes: FxHashSet<(u64, u64)> =
        scopes.map(|(_, scope)| (scope.key, scope.context.hash)).collect();
    let dropped = old.instances.iter().filter(|instance| {
        let scope = &old.scopes.all[instance.scope as usize];
        !instance.slices.is_empty()
            && !kept.contains(&old.identity(instance, Context::OUTERMOST))
            && (instance.scope == 0 || scopes.contains(&(scope.key, scope.context.hash)))
    });
    let before = was.coverage(old, old.count_without_records(pair.before.target.module))?;
    let absent = new.count_without_records(pair.after.target.module).max(dropped.count());
    Some((before, is.coverage(new, absent).or(new.instances.is_empty().then_some(0.0))?))
}

pub(crate) fn of_lines(pair: &Pair<'_>) -> Option<(f64, f64)> {
    let [before, after] = [&pair.before.subject, &pair.after.subject]
        .map(|program| program.variables().scopes.line_coverage(&program.function));
    Some((before?, after.unwrap_or(0.0)))
}
