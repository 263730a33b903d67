//! Which calls a run enters, and what is known of the others.
//!
//! A call that both versions make stays a stop with a made-up outcome. A callee is entered, on
//! both sides, only where the pass may have looked inside it.

use irlens_ir::{Function, GlobalKind, Name, Opcode, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Facts;
use crate::machine::Routine;
use crate::pair::{Depth, Pair, SharedGlobal};

pub struct Callee {
    pub facts: Facts,
    pub is_defined: bool,
    /// Both versions pass the same arguments.
    pub keeps_signature: bool,
    pub routine: Option<Routine>,
    is_seen_through: bool,
}

/// How often a function calls another, and how often it drops the result.
#[derive(Clone, Copy, Default)]
struct Count {
    calls: u32,
    dropped: u32,
}

pub struct Calls([FxHashMap<Name, Count>; 2]);

fn count_calls(function: &Function) -> FxHashMap<Name, Count> {
    let operands = function.all_instructions().flat_map(|id| function[id].values());
    let used: FxHashSet<Value> = operands.collect();
    let mut counts: FxHashMap<Name, Count> = FxHashMap::default();
    for id in function.all_instructions() {
        if let Some(name) = function.callee(id) {
            let count = counts.entry(name.clone()).or_default();
            count.calls += 1;
            count.dropped += u32::from(!used.contains(&id.into()));
        }
    }
    counts
}

impl Callee {
    pub fn is_entered(&self, pair: &Pair<'_>) -> bool {
        self.is_defined && (self.is_seen_through || pair.depth.get() != Depth::Function)
    }
}

impl Pair<'_> {
    pub fn callee<'g>(&self, global: &'g SharedGlobal<'_>) -> &'g Callee {
        global.callee.get_or_init(|| {
            let [before, after] = global.versions;
            let keeps_signature =
                before.zip(after).is_none_or(|(old, new)| old.ty.agrees_with(new.ty));
            let mut facts = Facts::default();
            if let Some(before) = before {
                facts.add(self.before.module, &self.before.layout, &before.attributes);
            }
            // What the pass has inferred is true of the callee in both versions.
            match after {
                Some(after) if keeps_signature => {
                    facts.add(self.after.module, &self.after.layout, &after.attributes)
                }
                Some(after) => facts.add_effects(self.after.module, &after.attributes),
                None => {}
            }
            let is_defined = global.is(GlobalKind::Function)
                && before.or(after).is_some_and(|global| global.body.is_some());
            let routine = global.name.text().filter(|_| !is_defined).and_then(Routine::named);
            let is_seen_through = is_defined && self.is_seen_through(global);
            Callee { facts, is_defined, keeps_signature, routine, is_seen_through }
        })
    }

    fn is_seen_through(&self, global: &SharedGlobal<'_>) -> bool {
        let subject = &self.after.subject;
        let is_recursive = global.name == *subject.function.name();
        let [before, after] = global.versions;
        let subprogram = before.map(|global| global.debug_attachment());
        let subprogram =
            subprogram.and_then(|node| crate::debug::subprogram_key(self.before.module, node));
        if subprogram.is_some_and(|key| subject.variables(self).scopes.inlines(key)) {
            return true;
        }
        if !self.interprocedural && !is_recursive {
            return false;
        }
        let calls = self.calls.get_or_init(|| {
            Calls([&self.before, &self.after].map(|version| count_calls(&version.subject.function)))
        });
        let [old, new] =
            calls.0.each_ref().map(|all| all.get(&global.name).copied().unwrap_or_default());
        let result =
            |global: Option<&irlens_ir::Global>| global.map(|global| global.result().opaque());
        let has_new_result = result(before) != result(after) && result(after) != Some(Type::Void);
        let is_folded = || {
            new.dropped > old.dropped
                && self
                    .after
                    .program(&global.name)
                    .is_some_and(|callee| returns_constants(&callee.function))
        };
        // A callee of a callee that was entered is seen through unless the pass left its call.
        let is_gone = new.calls == 0 && (old.calls > 0 || !self.is_only_passed_on(global));
        is_gone || (is_recursive && new.calls < old.calls) || has_new_result || is_folded()
    }

    /// Whether neither version calls it directly, and nothing has been inlined.
    fn is_only_passed_on(&self, global: &SharedGlobal<'_>) -> bool {
        let Some(Calls([old, new])) = self.calls.get() else { return false };
        global.versions[1].is_some()
            && old.len() == new.len()
            && old.keys().all(|name| new.contains_key(name))
    }
}

fn returns_constants(function: &Function) -> bool {
    let returns = function.blocks().filter_map(|block| function.terminator(block));
    let mut results = returns
        .filter(|&id| function[id].opcode == Opcode::Ret)
        .flat_map(|id| function[id].values());
    results.all(|value| function.as_constant(value).is_some())
}
