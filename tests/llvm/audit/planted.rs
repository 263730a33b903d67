//! Faults planted at a random record of each function after `mem2reg`, audited against -O0.

use irlens_debuginfo::{Availability, CellCache, VariableId, Variables};
use irlens_ir::{Function, InstructionId, Module, Opcode, Record, Severity, Value, dwarf};
use rayon::prelude::*;

use crate::{audit_pair, read, through_opt};

/// Plants a fault at one of the records where it can, and gives that record.
type Fault = fn(&Module, &mut Function, &mut fastrand::Rng) -> Option<InstructionId>;

fn choose(
    function: &Function,
    random: &mut fastrand::Rng,
    fits: impl Fn(InstructionId, &Record) -> bool,
) -> Option<InstructionId> {
    let records =
        function.all_records().filter(|&(id, record)| record.assigns() && fits(id, record));
    random.choice(records.map(|found| found.0).collect::<Vec<_>>())
}

fn integer_of(function: &Function, record: &Record) -> Option<Value> {
    let [location] = record.locations[..] else { return None };
    let is_plain = record.expression.0.is_empty() && !function.is_kill(record);
    Some(location.value).filter(|&value| is_plain && function.type_of(value).is_int())
}

fn is_before_code(function: &Function, id: InstructionId) -> bool {
    function.next_entry(id).is_some_and(|next| !function[next].is_record())
}

fn add_one(
    _: &Module,
    function: &mut Function,
    random: &mut fastrand::Rng,
) -> Option<InstructionId> {
    let fits = |id, record: &Record| {
        integer_of(function, record).is_some() && is_before_code(function, id)
    };
    let id = choose(function, random, fits)?;
    function.record_mut(id).expression.0.extend([dwarf::OP_PLUS_UCONST, 1, dwarf::OP_STACK_VALUE]);
    Some(id)
}

/// Names another integer of the same type, from higher up in the block or among the arguments.
fn swap_operand(
    _: &Module,
    function: &mut Function,
    random: &mut fastrand::Rng,
) -> Option<InstructionId> {
    let other = |id: InstructionId, record: &Record| {
        let own = integer_of(function, record)?;
        let above =
            std::iter::successors(function.previous_entry(id), |&id| function.previous_entry(id));
        let mut values =
            above.map(Value::from).chain((0..function.arguments.len() as u32).map(Value::Argument));
        values.find(|&value| value != own && function.type_of(value) == function.type_of(own))
    };
    let id = choose(function, random, |id, record| {
        is_before_code(function, id) && other(id, record).is_some()
    })?;
    let value = other(id, function[id].record()?)?;
    function.record_mut(id).locations[0].set(value);
    Some(id)
}

/// Moves a record below the next one of its variable in the block, and that one up as far as its
/// operand lets it go.
fn exchange(
    _: &Module,
    function: &mut Function,
    random: &mut fastrand::Rng,
) -> Option<InstructionId> {
    let later = |id: InstructionId, record: &Record| {
        let mut below =
            std::iter::successors(function.next_entry(id), |&id| function.next_entry(id));
        let next = below.find(|&next| {
            function[next].record().is_some_and(|next| next.variable == record.variable)
        })?;
        let operand = |record: &Record| record.locations.first().map(|operand| operand.value);
        (operand(function[next].record()?) != operand(record) && !function.is_kill(record))
            .then_some(next)
    };
    let id = choose(function, random, |id, record| later(id, record).is_some())?;
    let next = later(id, function[id].record()?)?;
    function.insert_after(id, next);
    Some(id)
}

/// What is left when a pass deletes a value and then the kill that ended its variable: no record
/// at all, so that the variable's earlier value goes on.
fn delete_kill(
    module: &Module,
    function: &mut Function,
    random: &mut fastrand::Rng,
) -> Option<InstructionId> {
    let fits = |id: InstructionId, record: &Record| {
        let mut earlier = function.all_records().take_while(|found| found.0 != id);
        let is_assignment =
            record.locations.first().and_then(|operand| operand.value.instruction());
        is_assignment.is_some_and(|value| function[value].opcode != Opcode::Phi)
            && is_before_code(function, id)
            && earlier.any(|(_, other)| other.variable == record.variable)
    };
    let id = choose(function, random, fits)?;
    let (next, variable) = (function.next_entry(id)?, VariableId::of(module, &function[id])?);
    function.unlink(id);
    // Where no earlier location reaches, the variable ends without a kill.
    let variables = Variables::new(module, function, &CellCache::default());
    let availability = Availability::new(function, &variables);
    let instance = variables.instances.iter().find(|instance| instance.id == variable)?;
    instance.pieces.clone().any(|piece| availability.has(piece as u32, next)).then_some(id)
}

/// How many of the faults are reported for the right variable, and how many were planted.
fn found(before: &Module, after: &Module, fault: Fault, step: usize) -> (usize, usize) {
    let plant = |(seed, definition)| {
        let mut function = after.lower(definition)?;
        let id = fault(after, &mut function, &mut fastrand::Rng::with_seed(seed as u64))?;
        let name = after.variable(&function[id].record()?.variable)?.name;
        let audit = audit_pair((before, &before.function(function.name())?), (after, &function));
        let mut warnings =
            audit.findings.iter().filter(|found| found.code.severity() == Severity::Warning);
        Some(warnings.any(|found| found.variable.as_deref() == Some(name)))
    };
    let functions: Vec<_> = after.functions().enumerate().step_by(step).collect();
    let results: Vec<bool> = functions.into_par_iter().filter_map(plant).collect();
    (results.iter().filter(|&&is_found| is_found).count(), results.len())
}

#[test]
fn most_planted_faults_are_found() {
    for name in ["sqlite.O0", "lua.O0"] {
        let text = read(name);
        let promoted = through_opt(&text, "mem2reg");
        let before = Module::parse(text);
        let faults: [(&str, Fault, usize, usize); 4] = [
            ("adding 1", add_one, 1, 85),
            ("a swapped operand", swap_operand, 3, 70),
            ("two records exchanged", exchange, 1, 50),
            // Between stops a value may lag, so this shows only if it lasts until one.
            ("a deleted kill", delete_kill, 1, 10),
        ];
        for (kind, fault, step, percent) in faults {
            let (found, planted) = found(&before, &promoted, fault, step);
            println!("{name}, {kind}: {found} of {planted} found");
            assert!(100 * found >= percent * planted, "{name}, {kind}: {found} of {planted}");
        }
    }
}
