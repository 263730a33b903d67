//! Faults planted at a random place in each function after `mem2reg`, audited against -O0.
//! A sample of the functions gets them, or with `IRLENS_THOROUGH` all.

use std::collections::HashSet;

use irlens_audit::{Options, Side, Verdict, audit};
use irlens_debuginfo::{Availability, CellCache, VariableId, Variables};
use irlens_ir::{
    Constant, Detail, Function, InstructionId, Keyword as K, Module, Opcode, Record, Severity,
    Value, dwarf,
};
use rayon::prelude::*;

use crate::{is_thorough, read, through_opt};

/// Plants a fault at one of the entries where it can, and gives that entry.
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

/// One of the instructions that fit, leaving out those whose result nothing uses.
fn choose_code(
    function: &Function,
    random: &mut fastrand::Rng,
    fits: impl Fn(InstructionId) -> bool,
) -> Option<InstructionId> {
    let used: HashSet<Value> =
        function.all_instructions().flat_map(|id| function[id].values()).collect();
    let is_live =
        |id: InstructionId| function[id].ty == irlens_ir::Type::Void || used.contains(&id.into());
    random.choice(
        function.all_instructions().filter(|&id| is_live(id) && fits(id)).collect::<Vec<_>>(),
    )
}

/// Flips the lowest bit of a constant that is computed with, compared, stored or returned.
fn change_constant(
    _: &Module,
    function: &mut Function,
    random: &mut fastrand::Rng,
) -> Option<InstructionId> {
    let constant = |id: InstructionId| {
        let index = match function[id].opcode {
            Opcode::Store | Opcode::Ret => 0,
            opcode if opcode == Opcode::ICmp || opcode.is_binary_operator() => 1,
            _ => return None,
        };
        let constant = function.as_constant(function[id].operands.get(index)?.value)?;

        Some((index, Constant::int(constant.ty.int_bits()?, constant.as_signed()? ^ 1)))
    };
    let id = choose_code(function, random, |id| constant(id).is_some())?;
    let (index, changed) = constant(id)?;
    let value = function.constant(changed);
    function.set_operand(id, index, value);
    Some(id)
}

/// Inverts an equality, or moves the edge of an inequality by one.
fn change_predicate(
    _: &Module,
    function: &mut Function,
    random: &mut fastrand::Rng,
) -> Option<InstructionId> {
    let pairs =
        [[K::Eq, K::Ne], [K::Slt, K::Sle], [K::Sgt, K::Sge], [K::Ult, K::Ule], [K::Ugt, K::Uge]];
    let id = choose_code(function, random, |id| function[id].opcode == Opcode::ICmp)?;
    let Detail::Predicate(predicate) = &mut function.rebuild(id).detail else { return None };
    let pair = pairs.into_iter().find(|pair| pair.contains(predicate))?;
    *predicate = pair[usize::from(pair[0] == *predicate)];
    Some(id)
}

/// Adds `nuw` or `exact`. Left out is what cannot wrap: a neutral operand, a counter that goes up
/// from a constant, and arithmetic on a zero-extended value.
fn add_flag(
    _: &Module,
    function: &mut Function,
    random: &mut fastrand::Rng,
) -> Option<InstructionId> {
    let flag = |id: InstructionId| {
        let is_extended = |value: Value| {
            value.instruction().is_some_and(|id| function[id].opcode == Opcode::ZExt)
        };
        let flag = match function[id].opcode {
            Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl
                if !function[id].values().any(is_extended) =>
            {
                K::Nuw
            }
            Opcode::LShr | Opcode::AShr | Opcode::SDiv | Opcode::UDiv => K::Exact,
            _ => return None,
        };
        let number = |value: Value| function.as_constant(value).and_then(Constant::as_signed);
        let (opcode, right) = (function[id].opcode, number(function[id].operand(1)));
        let is_neutral =
            right == Some(matches!(opcode, Opcode::Mul | Opcode::SDiv | Opcode::UDiv).into());
        let counts_up = opcode == Opcode::Add
            && right > Some(0)
            && function[id].operand(0).instruction().is_some_and(|phi| {
                function[phi].opcode == Opcode::Phi
                    && function[phi]
                        .incoming()
                        .all(|(value, _)| value == id.into() || number(value) >= Some(0))
            });
        (!function[id].flags.has(flag) && !is_neutral && !counts_up).then_some(flag)
    };
    let id = choose_code(function, random, |id| flag(id).is_some())?;
    let flags = function[id].flags.with(flag(id)?);
    function.rebuild(id).flags = flags;
    Some(id)
}

fn delete_store(
    _: &Module,
    function: &mut Function,
    random: &mut fastrand::Rng,
) -> Option<InstructionId> {
    let id = choose_code(function, random, |id| function[id].opcode == Opcode::Store)?;
    function.unlink(id);
    Some(id)
}

/// Whether the prover shows that the fault is none, as with `nuw` under a guard.
fn changes_nothing(module: &Module, sound: &Function, faulty: &Function) -> bool {
    let [before, after] = [sound, faulty].map(|function| Side { module, function });
    let options = Options { conflicts: 5_000, ..Options::default() };
    audit(before, after, &options).verdict == Verdict::Proved
}

/// For each fault that was planted: whether there is a warning, and whether the function is checked.
fn plant(before: &Module, after: &Module, fault: Fault, step: usize) -> Vec<(bool, bool)> {
    let one = |(seed, definition)| {
        let mut function = after.lower(definition)?;
        let id = fault(after, &mut function, &mut fastrand::Rng::with_seed(seed as u64))?;
        let audit = {
            let old = before.function(function.name())?;
            let [before, after] = [(before, &old), (after, &function)]
                .map(|(module, function)| Side { module, function });
            // As for any function pass, every argument is fair.
            audit(before, after, &Options::default())
        };
        let warns = audit.findings.iter().any(|found| found.code.severity() == Severity::Warning);
        if !warns && audit.verdict.is_checked() {
            if changes_nothing(after, &after.lower(definition)?, &function) {
                return None;
            }
            let text = function.source.as_str().get(function[id].span.range());
            println!("  missed in @{}: {}", function.name(), text.unwrap_or_default());
        }
        Some((warns, audit.verdict.is_checked()))
    };
    let functions: Vec<_> = after.functions().enumerate().step_by(step).collect();
    functions.into_par_iter().filter_map(one).collect()
}

#[test]
fn few_planted_faults_pass_as_checked() {
    // With the least share that must be found, and the greatest that may pass as checked.
    let faults: [(&str, Fault, usize, usize); 8] = [
        ("a value off by one", add_one, 90, 5),
        ("a swapped operand", swap_operand, 85, 8),
        ("two records exchanged", exchange, 80, 10),
        ("a deleted kill", delete_kill, 85, 10),
        ("a changed constant", change_constant, 90, 5),
        ("a changed predicate", change_predicate, 90, 6),
        ("a new flag", add_flag, 60, 30),
        ("a deleted store", delete_store, 90, 5),
    ];
    let mut results = faults.map(|_| Vec::new());
    for (name, step) in [("lua.O0", 5), ("sqlite.O0", 24)] {
        let text = read(name);
        let promoted = through_opt(&text, "mem2reg");
        let before = Module::parse(text);
        for ((_, fault, ..), results) in faults.iter().zip(&mut results) {
            results.extend(plant(&before, &promoted, *fault, if is_thorough() { 1 } else { step }));
        }
    }
    let holds = |kind: &str, results: &[(bool, bool)], least: usize, most: usize| {
        let found = results.iter().filter(|it| it.0).count();
        let passed = results.iter().filter(|&&it| it == (false, true)).count();
        println!("{kind}: of {}, {found} found and {passed} passed as checked", results.len());
        found > 0 && 100 * found >= least * results.len() && 100 * passed <= most * results.len()
    };
    let mut failed = Vec::new();
    for ((kind, _, least, most), results) in faults.into_iter().zip(&results) {
        failed.extend((!holds(kind, results, least, most)).then_some(kind));
    }
    failed.extend((!holds("all", &results.concat(), 90, 5)).then_some("all"));
    assert_eq!(failed, [""; 0]);
}
