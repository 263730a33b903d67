//! The source positions that both versions pass in the same order between two stops.
//!
//! A *visit* is a row of steps at one position. It is a *landmark* if both versions visit that
//! position equally often, and no other such visit has changed sides with it. So code that was
//! hoisted, sunk, merged or taken out of a loop is no landmark, and nor is what it jumped over.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::compare::view::View;
use crate::debug::Event;

/// Each time is a place in its version's log.
#[derive(Clone, Copy)]
pub struct Landmark {
    /// The first and the last step of the visit, by version.
    pub first: [usize; 2],
    pub last: [usize; 2],
}

#[derive(Clone, Copy)]
struct Visit {
    /// An index into the tallies.
    position: usize,
    first: usize,
    last: usize,
    /// The next visit to the same position.
    next: usize,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    is_run: [bool; 2],
    visits: [u32; 2],
    /// The first version's next visit that has no partner yet.
    next: usize,
}

/// Keeps its memory from one stretch to the next.
#[derive(Default)]
pub struct Landmarks {
    /// In the order of both runs.
    pub all: Vec<Landmark>,
    positions: FxHashMap<u64, usize>,
    tallies: Vec<Tally>,
    visits: [Vec<Visit>; 2],
}

impl Landmarks {
    /// Finds those of one stretch, which has these times in each version.
    pub fn find(&mut self, views: [&View<'_, '_>; 2], times: [Range<usize>; 2]) {
        self.all.clear();
        self.positions.clear();
        self.tallies.clear();
        for (side, times) in times.into_iter().enumerate() {
            self.list_steps(side, views[side], times);
        }
        let Landmarks { all, tallies, visits, .. } = self;
        for (side, visits) in visits.iter_mut().enumerate() {
            visits.retain(|visit| tallies[visit.position].is_run == [true; 2]);
            visits.dedup_by(|visit, kept| {
                let is_same = visit.position == kept.position;
                kept.last = if is_same { visit.last } else { kept.last };
                is_same
            });
            visits.iter().for_each(|visit| tallies[visit.position].visits[side] += 1);
        }
        for (index, visit) in visits[0].iter_mut().enumerate().rev() {
            visit.next = std::mem::replace(&mut tallies[visit.position].next, index);
        }
        for new in &visits[1] {
            let tally = &mut tallies[new.position];
            if tally.visits[0] == tally.visits[1] {
                let old = visits[0][tally.next];
                tally.next = old.next;
                all.push(Landmark { first: [old.first, new.first], last: [old.last, new.last] });
            }
        }
        if !all.is_sorted_by_key(|it| it.first[0]) {
            drop_crossed(all);
        }
    }

    fn list_steps(&mut self, side: usize, view: &View<'_, '_>, times: Range<usize>) {
        self.visits[side].clear();
        for time in times {
            let Event::Step { frame, id } = view.log.events[time] else { continue };
            let count = self.tallies.len();
            let position = *self.positions.entry(view.position((frame, id))).or_insert(count);
            if position == count {
                self.tallies.push(Tally::default());
            }
            self.tallies[position].is_run[side] = true;
            self.visits[side].push(Visit { position, first: time, last: time, next: 0 });
        }
    }
}

/// Keeps the visits that have the same others before them in both versions.
fn drop_crossed(visits: &mut Vec<Landmark>) {
    let mut sorted: Vec<usize> = visits.iter().map(|it| it.first[0]).collect();
    sorted.sort_unstable();
    let (mut sorted, mut latest) = (sorted.into_iter(), 0);
    visits.retain(|visit| {
        latest = visit.first[0].max(latest);
        sorted.next() == Some(visit.first[0]) && latest == visit.first[0]
    });
}
