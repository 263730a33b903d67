//! Which calls a run enters, and what is known of the others.
//!
//! A call that both versions make stays a stop with a made-up outcome. A callee is entered, on
//! both sides, only where the pass may have looked inside it.

use std::cell::OnceCell;

use irlens_ir::{Function, GlobalKind, Keyword, Name, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use crate::callers::may_be_promoted;
use crate::facts::Facts;
use crate::meaning::routine::{Routine, is_library_function};
use crate::pair::{Callee, Calls, Depth, Pair, SharedGlobal};

fn count_calls(function: &Function) -> FxHashMap<Name, u32> {
    let mut counts = FxHashMap::default();
    for name in function.all_instructions().filter_map(|id| function.callee(id)) {
        *counts.entry(name.clone()).or_default() += 1;
    }
    counts
}

impl SharedGlobal<'_> {
    /// Whether the linker may leave it out.
    pub fn may_be_null(&self) -> bool {
        self.versions[0].is_some_and(|global| global.linkage() == Keyword::ExternWeak)
    }
}

impl Pair<'_> {
    pub fn callee<'g>(&self, global: &'g SharedGlobal<'_>) -> &'g Callee {
        global.callee.get_or_init(|| {
            let [before, after] = global.versions;
            let keeps_signature = before.zip(after).is_none_or(|(old, new)| {
                old.ty.agrees_with(new.ty)
                    && !(self.may_change_parameters && may_be_promoted(old, new))
            });
            let is_defined = global.is(GlobalKind::Function)
                && before.or(after).is_some_and(|global| global.body.is_some());
            let name = global.name.text().filter(|_| !is_defined);
            let routine = name.and_then(Routine::named);
            let is_library = name.is_some_and(is_library_function);
            let mut old = Facts::default();
            if let Some(before) = before {
                old.add(self.before.target.module, &self.before.target.layout, &before.attributes);
            }
            let (mut new, target) = (old.clone(), &self.after.target);
            match after {
                Some(after) if keeps_signature => {
                    new.add(target.module, &target.layout, &after.attributes)
                }
                Some(after) => new.add_effects(target.module, &after.attributes),
                None => {}
            }
            // What a defined callee newly says of itself is checked by its own audit.
            let mut facts = [if is_defined || is_library { new.clone() } else { old }, new];
            // A promise that it has dropped, as of an argument that is dead, binds nobody.
            if let Some(after) = after.filter(|_| is_defined) {
                let mut own = Facts::default();
                own.add(target.module, &target.layout, &after.attributes);
                facts[1].result.promise = own.result.promise;
                facts[1].parameters.truncate(if keeps_signature { usize::MAX } else { 0 });
                for (index, parameter) in facts[1].parameters.iter_mut().enumerate() {
                    parameter.promise = own.parameter(index).promise;
                }
            }
            let is_seen_through = is_defined && (!keeps_signature || self.is_seen_through(global));
            Callee {
                facts,
                is_defined,
                is_library,
                keeps_signature,
                routine,
                is_seen_through,
                has_known_result: OnceCell::new(),
            }
        })
    }

    pub fn enters(&self, global: &SharedGlobal<'_>) -> bool {
        let callee = self.callee(global);
        match self.depth.get() {
            Depth::Function => callee.is_seen_through,
            Depth::Results => callee.is_seen_through || self.has_known_result(global),
            Depth::Module | Depth::Program => callee.is_defined,
        }
    }

    /// Whether a run has made up the result of a callee, though a pass could have known it.
    pub fn has_made_up_known_results(&self) -> bool {
        let mut globals = (0..).map_while(|index| self.global(index));
        globals.any(|global| {
            global.callee.get().is_some_and(|callee| !callee.is_seen_through)
                && self.has_known_result(&global)
        })
    }

    pub fn has_known_result(&self, global: &SharedGlobal<'_>) -> bool {
        let callee = self.callee(global);
        let has_result = global.versions[0].is_some_and(|global| global.result() != Type::Void);
        let body =
            || self.after.program(&global.name).or_else(|| self.before.program(&global.name));
        let is_known = || body().is_some_and(|body| returns_constant(&body.function));
        callee.is_defined && has_result && *callee.has_known_result.get_or_init(is_known)
    }

    fn is_seen_through(&self, global: &SharedGlobal<'_>) -> bool {
        let subject = &self.after.subject;
        let is_recursive = global.name == *subject.function.name();
        let [before, after] = global.versions;
        let subprogram = before.map(|global| global.debug_attachment());
        let subprogram = subprogram
            .and_then(|node| irlens_debuginfo::subprogram_key(self.before.target.module, node));
        if subprogram.is_some_and(|key| subject.variables().scopes.inlines(key)) {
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
        // A callee of a callee that was entered is seen through unless the pass left its call.
        let is_gone = new == 0 && (old > 0 || !self.is_only_passed_on(global));
        is_gone || (is_recursive && new < old) || has_new_result
    }

    /// Whether neither version calls it directly, and nothing has been inlined.
    fn is_only_passed_on(&self, global: &SharedGlobal<'_>) -> bool {
        let Some(Calls([old, new])) = self.calls.get() else { return false };
        global.versions[1].is_some()
            && old.len() == new.len()
            && old.keys().all(|name| new.contains_key(name))
    }
}

/// Whether every `ret` gives the same constant or nothing, or one gives a struct with a constant field.
fn returns_constant(function: &Function) -> bool {
    let returns = function.blocks().filter_map(|block| function.terminator(block));
    let returns = returns.filter(|&id| function[id].opcode == Opcode::Ret);
    let results: Vec<Value> = returns.flat_map(|id| function[id].values()).collect();
    let is_constant = |value: Value| function.as_constant(value).is_some();
    let has_constant_field = |&result: &Value| {
        let inserted_into = |value: &Value| {
            let instruction = &function[value.instruction()?];
            (instruction.opcode == Opcode::InsertValue).then(|| instruction.operand(0))
        };
        let chain = std::iter::successors(Some(result), inserted_into).take(64);
        function.type_of(result).is_aggregate()
            && chain.into_iter().any(|value| match function.as_constant(value) {
                Some(constant) => !constant.is_undef_or_poison(),
                None => inserted_into(&value)
                    .and(value.instruction())
                    .is_some_and(|id| is_constant(function[id].operand(1))),
            })
    };
    results.iter().all(|&result| result == results[0] && is_constant(result))
        || results.iter().any(has_constant_field)
}
