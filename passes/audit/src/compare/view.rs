//! Replaying the log of one run.

use irlens_debuginfo::{Instance, Slice, Variables};
use irlens_ir::InstructionId;

use crate::debug::{Event, Log, LoggedFrame, Shown};

/// An instruction in a frame.
pub type Point = (u32, InstructionId);

/// A slice that a record has set.
#[derive(Clone, Copy)]
pub struct Held {
    pub frame: u32,
    pub slice: u32,
    pub record: InstructionId,
    pub shown: Shown,
}

pub struct View<'r, 'a> {
    pub log: &'r Log<'a>,
    /// By frame.
    pub variables: Vec<&'r Variables>,
    /// In the order in which they were first set.
    pub held: Vec<Held>,
    /// One more than the place in `held` of each slice of the run.
    places: Vec<u32>,
    /// The next event.
    pub time: usize,
}

impl<'r, 'a> View<'r, 'a> {
    pub fn new(log: &'r Log<'a>) -> View<'r, 'a> {
        let variables = log.frames.iter().map(|frame| frame.program.variables()).collect();
        View { log, variables, held: Vec::new(), places: vec![0; log.slice_count], time: 0 }
    }

    pub fn frame(&self, frame: u32) -> &'r LoggedFrame<'a> {
        &self.log.frames[frame as usize]
    }

    /// Notes a change, and gives its place in `held`.
    pub fn set(&mut self, held: Held) -> usize {
        let index = self.frame(held.frame).first_slice + held.slice as usize;
        if self.places[index] == 0 {
            self.held.push(held);
            self.places[index] = self.held.len() as u32;
        }
        let place = self.places[index] as usize - 1;
        self.held[place] = held;
        place
    }

    pub fn get(&self, frame: u32, slice: usize) -> Option<&Held> {
        self.held.get((self.places[self.frame(frame).first_slice + slice] as usize).checked_sub(1)?)
    }

    /// Replays the log up to and including its next stop.
    pub fn next_stop(&mut self) -> Option<Point> {
        while let Some(&event) = self.log.events.get(self.time) {
            self.time += 1;
            match event {
                Event::Set { frame, slice, record, shown } => {
                    self.set(Held { frame, slice, record, shown });
                }
                Event::Stop { frame, id } => return Some((frame, id)),
                Event::Step { .. } => {}
            }
        }
        None
    }

    #[inline]
    pub fn describe(&self, held: &Held) -> (&'r Slice, &'r Instance) {
        let variables = self.variables[held.frame as usize];
        let slice = &variables.slices[held.slice as usize];
        (slice, &variables.instances[slice.instance as usize])
    }

    pub fn identity(&self, frame: u32, instance: &Instance) -> u64 {
        self.variables[frame as usize].identity(instance, self.frame(frame).context)
    }

    /// `point`, then the calls that led to it.
    pub fn stack(&self, point: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(point), |point| self.frame(point.0).caller)
    }

    /// The instruction that `frame` is at when the run is at `point`, if that is in `scope`.
    #[inline]
    pub fn in_scope(&self, frame: u32, scope: u32, point: Point) -> Option<InstructionId> {
        let id = self.stack(point).find(|outer| outer.0 == frame)?.1;
        self.variables[frame as usize].scopes.holds(scope, id).then_some(id)
    }

    /// Whether a debugger has a location for the slice when its frame is at `id`.
    pub fn is_located(&self, frame: u32, slice: &Slice, id: InstructionId) -> bool {
        self.frame(frame).program.availability().has(slice.piece, id)
    }

    /// Whether it has one even if no phi stands in for a record, which the back end may not see.
    pub fn is_recorded(&self, frame: u32, slice: &Slice, id: InstructionId) -> bool {
        self.frame(frame).program.availability().is_recorded(slice.piece, id)
    }

    /// Names the source position of `point` in both versions.
    pub fn position(&self, (frame, id): Point) -> u64 {
        let scopes = &self.variables[frame as usize].scopes;
        scopes.site(id).position ^ self.frame(frame).context.then(scopes.of(id).context).hash
    }
}
