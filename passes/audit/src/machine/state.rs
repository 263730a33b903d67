//! The state of one run.

use std::rc::Rc;

use irlens_ir::InstructionId;
use smallvec::SmallVec;

use crate::datum::{Datum, Lists};
use crate::debug::Debugger;
use crate::memory::Memory;
use crate::pair::Pair;
use crate::program::{Program, Which};
use crate::trace::{Decision, Stop};
use crate::world::World;

pub struct Machine<'r, 'a> {
    pub pair: &'r Pair<'a>,
    pub world: &'r mut World,
    pub side: Which,
    /// The first version defines what is undefined, so only its promises are checked.
    pub is_strict: bool,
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
    pub stops: Vec<Stop<'a>>,
    pub decisions: Vec<Decision<'a>>,
    /// Where the run halted.
    pub position: Option<(Rc<Program<'a>>, InstructionId)>,
    /// How many stops came before a function was entered while it was running.
    pub recursion: Option<usize>,
    /// The type being caught, and the selector that its landing pad gives.
    pub caught: (u64, u64),
    /// How many `va_arg`s have run.
    pub variadics: u32,
    pub has_stored_poison: bool,
}

pub struct Frame<'p, 'a> {
    pub program: &'p Rc<Program<'a>>,
    pub registers: Vec<Datum>,
    /// The addresses of the frame's allocas.
    pub slots: SmallVec<[u64; 8]>,
}
