//! An internal function after an interprocedural pass. The pass may have relied on what its
//! callers pass it, so a difference counts only if a caller can bring it about.

use std::collections::VecDeque;
use std::rc::Rc;

use irlens_ir::{
    AttributeSlot, Function, Global, Keyword, Module, Name, Parameter, SegmentId, Value,
};
use rustc_hash::FxHashSet;

use crate::pair::{Pair, is_internal};
use crate::program::Program;

const MOST_ROOTS: usize = 3;
const MOST_CALLERS: usize = 12;

/// Whether the pass has done away with every mention of an argument, as it does when it knows the
/// value.
pub fn is_specialised(before: &Function, after: &Function) -> bool {
    let mentioned = |function: &Function| -> FxHashSet<Value> {
        let used = function.all_instructions().flat_map(|id| function[id].values());
        let described = function.all_records().flat_map(|(_, record)| record.operands());
        let all = used.chain(described.map(|operand| operand.value));
        all.filter(|value| matches!(value, Value::Argument(_))).collect()
    };
    !mentioned(before).is_subset(&mentioned(after))
}

/// Whether a parameter now carries what it used to point at. That can leave its type as it was, but
/// LLVM then names it `.val` and drops its attributes.
pub fn has_promoted_parameter(old: &Global, new: &Global) -> bool {
    let is_promoted = |(index, (was, is)): (u32, (&Parameter, &Parameter))| {
        let [old_name, new_name] = [was, is].map(|it| it.name.as_ref().and_then(|it| it.0.text()));
        let slot = AttributeSlot::Parameter(index);
        let is_stripped = old.attributes.get(slot, Keyword::Readonly).is_some()
            && new.attributes.of(slot).next().is_none();
        let is_renamed = old_name != new_name && new_name.is_some_and(|name| name.contains(".val"));
        was.ty.is_pointer() && (is_stripped || is_renamed)
    };
    is_internal(old) && (0..).zip(old.parameters.iter().zip(&new.parameters)).any(is_promoted)
}

/// The nearest functions that lead to the one under audit and that anything may call.
pub fn roots<'a>(pair: &Pair<'a>) -> Vec<[Rc<Program<'a>>; 2]> {
    let subject = pair.before.subject.function.name();
    let (mut seen, mut pending) =
        (FxHashSet::from_iter([subject.clone()]), VecDeque::from([subject.clone()]));
    let mut roots = Vec::new();
    for _ in 0..MOST_CALLERS {
        let Some(name) = pending.pop_front().filter(|_| roots.len() < MOST_ROOTS) else { break };
        let Some(before) = pair.before.program(&name) else { continue };
        let callers = is_internal(&before.function.header)
            .then(|| direct_callers(pair.before.target.module, &name));
        match (callers.flatten(), pair.after.program(&name)) {
            (None, Some(after))
                if before.function.header.ty.agrees_with(after.function.header.ty) =>
            {
                roots.push([before, after])
            }
            (callers, _) => pending
                .extend(callers.into_iter().flatten().filter(|caller| seen.insert(caller.clone()))),
        }
    }
    roots
}

/// The functions that call `name`, unless something takes its address. If there are none, a pass
/// may take the function, and the calls in it, for dead.
fn direct_callers(module: &Module, name: &Name) -> Option<Vec<Name>> {
    let (written, mut callers) = (format!("@{name}"), Vec::new());
    let finder = memchr::memmem::Finder::new(&written);
    let mentions = |id: &SegmentId| finder.find(module.segment(*id).text.as_bytes()).is_some();
    let segments = module.segment_ids().iter().copied().filter(mentions);
    for definition in segments.flat_map(|id| module.definitions_in(id)) {
        let Some(global) = definition.entity.global() else { continue };
        let text = definition.text();
        let rests = text.match_indices(&written).map(|(at, _)| &text[at + written.len()..]);
        let is_longer = |rest: &&str| {
            rest.starts_with(|next: char| next.is_alphanumeric() || "._$-".contains(next))
        };
        for rest in rests.filter(|rest| !is_longer(rest)) {
            if !rest.trim_start().starts_with('(') {
                return None;
            }
            if global.name != *name && callers.last() != Some(&global.name) {
                callers.push(global.name.clone());
            }
        }
    }
    Some(callers)
}
