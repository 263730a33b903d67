//! Working backwards from a decision to the input that would turn it.

use irlens_debuginfo::{mask, signed};
use irlens_ir::{Keyword as K, Opcode};

use crate::address::Object;
use crate::halt::{BROKEN_ASSUMPTION, Halt};
use crate::meaning::integer::holds;
use crate::meaning::number::Number;
use crate::origin::{Operator, Origin, Term};
use crate::random::Dice;
use crate::shape::{Class, float_bits, float_value};
use crate::trace::Run;
use crate::world::{Source, World};

/// Longer derivations are not followed.
const LONGEST_CHAIN: usize = 48;

/// An index into the world's inputs, and a new value for it.
pub type Change = (usize, u64);

/// A change of one input that is likely to make `value`, which came from `origin`, `wanted`.
pub fn solve(
    world: &World,
    mut origin: Origin,
    mut value: u64,
    mut wanted: u64,
    dice: &mut Dice,
) -> Option<Change> {
    for _ in 0..LONGEST_CHAIN {
        let (operator, width, operands) = match world.term_of(origin)? {
            Term::Input(index) => return settle(world, index as usize, value, wanted),
            Term::Operation { operator, width, operands } => (operator, width, operands),
        };
        let side = choose_side(operator, operands, wanted, dice);
        let (own, other) = (operands[side].0, operands[1 - side].0);
        wanted = match operator {
            Operator::Integer(opcode) => invert(opcode, width, side, own, other, wanted)?,
            Operator::Compare(predicate) => {
                let inner = world.term_of(operands[side].1);
                satisfy(predicate, width, side, (own, inner), other, value == 0, dice)?
            }
            Operator::CompareFloats => {
                let offset = dice.pick(&[-1.0, 0.0, 1.0, f64::NAN, 0.0, -0.5, 0.5])?;
                float_bits(float_value(other, width)? + offset, width)
            }
        } & mask(width);
        (origin, value) = (operands[side].1, own);
    }
    None
}

fn choose_side(
    operator: Operator,
    operands: [(u64, Origin); 2],
    wanted: u64,
    dice: &mut Dice,
) -> usize {
    let [(left, left_origin), (right, right_origin)] = operands;
    match operator {
        _ if !right_origin.is_some() => 0,
        _ if !left_origin.is_some() => 1,
        // Of two conditions, turn the one that is not yet as wanted.
        Operator::Integer(Opcode::And | Opcode::Or) if (left == wanted) != (right == wanted) => {
            usize::from(left == wanted)
        }
        // The later input has had less say in the path so far.
        _ => usize::from((right_origin > left_origin) == (dice.below(4) > 0)),
    }
}

/// What operand `side` has to be for the operation to give `wanted`.
fn invert(
    opcode: Opcode,
    width: u32,
    side: usize,
    own: u64,
    other: u64,
    wanted: u64,
) -> Option<u64> {
    use Opcode::*;
    let amount = other.min(63) as u32;
    Some(match (opcode, side) {
        (Add, _) => wanted.wrapping_sub(other),
        (Sub, 0) => wanted.wrapping_add(other),
        (Sub, _) => other.wrapping_sub(wanted),
        (Xor, _) => wanted ^ other,
        (And, _) if wanted & !other != 0 => own | other,
        (And, _) => own & !other | wanted,
        (Or, _) => wanted & !other | own & other,
        (Mul, _) => {
            let (wanted, other) = (signed(wanted, width), signed(other, width));
            let quotient = wanted.checked_div(other)?;
            let is_short = wanted % other != 0 && quotient == signed(own, width);
            quotient.wrapping_add(i64::from(is_short)) as u64
        }
        (Shl, 0) => (wanted >> amount).max((wanted != 0).into()),
        (LShr | AShr, 0) => wanted << amount | own & mask(amount),
        (Shl, _) => {
            u64::from(wanted.trailing_zeros().saturating_sub(other.trailing_zeros()) % width)
        }
        (UDiv | SDiv, 0) => wanted.wrapping_mul(other),
        (URem | SRem, 0) => wanted,
        _ => u64::from(own == 0),
    })
}

/// A value for operand `side` with which the comparison is `outcome`.
fn satisfy(
    predicate: K,
    width: u32,
    side: usize,
    (own, inner): (u64, Option<Term>),
    other: u64,
    outcome: bool,
    dice: &mut Dice,
) -> Option<u64> {
    let gives = |candidate: &u64| {
        let [a, b] = if side == 0 { [*candidate, other] } else { [other, *candidate] };
        holds(predicate, &Number::new(a.into(), width), &Number::new(b.into(), width)) == outcome
    };
    let flipped = match inner {
        Some(Term::Operation { operator: Operator::Integer(Opcode::And), operands, .. }) => {
            let kept = if operands[1].1.is_some() { operands[0].0 } else { operands[1].0 };
            own ^ (kept & kept.wrapping_neg())
        }
        _ if other == 1 => 0,
        _ => other.wrapping_add(1),
    };
    let step = 1 + dice.below(8).saturating_sub(4) as u64;
    let candidates = match predicate {
        K::Eq | K::Ne => [other, flipped, !own, 0],
        _ if dice.below(2) == 0 => [other, other.wrapping_add(1), other.wrapping_sub(1), 0],
        _ => [other.wrapping_add(step), other.wrapping_sub(step), other, 0],
    };
    candidates.into_iter().map(|candidate| candidate & mask(width)).find(gives)
}

fn settle(world: &World, index: usize, seen: u64, wanted: u64) -> Option<Change> {
    let (input, space) = (&world.inputs[index], world.space);
    // The value may have been read from only the low part of the input.
    let is_part = input.leaf.class == Class::Untyped && seen != input.value;
    let mut value =
        if is_part { input.value ^ seen ^ wanted } else { wanted } & mask(input.leaf.width);
    let is_address = matches!(input.leaf.class, Class::Pointer | Class::Untyped) && !is_part;
    if is_address && value != 0 {
        let is_exclusive = |address| world.exclusive.contains(&space.base(address));
        let moves = space.base(value) != space.base(input.value);
        match space.object(value) {
            Object::None if input.leaf.class == Class::Pointer || input.value == 0 => {
                value = space.made_up(input.key)
            }
            Object::Local(_) => return None,
            _ if moves && (is_exclusive(value) || is_exclusive(space.made_up(input.key))) => {
                return None;
            }
            _ => {}
        }
    }
    (value != input.value && input.promise.admits(value, input.leaf.width))
        .then_some((index, value))
}

/// If the run has subtracted pointers into different objects, as it does with the two ends of a
/// made-up vector: a change that puts them a few elements apart.
pub fn join_objects(world: &World, dice: &mut Dice) -> Option<Change> {
    let space = world.space;
    let is_stray = |term: &Term| match *term {
        Term::Operation {
            operator: Operator::Integer(Opcode::Sub),
            operands: [(end, _), (start, _)],
            ..
        } => {
            [end, start].iter().all(|&address| space.object(address) == Object::MadeUp)
                && space.base(end) != space.base(start)
        }
        _ => false,
    };
    let index = world.terms.iter().position(is_stray)?;
    let origin = Origin(index as u32 + 1);
    let element = world.terms[index..].iter().take(8).find_map(|term| match *term {
        Term::Operation {
            operator: Operator::Integer(opcode),
            operands: [left, (right, _)],
            ..
        } if left.1 == origin => match opcode {
            Opcode::SDiv | Opcode::UDiv => Some(right),
            Opcode::AShr | Opcode::LShr => Some(1 << right.min(12)),
            _ => None,
        },
        _ => None,
    });
    solve(world, origin, 0, element.unwrap_or(8).wrapping_mul(dice.pick(&[0, 1, 2, 2, 3])?), dice)
}

/// Calls `visit` with the inputs that `origin` came from, skipping the terms that are `seen`.
pub fn visit_inputs(
    world: &World,
    origin: Origin,
    seen: &mut [bool],
    visit: &mut impl FnMut(usize),
) {
    let mut pending = vec![origin];
    while let Some(origin) = pending.pop() {
        match world
            .term_of(origin)
            .filter(|_| !std::mem::replace(&mut seen[origin.0 as usize - 1], true))
        {
            Some(Term::Input(index)) => visit(index as usize),
            Some(Term::Operation { operands, .. }) => {
                pending.extend(operands.map(|operand| operand.1))
            }
            None => {}
        }
    }
}

/// A change that is likely to avoid the undefined behaviour that `culprit` led to.
pub fn repair(world: &World, run: &Run<'_>, culprit: Origin, dice: &mut Dice) -> Option<Change> {
    // An assumption is a condition to turn, like that of a branch.
    if matches!(run.halt, Some(Halt::Undefined(BROKEN_ASSUMPTION, _)))
        && let Some(change) = solve(world, culprit, 0, 1, dice)
    {
        return Some(change);
    }
    let mut suspects = Vec::new();
    visit_inputs(world, culprit, &mut vec![false; world.terms.len()], &mut |index| {
        suspects.push(index)
    });
    let space = world.space;
    if let Some((seen, better)) = run.better_address
        && let Some(&index) = suspects.iter().find(|&&it| {
            space.base(world.inputs[it].value) == space.base(seen)
                && space.object(seen) != Object::None
        })
    {
        return Some((index, world.inputs[index].value.wrapping_add(better.wrapping_sub(seen))));
    }
    let is_bad_address = |&index: &usize| {
        let input = &world.inputs[index];
        input.leaf.width == space.pointer_bits && space.object(input.value) == Object::None
    };
    let is_pointer = |index: &usize| world.inputs[*index].leaf.class != Class::Integer;
    let addresses = || suspects.iter().copied().filter(is_bad_address);
    let has_pointer = suspects.iter().any(is_pointer);
    if let Some(index) = addresses()
        .find(is_pointer)
        .or_else(|| addresses().next().filter(|_| !has_pointer && dice.below(2) == 0))
    {
        return Some((index, space.made_up(world.inputs[index].key)));
    }
    suspects.retain(|index| {
        !is_pointer(index) && !matches!(world.inputs[*index].source, Source::Throws(_))
    });
    let index = dice.pick(&suspects)?;
    let value = dice.pick(&[0, 1, 2, 1, 8])?;
    Some((index, if value == world.inputs[index].value { value ^ 1 } else { value }))
}
