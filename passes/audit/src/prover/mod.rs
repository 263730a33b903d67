//! Proving, for every input, that the second version refines the first and shows true values.
//!
//! Both versions become terms over the same inputs. Each has *events*, which are what others can
//! see of it: calls, volatile and atomic accesses, and the return. The versions agree if their
//! events match one by one, and the second has undefined behaviour only where the first already
//! had. Each way that this could fail is a *goal*, and the solver is asked for an input that meets
//! one.
//!
//! `lockstep` does this block by block, where the control flow is unchanged. `whole` does it for a
//! function without loops. What is not encoded exactly is an unknown function, which can only cost
//! a proof. So an input that the solver finds is no finding until the interpreter has replayed it.

mod blocks;
mod calls;
mod encoder;
mod goals;
mod inlining;
mod lockstep;
mod memory;
mod operations;
mod paths;
mod pointers;
mod scalar;
#[cfg(test)]
mod tests;
mod variables;
mod whole;

use std::sync::atomic::AtomicBool;

pub use self::encoder::Failure;
use self::encoder::{Inlined, Shared};
use crate::pair::Pair;
use crate::solver::{Budget, Store};

/// `conflicts` is the solver's budget for each attempt at a proof.
pub fn prove<'a>(
    pair: &Pair<'a>,
    conflicts: u64,
    cancel: Option<&AtomicBool>,
) -> Result<(), Failure> {
    let attempt = |is_whole: bool, inlined: &Inlined<'a>| {
        let (store, budget) = (Store::default(), Budget::new(conflicts, cancel));
        let shared = Shared::new(pair, &store, &budget, is_whole, inlined)?;
        if is_whole { whole::prove(&shared) } else { lockstep::prove(&shared) }
    };
    let (whole, none) = (whole::applies(pair), Inlined::default());
    let may_enter = whole.is_ok();
    let proof = match (lockstep::applies(pair), whole) {
        (true, Ok(())) if pair.before.subject.function.blocks().count() > 1 => {
            attempt(false, &none).or_else(|_| attempt(true, &none))
        }
        (_, Ok(())) => attempt(true, &none),
        (true, Err(_)) => attempt(false, &none),
        (false, Err(failure)) => Err(failure),
    };
    // A call that is gone may just have been dead, which takes no body to prove.
    proof.or_else(|failure| match may_enter.then(|| inlining::inlined(pair)) {
        Some(inlined) if !inlined.is_empty() => attempt(true, &inlined),
        _ => Err(failure),
    })
}
