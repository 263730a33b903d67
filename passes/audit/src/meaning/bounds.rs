//! What is known of a result though some bits of its operands are not, beyond the bitwise operators.

use irlens_ir::{Keyword as K, Opcode};

use super::integer::holds;
use super::lanewise::Lanewise;
use super::number::{Number, ones};
use crate::datum::Lane;

/// Neither operand is poison, and a divisor is known and not zero.
pub fn of(operation: Lanewise, a: Lane, b: Lane, width: u32) -> Option<Lane> {
    let at_most =
        |most: u128| Lane::partial(0, u128::MAX.checked_shr(most.leading_zeros()).unwrap_or(0));
    let greatest = (a.bits | a.unknown) & ones(width);
    match operation {
        Lanewise::Instruction(Opcode::URem) => Some(at_most(greatest.min(b.bits - 1))),
        Lanewise::Instruction(Opcode::UDiv) => Some(at_most(greatest / b.bits)),
        Lanewise::Compare(predicate @ (K::Eq | K::Ne)) => {
            let differ = (a.bits ^ b.bits) & !(a.unknown | b.unknown) != 0;
            differ.then(|| Lane::known((predicate == K::Ne).into()))
        }
        // An order holds of all values if it does of the least and the greatest, signed or not.
        Lanewise::Compare(predicate) => {
            let sign = 1 << (width - 1);
            let extremes = |lane: Lane| {
                [0, u128::MAX, sign, !sign]
                    .map(|fill| Number::new(lane.bits | lane.unknown & fill, width))
            };
            let (left, right) = (extremes(a), extremes(b));
            let mut answers =
                left.iter().flat_map(|a| right.iter().map(move |b| holds(predicate, a, b)));
            let first = answers.next()?;
            answers.all(|it| it == first).then(|| Lane::known(first.into()))
        }
        _ => None,
    }
}
