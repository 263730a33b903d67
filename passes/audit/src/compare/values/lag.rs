//! Values that are out of date at a line between two stops.
//!
//! Once the second version has passed a landmark, the first has come at least as far. What was no
//! longer true by then may not show at any later line. The landmark's own line is not judged by it,
//! since one instruction may move past a record without passing any other. A terminator cannot
//! move, so it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use irlens_debuginfo::CellKind;
use irlens_ir::Code;

use super::Check;
use super::landmarks::{Landmark, Landmarks};
use crate::compare::history::{TrueValue, place_at};
use crate::compare::view::{Point, View};
use crate::debug::{Event, State};

/// When to look at each slice again. All are named by their place in `after.held`.
#[derive(Default)]
pub struct Lag {
    landmarks: Landmarks,
    /// The stretch that they are of, and how many of them lie behind.
    stretch: Option<usize>,
    passed: usize,
    /// By place: the time in the first version at which its value stops being true.
    expiries: Vec<usize>,
    queue: BinaryHeap<Reverse<(usize, usize)>>,
    /// Those that have just been set, or whose time has come.
    due: Vec<usize>,
}

const DUE: usize = 0;
const NEVER: usize = usize::MAX;

impl Lag {
    pub fn note_change(&mut self, place: usize) {
        self.expiries.resize(self.expiries.len().max(place + 1), NEVER);
        if std::mem::replace(&mut self.expiries[place], DUE) != DUE {
            self.due.push(place);
        }
    }
}

impl Check<'_, '_, '_> {
    /// Applies the rule at a step of the second version.
    pub(super) fn find_lag(&mut self, point: Point) {
        let time = self.time;
        let stretch = self.history.stretch(self.stop);
        if self.lag.due.is_empty() && self.lag.queue.peek().is_none_or(|it| it.0.0 > stretch.end) {
            return;
        }
        let lag = &mut self.lag;
        if lag.stretch.replace(self.stop) != Some(self.stop) {
            let (events, is_stop) =
                (&self.after.log.events, |it: &Event| matches!(it, Event::Stop { .. }));
            let start = events[..time].iter().rposition(is_stop).unwrap_or(0);
            let end = events[time..].iter().position(is_stop).map_or(events.len(), |at| time + at);
            lag.landmarks.find([&self.before, &self.after], [stretch.clone(), start..end]);
            lag.passed = 0;
        }
        let all = &lag.landmarks.all;
        lag.passed += all[lag.passed..].iter().take_while(|it| it.last[1] < time).count();
        let own = all.get(lag.passed).filter(|it| it.first[1] <= time);
        // A new branch borrows the position of the code that it leads to, so both must have one.
        let ends_block = |view: &View<'_, '_>, time: usize| matches!(view.log.events[time], Event::Step { frame, id } if view.frame(frame).program.function[id].opcode.is_terminator());
        let is_fixed = |it: &&Landmark| {
            it.last[1] == time
                && ends_block(&self.after, time)
                && ends_block(&self.before, it.last[0])
        };
        let passed = own.filter(is_fixed).or(all[..lag.passed].last());
        let Some(reached) = passed.map(|it| it.first[0]) else { return };
        let own = own.map(|it| it.last[0]);
        while let Some(&Reverse((expiry, place))) = lag.queue.peek().filter(|it| it.0.0 <= reached)
        {
            lag.queue.pop();
            if lag.expiries[place] == expiry {
                lag.note_change(place);
            }
        }
        let mut due = std::mem::take(&mut lag.due);
        due.retain(|&place| {
            let expiry = self.expiry(place, point, reached, own).unwrap_or(NEVER);
            self.lag.expiries[place] = expiry;
            if expiry != DUE && expiry != NEVER {
                self.lag.queue.push(Reverse((expiry, place)));
            }
            expiry == DUE
        });
        self.lag.due = due;
    }

    /// Reports a slice that was out of date at the time `reached`, or else says until when it is not.
    /// `own` is when the first version left `point`, if that is a landmark.
    fn expiry(
        &mut self,
        place: usize,
        point: Point,
        reached: usize,
        own: Option<usize>,
    ) -> Option<usize> {
        let held = self.after.held[place];
        let ((slice, instance), shown) = (self.after.describe(&held), held.shown);
        let is_garbage = shown.state == State::Garbage;
        // Memory that is filled bit by bit passes through states that the source never had.
        let is_patchy = shown.state != State::Value
            && instance.cells[slice.cell as usize].kind == CellKind::Raw;
        // One that is known to be wrong would have its whole history searched at every step.
        let is_reported = !self.wants(instance, Code::DbgWrongValue);
        if shown.known == 0 && !is_garbage || is_patchy || is_reported {
            return None;
        }
        let occurrence = self.sole_occurrence(place)?;
        let track = self.history.track(&self.before, occurrence, slice.cell);
        let bits = if is_garbage { slice.mask() } else { shown.known };
        let is_open = |entry: &TrueValue| {
            if is_garbage { entry.known & bits != bits } else { entry.known & bits == 0 }
        };
        let is_shown = |entry: &TrueValue| !is_open(entry) && self.shows(shown, entry);
        let end_of = |at: usize| track.get(at + 1).map(|next| next.time);
        let start = place_at(track, reached);
        if track.get(start).is_none_or(|entry| is_open(entry) || is_shown(entry)) {
            return end_of(start);
        }
        let id = self.after.in_scope(held.frame, instance.scope, point);
        if !id.is_some_and(|id| self.after.is_located(held.frame, slice, id)) {
            return Some(DUE);
        }
        // A value may show early, and any value may stand for poison.
        let end = place_at(track, self.history.stretch(self.stop).end);
        let excuses = |entry: &TrueValue| {
            is_shown(entry) || is_open(entry) && self.is_poison(occurrence, entry)
        };
        if let Some(at) = (start..=end).find(|&at| excuses(&track[at])) {
            return end_of(at);
        }
        // One that was never true is for the rule of order to judge.
        if !is_garbage && !track[..start].iter().any(is_shown) {
            return None;
        }
        let position = self.after.position(point);
        let visits = self.history.visits(&self.before, self.stop, position);
        let Some(last) = own.or(visits.map(|it| it.last)).filter(|&last| last >= reached) else {
            return Some(DUE);
        };
        let track = self.history.track(&self.before, occurrence, slice.cell);
        if let Some(gap) = (start..=place_at(track, last)).find(|&at| is_open(&track[at])) {
            return track.get(gap + 1).map(|next| next.time);
        }
        let is_here = |&time: &usize| matches!(self.before.log.events[time], Event::Step { frame, id } if self.before.position((frame, id)) == position);
        let truth = place_at(track, (reached..=last).find(is_here)?);
        self.report(held, occurrence, truth, point, false);
        None
    }
}
