//! The true values: what the records of the first version gave, and when.

use std::ops::Range;

use irlens_ir::InstructionId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::view::{Held, Point, View};
use crate::debug::Event;

/// The value of a cell from one event on.
#[derive(Clone, Copy, Debug)]
pub struct TrueValue {
    pub time: usize,
    pub bits: u64,
    pub known: u64,
    pub record: Option<InstructionId>,
}

/// A variable instance in a frame.
pub type Occurrence = (u32, u32);

/// When the first version ran one source position within a stretch.
#[derive(Clone, Copy)]
pub struct Visits {
    pub first: usize,
    pub last: usize,
    pub point: Point,
}

pub struct History {
    /// By cell of the run. Each that has entries starts with one at time 0 that knows nothing.
    tracks: Vec<Vec<TrueValue>>,
    pub occurrences: FxHashMap<u64, SmallVec<[Occurrence; 1]>>,
    /// The time of each stop.
    stops: Vec<usize>,
    visits: FxHashMap<u64, Visits>,
    visited_stretch: Option<usize>,
}

impl History {
    pub fn new(view: &View<'_, '_>) -> History {
        let mut history = History {
            tracks: vec![Vec::new(); view.log.cell_count],
            occurrences: FxHashMap::default(),
            stops: Vec::new(),
            visits: FxHashMap::default(),
            visited_stretch: None,
        };
        for (time, &event) in view.log.events.iter().enumerate() {
            match event {
                Event::Set { frame, slice, record, shown } => {
                    history.add(view, time, Held { frame, slice, record, shown })
                }
                Event::Stop { .. } => history.stops.push(time),
                Event::Step { .. } => {}
            }
        }
        history
    }

    fn add(&mut self, view: &View<'_, '_>, time: usize, held: Held) {
        let (slice, instance) = view.describe(&held);
        let track = &mut self.tracks
            [view.frame(held.frame).first_cell + instance.first_cell + slice.cell as usize];
        if track.is_empty() {
            track.push(TrueValue { time: 0, bits: 0, known: 0, record: None });
            let occurrences =
                self.occurrences.entry(view.identity(held.frame, instance)).or_default();
            if !occurrences.contains(&(held.frame, slice.instance)) {
                occurrences.push((held.frame, slice.instance));
            }
        }
        let (last, shown) = (track[track.len() - 1], held.shown);
        let known = last.known & !slice.mask() | shown.known;
        let bits = last.bits & !slice.mask() | shown.bits & shown.known;
        if (bits, known) != (last.bits, last.known) {
            track.push(TrueValue { time, bits, known, record: Some(held.record) });
        }
    }

    pub fn track(
        &self,
        view: &View<'_, '_>,
        (frame, instance): Occurrence,
        cell: u32,
    ) -> &[TrueValue] {
        let instance = &view.variables[frame as usize].instances[instance as usize];
        &self.tracks[view.frame(frame).first_cell + instance.first_cell + cell as usize]
    }

    /// The times from the stop before `stop` to that stop.
    pub fn stretch(&self, stop: usize) -> Range<usize> {
        stop.checked_sub(1).map_or(0, |previous| self.stops[previous])..self.stops[stop]
    }

    pub fn visits(&mut self, view: &View<'_, '_>, stop: usize, position: u64) -> Option<Visits> {
        if self.visited_stretch.replace(stop) != Some(stop) {
            self.visits.clear();
            for time in self.stretch(stop) {
                if let Event::Step { frame, id } = view.log.events[time] {
                    let first = Visits { first: time, last: time, point: (frame, id) };
                    self.visits.entry(view.position((frame, id))).or_insert(first).last = time;
                }
            }
        }
        self.visits.get(&position).copied()
    }
}

/// The place in `track` of the entry that holds at `time`.
pub fn place_at(track: &[TrueValue], time: usize) -> usize {
    track.partition_point(|entry| entry.time <= time).saturating_sub(1)
}
