//! A proof for a function without loops, whose control flow may have changed in any way.

use cranelift_entity::EntityRef;
use irlens_ir::BlockId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoder::{Attempt, Encoder, Failure, Held, Memory, Piece, Shared, State};
use super::goals::Both;
use super::operations::ODD_INSTRUCTION;
use super::pointers::private_slots;
use super::scalar::{Scalar, Scalars};
use crate::meaning::bits::Bits;
use crate::pair::Pair;
use crate::program::Which;

/// The work grows with the square of a function's size.
const MOST_INSTRUCTIONS: usize = 200;

pub fn applies(pair: &Pair<'_>) -> Attempt<()> {
    for program in [&pair.before.subject, &pair.after.subject] {
        if program.has_loop() {
            return Err(Failure::Unsupported("loops where the control flow has changed"));
        } else if program.function.all_instructions().count() > MOST_INSTRUCTIONS {
            return Err(Failure::Unsupported("a large function whose control flow has changed"));
        }
    }
    Ok(())
}

pub fn prove(shared: &Shared<'_, '_>) -> Attempt<()> {
    let (new, old) = (encode(shared, Which::After)?, encode(shared, Which::Before)?);
    let (both, never) = (Both { old: &old, new: &new }, shared.store.truth(false));
    both.check_homes()?;
    let had: FxHashSet<_> = old.undefined.iter().map(|it| (it.when.id, it.count.id)).collect();
    let mut goals = both.goals(None);
    goals.extend(new.undefined.iter().filter(|it| !had.contains(&(it.when.id, it.count.id))));
    // A call may not return, so undefined behaviour excuses nothing before the call ahead of it.
    let mut excuses = FxHashMap::default();
    let goal = goals.iter().fold(never, |any, goal| {
        let is_excused = *excuses.entry(goal.count.id).or_insert_with(|| {
            old.undefined
                .iter()
                .fold(never, |any, it| any | it.when & !goal.count.less(&it.count, false))
        });
        any | goal.when & !is_excused
    });
    both.refute(goal, || shared.facts.borrow().iter().fold(!never, |all, &fact| all & fact))
}

fn encode<'e, 's, 'a>(shared: &'e Shared<'s, 'a>, which: Which) -> Attempt<Encoder<'e, 's, 'a>> {
    let mut encoder = Encoder::new(shared, which)?;
    let (function, private) = (&*encoder.program.function, private_slots(encoder.program));
    let mut arriving: Vec<Vec<(BlockId, State<'s>)>> = vec![Vec::new(); function.block_capacity()];
    for &block in encoder.program.variables().cfg.reverse_postorder() {
        let edges = std::mem::take(&mut arriving[block.index()]);
        for phi in function.phis(block) {
            let mut merged: Option<Scalars<'s>> = None;
            for (from, state) in &edges {
                let incoming =
                    function[phi].incoming().find(|it| it.1 == *from).ok_or(ODD_INSTRUCTION)?;
                let value = encoder.value(incoming.0)?;
                let rest = merged.unwrap_or_else(|| value.clone());
                merged = Some(
                    value
                        .into_iter()
                        .zip(rest)
                        .map(|(it, rest)| Scalar::select(state.guard, it, rest))
                        .collect(),
                );
            }
            encoder.values[phi.index()] = merged.ok_or(ODD_INSTRUCTION)?;
        }
        if let Some(state) =
            edges.into_iter().map(|it| it.1).reduce(|rest, it| merge(shared, it, rest))
        {
            encoder.state = state;
        }
        for (target, condition) in encoder.block(block, &private)? {
            let guard = encoder.state.guard & condition;
            arriving[target.index()].push((block, State { guard, ..encoder.state.clone() }));
        }
    }
    Ok(encoder)
}

fn merge<'s>(shared: &Shared<'s, '_>, one: State<'s>, other: State<'s>) -> State<'s> {
    let is_one = one.guard;
    let either = |(&yes, &no): (&usize, &usize)| {
        if yes == no { yes } else { shared.memory(Memory::Either(is_one, yes, no)) }
    };
    let mut pieces: Vec<Piece> = one.held.keys().chain(other.held.keys()).copied().collect();
    pieces.sort_unstable();
    let held = |piece: Piece| {
        (piece, Held::select(is_one, shared.held(&one, piece), shared.held(&other, piece)))
    };
    State {
        guard: one.guard | other.guard,
        count: is_one.choose(one.count, other.count),
        epoch: is_one.choose(one.epoch, other.epoch),
        memory: one.memory.iter().zip(&other.memory).map(either).collect(),
        held: pieces.into_iter().map(held).collect::<FxHashMap<_, _>>().into(),
        start: 0,
    }
}
