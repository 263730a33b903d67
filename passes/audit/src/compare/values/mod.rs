//! Whether the second version shows true values.
//!
//! 1. At a stop, a variable in scope that shows a value shows the true one.
//! 2. Between two stops it shows true values of that stretch, in their order.
//! 3. It shows no value that was out of date at an earlier line which both versions run in the same
//!    order. That is the work of `lag`.
//! 4. Without a true value there is no verdict, except that what could be read must stay readable.
//!    A value that was shown and is no longer is lost.

mod lag;
mod landmarks;
mod types;

use std::rc::Rc;

use irlens_debuginfo::{CellKind, Instance, Slice};
use irlens_ir::{Code, InstructionId, RecordKind};
use rustc_hash::FxHashSet;

use self::lag::Lag;
use self::types::{describe_type, former_self, is_laid_out_like};
use super::history::{History, Occurrence, TrueValue, place_at};
use super::runs::{Mismatch, Runs, key_of};
use super::view::{Held, Point, View};
use super::wording::{Fault, Sighting};
use crate::debug::{Event, Shown, State};
use crate::finding::{self, Cause, Difference};
use crate::trace::StopKind;

/// What to look for.
pub struct Scrutiny<'s> {
    /// Whether mismatches with this key, for a variable of this name, are of interest.
    pub wants: &'s dyn Fn(u64, &str) -> bool,
    pub finds_losses: bool,
    /// The records that ran between shared stops are added to this.
    pub exercised: &'s mut FxHashSet<InstructionId>,
}

/// How far a slice of the second version has been checked.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// The place in its true history that it has reached.
    cursor: usize,
    is_pending: bool,
    is_ignored: bool,
    has_checked_type: bool,
    identity: u64,
    /// The variable that it is in the first version, if only one can be.
    occurrence: Option<Occurrence>,
}

struct Check<'r, 'a, 's> {
    runs: Runs<'r, 'a>,
    before: View<'r, 'a>,
    after: View<'r, 'a>,
    history: History,
    lag: Lag,
    scrutiny: Scrutiny<'s>,
    /// By place in `after.held`.
    progress: Vec<Progress>,
    /// The places whose value no instruction of this stretch has shown yet.
    pending: Vec<usize>,
    /// The function had source lines, and now has none.
    is_stripped: bool,
    stop: usize,
    /// The place in the second version's log of the event in hand.
    time: usize,
    found: Vec<Mismatch>,
}

impl<'r, 'a> Runs<'r, 'a> {
    /// Checks the variables of the function under audit up to the last of `shared` stops.
    pub fn check_values(self, shared: usize, scrutiny: Scrutiny<'_>) -> Vec<Mismatch> {
        // Each version is cut off somewhere else in a loop that never ends.
        let endless = self.before.stops.iter().position(|stop| stop.kind == StopKind::Endless);
        let shared = shared.min(endless.unwrap_or(shared));
        let before = View::new(&self.before.log);
        let mut check = Check {
            runs: self,
            history: History::new(&before),
            before,
            after: View::new(&self.after.log),
            lag: Lag::default(),
            progress: Vec::new(),
            pending: Vec::new(),
            is_stripped: scrutiny.finds_losses
                && [&self.pair.before, &self.pair.after]
                    .map(|it| it.subject.variables().scopes.has_steps())
                    == [true, false],
            stop: 0,
            time: 0,
            found: Vec::new(),
            scrutiny,
        };
        let mut last_scope = None;
        for (time, &event) in self.after.log.events.iter().enumerate() {
            check.time = time;
            match event {
                _ if check.stop >= shared => break,
                Event::Set { frame, slice, record, shown } => {
                    check.set(Held { frame, slice, record, shown });
                    last_scope = None;
                }
                Event::Step { frame, id } if !check.is_watched((frame, id)) => {}
                Event::Stop { frame, id } if !check.is_watched((frame, id)) => {
                    check.pass_stop();
                    last_scope = None;
                }
                Event::Step { frame, id } => {
                    // Until the scope changes or a record runs, what was out of sight stays so.
                    let scope =
                        Some((frame, check.after.variables[frame as usize].scopes.site(id).scope));
                    if !check.pending.is_empty() && scope != last_scope {
                        last_scope = scope.filter(|_| check.step((frame, id)));
                    }
                    check.find_lag((frame, id));
                }
                Event::Stop { frame, id } => {
                    check.at_stop((frame, id));
                    last_scope = None;
                }
            }
        }
        check.found
    }
}

impl<'r, 'a> Check<'r, 'a, '_> {
    fn is_subject(&self, frame: u32) -> bool {
        Rc::ptr_eq(&self.after.frame(frame).program, &self.runs.pair.after.subject)
    }

    fn is_watched(&self, point: Point) -> bool {
        let watched = &self.runs.pair.watched;
        let is_at = |(frame, id): Point| self.is_subject(frame) && watched.contains(&id);
        watched.is_empty() || self.after.stack(point).any(is_at)
    }

    /// Goes on to the next stretch, in which all that is shown has yet to be checked.
    fn pass_stop(&mut self) {
        self.before.next_stop();
        for (place, progress) in self.progress.iter_mut().enumerate() {
            if !progress.is_ignored && !std::mem::replace(&mut progress.is_pending, true) {
                self.pending.push(place);
            }
        }
        self.stop += 1;
    }

    fn wants(&self, instance: &Instance, code: Code) -> bool {
        let key = key_of(instance.key, code);
        (self.scrutiny.wants)(key, &instance.name)
            && self.found.iter().all(|found| found.key != key)
    }

    fn set(&mut self, held: Held) {
        if !self.is_subject(held.frame) {
            return;
        }
        self.scrutiny.exercised.insert(held.record);
        let place = self.after.set(held);
        if place == self.progress.len() {
            let instance = self.after.describe(&held).1;
            let is_ignored =
                !self.wants(instance, Code::DbgWrongValue) && !self.wants(instance, Code::DbgLost);
            let identity = self.after.identity(held.frame, instance);
            let occurrence = match self.history.occurrences.get(&identity).map(|all| &all[..]) {
                Some(&[only])
                    if !instance.is_ambiguous && !self.old_instance(only).is_ambiguous =>
                {
                    Some(only)
                }
                _ => None,
            };
            self.progress.push(Progress {
                is_ignored,
                identity,
                occurrence,
                ..Progress::default()
            });
        }
        let progress = &mut self.progress[place];
        if !progress.is_ignored {
            self.lag.note_change(place);
        }
        if !progress.is_ignored && !std::mem::replace(&mut progress.is_pending, true) {
            self.pending.push(place);
        }
    }

    fn old_instance(&self, (frame, instance): Occurrence) -> &'r Instance {
        &self.before.variables[frame as usize].instances[instance as usize]
    }

    fn sole_occurrence(&self, place: usize) -> Option<Occurrence> {
        self.progress[place].occurrence
    }

    /// Applies the second rule, and says whether all that is still pending is out of scope.
    fn step(&mut self, point: Point) -> bool {
        let (mut pending, mut is_settled) = (std::mem::take(&mut self.pending), true);
        pending.retain(|&place| {
            let held = self.after.held[place];
            let Some(id) =
                self.after.in_scope(held.frame, self.after.describe(&held).1.scope, point)
            else {
                return true;
            };
            let stays = self.observe(place, point, id).unwrap_or(false);
            self.progress[place].is_pending = stays;
            is_settled &= !stays;
            stays
        });
        self.pending = pending;
        is_settled
    }

    /// Checks a slice that is in scope at `point`, and says whether to look at it again.
    fn observe(&mut self, place: usize, point: Point, id: InstructionId) -> Option<bool> {
        let held = self.after.held[place];
        let ((slice, instance), shown) = (self.after.describe(&held), held.shown);
        if shown.state != State::Absent {
            self.check_type(place, point);
        }
        let occurrence = self.sole_occurrence(place)?;
        if shown.state == State::Absent {
            return self.observe_kill(held, occurrence, point);
        }
        // Memory that is filled bit by bit passes through states that the source never had.
        let is_patchy = shown.state != State::Value
            && instance.cells[slice.cell as usize].kind == CellKind::Raw;
        if shown.known == 0 && shown.state != State::Unreadable
            || is_patchy
            || !self.wants(instance, Code::DbgWrongValue)
            || !self.after.is_located(held.frame, slice, id)
        {
            return None;
        }
        let stretch = self.history.stretch(self.stop);
        let track = self.history.track(&self.before, occurrence, slice.cell);
        let start = self.progress[place].cursor.max(place_at(track, stretch.start));
        let end = place_at(track, stretch.end);
        let is_open = |entry: &TrueValue| {
            entry.known & slice.mask() & if shown.known == 0 { u64::MAX } else { shown.known } == 0
        };
        let window = track.get(start..=end)?;
        let matched = window.iter().position(|entry| !is_open(entry) && self.shows(shown, entry));
        let has_gap = window[..matched.unwrap_or(window.len())].iter().any(is_open);
        let visits = (has_gap || matched.is_none())
            .then(|| self.history.visits(&self.before, self.stop, self.after.position(point)))
            .flatten();
        let track = self.history.track(&self.before, occurrence, slice.cell);
        // A time without a true value excuses any, unless this line of the source ran at other times.
        let (first, last) = visits.map_or((start, end), |visits| {
            (place_at(track, visits.first), place_at(track, visits.last))
        });
        let last = matched.map_or(last, |matched| last.min(start + matched));
        if has_gap && let Some(gap) = (first.max(start)..=last).find(|&at| is_open(&track[at])) {
            self.progress[place].cursor = gap;
            return Some(matched.is_none());
        }
        if let Some(matched) = matched {
            self.progress[place].cursor = start + matched;
            return None;
        }
        // A value may show early, and any value may stand for poison.
        let is_poison = |entry: &TrueValue| is_open(entry) && self.is_poison(occurrence, entry);
        if track[last.min(end) + 1..=end].iter().any(is_poison) {
            return Some(true);
        }
        let candidates = (first.max(start)..=end).chain(start..=end);
        let truth = candidates.clone().find(|&at| !is_open(&track[at]))?;
        self.report(held, occurrence, truth, point, false);
        None
    }

    /// Whether an entry without a value comes from a record that was meant to give one.
    fn is_poison(&self, occurrence: Occurrence, entry: &TrueValue) -> bool {
        let function = &self.before.frame(occurrence.0).program.function;
        let record = entry.record.and_then(|id| function[id].record());
        record.is_some_and(|it| it.kind == RecordKind::Value && !function.is_kill(it))
    }

    /// Reports a variable that is in sight at `point` with another type than it had.
    fn check_type(&mut self, place: usize, point: Point) {
        let held = self.after.held[place];
        let (slice, instance) = self.after.describe(&held);
        let (old, new) = (&self.runs.pair.before.subject, &self.runs.pair.after.subject);
        if std::mem::replace(&mut self.progress[place].has_checked_type, true) {
            return;
        }
        let known = self.sole_occurrence(place).map(|it| self.old_instance(it));
        if known.is_some_and(|known| is_laid_out_like(known, instance)) {
            return;
        }
        let former = former_self(old, new, instance);
        let Some(former) = former.filter(|_| self.wants(instance, Code::DbgWrongValue)) else {
            return;
        };
        let truth =
            TrueValue { time: 0, bits: 0, known: 0, record: former.records.first().copied() };
        let sighting = self.sighting(Fault::Wrong, instance, slice.cell, (0, truth), point, false);
        let mut found = self.describe(Sighting { held: Some(held), old_program: old, ..sighting });
        (found.finding.code, found.finding.cause) = (Code::DbgWrongValue, Cause::ChangedType);
        if let Difference::Variable { name, shown, truth, .. } =
            &mut found.finding.evidence.difference
        {
            *name = irlens_ir::excerpt(&instance.name);
            *shown = finding::Shown::Value(format!("a value of {}", describe_type(new, instance)));
            *truth = Some(format!("of {}", describe_type(old, former)));
        }
        // It holds wherever the variable shows, so no stop makes a better example.
        self.found.push(Mismatch { is_at_stop: true, ..found });
    }

    fn shows(&self, shown: Shown, truth: &TrueValue) -> bool {
        let known = shown.known & truth.known;
        matches!(shown.state, State::Value | State::InMemory)
            && [shown.bits, shown.alternative]
                .iter()
                .any(|&bits| self.runs.agree(truth.bits, bits, known))
    }

    /// Applies the first rule.
    fn at_stop(&mut self, point: Point) {
        let Some(old_point) = self.before.next_stop() else { return };
        self.pending.clear();
        for place in 0..self.after.held.len() {
            let held = self.after.held[place];
            let (slice, instance) = self.after.describe(&held);
            let is_shown = !self.progress[place].is_ignored && held.shown.state != State::Absent;
            let id = self.after.in_scope(held.frame, instance.scope, point);
            self.progress[place].is_pending = is_shown && id.is_none();
            if self.progress[place].is_pending {
                self.pending.push(place);
            }
            let Some(id) = id.filter(|_| is_shown) else { continue };
            let Some(occurrence) = self.only_in_scope(self.progress[place].identity, old_point)
            else {
                continue;
            };
            let track = self.history.track(&self.before, occurrence, slice.cell);
            let truth = place_at(track, self.history.stretch(self.stop).end);
            let is_wrong = track.get(truth).is_some_and(|truth| match held.shown.state {
                State::Garbage if instance.cells[slice.cell as usize].kind == CellKind::Raw => {
                    false
                }
                State::Unreadable if self.was_unread(occurrence, slice, old_point) => true,
                State::Garbage | State::Unreadable => truth.known & slice.mask() == slice.mask(),
                _ => !self.shows(held.shown, truth),
            });
            if is_wrong
                && self.after.is_located(held.frame, slice, id)
                && !self.has_twin_in_scope(held, point)
            {
                self.report(held, occurrence, truth, point, true);
            }
        }
        if self.scrutiny.finds_losses {
            self.find_losses(old_point, point);
        }
        self.stop += 1;
    }

    /// Whether the first version, at the stop `point`, has the bits of `slice` in memory that nothing
    /// has read. Whatever they are, a debugger can show them.
    fn was_unread(&self, (frame, instance): Occurrence, slice: &Slice, point: Point) -> bool {
        let variables = self.before.variables[frame as usize];
        let instance = &variables.instances[instance as usize];
        let Some(id) = self.before.in_scope(frame, instance.scope, point) else { return false };
        instance.slices.clone().any(|index| {
            let old = &variables.slices[index];
            old.cell == slice.cell
                && old.mask() & slice.mask() != 0
                && self.before.get(frame, index).is_some_and(|held| held.shown.is_unread)
                && self.before.is_located(frame, old, id)
        })
    }

    fn only_in_scope(&self, identity: u64, point: Point) -> Option<Occurrence> {
        let mut visible =
            self.history.occurrences.get(&identity)?.iter().filter(|&&(frame, instance)| {
                let scope =
                    self.before.variables[frame as usize].instances[instance as usize].scope;
                self.before.in_scope(frame, scope, point).is_some()
            });
        visible.next().copied().filter(|_| visible.next().is_none())
    }

    fn has_twin_in_scope(&self, held: Held, point: Point) -> bool {
        let (variables, instance) =
            (self.after.variables[held.frame as usize], self.after.describe(&held).1);
        let identity = self.after.identity(held.frame, instance);
        let is_twin = |other: &&Instance| {
            self.after.identity(held.frame, other) == identity
                && self.after.in_scope(held.frame, other.scope, point).is_some()
        };
        instance.is_ambiguous && variables.instances.iter().filter(is_twin).count() > 1
    }

    fn report(
        &mut self,
        held: Held,
        occurrence: Occurrence,
        truth: usize,
        point: Point,
        is_stop: bool,
    ) {
        let (slice, instance) = self.after.describe(&held);
        // A stop makes the better example, because both versions have it.
        let key = key_of(instance.key, Code::DbgWrongValue);
        if is_stop {
            self.found.retain(|found| found.key != key || found.is_at_stop);
        }
        if !self.wants(instance, Code::DbgWrongValue) {
            return;
        }
        let track = self.history.track(&self.before, occurrence, slice.cell);
        let was_true = |entry: &TrueValue| {
            entry.known & held.shown.known != 0 && self.shows(held.shown, entry)
        };
        let fault = match held.shown.state {
            State::Garbage => Fault::Garbage,
            State::Unreadable => Fault::Unreadable,
            _ if track[..truth].iter().any(was_true) => Fault::Stale,
            _ if track[truth..].iter().any(was_true) => Fault::Early,
            _ => Fault::Wrong,
        };
        let sighting = self.sighting(
            fault,
            instance,
            slice.cell,
            (occurrence.0, track[truth]),
            point,
            is_stop,
        );
        self.found.push(self.describe(Sighting { held: Some(held), ..sighting }));
    }

    /// Between stops only this replay knows which time round it is.
    fn describe(&self, sighting: Sighting<'r, 'a>) -> Mismatch {
        let (program, place) = sighting.place;
        let mut found = self.runs.describe(sighting);
        let is_there = |event: &&Event| matches!(**event, Event::Step { frame, id } if id == place && Rc::ptr_eq(&self.after.frame(frame).program, program));
        let passes = || self.after.log.events[..=self.time].iter().filter(is_there).count();
        found.finding.evidence.visit.time.get_or_insert_with(|| passes() as u32);
        found
    }

    fn sighting(
        &self,
        fault: Fault,
        instance: &'r Instance,
        cell: u32,
        (frame, truth): (u32, TrueValue),
        point: Point,
        is_stop: bool,
    ) -> Sighting<'r, 'a> {
        Sighting {
            fault,
            instance,
            cell: &instance.cells[cell as usize],
            held: None,
            truth,
            old_program: &self.before.frame(frame).program,
            place: (&self.after.frame(point.0).program, point.1),
            stop: is_stop.then_some(self.stop),
        }
    }

    /// A kill is a loss if the first version showed a value whenever it was at the same line.
    /// At a line that it did not run, the question stays open.
    fn observe_kill(&mut self, held: Held, occurrence: Occurrence, point: Point) -> Option<bool> {
        let (slice, instance) = self.after.describe(&held);
        if !self.scrutiny.finds_losses || !self.wants(instance, Code::DbgLost) {
            return None;
        }
        let visits = self.history.visits(&self.before, self.stop, self.after.position(point));
        let Some(visits) = visits else { return Some(true) };
        let variables = self.before.variables[occurrence.0 as usize];
        let old_instance = &variables.instances[occurrence.1 as usize];
        let id = self.before.in_scope(occurrence.0, old_instance.scope, visits.point)?;
        let mut slices = variables.slices[old_instance.slices.clone()].iter();
        let old_slice =
            slices.find(|old| old.cell == slice.cell && old.mask() & slice.mask() != 0)?;
        let track = self.history.track(&self.before, occurrence, slice.cell);
        let during = track.get(place_at(track, visits.first)..=place_at(track, visits.last))?;
        let was_known = during.iter().all(|truth| truth.known & slice.mask() != 0);
        if was_known && self.before.is_recorded(occurrence.0, old_slice, id) {
            let truth = (occurrence.0, during[0]);
            let sighting = self.sighting(Fault::Lost, instance, slice.cell, truth, point, false);
            self.report_loss(sighting, Some(held));
        }
        None
    }

    fn find_losses(&mut self, old_point: Point, point: Point) {
        for place in 0..self.before.held.len() {
            let old = self.before.held[place];
            let (slice, instance) = self.before.describe(&old);
            let id = self.before.in_scope(old.frame, instance.scope, old_point);
            if old.shown.known == 0
                || !id.is_some_and(|id| self.before.is_recorded(old.frame, slice, id))
            {
                continue;
            }
            if let Some(held) =
                self.loss_of(old, point).filter(|_| self.wants(instance, Code::DbgLost))
            {
                let truth = TrueValue {
                    time: 0,
                    bits: old.shown.bits,
                    known: old.shown.known,
                    record: Some(old.record),
                };
                self.report_loss(
                    self.sighting(
                        Fault::Lost,
                        instance,
                        slice.cell,
                        (old.frame, truth),
                        point,
                        true,
                    ),
                    held,
                );
            }
        }
    }

    /// If the second version is in the scope of `old` at `point` and does not show it: the last
    /// record that it ran for that slice, if any.
    fn loss_of(&self, old: Held, point: Point) -> Option<Option<Held>> {
        let (old_slice, old_instance) = self.before.describe(&old);
        let old_scope =
            self.before.variables[old.frame as usize].scopes.all[old_instance.scope as usize];
        let context = self.before.frame(old.frame).context.then(old_scope.context);
        let (frame, id) = self.after.stack(point).find(|outer| self.is_subject(outer.0))?;
        let (variables, outer) =
            (self.after.variables[frame as usize], self.after.frame(frame).context);
        // Without debug info it is in no scope, and has lost them all.
        if old.frame == frame && self.is_stripped {
            return Some(None);
        }
        let scope = variables.scopes.outwards(variables.scopes.site(id).scope).find(|&scope| {
            let scope = &variables.scopes.all[scope as usize];
            scope.key == old_scope.key && outer.then(scope.context) == context
        })?;
        let Some(instance) = variables.find(old_instance.key, scope) else { return Some(None) };
        let mut slices = instance.slices.clone().filter(|&slice| {
            let slice = &variables.slices[slice];
            slice.cell == old_slice.cell && slice.mask() & old.shown.known != 0
        });
        slices.find_map(|slice| {
            let held = self.after.get(frame, slice).copied();
            let is_shown = held.is_some_and(|held| held.shown.state != State::Absent)
                && self.after.is_recorded(frame, &variables.slices[slice], id);
            (!is_shown).then_some(held)
        })
    }

    fn report_loss(&mut self, sighting: Sighting<'r, 'a>, held: Option<Held>) {
        // A record that its operand does not dominate is reported as that.
        let described =
            held.and_then(|held| self.after.variables[held.frame as usize].described(held.record));
        if described.is_none_or(|described| described.is_dominated) {
            let is_remedy_true = self.has_same_reach(&sighting, held);
            let mut found = self.describe(Sighting { held, ..sighting });
            if let Difference::Variable { shown, .. } = &mut found.finding.evidence.difference
                && !is_remedy_true
            {
                *shown = finding::Shown::OptimizedOut(None);
            }
            self.found.push(found);
        }
    }

    /// Whether the record that was true, if put back, would reach no further than it did. So it is
    /// when all the variable's records agree, or when each is still there and `held` is its kill.
    fn has_same_reach(&self, sighting: &Sighting<'r, 'a>, held: Option<Held>) -> bool {
        let (function, variables) =
            (&sighting.old_program.function, sighting.old_program.variables());
        let Some(id) = sighting.truth.record else { return false };
        let Some((truth, described)) = function[id].record().zip(variables.described(id)) else {
            return false;
        };
        let old = &variables.instances[described.instance as usize].records;
        let mut records = old.iter().filter_map(|&id| function[id].record());
        records.all(|it| !it.fragment().overlaps(truth.fragment()) || it.has_location_of(truth))
            || held.is_some_and(|held| {
                let (new, scopes) = (
                    &self.after.describe(&held).1.records,
                    &self.after.variables[held.frame as usize].scopes,
                );
                let stands_for = |(&one, &other): (&InstructionId, &InstructionId)| {
                    (one == id) == (other == held.record)
                        && variables.scopes.site(one).position == scopes.site(other).position
                };
                old.len() == new.len() && old.iter().zip(new).all(stands_for)
            })
    }
}
