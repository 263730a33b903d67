//! The state of every variable during a run.

use irlens_debuginfo::Argument;
use irlens_ir::{InstructionId, Metadata};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::log::{Event, Log, Shown};

/// A record that has run, with the values that its operands had.
#[derive(Clone)]
pub struct Activation {
    pub frame: u32,
    pub record: InstructionId,
    /// Absent if an operand has no value.
    pub arguments: Option<SmallVec<[Argument; 2]>>,
    /// The stack home of an assign.
    pub home: Option<u64>,
    pub time: usize,
}

#[derive(Clone, Copy, Default)]
pub struct SliceState {
    pub record: Option<InstructionId>,
    pub shown: Shown,
    /// When the slice's stack home was last written, if assignments to it are tracked.
    pub written: usize,
}

/// A range of addresses, and the frame and the record that depend on it.
pub type Watch = (u64, u64, (u32, InstructionId));

#[derive(Default)]
pub struct Debugger<'a> {
    pub log: Log<'a>,
    pub frame: u32,
    pub callees: FxHashMap<(u32, InstructionId, u64), u32>,
    pub slices: Vec<SliceState>,
    /// Those that depend on memory.
    pub activations: FxHashMap<(u32, InstructionId), Activation>,
    /// By object.
    pub watches: FxHashMap<u64, SmallVec<[Watch; 1]>>,
    /// When each tagged store last ran, and the tag of the running instruction.
    pub stores: FxHashMap<(u32, Metadata), usize>,
    pub tag: Option<Metadata>,
    pub clock: usize,
}

impl Debugger<'_> {
    pub fn set(&mut self, frame: u32, slice: usize, record: InstructionId, shown: Shown) {
        let state = &mut self.slices[self.log.frames[frame as usize].first_slice + slice];
        if (state.record, state.shown) != (Some(record), shown) {
            (state.record, state.shown) = (Some(record), shown);
            self.log.events.push(Event::Set { frame, slice: slice as u32, record, shown });
        }
    }

    pub fn state(&mut self, frame: u32, slice: usize) -> &mut SliceState {
        &mut self.slices[self.log.frames[frame as usize].first_slice + slice]
    }
}
