//! Which ways through a function there are, as far as its constants tell.

use std::collections::VecDeque;

use irlens_analysis::Comparison;
use irlens_ir::{BlockId, Function, Opcode, Value};
use rustc_hash::FxHashSet;

/// Each decision on a path may contradict an earlier one, so a longer path is not trusted to be run.
const MOST_DECISIONS: usize = 6;

/// What `condition` comes to, if that is known once each operand has gone through `map`.
pub(crate) fn constant_condition(
    function: &Function,
    condition: Value,
    map: impl Fn(Value) -> Value,
) -> Option<bool> {
    let number = |value: Value| function.as_constant(map(value))?.as_signed();
    let Some(id) = map(condition).instruction() else { return Some(number(condition)? != 0) };
    let comparison = Comparison::of(function, id)?;
    Some(comparison.holds_for(number(comparison.left)?, number(comparison.right)?))
}

/// Whether a run can go through `stop` and return, and never enter one of `avoided`. It errs
/// towards no where `stop` enters a loop whose first test may have been decided before.
pub(crate) fn can_avoid(function: &Function, stop: BlockId, avoided: &FxHashSet<BlockId>) -> bool {
    let mut pending = VecDeque::from([((function.entry(), function.entry(), false), 0)]);
    let (mut seen, mut earlier) = (FxHashSet::default(), FxHashSet::default());
    while let Some((state @ (from, block, has_stopped), decisions)) = pending.pop_front() {
        if avoided.contains(&block) || decisions > MOST_DECISIONS || !seen.insert(state) {
            continue;
        }
        let Some(end) = function.terminator(block).map(|id| &function[id]) else { continue };
        let has_stopped = has_stopped || block == stop;
        if has_stopped && end.opcode == Opcode::Ret {
            return true;
        }
        let on_arrival = |value: Value| {
            let is_merged = |&id: &_| {
                function.block_of(id) == Some(block) && function[id].opcode == Opcode::Phi
            };
            let phi = value.instruction().filter(is_merged);
            let edge = phi.and_then(|phi| function[phi].incoming().find(|edge| edge.1 == from));
            edge.map_or(value, |edge| edge.0)
        };
        let is_conditional = end.opcode == Opcode::Br && end.operands.len() == 3;
        let known =
            is_conditional.then(|| constant_condition(function, end.operand(0), on_arrival));
        if !has_stopped {
            earlier.insert(block);
        } else if from == stop
            && !earlier.contains(&block)
            && known == Some(None)
            && !is_open(function, end.operand(0), on_arrival)
        {
            continue;
        }
        let is_taken = |index: usize| known.flatten().is_none_or(|holds| holds == (index == 0));
        let taken = end.targets().enumerate().filter(|&(index, _)| is_taken(index));
        let decides = !has_stopped && end.targets().nth(1).is_some();
        for (_, target) in taken {
            match decides {
                true => pending.push_back(((block, target, has_stopped), decisions + 1)),
                false => pending.push_front(((block, target, has_stopped), decisions)),
            }
        }
    }
    false
}

/// Whether `condition`, through `map`, compares values that come from outside, and that nothing
/// else compares, as an `if` around the loop would.
fn is_open(function: &Function, condition: Value, map: impl Fn(Value) -> Value) -> bool {
    let own = condition.instruction().and_then(|id| Comparison::of(function, id));
    let Some(sides) = own.map(|own| [own.left, own.right].map(map)) else { return false };
    let is_input = |side: &Value| {
        let cast = side.instruction().filter(|&id| function[id].opcode.is_cast());
        let source = cast.map_or(*side, |id| function[id].operand(0)).instruction();
        source.is_none_or(|id| matches!(function[id].opcode, Opcode::Load | Opcode::Call))
    };
    let others = function.all_instructions().filter(|&id| Value::from(id) != condition);
    let is_same = |left: Value, right: Value| {
        let constants = function.as_constant(left).zip(function.as_constant(right));
        left == right || constants.is_some_and(|(left, right)| left == right)
    };
    let mut others =
        others.filter_map(|id| Comparison::of(function, id)).flat_map(|it| it.both_ways());
    sides.iter().all(is_input)
        && !others.any(|other| is_same(other.left, sides[0]) && is_same(other.right, sides[1]))
}
