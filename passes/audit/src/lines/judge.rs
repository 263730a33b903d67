//! Holding the lines of one run of the second version against the run of the first.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use irlens_debuginfo::{hash, mix};
use irlens_ir::{Code, Function, InstructionId, Opcode, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::signature;
use super::place::Places;
use super::sequences::Trail;
use super::suspects::Lines;
use super::visited::Visited;
use crate::compare::{Mismatch, Runs, quote};
use crate::debug::Event;
use crate::finding::{Cause, Difference, Evidence, Finding, Visit};
use crate::stepping::Stepping;

/// The low bits tell these keys from those of variables.
pub fn key_of_wrong(place: u64) -> u64 {
    place << 3 | 3
}

fn key_of_lost(place: u64) -> u64 {
    place << 3 | 7
}

struct Judge<'j, 'a> {
    lines: &'j Lines,
    runs: Runs<'j, 'a>,
    /// By version and frame.
    places: [&'j [Places<'j>]; 2],
    /// Of the function under audit, by version.
    own: [Places<'j>; 2],
}

/// A line that only one run has, and the instructions to point at in each version.
struct Fault {
    cause: Cause,
    key: u64,
    place: u64,
    old: Option<InstructionId>,
    new: InstructionId,
}

impl Lines {
    /// Gives up to `most` of the findings that it `wants`. The runs must have the same stops.
    pub fn judge(
        &self,
        runs: Runs<'_, '_>,
        wants: &dyn Fn(u64) -> bool,
        most: [usize; 2],
    ) -> Vec<Mismatch> {
        if self.are_settled() {
            return Vec::new();
        }
        let pair = runs.pair;
        let places = [runs.before, runs.after].map(|run| Places::of_run(pair, &run.log));
        let own = [&pair.before, &pair.after].map(|it| Places::outermost(pair, &it.subject));
        let judge = Judge { lines: self, runs, places: [&places[0], &places[1]], own };
        let mut faults = judge.wrong_lines(wants, most[0]);
        faults.extend(judge.lost_lines(wants).take(most[1]));
        judge.describe(faults)
    }
}

impl<'j> Judge<'j, '_> {
    fn functions(&self) -> [&'j Function; 2] {
        [&self.runs.pair.before, &self.runs.pair.after].map(|it| &*it.subject.function)
    }

    fn is_subject(&self, side: usize, frame: u32) -> bool {
        let (run, version) =
            [(self.runs.before, &self.runs.pair.before), (self.runs.after, &self.runs.pair.after)]
                [side];
        Rc::ptr_eq(&run.log.frames[frame as usize].program, &version.subject)
    }

    fn wrong_lines(&self, wants: &dyn Fn(u64) -> bool, most: usize) -> Vec<Fault> {
        let (mut faults, mut visited) = (Vec::<Fault>::new(), None);
        let (mut seen, mut previous) = (FxHashSet::default(), None);
        let events =
            if self.lines.doubted.is_empty() { &[] } else { &self.runs.after.log.events[..] };
        for event in events {
            let Event::Step { frame, id } = *event else { continue };
            if faults.len() == most {
                break;
            } else if !self.is_subject(1, frame) || !self.lines.doubted[id.index()] {
                continue;
            }
            let places = &self.places[1][frame as usize];
            let site = places.scopes.site(id);
            if previous == Some((frame, site.scope, site.line)) {
                continue;
            }
            let visited =
                visited.get_or_insert_with(|| Visited::new(self.runs.before, self.places[0]));
            let key = || key_of_wrong(self.own[1].of(id).key());
            if !visited.rules_out(places.outwards(id)) || !wants(key()) {
                previous = Some((frame, site.scope, site.line));
            } else if seen.insert(id)
                && faults.iter().all(|fault| fault.key != key())
                && let Some((cause, old)) = self.explain(id, visited)
            {
                faults.push(Fault { cause, key: key(), place: places.of(id).key(), old, new: id });
            }
        }
        faults
    }

    /// How `id` came by its line, and the instruction that had it. `None` if it keeps it on purpose.
    fn explain(
        &self,
        id: InstructionId,
        visited: &Visited<'_, '_>,
    ) -> Option<(Cause, Option<InstructionId>)> {
        let functions @ [old, new] = self.functions();
        let signature = |side: usize, id| signature(&self.own[side], functions[side], id);
        let (place, own, work) = (self.own[1].of(id).key(), signature(1, id), work_of(new, id));
        let at_place = || old.all_instructions().filter(|&it| self.own[0].of(it).key() == place);
        let twin = at_place().find(|&it| signature(0, it) == own && work_of(old, it) == work);
        let Some(twin) = twin.filter(|&it| self.own[0].scopes.site(it).is_step) else {
            let is_inlined = self.own[1].scopes.body_of(id).call.is_some();
            // The pass has inlined it too, so there is no telling what became of its like.
            if at_place().next().is_none() && is_inlined && self.may_keep_line(id) {
                return None;
            }
            return Some((Cause::BorrowedLine, at_place().next()));
        };
        let mut left: FxHashMap<u64, i32> = FxHashMap::default();
        for (side, weight) in [(0, -1), (1, 1)] {
            let function = functions[side];
            for like in function.all_instructions().filter(|&it| work_of(function, it) == work) {
                *left.entry(signature(side, like)).or_default() += weight;
            }
        }
        let blocks = visited.blocks.iter().filter(|it| self.is_subject(0, it.0));
        let is_replaced = |it: InstructionId| {
            work_of(old, it) == work
                && self.own[0].scopes.site(it).is_step
                && left[&signature(0, it)] < 0
        };
        match blocks.flat_map(|it| old.instructions(it.1)).any(is_replaced) {
            true => Some((Cause::LineOfOneArm, Some(twin))),
            false => (!self.may_keep_line(id)).then_some((Cause::SpeculatedLine, Some(twin))),
        }
    }

    /// A crash report needs the line of an access, and the inliner the scope of a call.
    fn may_keep_line(&self, id: InstructionId) -> bool {
        let (function, module) = (self.functions()[1], self.runs.pair.after.target.module);
        let callee = function.callee(id).and_then(|name| module.global(name));
        matches!(function[id].opcode, Opcode::Load | Opcode::Store)
            || callee.is_some_and(|callee| !callee.is_declaration())
    }

    fn lost_lines(&self, wants: &dyn Fn(u64) -> bool) -> impl Iterator<Item = Fault> {
        let has_run = |loss: &&super::losses::Loss| {
            self.runs.after.reached.get(loss.new.index()).is_some_and(|&stops| stops != u32::MAX)
        };
        self.lines.losses.iter().filter(has_run).filter_map(move |loss| {
            let key = Some(key_of_lost(self.own[0].of(loss.old).key())).filter(|&it| wants(it))?;
            let place = self.runs.before.log.events.iter().find_map(|event| match *event {
                Event::Step { frame, id } if id == loss.old && self.is_subject(0, frame) => {
                    Some(self.places[0][frame as usize].of(id).key())
                }
                _ => None,
            })?;
            Some(Fault { cause: Cause::NoLocation, key, place, old: Some(loss.old), new: loss.new })
        })
    }

    fn describe(&self, faults: Vec<Fault>) -> Vec<Mismatch> {
        if faults.is_empty() {
            return Vec::new();
        }
        let (Runs { pair, before, after, .. }, new) = (self.runs, self.functions()[1]);
        let runs = Trail::new(&before.log, self.places[0], |_, _| true);
        let stops = Trail::new(&after.log, self.places[1], |frame, id| {
            !self.is_subject(1, frame) || self.lines.statements[id.index()]
        });
        let mismatch = |fault: Fault| {
            let is_lost = fault.cause == Cause::NoLocation;
            let (line, [truth, shown]) = match is_lost {
                true => runs.around(fault.place, &stops)?,
                false => {
                    let (line, [shown, truth]) = stops.around(fault.place, &runs)?;
                    (line, [truth, shown])
                }
            };
            let span = Some(new[fault.new].span).filter(|&span| span != Span::NONE);
            let stepping = Box::new(Stepping { line, is_lost, truth, shown });
            let finding = Finding {
                code: if is_lost { Code::DbgLineLost } else { Code::DbgLineWrong },
                cause: fault.cause,
                variable: None,
                evidence: Evidence {
                    counterexample: Default::default(),
                    difference: Difference::Line { at: quote(new, fault.new), stepping },
                    visit: Visit { span, time: Some(1) },
                },
                span: span.unwrap_or(new.name_span),
                before_span: fault.old.and_then(|id| pair.before.span_of(&pair.before.subject, id)),
                truth_span: None,
            };
            Some(Mismatch { key: fault.key, finding, truth: None, is_at_stop: false })
        };
        faults.into_iter().filter_map(mismatch).collect()
    }
}

/// The same for instructions that a pass could merge into one.
fn work_of(function: &Function, id: InstructionId) -> u64 {
    let instruction = &function[id];
    let callee = function.callee(id).map_or(0, hash);
    mix(hash((instruction.opcode, instruction.ty, instruction.operands.len())), callee)
}
