//! Encoding every path through a function without loops.

use cranelift_entity::EntityRef;
use irlens_ir::BlockId;
use rustc_hash::FxHashMap;

use super::encoder::{Attempt, Encoder, Held, Memory, Piece, Shared, State};
use super::operations::ODD_INSTRUCTION;
use super::pointers::private_slots;
use super::scalar::{Scalar, Scalars};
use crate::solver::Term;

impl<'s> Encoder<'_, 's, '_> {
    /// Encodes all of `program`, from the present state.
    pub fn body(&mut self) -> Attempt<()> {
        let (function, private) = (&*self.program.function, private_slots(self.program));
        let mut arriving: Vec<Vec<(BlockId, State<'s>)>> =
            vec![Vec::new(); function.block_capacity()];
        for &block in self.program.variables().cfg.reverse_postorder() {
            let edges = std::mem::take(&mut arriving[block.index()]);
            for phi in function.phis(block) {
                let mut values = Vec::new();
                for (from, state) in &edges {
                    let incoming =
                        function[phi].incoming().find(|it| it.1 == *from).ok_or(ODD_INSTRUCTION)?;
                    values.push((state.guard, self.value(incoming.0)?));
                }
                self.values[phi.index()] = chosen(values).ok_or(ODD_INSTRUCTION)?;
            }
            self.join(edges.into_iter().map(|it| it.1));
            for (target, condition) in self.block(block, &private)? {
                let guard = self.state.guard & condition;
                arriving[target.index()].push((block, State { guard, ..self.state.clone() }));
            }
        }
        Ok(())
    }

    /// Goes on from whichever of `states` a run is in, if there are any.
    pub fn join(&mut self, states: impl IntoIterator<Item = State<'s>>) {
        if let Some(state) = states.into_iter().reduce(|rest, it| merge(self.shared, it, rest)) {
            self.state = state;
        }
    }
}

/// The one of `values` whose condition holds.
pub fn chosen<'s>(
    values: impl IntoIterator<Item = (Term<'s>, Scalars<'s>)>,
) -> Option<Scalars<'s>> {
    let mut values = values.into_iter();
    let first = values.next()?.1;
    Some(values.fold(first, |rest, (condition, value)| {
        value.into_iter().zip(rest).map(|(it, rest)| Scalar::select(condition, it, rest)).collect()
    }))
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
