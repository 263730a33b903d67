//! Calls that LLVM knows: what they print, and whether a difference may come of one that was made up.

use irlens_debuginfo::{mask, signed};

use super::behaviour::Objection;
use super::runs::Runs;
use super::wording::Words;
use crate::finding::Cause;
use crate::trace::{Guess, Piece, Printed, Run, Stop};
use crate::verdict::Gap;

impl Runs<'_, '_> {
    /// Compares the stops with this number, if both only print.
    pub(super) fn match_output(&self, stop: usize) -> Option<Result<(), Objection>> {
        let (old, new) = (printed(self.before, stop)?, printed(self.after, stop)?);
        let differs = Err(Objection::Differs(Cause::DifferentArgument, None));
        if !old.iter().map(|it| it.piece).eq(new.iter().map(|it| it.piece)) {
            let is_plain = |it: &Printed| matches!(it.piece, Piece::Stream | Piece::Byte);
            return Some(match old.iter().chain(new).all(is_plain) {
                true => differs,
                false => Err(Objection::CannotTell("what they print cannot be compared")),
            });
        }
        let mut result = Ok(());
        for (was, is) in old.iter().zip(new) {
            let needed = !was.value.unknown & mask(was.width);
            if !self.agree(was.value.bits, is.value.bits, needed & !is.value.unknown) {
                return Some(differs);
            } else if needed & is.value.unknown != 0 {
                result = Err(Objection::Undecided);
            }
        }
        Some(result)
    }

    /// Why the values of the two runs may differ by stop `stop` though the pass is right. LLVM may
    /// have folded a call whose outcome was made up here. If `is_wary`, a call that both make counts
    /// too: LLVM may know that it cannot have that outcome.
    pub fn guesswork(&self, stop: usize, is_wary: bool) -> Option<Gap> {
        let runs = [self.before, self.after];
        let guess = [0, 1].into_iter().find_map(|side| {
            let is_shared =
                |guess: &Guess| runs[1 - side].guesses.iter().any(|it| it.key == guess.key);
            let mut earlier = runs[side].guesses.iter().take_while(|guess| guess.stops <= stop);
            earlier.find(|guess| is_wary || !is_shared(guess))
        })?;
        let words = Words { pair: self.pair, world: self.world, run: self.before };
        let callee = words.address(guess.target);
        Some(Gap::new(format!("the runs differ, but what `{callee}` does is not modelled")))
    }
}

/// Whether an operand is the result of `memcmp` or its kin, of which C fixes only the sign, and
/// both values have the same one.
pub(super) fn is_same_order(stop: &Stop<'_>, operand: u32, width: u32, values: [u64; 2]) -> bool {
    let (function, instruction) = (&*stop.program.function, &stop.program.function[stop.id]);
    let operands =
        if instruction.call().is_some() { instruction.arguments() } else { &instruction.operands };
    let source = operands.get(operand as usize).and_then(|it| it.value.instruction());
    let [old, new] = values.map(|value| signed(value, width).signum());
    match source.and_then(|id| function.callee(id)?.text()) {
        Some("memcmp" | "strcmp" | "strncmp") => old == new,
        Some("bcmp") => old.abs() == new.abs(),
        _ => false,
    }
}

fn printed<'r>(run: &'r Run<'_>, stop: usize) -> Option<&'r [Printed]> {
    let index = run.outputs.binary_search_by_key(&stop, |output| output.0).ok()?;
    Some(&run.outputs[index].1)
}
