//! Records that change nothing a debugger shows. Any of them, or all at once, can be removed.

use irlens_ir::{Fragment, Function, InstructionId, Module, Record, RecordKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::variables::VariableId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redundancy {
    /// This later record replaces it before any instruction runs.
    OverwrittenBy(InstructionId),
    /// This earlier record of the block already says the same.
    Repeats(InstructionId),
}

/// So many fragments of one variable are remembered, which keeps the scan linear.
const FRAGMENTS: usize = 64;

/// A record that is still in force, and the run of adjacent records that it is in.
#[derive(Clone, Copy)]
struct InForce {
    id: InstructionId,
    fragment: Fragment,
    run: u32,
}

/// The redundant `#dbg_value` records, in no order. An assign also marks a store, so it never is.
pub fn redundant_records(module: &Module, function: &Function) -> Vec<(InstructionId, Redundancy)> {
    let mut found = Vec::new();
    // Entries of earlier blocks are told by their run, so the map is never cleared.
    let mut variables: FxHashMap<VariableId, SmallVec<[InForce; 1]>> = FxHashMap::default();
    let mut run: u32 = 0;
    for block in function.blocks() {
        run += 1;
        let first_run = run;
        for id in function.entries(block) {
            let Some(record) = function[id].record() else {
                run += 1;
                continue;
            };
            let is_sound = record.assigns() && record.defect.is_none();
            let Some(variable) = is_sound.then(|| VariableId::of(module, &function[id])).flatten()
            else {
                continue;
            };
            let (earlier, fragment) = (variables.entry(variable).or_default(), record.fragment());
            earlier.retain(|other| other.run >= first_run);
            let is_repeated = |other: &&InForce| {
                function[other.id].record().is_some_and(|other| says_the_same(other, record))
            };
            if let Some(other) = earlier.iter().find(is_repeated) {
                found.push((id, Redundancy::Repeats(other.id)));
            } else {
                for other in earlier.iter().filter(|other| other.run == run) {
                    let is_value = function[other.id]
                        .record()
                        .is_some_and(|other| other.kind == RecordKind::Value);
                    if is_value && fragment.covers(other.fragment) {
                        found.push((other.id, Redundancy::OverwrittenBy(id)));
                    }
                }
                earlier.retain(|other| !fragment.overlaps(other.fragment));
                earlier.push(InForce { id, fragment, run });
            }
            if earlier.len() > FRAGMENTS {
                earlier.remove(0);
            }
        }
    }
    found
}

fn says_the_same(first: &Record, second: &Record) -> bool {
    (first.kind, second.kind) == (RecordKind::Value, RecordKind::Value)
        && first.has_location_of(second)
}
