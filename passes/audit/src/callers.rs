//! An internal function after an interprocedural pass. The pass may have relied on what its
//! callers pass it, so a difference counts only if a caller can bring it about.

use std::collections::VecDeque;
use std::rc::Rc;

use irlens_ir::{AttributeSlot, Function, Global, Module, Name, Parameter, SegmentId, Value};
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

/// Whether a parameter may now carry what it used to point at, which can leave its type as it was.
/// It is then a new parameter, without the old one's name or attributes.
pub fn may_be_promoted(old: &Global, new: &Global) -> bool {
    let is_new = |(index, (was, is)): (u32, (&Parameter, &Parameter))| {
        let [old_name, new_name] = [was, is].map(|it| it.name.as_ref().and_then(|it| it.0.text()));
        let [had, has] =
            [old, new].map(|it| it.attributes.of(AttributeSlot::Parameter(index)).count());
        was.ty.is_pointer() && (old_name != new_name || had > 0 && has == 0)
    };
    is_internal(old) && (0..).zip(old.parameters.iter().zip(&new.parameters)).any(is_new)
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
        let places =
            text.match_indices(&written).map(|found| found.0).filter(|&at| is_code(text, at));
        let rests = places.map(|at| &text[at + written.len()..]);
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

/// Whether `at` is in no comment and no string.
fn is_code(text: &str, at: usize) -> bool {
    let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
    line.split('"').count() % 2 == 1 && !line.split('"').step_by(2).any(|part| part.contains(';'))
}
