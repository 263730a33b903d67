//! What the records of a run gave, in order. Whether a debugger would know of a record at a given
//! instruction is a static matter, and not part of this.

use std::rc::Rc;

use irlens_debuginfo::{Context, Slice};
use irlens_ir::{BlockId, InstructionId};

use crate::datum::Datum;
use crate::program::Program;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// No record has run, or the last one was a kill.
    #[default]
    Absent,
    Value,
    InMemory,
    /// In memory that nothing has written.
    Garbage,
    /// `bits` is the address that cannot be read.
    Unreadable,
}

/// The value of one slice, with its bits placed as in its cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    pub state: State,
    pub bits: u64,
    pub known: u64,
    /// What another fair reading of the record gives.
    pub alternative: u64,
    /// It is in the caller's memory and so has some value, but the run has made none up.
    pub is_unread: bool,
}

impl Shown {
    pub const UNKNOWN: Shown =
        Shown { state: State::Value, bits: 0, known: 0, alternative: 0, is_unread: false };

    pub fn of(state: State, slice: &Slice, datum: Datum, alternative: u64) -> Shown {
        let known = !datum.unknown << slice.shift & slice.mask();
        Shown {
            state,
            bits: datum.bits << slice.shift & known,
            known,
            alternative: alternative << slice.shift & known,
            is_unread: false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// An instruction at which a debugger can stop is about to run.
    Step {
        frame: u32,
        id: InstructionId,
    },
    Stop {
        frame: u32,
        id: InstructionId,
    },
    Set {
        frame: u32,
        slice: u32,
        record: InstructionId,
        shown: Shown,
    },
}

/// All the calls made at one call site of one frame.
pub struct LoggedFrame<'a> {
    pub program: Rc<Program<'a>>,
    pub caller: Option<(u32, InstructionId)>,
    pub context: Context,
    /// Where the frame's slices and cells start among those of the run.
    pub first_slice: usize,
    pub first_cell: usize,
}

#[derive(Default)]
pub struct Log<'a> {
    pub frames: Vec<LoggedFrame<'a>>,
    pub events: Vec<Event>,
    /// Each block that ran, with its frame.
    pub blocks: Vec<(u32, BlockId)>,
    pub slice_count: usize,
    pub cell_count: usize,
}
