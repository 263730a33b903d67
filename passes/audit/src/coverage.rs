//! Variable coverage: how much of its scope each variable has a location for.

use irlens_ir::{Function, InstructionId, Module, VariableId};
use rustc_hash::FxHashSet;

use crate::debug::{Context, Variables};
use crate::pair::Pair;
use crate::program::is_runnable;
use crate::target::Target;

/// Where a debugger can show the variables of one function.
pub struct Locations<'a> {
    module: &'a Module,
    function: &'a Function,
    variables: Variables,
}

/// One variable, once for each call that it is inlined at.
#[derive(Clone, Copy)]
pub struct VariableLocations<'a> {
    locations: &'a Locations<'a>,
    instance: &'a crate::debug::Instance,
}

impl<'a> Locations<'a> {
    /// Absent for a function with errors.
    pub fn new(module: &'a Module, function: &'a Function) -> Option<Locations<'a>> {
        let target = is_runnable(function).then(|| Target::new(module))?;
        Some(Locations { module, function, variables: Variables::new(&target, function) })
    }

    /// The mean over all variables, from 0 to 1, unless there are none.
    pub fn coverage(&self) -> Option<f64> {
        mean(&self.variables, self.function, self.variables.count_without_records(self.module))
    }

    /// Those that have a record, in the order of their first.
    pub fn variables(&self) -> impl Iterator<Item = VariableLocations<'_>> {
        self.variables
            .instances
            .iter()
            .map(|instance| VariableLocations { locations: self, instance })
    }
}

impl<'a> VariableLocations<'a> {
    pub fn name(self) -> &'a str {
        &self.instance.name
    }

    pub fn id(self) -> &'a VariableId {
        &self.instance.id
    }

    /// The share of its scope, unless that has no code.
    pub fn coverage(self) -> Option<f64> {
        let variables = &self.locations.variables;
        variables.availability(self.locations.function).share(variables, self.instance)
    }

    pub fn is_in_scope(self, id: InstructionId) -> bool {
        self.locations.variables.scopes.holds(self.instance.scope, id)
    }

    /// Whether any part of the variable has a location when `id` is about to run.
    pub fn is_located(self, id: InstructionId) -> bool {
        let availability = self.locations.variables.availability(self.locations.function);
        self.instance.pieces.clone().any(|piece| availability.has(piece as u32, id))
    }
}

/// `absent` more variables count with no location at all.
fn mean(variables: &Variables, function: &Function, absent: usize) -> Option<f64> {
    let availability = variables.availability(function);
    let shares =
        variables.instances.iter().filter_map(|instance| availability.share(variables, instance));
    let (sum, count) = shares.fold((0.0, absent), |(sum, count), share| (sum + share, count + 1));
    (count > 0 && !availability.is_partial).then(|| sum / count as f64)
}

/// Before and after. A variable that has lost all its records still counts, if its scope has code.
pub(crate) fn of_pair(pair: &Pair<'_>) -> Option<(f64, f64)> {
    let (old_function, function) = (&pair.before.subject.function, &pair.after.subject.function);
    let (old, new) = (pair.before.subject.variables(), pair.after.subject.variables());
    let kept: FxHashSet<u64> =
        new.instances.iter().map(|instance| new.identity(instance, Context::OUTERMOST)).collect();
    let scopes = new
        .scopes
        .all
        .iter()
        .enumerate()
        .filter(|(index, _)| new.availability(function).has_code(*index));
    let scopes: FxHashSet<(u64, u64)> =
        scopes.map(|(_, scope)| (scope.key, scope.context.hash)).collect();
    let dropped = old.instances.iter().filter(|instance| {
        let scope = &old.scopes.all[instance.scope as usize];
        !instance.slots.is_empty()
            && !kept.contains(&old.identity(instance, Context::OUTERMOST))
            && (instance.scope == 0 || scopes.contains(&(scope.key, scope.context.hash)))
    });
    let before = mean(old, old_function, old.count_without_records(pair.before.target.module))?;
    let absent = new.count_without_records(pair.after.target.module).max(dropped.count());
    Some((before, mean(new, function, absent).or(new.instances.is_empty().then_some(0.0))?))
}
