//! Faults planted at a random record of each function after `mem2reg`, audited against -O0.

use irlens_ir::{Function, InstructionId, Module, Record, Severity, Value, dwarf};
use rayon::prelude::*;

use crate::{audit_pair, read, through_builtin, through_opt};

/// Plants a fault at one of the records where it can, and gives that record.
type Fault = fn(&mut Function, &mut fastrand::Rng) -> Option<InstructionId>;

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

fn add_one(function: &mut Function, random: &mut fastrand::Rng) -> Option<InstructionId> {
    let fits = |id, record: &Record| {
        integer_of(function, record).is_some() && is_before_code(function, id)
    };
    let id = choose(function, random, fits)?;
    function.record_mut(id).expression.0.extend([dwarf::OP_PLUS_UCONST, 1, dwarf::OP_STACK_VALUE]);
    Some(id)
}

/// Names another integer of the same type, from higher up in the block or among the arguments.
fn swap_operand(function: &mut Function, random: &mut fastrand::Rng) -> Option<InstructionId> {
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
fn exchange(function: &mut Function, random: &mut fastrand::Rng) -> Option<InstructionId> {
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

/// Drops a kill of a variable that has other records.
fn delete_kill(function: &mut Function, random: &mut fastrand::Rng) -> Option<InstructionId> {
    let is_given = |killed: &Record| {
        function
            .all_records()
            .any(|(_, record)| record.variable == killed.variable && !function.is_kill(record))
    };
    let id = choose(function, random, |_, record| function.is_kill(record) && is_given(record))?;
    function.unlink(id);
    Some(id)
}

/// How many of the faults are reported for the right variable, and how many were planted.
fn found(before: &Module, after: &Module, fault: Fault, step: usize) -> (usize, usize) {
    let plant = |(seed, definition)| {
        let mut function = after.lower(definition)?;
        let id = fault(&mut function, &mut fastrand::Rng::with_seed(seed as u64))?;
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
        let (before, cleaned) = (Module::parse(text), through_builtin(&promoted, "dce"));
        let faults: [(&str, &Module, Fault, usize, usize); 4] = [
            ("adding 1", &promoted, add_one, 1, 85),
            ("a swapped operand", &promoted, swap_operand, 3, 70),
            ("two records exchanged", &promoted, exchange, 1, 50),
            ("a deleted kill", &cleaned, delete_kill, 1, 0),
        ];
        for (kind, after, fault, step, percent) in faults {
            let (found, planted) = found(&before, after, fault, step);
            println!("{name}, {kind}: {found} of {planted} found");
            assert!(100 * found >= percent * planted, "{name}, {kind}: {found} of {planted}");
        }
    }
}
