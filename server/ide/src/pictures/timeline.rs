//! For each source variable, where along the function it has a value, has lost it, or is wrong.

use std::collections::BTreeMap;
use std::ops::Range;

use irlens_debuginfo::stack::Meaning;
use irlens_debuginfo::{CellCache, Context, Flow, Formula, Given, Instance, Reaching, Variables};
use irlens_driver::{Cancel, Error, Finding};
use irlens_ir::{
    Code, FieldName, Fragment, Function, InstructionId, Module, Record, Value, excerpt,
};
use irlens_verify::{CheckOptions, check_function};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Subject;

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

/// How a variable is listed. The function's own variables sort first, by line.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Heading {
    /// The line and column of each call that it was inlined through, outermost first.
    calls: Vec<(u64, u64)>,
    line: u64,
    name: String,
    subprogram: String,
    size: Option<u64>,
    /// The variable's identity, and how many of its side had that before it, as macros can make.
    identity: (u64, usize),
}

struct Side<'a> {
    subject: &'a Subject<'a>,
    flow: Flow<'a>,
    axis: Axis,
    /// The rank and the place of each instruction of the axis, by rank.
    places: Vec<(u32, usize)>,
    instances: BTreeMap<Heading, &'a Instance>,
    /// The lines of warnings, by the name of the variable.
    faults: FxHashMap<String, FxHashSet<u32>>,
}

/// `subjects` is one version, or the before and the after version, whose `findings` are marked too.
pub fn timeline(
    subjects: &[Subject<'_>],
    findings: &[Finding],
    cancel: &Cancel,
) -> Result<Timeline, Error> {
    let variables =
        |it: &Subject<'_>| Variables::new(it.module, it.function, &CellCache::default());
    let variables: Vec<Variables> = subjects.iter().map(variables).collect();
    let mut sides: Vec<Side<'_>> = subjects.iter().zip(&variables).map(Side::new).collect();
    if let Some(after) = sides.last_mut() {
        for finding in findings {
            after.note_fault(finding.code, finding.variable.as_deref(), finding.after_line);
        }
    }
    let mut fragments: BTreeMap<Heading, Vec<Fragment>> = BTreeMap::new();
    for side in &sides {
        for (heading, instance) in &side.instances {
            let records =
                instance.records.iter().filter_map(|&id| side.subject.function[id].record());
            fragments.entry(heading.clone()).or_default().extend(records.map(Record::fragment));
        }
    }
    let (mut variables, mut work) = (Vec::new(), 0);
    for (heading, fragments) in fragments {
        for piece in pieces(&fragments, heading.size) {
            cancel.check()?;
            work += fragments.len() + sides[0].axis.blocks.len();
            let bars = sides.iter_mut().map(|side| side.stretches(&heading, piece)).collect();
            variables.push(Row {
                name: heading.label(piece),
                detail: heading.detail(),
                sides: bars,
            });
            if work > MOST_WORK || sides.iter().any(|side| side.flow.is_partial()) {
                let reason = "the function has too many variables and blocks to draw a timeline";
                return Err(Error::Refused(reason.to_owned()));
            }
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

impl Heading {
    fn of(module: &Module, instance: &Instance, identity: (u64, usize)) -> Option<Heading> {
        let variable = module.variable(&instance.id.variable)?;
        let calls = module.inline_chain(&instance.id.inlined_at);
        let mut calls: Vec<_> = calls.map(|call| (call.line, call.column)).collect();
        calls.reverse();
        let outermost = module.scope_chain(variable.scope).last();
        let subprogram = outermost.and_then(|scope| scope.1.get(FieldName::Name).as_str());
        Some(Heading {
            calls,
            line: variable.node.get(FieldName::Line).as_unsigned().unwrap_or(0),
            name: variable.name.to_owned(),
            subprogram: subprogram.unwrap_or_default().to_owned(),
            size: module.type_size(variable.ty),
            identity,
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
    fn new((subject, variables): (&'a Subject<'a>, &'a Variables)) -> Side<'a> {
        let &Subject { module, function, line_of } = subject;
        let (axis, places, instances, faults) = Default::default();
        let flow = Flow::new(function, variables, true);
        let mut side = Side { subject, flow, axis, places, instances, faults };
        for block in function.blocks() {
            let start = side.axis.lines.len();
            side.axis.blocks.push(Tick { name: function[block].name.plain(), start });
            for id in function.instructions(block) {
                side.places.push((side.flow.rank(id), side.axis.lines.len()));
                side.axis.lines.push(line_of(function[id].span.start));
            }
        }
        side.places.sort_unstable();
        let mut seen: FxHashMap<u64, usize> = FxHashMap::default();
        for instance in &variables.instances {
            let identity = variables.identity(instance, Context::OUTERMOST);
            let twins = *seen.entry(identity).and_modify(|count| *count += 1).or_default();
            side.instances
                .extend(Heading::of(module, instance, (identity, twins)).zip(Some(instance)));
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

    fn stretches(&mut self, heading: &Heading, piece: Fragment) -> Vec<Stretch> {
        let Some(instance) = self.instances.get(heading) else { return Vec::new() };
        let (mut runs, mut bars) = (Vec::new(), Vec::<(Range<usize>, Reaching)>::new());
        self.flow.follow(instance, piece, &mut runs);
        let index = |rank: u32| self.places.partition_point(|place| place.0 < rank);
        for (ranks, reaching) in runs {
            let places = &self.places[index(ranks.start)..index(ranks.end)];
            let adjacent = places.chunk_by(|one, next| one.1 + 1 == next.1);
            bars.extend(adjacent.map(|run| (run[0].1..run[0].1 + run.len(), reaching)));
        }
        bars.sort_unstable_by_key(|bar| bar.0.start);
        bars.dedup_by(|next, bar| {
            (next.0.start == bar.0.end && next.1 == bar.1).then(|| bar.0.end = next.0.end).is_some()
        });
        let faults = self.faults.get(&heading.name);
        bars.into_iter()
            .filter_map(|(places, reaching)| self.stretch(reaching, places, piece, faults))
            .collect()
    }

    fn stretch(
        &self,
        reaching: Reaching,
        Range { start, end }: Range<usize>,
        piece: Fragment,
        faults: Option<&FxHashSet<u32>>,
    ) -> Option<Stretch> {
        let &Subject { function, line_of, .. } = self.subject;
        let line = |id: InstructionId| line_of(function[id].span.start);
        // The back end drops a record whose value does not dominate it. It is drawn as written.
        let is_dropped =
            |record: &Record| record.fragment().covers(piece) && !function.is_kill(record);
        let reaching = match reaching {
            Reaching::Ended(Some(record)) if function[record].record().is_some_and(is_dropped) => {
                Reaching::Given(Given { record, phi: None })
            }
            _ => reaching,
        };
        let (state, text, line) = match reaching {
            Reaching::Unset => return None,
            Reaching::Ended(Some(id)) => {
                (State::Lost, "a record ends it".to_owned(), Some(line(id)))
            }
            Reaching::Ended(None) => (State::Lost, "the paths to here disagree".to_owned(), None),
            Reaching::Given(Given { record: id, phi }) => {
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

/// The variable's value as a formula, or `in` and its address. `phi` has taken the operand's place.
fn location(function: &Function, record: &Record, phi: Option<InstructionId>) -> Option<String> {
    let word = |value: Value| excerpt(&function.display(value).to_string());
    let (formula, expression, operands) = if function.is_kill(record) {
        // An assign with no value still has its stack slot.
        let assignment = record.assignment.as_ref()?;
        let (expression, operands) =
            (&assignment.expression, vec![word(assignment.address?.value)]);
        (Formula::computed(expression, &operands).map(Meaning::Address), expression, operands)
    } else {
        let values = record.locations.iter().map(|it| phi.map_or(it.value, Value::from));
        let operands: Vec<String> = values.map(word).collect();
        (Formula::of_record(function, record, &operands), &record.expression, operands)
    };
    Some(match formula {
        Some(Meaning::Value(value)) => value.to_string(),
        Some(Meaning::Address(address)) => format!("in {address}"),
        None => format!("{expression} of {}", operands.join(", ")),
    })
}
