//! Putting runs and mismatches into words.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use irlens_debuginfo::{Cell, CellKind, Instance, mask, mix, signed};
use irlens_ir::{Code, Function, InstructionId, Opcode, Record, Span, Value, dwarf, excerpt};
use rustc_hash::FxHashMap;

use super::history::TrueValue;
use super::runs::{Mismatch, Runs, key_of};
use super::view::Held;
use crate::address::Object;
use crate::datum::{Datum, Form};
use crate::debug::{Event, State};
use crate::finding::{
    Act, Assumption, Cause, Counterexample, Described, Destination, Difference, Evidence, Finding,
    Remedy, Shown, Visit,
};
use crate::halt::Halt;
use crate::origin::Term;
use crate::pair::Pair;
use crate::program::Program;
use crate::shape::{Class, Leaf, float_value};
use crate::trace::{Run, Stop, StopKind};
use crate::world::{Input, Source, World};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Wrong,
    Stale,
    Early,
    Garbage,
    Unreadable,
    Lost,
}

pub struct Sighting<'r, 'a> {
    pub fault: Fault,
    pub instance: &'r Instance,
    pub cell: &'r Cell,
    /// What the second version's last record gave.
    pub held: Option<Held>,
    pub truth: TrueValue,
    pub old_program: &'r Rc<Program<'a>>,
    pub place: (&'r Rc<Program<'a>>, InstructionId),
    /// The stop that `place` is, if it is one.
    pub stop: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Words<'r, 'a> {
    pub pair: &'r Pair<'a>,
    pub world: &'r World,
    pub run: &'r Run<'a>,
}

/// Which of a callee's calls each made-up value comes from.
#[derive(Default)]
struct Calls {
    /// By the key of the input.
    numbers: FxHashMap<u64, u32>,
    destinations: FxHashMap<u64, Destination>,
    /// The callee and the call of each throw.
    throws: Vec<(u64, u32)>,
}

/// An instruction as it is written, without its attachments.
pub fn quote(function: &Function, id: InstructionId) -> String {
    let text = function.source.as_str().get(function[id].span.range()).unwrap_or("");
    match text.split(", !").next().unwrap_or(text) {
        "" => function[id].opcode.to_string(),
        text => {
            // The metadata that was cut off a record stood inside its brackets.
            let end = if text.starts_with('#') { ", …)" } else { "" };
            excerpt(&(text.split_whitespace().collect::<Vec<_>>().join(" ") + end))
        }
    }
}

/// Why a run of the first version reached no stop.
pub fn describe_halt(run: &Run<'_>) -> String {
    let place = run
        .position
        .as_ref()
        .map(|(program, id)| format!(" at `{}`", quote(&program.function, *id)));
    let place = place.unwrap_or_default();
    match run.halt {
        Some(Halt::Unsupported(what)) => format!("the interpreter does not support {what}{place}"),
        Some(Halt::Limit(what)) => format!("{what}{place}"),
        Some(Halt::OutOfFuel) => "it runs too long without a call or a return".to_owned(),
        Some(Halt::Undefined(what, _)) => format!("with every input tried, it {what}{place}"),
        Some(Halt::Open(_)) => {
            format!("with every input tried, it depends on an undefined value{place}")
        }
        _ => "the two versions share no call and no return".to_owned(),
    }
}

impl Words<'_, '_> {
    pub fn address(&self, address: u64) -> String {
        self.address_with(address, excerpt)
    }

    /// `write` gives the name of the object, whole or cut short.
    fn address_with(&self, address: u64, write: fn(&str) -> String) -> String {
        let (space, offset) = (self.pair.space, self.pair.space.offset(address));
        let base = match space.object(address) {
            _ if address == 0 => return "null".to_owned(),
            Object::Global(index) => {
                self.pair.global(index).map(|global| format!("@{}", global.name))
            }
            Object::Local(index) => {
                self.run.memory.locals.get(index).map(|_| format!("local{index}"))
            }
            Object::MadeUp => {
                let pointers = self
                    .world
                    .inputs
                    .iter()
                    .filter(|input| space.made_up(input.key) == space.base(input.value));
                let found = pointers
                    .enumerate()
                    .find(|(_, input)| space.base(input.value) == space.base(address));
                found.map(|(number, _)| format!("object{}", number + 1))
            }
            Object::None => None,
        };
        match base {
            Some(base) if offset == 0 => write(&base),
            Some(base) => format!("{}{offset:+}", write(&base)),
            None => format!("{address:#x}"),
        }
    }

    /// Bytes of memory of no known type.
    pub fn word(&self, bits: u64) -> String {
        if self.pair.space.object(bits) == Object::None {
            (bits as i64).to_string()
        } else {
            self.address(bits)
        }
    }

    fn leaf(&self, leaf: Leaf, datum: Datum) -> String {
        let kind = match leaf.class {
            Class::Integer if leaf.width == 1 => CellKind::Bool,
            Class::Integer => CellKind::Signed,
            Class::Float => CellKind::Float,
            Class::Pointer => CellKind::Pointer,
            Class::Untyped => return self.word(datum.bits),
        };
        match datum.value() {
            Some(bits) => self.scalar(kind, leaf.width, bits),
            None if datum.is_poison() => "poison".to_owned(),
            None => "undef".to_owned(),
        }
    }

    fn scalar(&self, kind: CellKind, width: u32, bits: u64) -> String {
        match (kind, float_value(bits, width)) {
            (CellKind::Signed, _) => signed(bits, width).to_string(),
            (CellKind::Bool, _) if bits < 2 => (bits == 1).to_string(),
            (CellKind::Unsigned | CellKind::Bool, _) => bits.to_string(),
            (CellKind::Float, Some(value)) if width == 32 => format!("{:?}", value as f32),
            (CellKind::Float, Some(value)) => format!("{value:?}"),
            (CellKind::Pointer, _) => self.address(bits),
            _ => format!("{bits:#x}"),
        }
    }

    /// The `known` bits of a cell, by its source type.
    pub fn cell(&self, cell: &Cell, bits: u64, known: u64) -> String {
        match known == mask(cell.size) {
            true => self.scalar(cell.kind, cell.size, bits),
            false => format!("{:#x} (in the bits {known:#x})", bits & known),
        }
    }

    /// The last value of each scalar instruction of `root` that ran.
    pub fn values(&self, root: &Function) -> Vec<(Span, String)> {
        let value = |id: InstructionId| {
            let datum = *self.run.registers.get(id.index()).filter(|it| it.form != Form::Unset)?;
            let leaf = Leaf::of_scalar(root[id].ty, self.pair.space.pointer_bits)?;
            Some((root[id].span, self.leaf(leaf, datum)))
        };
        root.all_instructions().filter_map(value).collect()
    }

    /// A stop with the values that it has in this run.
    pub fn stop(&self, stop: &Stop<'_>) -> String {
        let (function, instruction) = (&stop.program.function, &stop.program.function[stop.id]);
        let operands = if instruction.call().is_some() {
            instruction.arguments()
        } else {
            &instruction.operands
        };
        let operand = |(index, operand): (usize, &irlens_ir::Operand)| {
            let leaves = stop.values.iter().filter(|value| value.0 as usize == index);
            let leaves: Vec<String> =
                leaves.map(|&(_, leaf, datum)| self.leaf(leaf, datum)).collect();
            match &leaves[..] {
                [only] => format!("{} {only}", function.type_of(operand.value)),
                _ => format!("{{{}}}", leaves.join(", ")),
            }
        };
        let operands = || operands.iter().enumerate().map(operand).collect::<Vec<_>>().join(", ");
        excerpt(&match stop.kind {
            StopKind::Call { target, .. } => {
                format!("call {}({})", self.address(target), operands())
            }
            StopKind::Return if instruction.operands.is_empty() => "ret void".to_owned(),
            StopKind::Return => format!("ret {}", operands()),
            StopKind::Volatile if instruction.opcode == Opcode::Store => {
                let values: Vec<String> = stop
                    .values
                    .iter()
                    .rev()
                    .map(|&(_, leaf, datum)| self.leaf(leaf, datum))
                    .collect();
                format!("store volatile {}", values.join(", "))
            }
            StopKind::Endless => "a loop that never ends".to_owned(),
            _ => quote(function, stop.id),
        })
    }

    /// The name in the source, in place of a mangled one.
    fn name_of(&self, function: &Function) -> String {
        let subprogram = self.pair.before.target.module.node(function.header.debug_attachment());
        let name = subprogram.and_then(|node| node.get(irlens_ir::FieldName::Name).as_str());
        let is_mangled = function
            .name()
            .text()
            .is_some_and(|own| own.starts_with("_Z") || own.starts_with("_R"));
        name.filter(|_| is_mangled).map_or_else(|| function.name().to_string(), str::to_owned)
    }

    fn calls(&self) -> Calls {
        let Calls { mut numbers, mut destinations, mut throws } = Calls::default();
        let mut counts: FxHashMap<u64, u32> = FxHashMap::default();
        for (stop, outcome) in self.run.stops.iter().zip(&self.world.outcomes) {
            let StopKind::Call { target, .. } = stop.kind else { continue };
            let call = *counts.entry(target).and_modify(|count| *count += 1).or_insert(1);
            for datum in outcome.result.iter() {
                if let Some(Term::Input(index)) = self.world.term_of(datum.origin) {
                    numbers.entry(self.world.inputs[index as usize].key).or_insert(call);
                }
            }
            for write in &outcome.writes {
                for &(offset, ..) in &write.stores {
                    let (key, argument) = (mix(write.key, offset), write.argument + 1);
                    numbers.insert(key, call);
                    destinations.insert(key, Destination { argument, offset });
                }
            }
            throws.extend(outcome.throws.map(|_| (target, call)));
        }
        Calls { numbers, destinations, throws }
    }

    /// Which time the run comes to the instruction of `stop`, which is one of its own.
    pub fn time_of(&self, stop: &Stop<'_>) -> u32 {
        let earlier = self.run.stops.iter().take_while(|it| !std::ptr::addr_eq(*it, stop));
        let site = stop.program.site(stop.id);
        earlier.filter(|it| it.program.site(it.id) == site).count() as u32 + 1
    }

    /// The call of `root` that this world makes, and the things that it makes up.
    pub fn counterexample(&self, root: &Function) -> Counterexample {
        let value = |input: &Input| {
            self.leaf(
                input.leaf,
                if input.is_poison { Datum::POISON } else { Datum::known(input.value) },
            )
        };
        let argument = |index: usize| {
            let leaves = self
                .world
                .inputs
                .iter()
                .filter(|input| input.source == Source::Argument(index as u32));
            let leaves: Vec<String> = leaves.map(value).collect();
            if leaves.len() == 1 { leaves.concat() } else { format!("{{{}}}", leaves.join(", ")) }
        };
        let arguments: Vec<String> = (0..root.arguments.len()).map(argument).collect();
        let Calls { numbers, destinations, mut throws } = self.calls();
        let assumption = |input: &Input| {
            let call = numbers.get(&input.key).copied();
            let (act, subject, call) = match input.source {
                Source::Memory(at) => (Act::Holds, at, None),
                Source::Result(callee) => (Act::Returns, callee, call),
                Source::Written(callee) => (Act::Stores, callee, call),
                Source::Throws(callee) if input.value == 1 => {
                    let next = throws.iter().position(|it| it.0 == callee);
                    (Act::Throws, callee, next.map(|at| throws.remove(at).1))
                }
                _ => return None,
            };
            Some(Assumption {
                act,
                subject: self.address_with(subject, str::to_owned),
                destination: destinations.get(&input.key).copied(),
                bits: (act != Act::Throws).then_some(input.leaf.width),
                call,
                value: (act != Act::Throws).then(|| value(input)),
                is_new_object: self.pair.space.made_up(input.key) == input.value
                    && !input.is_poison,
            })
        };
        let assumptions = self.world.inputs.iter().filter_map(assumption).collect();
        Counterexample {
            function: self.name_of(root),
            arguments,
            assumptions,
            values: Default::default(),
        }
    }
}

impl<'a> Runs<'_, 'a> {
    pub(super) fn describe(&self, sighting: Sighting<'_, 'a>) -> Mismatch {
        let Sighting { fault, instance, cell, held, truth, .. } = sighting;
        let [old_words, words] =
            [self.before, self.after].map(|run| Words { pair: self.pair, world: self.world, run });
        let (function, old_function) =
            (&*self.pair.after.subject.function, &*sighting.old_program.function);
        let place = match sighting.stop {
            Some(stop) => words.stop(&self.after.stops[stop]),
            None => quote(&sighting.place.0.function, sighting.place.1),
        };
        let shown = held.map(|held| held.shown).unwrap_or_default();
        let known = if shown.known == 0 { truth.known } else { shown.known & truth.known };
        let (name, value) = (
            excerpt(&format!("{}{}", instance.name, cell.path)),
            old_words.cell(cell, truth.bits, known),
        );
        let record = held.and_then(|held| function[held.record].record());
        let old_record = truth.record.and_then(|id| old_function[id].record());
        let (code, cause) =
            classify(fault, shown.state, function, record, old_function, old_record);
        let what = match fault {
            Fault::Lost => {
                let is_own = Rc::ptr_eq(sighting.old_program, &self.pair.before.subject);
                let remedy = old_record
                    .filter(|_| is_own && record.is_none_or(|record| function.is_kill(record)))
                    .and_then(|old| remedy(old_function, old, function));
                Shown::OptimizedOut(remedy)
            }
            Fault::Garbage => Shown::NeverWritten,
            Fault::Unreadable => Shown::Unreadable { address: shown.bits },
            _ => Shown::Value(words.cell(cell, shown.bits, known)),
        };
        let value = (fault != Fault::Unreadable || known != 0).then_some(value);
        let span_here = || self.pair.after.span_of(sighting.place.0, sighting.place.1);
        let span = held.map(|held| function[held.record].span).filter(|span| *span != Span::NONE);
        let time = match sighting.stop {
            Some(stop) => Some(words.time_of(&self.after.stops[stop])),
            None => self.passes_once(sighting.place).then_some(1),
        };
        let visit = Visit { span: span_here(), time };
        let difference = Difference::Variable { at: place, name, shown: what, truth: value };
        let finding = Finding {
            code,
            evidence: Evidence { counterexample: Counterexample::default(), difference, visit },
            variable: Some(instance.name.to_string()),
            span: span.or_else(span_here).unwrap_or(function.name_span),
            before_span: self.source_of(&sighting),
            truth_span: truth
                .record
                .and_then(|id| self.pair.before.span_of(sighting.old_program, id)),
            cause,
        };
        Mismatch {
            key: key_of(instance.key, code),
            is_at_stop: sighting.stop.is_some(),
            finding,
            truth: self.unless_local(truth.bits).map(|bits| bits & known),
        }
    }

    fn passes_once(&self, (program, place): (&Rc<Program<'a>>, InstructionId)) -> bool {
        let log = &self.after.log;
        let is_there = |event: &&Event| {
            matches!(**event, Event::Step { frame, id }
                if id == place && Rc::ptr_eq(&log.frames[frame as usize].program, program))
        };
        log.events.iter().filter(is_there).nth(1).is_none()
    }

    /// The first version's record that the guilty one came from, or else the one that is true.
    fn source_of(&self, sighting: &Sighting<'_, 'a>) -> Option<Span> {
        let (old, new) = (sighting.old_program, &self.pair.after.subject);
        let (old_variables, new_variables) = (old.variables(), new.variables());
        let truth = sighting.truth.record?;
        let instance = &old_variables.instances[old_variables.described(truth)?.instance as usize];
        let site = sighting
            .held
            .filter(|_| sighting.fault != Fault::Lost)
            .map(|held| new_variables.scopes.site(held.record));
        let is_twin = |id: &InstructionId| {
            site.is_some_and(|site| old_variables.scopes.site(*id).position == site.position)
        };
        let source = std::iter::once(truth).chain(instance.records.iter().copied()).find(is_twin);
        self.pair.before.span_of(old, source.unwrap_or(truth))
    }
}

/// The code of a fault, and a cause that is the same wherever one mistake of a pass shows.
fn classify(
    fault: Fault,
    state: State,
    function: &Function,
    record: Option<&Record>,
    old_function: &Function,
    old_record: Option<&Record>,
) -> (Code, Cause) {
    let operand = |function: &Function, record: Option<&Record>| match record
        .and_then(|record| record.locations.first())
    {
        _ if record.is_some_and(|record| !record.assigns()) => Described::Address,
        Some(operand) => match operand.value {
            Value::Instruction(id) => Described::Instruction(function[id].opcode),
            Value::Argument(_) => Described::Argument,
            _ => Described::Constant,
        },
        None => Described::Nothing,
    };
    // These read their operands with a sign or at full width, which IR need not have done.
    const TOUCHY: [u64; 11] = [
        dwarf::OP_SHRA,
        dwarf::OP_DIV,
        dwarf::OP_MOD,
        dwarf::OP_LT,
        dwarf::OP_LE,
        dwarf::OP_GT,
        dwarf::OP_GE,
        dwarf::OP_EQ,
        dwarf::OP_NE,
        dwarf::OP_SHR,
        dwarf::OP_NOT,
    ];
    let count = |record: Option<&Record>, code| {
        record.map_or(0, |record| {
            record.expression.operations().filter(|operation| operation.code == code).count()
        })
    };
    let mut codes = TOUCHY.into_iter().chain([dwarf::OP_LLVM_CONVERT, dwarf::OP_DEREF]);
    let added = codes.find(|&code| count(record, code) > count(old_record, code));
    let is_constant = record.is_some_and(|record| {
        record.expression.without_fragment().is_empty()
            && record.locations.iter().all(|operand| function.as_constant(operand.value).is_some())
    });
    let (wrong, order) = (Code::DbgWrongValue, Code::DbgOrder);
    match (fault, added) {
        (Fault::Lost, _) if record.is_some_and(|record| function.is_kill(record)) => {
            (Code::DbgLost, Cause::Killed(operand(old_function, old_record)))
        }
        (Fault::Lost, _) if record.is_some() => (Code::DbgLost, Cause::LocationsDisagree),
        (Fault::Lost, _) => (Code::DbgLost, Cause::DroppedRecord),
        (Fault::Unreadable, _) => (wrong, Cause::UnreadableLocation),
        (Fault::Garbage, _) => (wrong, Cause::MemoryNeverWritten),
        (Fault::Stale, _) if state == State::InMemory => (wrong, Cause::StaleMemory),
        _ if state == State::InMemory => (wrong, Cause::WrongMemory),
        (_, Some(operation)) => (wrong, Cause::Expression(operation)),
        (Fault::Stale, _) => (order, Cause::StaleAssignment),
        (Fault::Early, _) => (order, Cause::EarlyAssignment),
        _ if is_constant
            && old_record.is_some_and(|old| {
                old.locations
                    .iter()
                    .all(|operand| old_function.as_constant(operand.value).is_some())
            }) =>
        {
            (order, Cause::AssignmentFromAnotherPath)
        }
        _ => (
            wrong,
            Cause::Replaced {
                before: operand(old_function, old_record),
                after: operand(function, record),
            },
        ),
    }
}

/// How a lost record could have been kept, if what it needs is still in `function`.
fn remedy(old_function: &Function, old: &Record, function: &Function) -> Option<Remedy> {
    let [location] = old.locations[..] else { return None };
    let survives = |value: Value| match value {
        Value::Instruction(id) => {
            let (name, opcode) = (
                old_function[id].name.as_ref().filter(|name| name.text().is_some()),
                old_function[id].opcode,
            );
            let is_it = |new: InstructionId| {
                let operands = |function: &Function, id: InstructionId| {
                    function[id]
                        .values()
                        .map(|value| function.display(value).to_string())
                        .collect::<Vec<_>>()
                };
                function[new].name.as_ref() == name
                    && function[new].opcode == opcode
                    && operands(function, new) == operands(old_function, id)
            };
            name.is_some() && function.all_instructions().any(is_it)
        }
        _ => true,
    };
    if !old.assigns() {
        return None;
    }
    if survives(location.value) {
        return Some(Remedy::Value(excerpt(&old_function.display(location.value).to_string())));
    }
    let id = location.value.instruction()?;
    let opcode = old_function[id].opcode;
    let is_integer = |value: Value| {
        !old_function.type_of(value).is_float()
            && old_function.type_of(value).scalar() == old_function.type_of(value)
    };
    let is_expressible = (opcode.is_binary_operator()
        || opcode.is_cast()
        || matches!(opcode, Opcode::ICmp | Opcode::GetElementPtr))
        && !matches!(opcode, Opcode::UDiv | Opcode::URem)
        && is_integer(id.into());
    (is_expressible && old_function[id].values().all(|value| is_integer(value) && survives(value)))
        .then(|| Remedy::ExpressionFor(quote(old_function, id)))
}
