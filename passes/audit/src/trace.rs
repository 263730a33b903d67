//! What a run leaves behind.

use std::rc::Rc;

use irlens_ir::InstructionId;
use smallvec::SmallVec;

use crate::datum::Datum;
use crate::debug::Log;
use crate::halt::Halt;
use crate::memory::Memory;
use crate::origin::Origin;
use crate::program::Program;
use crate::shape::Leaf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    Call {
        target: u64,
        will_return: bool,
        /// `printf` or a call that it may become.
        is_output: bool,
        /// The optimiser may replace or drop the call.
        is_optional: bool,
        keeps_arguments: bool,
        is_defined: bool,
    },
    Volatile,
    Trap,
    Return,
}

/// A point that both versions must pass, in the same order.
pub struct Stop<'a> {
    pub kind: StopKind,
    /// Each leaf of each operand, with the operand's number.
    pub values: SmallVec<[(u32, Leaf, Datum); 3]>,
    pub program: Rc<Program<'a>>,
    pub id: InstructionId,
}

/// A branch, a `select`, or whether an `invoke` throws.
pub struct Decision<'a> {
    pub program: Rc<Program<'a>>,
    pub id: InstructionId,
    pub choice: usize,
    pub condition: (u64, Origin),
    /// How many inputs and stops came before.
    pub inputs: usize,
    pub stops: usize,
}

pub struct Run<'a> {
    /// Absent if the function returned.
    pub halt: Option<Halt>,
    pub position: Option<(Rc<Program<'a>>, InstructionId)>,
    pub steps: u64,
    pub stops: Vec<Stop<'a>>,
    pub decisions: Vec<Decision<'a>>,
    pub memory: Memory,
    /// How many stops came before a function was entered while it was running.
    pub recursion: Option<usize>,
    /// Poison comes back from memory as unknown bits, which spoil less than poison does.
    pub has_stored_poison: bool,
    pub log: Log<'a>,
}

impl Run<'_> {
    pub fn is_complete(&self) -> bool {
        matches!(self.halt, None | Some(Halt::Ended | Halt::Throws(_)))
    }

    /// How many stops the second version has to match. A run that was cut short may be on its way
    /// to undefined behaviour, which reaches back to the last call that might not have returned.
    pub fn binding_stops(&self) -> usize {
        let is_firm = |stop: &Stop<'_>| {
            matches!(stop.kind, StopKind::Call { will_return: false, is_optional: false, .. })
                || (stop.kind == StopKind::Volatile && self.halt == Some(Halt::OutOfFuel))
        };
        match self.is_complete() {
            true => self.stops.len(),
            false => self.stops.iter().rposition(is_firm).map_or(0, |last| last + 1),
        }
    }
}
