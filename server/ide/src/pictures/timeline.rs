//! For each source variable, where along the function it has a value, has lost it, or is wrong.

use std::collections::{BTreeMap, BTreeSet};

use irlens_analysis::{Cfg, Given};
use irlens_driver::{Cancel, Error, Finding};
use irlens_ir::{
    BlockId, Code, Expression, FieldName, Fragment, Function, InstructionId, Module, Record, Value,
    excerpt,
};
use irlens_verify::{CheckOptions, check_function};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Subject;
use super::reaching::{self, Shown};
use crate::formula::{Formula, computed};

/// The limit on rows times blocks and records.
const MOST_WORK: usize = 30_000_000;

#[derive(Debug, Serialize)]
pub struct Timeline {
    function: String,
    sides: Vec<Axis>,
    variables: Vec<Row>,
}

/// The instructions of one side, in text order. A place on it is an index into `lines`.
#[derive(Debug, Default, Serialize)]
struct Axis {
    lines: Vec<u32>,
    blocks: Vec<Tick>,
}

#[derive(Debug, Serialize)]
struct Tick {
    name: String,
    start: usize,
}

#[derive(Debug, Serialize)]
struct Row {
    name: String,
    detail: String,
    sides: Vec<Vec<Stretch>>,
}

#[derive(Debug, Serialize)]
struct Stretch {
    start: usize,
    end: usize,
    state: State,
    text: String,
    line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Value,
    Lost,
    Wrong,
}

/// Names a variable alike in both modules. The function's own variables sort first, by line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    /// The line and column of each call that it was inlined through, outermost first.
    calls: Vec<(u64, u64)>,
    line: u64,
    name: String,
    subprogram: String,
    /// Tells apart namesakes on one line, as macros make.
    scopes: Vec<(u64, u64)>,
    size: Option<u64>,
}

/// A record, with the place of the first instruction that it holds for.
#[derive(Clone, Copy)]
struct Placed<'a> {
    id: InstructionId,
    record: &'a Record,
    block: BlockId,
    place: usize,
}

struct Side<'a> {
    subject: &'a Subject<'a>,
    cfg: Cfg,
    axis: Axis,
    records: BTreeMap<Identity, Vec<Placed<'a>>>,
    /// The lines of warnings, by the name of the variable.
    faults: FxHashMap<String, FxHashSet<u32>>,
}

/// `subjects` is one version, or the before and the after version, whose `findings` are marked too.
pub fn timeline(
    subjects: &[Subject<'_>],
    findings: &[Finding],
    cancel: &Cancel,
) -> Result<Timeline, Error> {
    let mut sides: Vec<Side<'_>> = subjects.iter().map(Side::new).collect();
    if let Some(after) = sides.last_mut() {
        for finding in findings {
            after.note_fault(finding.code, finding.variable.as_deref(), finding.after_line);
        }
    }
    let identities: BTreeSet<&Identity> =
        sides.iter().flat_map(|side| side.records.keys()).collect();
    let (mut variables, mut work) = (Vec::new(), 0);
    for identity in identities {
        let records = sides.iter().filter_map(|side| side.records.get(identity)).flatten();
        let fragments: Vec<Fragment> = records.map(|placed| placed.record.fragment()).collect();
        let pieces = pieces(&fragments, identity.size);
        work += pieces.len() * (fragments.len() + sides[0].axis.blocks.len());
        if work > MOST_WORK {
            let reason = "the function has too many variables and blocks to draw a timeline";
            return Err(Error::Refused(reason.to_owned()));
        }
        for piece in pieces {
            cancel.check()?;
            let sides = sides.iter().map(|side| side.stretches(identity, piece)).collect();
            variables.push(Row { name: identity.label(piece), detail: identity.detail(), sides });
        }
    }
    Ok(Timeline {
        function: subjects[0].function.name().plain(),
        sides: sides.into_iter().map(|side| side.axis).collect(),
        variables,
    })
}

/// The runs of bits that no fragment splits, and that some fragment describes.
fn pieces(fragments: &[Fragment], size: Option<u64>) -> Vec<Fragment> {
    // How many fragments begin at each bit, less how many end there.
    let mut edges: BTreeMap<u64, isize> = BTreeMap::new();
    for fragment in fragments {
        let end = size.filter(|_| *fragment == Fragment::WHOLE).unwrap_or(fragment.end());
        *edges.entry(fragment.offset).or_default() += 1;
        *edges.entry(end).or_default() -= 1;
    }
    let mut open = 0;
    let runs = edges.iter().zip(edges.keys().skip(1)).filter_map(|((&offset, change), end)| {
        open += change;
        (open > 0).then_some(Fragment { offset, size: end - offset })
    });
    runs.collect()
}

impl Identity {
    fn of(module: &Module, function: &Function, id: InstructionId) -> Option<Identity> {
        let variable = module.variable(&function[id].record()?.variable)?;
        let number = |node: &irlens_ir::Node, field| node.get(field).as_unsigned().unwrap_or(0);
        let calls = module.inline_chain(&function[id].debug_location).skip(1);
        let mut calls: Vec<_> = calls.map(|call| (call.line, call.column)).collect();
        calls.reverse();
        let scopes = || module.scope_chain(variable.scope).map(|scope| scope.1);
        let subprogram = scopes().last().and_then(|scope| scope.get(FieldName::Name).as_str());
        Some(Identity {
            calls,
            line: number(variable.node, FieldName::Line),
            name: variable.name.to_owned(),
            subprogram: subprogram.unwrap_or_default().to_owned(),
            scopes: scopes()
                .map(|scope| (number(scope, FieldName::Line), number(scope, FieldName::Column)))
                .collect(),
            size: module.type_size(variable.ty),
        })
    }

    fn label(&self, piece: Fragment) -> String {
        let name = if self.name.is_empty() { "(unnamed)".to_owned() } else { excerpt(&self.name) };
        match piece == Fragment::WHOLE || Some(piece.size) == self.size {
            true => name,
            false => format!("{name}[{}:{}]", piece.offset, piece.end()),
        }
    }

    fn detail(&self) -> String {
        match self.calls.first() {
            None => format!("line {}", self.line),
            Some((line, _)) => format!("in {}, inlined at line {line}", excerpt(&self.subprogram)),
        }
    }
}

impl<'a> Side<'a> {
    fn new(subject: &'a Subject<'a>) -> Side<'a> {
        let &Subject { module, function, line_of } = subject;
        let (axis, records, faults) = Default::default();
        let mut side = Side { subject, cfg: Cfg::new(function), axis, records, faults };
        for block in function.blocks() {
            let start = side.axis.lines.len();
            side.axis.blocks.push(Tick { name: function[block].name.plain(), start });
            // Records cannot stand among phis, so those just after them hold for the phis too.
            let mut place = start;
            for id in function.entries(block) {
                let Some(record) = function[id].record() else {
                    side.axis.lines.push(line_of(function[id].span.start));
                    if function[id].opcode != irlens_ir::Opcode::Phi {
                        place = side.axis.lines.len();
                    }
                    continue;
                };
                if let Some(identity) = Identity::of(module, function, id) {
                    let placed = Placed { id, record, block, place };
                    side.records.entry(identity).or_default().push(placed);
                }
            }
        }
        for found in check_function(module, function, CheckOptions::default()) {
            side.note_fault(found.code, found.variable.as_deref(), Some(line_of(found.span.start)));
        }
        side
    }

    fn note_fault(&mut self, code: Code, variable: Option<&str>, line: Option<u32>) {
        let misleads = matches!(code, Code::DbgDominance | Code::DbgOrder | Code::DbgWrongValue);
        if let (true, Some(variable), Some(line)) = (misleads, variable, line) {
            self.faults.entry(variable.to_owned()).or_default().insert(line);
        }
    }

    fn stretches(&self, identity: &Identity, piece: Fragment) -> Vec<Stretch> {
        let records = self.records.get(identity).into_iter().flatten();
        let records: Vec<_> = records.filter(|at| at.record.fragment().overlaps(piece)).collect();
        let mut changes = self.changes(&records);
        // Of several at one place the last counts, and a repeat changes nothing.
        changes
            .dedup_by(|later, earlier| (later.0 == earlier.0).then(|| *earlier = *later).is_some());
        changes.dedup_by_key(|change| change.1);
        let ends = changes.iter().skip(1).map(|change| change.0).chain([self.axis.lines.len()]);
        let faults = self.faults.get(&identity.name);
        let stretch = |(&(start, shown), end)| self.stretch(shown, start, end, faults);
        changes.iter().zip(ends).filter_map(stretch).collect()
    }

    /// What is shown from each place on, in order.
    fn changes(&self, records: &[&Placed<'_>]) -> Vec<(usize, Shown)> {
        let function = self.subject.function;
        let effect = |placed: &Placed<'_>| match is_ended(function, placed.record) {
            false => Shown::Value(Given { record: placed.id, phi: None }),
            true => Shown::Lost(Some(placed.id)),
        };
        // A declare holds for the whole function, wherever it stands.
        if records.iter().all(|placed| !placed.record.assigns()) {
            return records.first().map(|declare| (0, effect(declare))).into_iter().collect();
        }
        let last = records.iter().map(|placed| (placed.block, effect(placed))).collect();
        let starts = reaching::at_block_starts(function, &self.cfg, &last);
        let (mut changes, mut records) = (Vec::new(), records.iter().peekable());
        for (block, tick) in function.blocks().zip(&self.axis.blocks) {
            changes.push((tick.start, starts.get(&block).copied().unwrap_or(Shown::Unset)));
            let own = std::iter::from_fn(|| records.next_if(|placed| placed.block == block));
            changes.extend(own.map(|placed| (placed.place, effect(placed))));
        }
        changes
    }

    fn stretch(
        &self,
        shown: Shown,
        start: usize,
        end: usize,
        faults: Option<&FxHashSet<u32>>,
    ) -> Option<Stretch> {
        let &Subject { function, line_of, .. } = self.subject;
        let line = |id: InstructionId| line_of(function[id].span.start);
        let (state, text, line) = match shown {
            Shown::Unset => return None,
            Shown::Lost(Some(id)) => (State::Lost, "a record ends it".to_owned(), Some(line(id))),
            Shown::Lost(None) => (State::Lost, "the paths to here disagree".to_owned(), None),
            Shown::Value(Given { record: id, phi }) => {
                let text = location(function, function[id].record()?, phi)?;
                // A warning stands on the guilty record, or on where a stale value is seen.
                let mut lines = self.axis.lines[start..end].iter().copied().chain([line(id)]);
                let is_wrong = faults.is_some_and(|faults| lines.any(|at| faults.contains(&at)));
                let state = if is_wrong { State::Wrong } else { State::Value };
                (state, text, Some(line(phi.unwrap_or(id))))
            }
        };
        Some(Stretch { start, end, state, text, line })
    }
}

fn is_ended(function: &Function, record: &Record) -> bool {
    function.is_kill(record) && slot(function, record).is_none()
}

/// An assign with no value still has its stack slot.
fn slot<'a>(function: &Function, record: &'a Record) -> Option<(Value, &'a Expression)> {
    let assignment = record.assignment.as_ref()?;
    let address = assignment.address.as_ref()?.value;
    let is_gone = function.as_constant(address).is_some_and(|at| at.is_undef_or_poison());
    (!is_gone).then_some((address, &assignment.expression))
}

/// The variable's value as a formula, or `in` and its address. `phi` has taken the operand's place.
fn location(function: &Function, record: &Record, phi: Option<InstructionId>) -> Option<String> {
    let word = |value: Value| excerpt(&function.display(value).to_string());
    let (formula, expression, operands) = if function.is_kill(record) {
        let (address, expression) = slot(function, record)?;
        let operands = vec![word(address)];
        (computed(expression, &operands).map(Formula::Address), expression, operands)
    } else {
        let values = record.locations.iter().map(|it| phi.map_or(it.value, Value::from));
        let operands: Vec<String> = values.map(word).collect();
        (Formula::of_record(function, record, &operands), &record.expression, operands)
    };
    Some(match formula {
        Some(Formula::Value(value)) => value.to_string(),
        Some(Formula::Address(address)) => format!("in {address}"),
        None => format!("{expression} of {}", operands.join(", ")),
    })
}
