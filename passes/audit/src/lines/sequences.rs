//! Reading the lines that a debugger steps through off the log of a run.

use std::sync::Arc;

use irlens_debuginfo::subprogram_key;
use irlens_ir::{FieldName, InstructionId, Metadata, unescape};
use rustc_hash::FxHashMap;

use super::place::Places;
use crate::debug::{Event, Log};
use crate::stepping::{Sequence, Step};

/// A sequence keeps so many steps each way of its focus.
const REACH: usize = 100;

/// A row of instructions at one place.
#[derive(Clone, Copy)]
struct Row {
    place: u64,
    frame: u32,
    id: InstructionId,
    /// How many stops came before.
    stops: usize,
}

pub struct Trail<'r, 'a> {
    log: &'r Log<'a>,
    places: &'r [Places<'r>],
    rows: Vec<Row>,
}

impl<'r, 'a> Trail<'r, 'a> {
    /// Of the instructions that `counts`, given their frames.
    pub fn new(
        log: &'r Log<'a>,
        places: &'r [Places<'r>],
        counts: impl Fn(u32, InstructionId) -> bool,
    ) -> Trail<'r, 'a> {
        let (mut rows, mut stops) = (Vec::new(), 0);
        for event in &log.events {
            match *event {
                Event::Stop { .. } => stops += 1,
                Event::Step { frame, id } if counts(frame, id) => {
                    rows.push(Row { place: places[frame as usize].of(id).key(), frame, id, stops })
                }
                _ => {}
            }
        }
        rows.dedup_by_key(|row| row.place);
        Trail { log, places, rows }
    }

    /// The first step at `place`, this sequence around it, and the `other` around the same time.
    pub fn around(&self, place: u64, other: &Trail<'_, '_>) -> Option<(Step, [Sequence; 2])> {
        let focus = self.rows.iter().position(|row| row.place == place)?;
        let mut earlier: FxHashMap<u64, usize> = FxHashMap::default();
        let stops = self.rows[focus].stops;
        for (index, row) in other.rows.iter().enumerate().take_while(|it| it.1.stops <= stops) {
            let known = earlier.entry(row.place).or_insert(index);
            *known = if other.rows[*known].stops < stops { index } else { *known };
        }
        let shared = self.rows[..focus].iter().rev().find_map(|row| earlier.get(&row.place));
        let (own, other) = (self.sequence(focus), other.sequence(shared.map_or(0, |it| it + 1)));
        Some((own.steps[own.focus].clone(), [own, other]))
    }

    fn sequence(&self, focus: usize) -> Sequence {
        let (start, end) = (focus.saturating_sub(REACH), self.rows.len().min(focus + REACH));
        let mut texts: FxHashMap<&str, Arc<str>> = FxHashMap::default();
        let mut text = |field: Option<&'r Metadata>| {
            let field = field.and_then(Metadata::as_str).unwrap_or_default();
            let readable = || String::from_utf8_lossy(&unescape(field)).into();
            texts.entry(field).or_insert_with(readable).clone()
        };
        let step = |row: &Row| {
            let program = &self.log.frames[row.frame as usize].program;
            let module = program.target.module;
            let scope =
                module.location(&program.function[row.id].debug_location).map(|it| it.scope);
            let scopes = || scope.into_iter().flat_map(|scope| module.scope_chain(scope));
            let file = scopes().find_map(|it| module.node(it.1.get(FieldName::File)));
            let subprogram = scopes().find(|it| subprogram_key(module, it.0).is_some());
            let stack = std::iter::successors(Some((row.frame, row.id)), |it| {
                self.log.frames[it.0 as usize].caller
            });
            let mut lines = stack
                .flat_map(|(frame, id)| self.places[frame as usize].outwards(id))
                .map(|place| place.line);
            Step {
                directory: text(file.map(|file| file.get(FieldName::Directory))),
                file: text(file.map(|file| file.get(FieldName::Filename))),
                function: text(subprogram.map(|it| it.1.get(FieldName::Name))),
                line: lines.next().unwrap_or(0),
                calls: lines.collect(),
            }
        };
        let steps = self.rows[start..end].iter().map(step).collect();
        Sequence { steps, focus: focus - start, omitted: [start, self.rows.len() - end] }
    }
}
