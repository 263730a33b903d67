//! What a run leaves behind.

use std::rc::Rc;

use irlens_ir::{InstructionId, Type};
use smallvec::SmallVec;

use crate::datum::Datum;
use crate::debug::Log;
use crate::halt::Halt;
use crate::memory::{Memory, Word, WordKey};
use crate::origin::Origin;
use crate::program::{Program, Which};
use crate::shape::Leaf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    Call {
        target: u64,
        will_return: bool,
        /// The optimiser may replace or drop the call.
        is_optional: bool,
        keeps_arguments: bool,
    },
    Volatile,
    /// An atomic access or a fence, with a bit for each thing that its ordering guarantees.
    Atomic(u8),
    /// The run has come back to a state that it had, with nothing to show for it.
    Endless,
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
    /// What whoever is outside can read here.
    pub sight: Sight,
    /// How much of the run's journal came before.
    pub journal: usize,
    /// For each of the world's exposures at this stop, where it is and its words.
    pub exposed: SmallVec<[(u64, Vec<Datum>); 1]>,
}

#[derive(Clone, Default)]
pub struct Sight {
    /// Globals, and the made-up objects that are not exclusive.
    pub sees_all: bool,
    /// By operand, a bit for each pointer through which it reads.
    pub operands: u64,
}

/// The operands of an instruction that the change touched, which are worth turning to extremes.
#[derive(Clone, Copy)]
pub struct Probe {
    pub site: u64,
    pub compares: bool,
    pub is_of_pointers: bool,
    pub width: u32,
    pub operands: [(u64, Origin); 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess {
    pub target: u64,
    /// A hash of the callee and its arguments.
    pub key: u64,
    /// How many stops came before.
    pub stops: usize,
}

/// A piece of what a call prints.
#[derive(Clone, Copy)]
pub struct Printed {
    pub piece: Piece,
    pub width: u32,
    pub value: Datum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Stream,
    Byte,
    /// The address of a text whose bytes are not known.
    Text,
    /// A value that the format turns into text, with a hash of its conversion.
    Converted(u64),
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

/// How a run went about its work.
#[derive(Default)]
pub struct Footprint {
    /// Of memory other than the stack and the heap.
    pub accesses: Vec<Access>,
    /// For each `freeze` of poison or `undef`, the input that it froze, if it was one.
    pub freezes: Vec<Origin>,
    /// A `getelementptr` led from outside an object into it.
    pub leaps: bool,
    pub readings: Vec<Reading>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub address: u64,
    pub ty: Option<Type>,
    pub writes: bool,
    /// Its `!tbaa`, and the module that has that node.
    pub tag: Option<u32>,
    pub which: Which,
}

/// A run notes no more readings than this.
pub const MOST_READINGS: usize = 32;

/// A call that only reads.
pub struct Reading {
    pub target: u64,
    /// Hashes of the callee with its arguments, and of what has been written where it can read.
    pub key: u64,
    pub memory: u64,
    /// If it is in the second version of the function under audit.
    pub id: Option<InstructionId>,
}

#[derive(Default)]
pub struct Run<'a> {
    /// Absent if the function returned.
    pub halt: Option<Halt>,
    pub position: Option<(Rc<Program<'a>>, InstructionId)>,
    pub steps: u64,
    pub stops: Vec<Stop<'a>>,
    pub decisions: Vec<Decision<'a>>,
    pub memory: Memory,
    /// Of the function where it started, as it left them.
    pub registers: Vec<Datum>,
    /// How many stops came before a function was entered while it was running.
    pub recursion: Option<usize>,
    /// An unknown value may have stood for poison.
    pub may_hide_poison: bool,
    /// Metadata that it relied on says that pointers differ in type, or in more than that.
    pub has_type_claims: bool,
    pub has_alias_claims: bool,
    /// The words of shared objects that had been written, as each stop found them.
    pub journal: Vec<(WordKey, Word)>,
    /// For each entry of the function under audit, how many stops came before it first ran.
    pub reached: Vec<u32>,
    pub probes: Vec<Probe>,
    /// The calls whose outcome was made up, though LLVM knows what they do.
    pub guesses: Vec<Guess>,
    /// What each stop that only prints has printed, by the number of the stop.
    pub outputs: Vec<(usize, Vec<Printed>)>,
    /// The made-up objects of which it claimed a greater alignment than the first version did.
    pub overaligned: Vec<u64>,
    /// The address that broke a promise and ended the run, and one that would have kept it.
    pub better_address: Option<(u64, u64)>,
    /// Instructions of the function under audit whose results the first run cannot pin down, and why.
    pub doubts: Vec<(InstructionId, &'static str)>,
    pub footprint: Footprint,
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
                || (matches!(stop.kind, StopKind::Volatile | StopKind::Atomic(_))
                    && self.halt == Some(Halt::OutOfFuel))
        };
        match self.is_complete() {
            true => self.stops.len(),
            false => self.stops.iter().rposition(is_firm).map_or(0, |last| last + 1),
        }
    }
}
