//! The state of one run.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::datum::{Datum, Lists};
use crate::debug::Debugger;
use crate::facts::Facts;
use crate::memory::Memory;
use crate::pair::Pair;
use crate::program::{Program, Which};
use crate::trace::Run;
use crate::world::{Exposure, World};

pub struct Machine<'r, 'a> {
    pub pair: &'r Pair<'a>,
    pub world: &'r mut World,
    pub side: Which,
    /// The bits that `undef` and unwritten memory have, if they are to have any.
    pub garbage: Option<u64>,
    /// What the function where the run starts says of its accesses, if anything, and its arguments.
    pub limits: Option<(&'r Facts, SmallVec<[u64; 4]>)>,
    /// The instructions of the function under audit that get a [`Probe`](crate::trace::Probe).
    pub suspects: &'r [bool],
    /// This is the first run in its world, which decides what calls do.
    pub explores: bool,
    pub memory: Memory,
    pub lists: Lists,
    pub debugger: Option<Box<Debugger<'a>>>,
    pub fuel: u64,
    /// Records burn this, so that they cannot change the course of a run.
    pub spare_fuel: u64,
    /// The functions that are running.
    pub stack: SmallVec<[u64; 8]>,
    /// The run ends at this many stops.
    pub stop_limit: usize,
    /// All but its memory, which joins it at the end.
    pub run: Run<'a>,
    /// The type being caught, and the selector that its landing pad gives.
    pub caught: (u64, u64),
    /// The arguments that the function where the run starts says it does not capture.
    pub uncaptured: SmallVec<[Datum; 2]>,
    /// For each callee without side effects, how many writes and stops came before its last call.
    pub pure_calls: FxHashMap<u64, (u64, usize)>,
    /// The stack and heap objects that a callee may have kept, each with its lifetime.
    pub kept: Vec<(Exposure, u64, u32)>,
}

pub struct Frame<'p, 'a> {
    pub program: &'p Rc<Program<'a>>,
    pub registers: Vec<Datum>,
    /// The addresses of the frame's allocas.
    pub slots: SmallVec<[u64; 8]>,
}
