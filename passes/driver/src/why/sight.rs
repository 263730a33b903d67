//! Whether one version of the IR gives a variable a location at a copy of a line.

use std::ops::Range;

use irlens_backend::{Moment, State, Variable};
use irlens_debuginfo::{CellCache, Flow, Instance, Reaching, Variables, is_code};
use irlens_ir::{FieldName, Fragment, InstructionId, Metadata, Opcode, Record, RecordKind};
use rustc_hash::FxHashSet;

use super::copy::Found;

/// An excerpt has no more records than this.
const MOST_RECORDS: usize = 3;

/// What holds at one instruction.
pub(super) struct Sight {
    /// Why it has no location there, if it has none.
    pub lack: Option<Lack>,
    /// It is in a stack slot that some path comes here without writing.
    pub is_unassigned: bool,
    /// The records that decide it, what they name, and the instruction.
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lack {
    NoRecord,
    Unreached,
    Killed,
    PathsDisagree,
    /// A phi has its value, and no record says so. The back end may still work that out.
    OnlyMerged,
}

impl Lack {
    pub fn words(self) -> &'static str {
        match self {
            Lack::NoRecord => "no record of it is left",
            Lack::Unreached => "a path comes to this line before any record of it",
            Lack::OnlyMerged => "paths meet on the way here, and no record names the merged value",
            Lack::Killed => "its record no longer names a value",
            Lack::PathsDisagree => "the paths that lead here do not agree on where it is",
        }
    }
}

/// The bits that the debugger lacks.
fn missing_bits(variable: &Variable) -> Vec<Range<u64>> {
    match &variable.state {
        State::Partial(fields) => fields.iter().map(|field| field.bits.clone()).collect(),
        _ => std::iter::once(0..u64::MAX).collect(),
    }
}

impl Found<'_> {
    /// At the worst of the points. In the last IR, a breakpoint is known to be at the first.
    pub fn sight(&self, variable: &Variable, moment: Option<Moment>) -> Option<Sight> {
        if self.function.has_errors() {
            return None;
        }
        let variables = Variables::new(self.module, &self.function, &CellCache::default());
        let mut flow = Flow::new(&self.function, &variables, true);
        let count = if moment == Some(Moment::Breakpoint) { 1 } else { self.points.len() };
        let sights = self.points[..count].iter().filter_map(|&point| {
            let Some(instance) = self.instance(&variables, variable, point) else {
                let lines = self.lines(&[], point);
                return Some(Sight { lack: Some(Lack::NoRecord), is_unassigned: false, lines });
            };
            self.sight_at(&variables, &mut flow, instance, &missing_bits(variable), point)
        });
        sights.min_by_key(|sight| (sight.lack.is_none(), sight.lack == Some(Lack::OnlyMerged)))
    }

    fn instance<'v>(
        &self,
        variables: &'v Variables,
        variable: &Variable,
        point: InstructionId,
    ) -> Option<&'v Instance> {
        let frame = self.frame(point);
        let is_declared = |instance: &&Instance| {
            *instance.name == variable.name
                && instance.id.inlined_at == *frame.inlined_at
                && self.is_declaration_of(&instance.id.variable, variable)
        };
        let candidates: Vec<&Instance> = variables.instances.iter().filter(is_declared).collect();
        let scope_of =
            |it: &Instance| self.module.variable(&it.id.variable).map(|it| it.scope.clone());
        let mut scopes = self.module.scope_chain(frame.scope);
        let visible = scopes.find_map(|(scope, _)| {
            candidates.iter().find(|it| scope_of(it).as_ref() == Some(scope))
        });
        visible.or(candidates.first()).copied()
    }

    pub fn is_declaration_of(&self, node: &Metadata, variable: &Variable) -> bool {
        let line = self.module.node(node).and_then(|it| it.get(FieldName::Line).as_unsigned());
        line.unwrap_or(0) == u64::from(variable.line)
    }

    fn sight_at(
        &self,
        variables: &Variables,
        flow: &mut Flow<'_>,
        instance: &Instance,
        missing: &[Range<u64>],
        point: InstructionId,
    ) -> Option<Sight> {
        let is_missing = |piece: &Fragment| {
            missing.iter().any(|bits| bits.start < piece.end() && piece.offset < bits.end)
        };
        let (rank, mut runs) = (flow.rank(point), Vec::new());
        if rank == u32::MAX {
            return None;
        }
        let pieces = variables.pieces[instance.pieces.clone()].iter().copied().filter(is_missing);
        let states = pieces.map(|piece| {
            flow.follow(instance, piece, &mut runs);
            let run = runs.iter().find(|run| run.0.contains(&rank));
            (piece, run.map_or(Reaching::Unset, |run| run.1))
        });
        let (piece, reaching) = states.min_by_key(|it| match it.1 {
            Reaching::Given(given) => u8::from(given.phi.is_some()),
            _ => 2,
        })?;
        let is_about = |id: InstructionId| {
            variables
                .described(id)
                .is_some_and(|it| variables.instances[it.instance as usize].id == instance.id)
                && self.function[id].record().is_some_and(|it| it.fragment().overlaps(piece))
        };
        let (mut records, _) = self.last_on_each_path(variables, point, is_about);
        let is_kill = |&id: &InstructionId| variables.described(id).is_some_and(|it| it.is_kill);
        let mut is_unassigned = false;
        let lack = match reaching {
            Reaching::Given(given) => {
                let record = self.function[given.record].record()?;
                is_unassigned = self.is_unwritten(variables, record, point);
                if records.is_empty() {
                    records.push(given.record);
                }
                given.phi.map(|_| Lack::OnlyMerged)
            }
            Reaching::Unset => Some(Lack::Unreached),
            Reaching::Ended(_) if records.iter().all(is_kill) => Some(Lack::Killed),
            Reaching::Ended(_) => Some(Lack::PathsDisagree),
        };
        Some(Sight { lack, is_unassigned, lines: self.lines(&records, point) })
    }

    /// Whether `record` gives a stack slot that a path to `point` only reads, if it uses it at all.
    fn is_unwritten(&self, variables: &Variables, record: &Record, point: InstructionId) -> bool {
        let function = &self.function;
        let address = match &record.assignment {
            Some(assignment) => assignment.address,
            None => {
                record.locations.first().copied().filter(|_| record.kind == RecordKind::Declare)
            }
        };
        let is_slot = |id: InstructionId| function[id].opcode == Opcode::Alloca;
        let Some(slot) =
            address.map(|it| it.value).filter(|it| it.instruction().is_some_and(is_slot))
        else {
            return false;
        };
        let may_write = |id: InstructionId| match function[id].record() {
            // The store of an assignment may be gone.
            Some(other) => {
                other.variable == record.variable && other.assigns() && !function.is_kill(other)
            }
            None => {
                is_code(function, id)
                    && function[id].opcode != Opcode::Load
                    && function[id].values().any(|value| value == slot)
            }
        };
        self.last_on_each_path(variables, point, may_write).1
    }

    /// The last entry that `is_sought` on each path to `point`, and whether a path has none.
    fn last_on_each_path(
        &self,
        variables: &Variables,
        point: InstructionId,
        is_sought: impl Fn(InstructionId) -> bool,
    ) -> (Vec<InstructionId>, bool) {
        let function = &self.function;
        let (mut found, mut seen, mut has_bare_path) = (Vec::new(), FxHashSet::default(), false);
        let mut pending = vec![point];
        while let Some(from) = pending.pop() {
            let start = if from == point && seen.is_empty() {
                function.previous_entry(from)
            } else {
                Some(from)
            };
            let mut earlier = std::iter::successors(start, |&id| function.previous_entry(id));
            match (earlier.find(|&id| is_sought(id)), function.block_of(from)) {
                (Some(id), _) => found.push(id),
                (None, Some(block)) => {
                    has_bare_path |= block == function.entry();
                    let new =
                        variables.cfg.predecessors(block).iter().filter(|&&it| seen.insert(it));
                    pending.extend(new.filter_map(|&it| function.terminator(it)));
                }
                (None, None) => {}
            }
        }
        found.sort_by_key(|&id| function[id].span);
        found.dedup();
        (found, has_bare_path)
    }

    fn lines(&self, records: &[InstructionId], point: InstructionId) -> Vec<String> {
        let function = &self.function;
        let mut entries = vec![point];
        for &id in records.iter().take(MOST_RECORDS) {
            let operands = function[id].record().into_iter().flat_map(|it| &it.locations);
            entries.extend(operands.filter_map(|it| it.value.instruction()).chain([id]));
        }
        entries.sort_by_key(|&id| function[id].span);
        entries.dedup();
        let line = |&id: &InstructionId| {
            let text = &function.source[function[id].span];
            let text = text.split(", !dbg ").next().unwrap_or(text);
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            match function[id].record().and_then(|it| self.module.variable(&it.variable)) {
                Some(variable) => format!("{text}  ; {}", variable.name),
                None if id == point => format!("{text}  ; line {}", self.frame(point).line),
                None => text,
            }
        };
        entries.iter().map(line).collect()
    }
}
