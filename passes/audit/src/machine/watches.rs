//! Variables in memory, whose values change without a record.

use irlens_debuginfo::{Slice, Variables, mask};
use irlens_ir::{InstructionId, Metadata};
use smallvec::SmallVec;

use super::state::Machine;
use crate::datum::Datum;
use crate::debug::{Activation, Debugger, Event, Shown, State};
use crate::memory::Peek;
use crate::program::Program;

impl<'a> Machine<'_, 'a> {
    /// The slice at `offset` bits from `address`.
    pub(super) fn in_memory(&self, address: u64, offset: u64, slice: &Slice) -> Shown {
        let address = address.wrapping_add(offset / 8) & mask(self.pair.space.pointer_bits);
        let shift = (offset % 8) as u32;
        match self.peek(address, (shift + slice.size).div_ceil(8).min(8)) {
            Peek::Value(datum) => {
                let part = Datum::partial(datum.bits >> shift, !(!datum.unknown >> shift));
                let shown = Shown::of(State::InMemory, slice, part, part.bits);
                Shown { is_unread: shown.known == 0 && self.is_unread(address), ..shown }
            }
            Peek::Garbage => Shown { state: State::Garbage, ..Shown::UNKNOWN },
            Peek::Unreadable => Shown { state: State::Unreadable, bits: address, ..Shown::UNKNOWN },
        }
    }

    pub(super) fn watch(
        &self,
        debugger: &mut Debugger<'a>,
        address: u64,
        bytes: u64,
        owner: (u32, InstructionId),
    ) {
        let (watch, list) = (
            (address, address.saturating_add(bytes), owner),
            debugger.watches.entry(self.pair.space.base(address)).or_default(),
        );
        if !list.contains(&watch) {
            list.retain(|old| old.2 != owner || old.1 - old.0 != bytes);
            list.push(watch);
        }
    }

    /// Assignment tracking: the variable is in its stack home while that holds the assignment that
    /// the last record names, and else it has the record's value.
    pub(super) fn track(
        &self,
        debugger: &mut Debugger<'a>,
        variables: &Variables,
        program: &Program<'a>,
        activation: Activation,
        tag: &Metadata,
        held: usize,
    ) {
        let (frame, id, home) = (activation.frame, activation.record, activation.home.unwrap_or(0));
        let Some((described, record)) = variables.described(id).zip(program.function[id].record())
        else {
            return;
        };
        let last_run = debugger.activations.get(&(frame, id)).map_or(0, |old| old.time);
        let stored =
            debugger.stores.get(&(frame, tag.clone())).copied().filter(|&time| time > last_run);
        let values = debugger.log.events.split_off(held);
        let mut end = 0;
        for index in described.slices.clone() {
            let slice = &variables.slices[index];
            let offset = slice.offset - record.fragment().offset;
            end = offset + u64::from(slice.size);
            let state = debugger.state(frame, index);
            if stored.is_some_and(|time| time >= state.written) {
                state.record = None;
                debugger.set(frame, index, id, self.in_home(home, offset, slice));
            } else {
                let is_own = |event: &&Event| matches!(event, Event::Set { slice, .. } if *slice as usize == index);
                debugger.log.events.extend(values.iter().find(is_own));
            }
        }
        debugger.activations.insert((frame, id), activation);
        self.watch(debugger, home, end.div_ceil(8), (frame, id));
    }

    fn in_home(&self, home: u64, offset: u64, slice: &Slice) -> Shown {
        match self.in_memory(home, offset, slice) {
            shown if shown.state == State::InMemory => shown,
            _ => Shown { state: State::InMemory, ..Shown::UNKNOWN },
        }
    }

    #[inline]
    pub fn memory_changed(&mut self, address: u64, bytes: u64) {
        if self.debugger.as_ref().is_some_and(|debugger| !debugger.watches.is_empty()) {
            self.refresh(address, address.saturating_add(bytes));
        }
    }

    fn refresh(&mut self, start: u64, end: u64) {
        let Some(mut debugger) = self.debugger.take() else { return };
        let base = self.pair.space.base(start);
        let watches = debugger.watches.get(&base).into_iter().flatten();
        let hit: SmallVec<[_; 4]> =
            watches.filter(|watch| watch.0 < end && start < watch.1).map(|watch| watch.2).collect();
        for (frame, id) in hit {
            let program = debugger.log.frames[frame as usize].program.clone();
            let variables = program.variables();
            let Some((described, record)) =
                variables.described(id).zip(program.function[id].record())
            else {
                continue;
            };
            let mut slices = described.slices.clone();
            let is_held = slices.any(|slice| debugger.state(frame, slice).record == Some(id));
            let Some(activation) =
                debugger.activations.get(&(frame, id)).filter(|_| is_held).cloned()
            else {
                debugger.watches.entry(base).or_default().retain(|watch| watch.2 != (frame, id));
                continue;
            };
            let Some((home, assignment)) = activation.home.zip(record.assignment.as_ref()) else {
                self.show(&mut debugger, &program, &activation, false);
                continue;
            };
            let is_own = debugger.tag.as_ref().is_none_or(|tag| *tag == assignment.id);
            for index in described.slices.clone() {
                let (slice, clock) = (&variables.slices[index], debugger.clock);
                let offset = slice.offset - record.fragment().offset;
                let (first, last) =
                    (home + offset / 8, home + (offset + u64::from(slice.size)).div_ceil(8));
                let state = debugger.state(frame, index);
                if state.record == Some(id) && first < end && start < last {
                    state.written = clock;
                    match (is_own, state.shown.state) {
                        (true, _) => {
                            debugger.set(frame, index, id, self.in_home(home, offset, slice))
                        }
                        (false, State::InMemory) => debugger.set(frame, index, id, Shown::UNKNOWN),
                        _ => {}
                    }
                }
            }
        }
        self.debugger = Some(debugger);
    }
}
