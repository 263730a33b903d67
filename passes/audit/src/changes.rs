//! Which instructions and records the change touched. A function is tested once all of them have run.
//!
//! An entry's *outline* is what it does, its constants and its source position. Its *identity* adds
//! how many with that outline came before. It is unchanged if the other version has an entry with its
//! identity and with operands, a block and a forerunner of the same identities.

use cranelift_entity::EntityRef;
use irlens_debuginfo::{hash, mix};
use irlens_ir::{AttributeSlot, Detail, Function, InstructionId, Keyword as K, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lines::Lines;
use crate::pair::Pair;
use crate::program::Program;

/// By version.
pub struct Changes {
    /// In text order, without those that can never run.
    pub touched: [Vec<InstructionId>; 2],
    /// By entry: it computes in a way that no entry of the other version does. Empty if none is.
    pub suspects: [Vec<bool>; 2],
    pub lines: Lines,
}

struct Signatures {
    outlines: Vec<u64>,
    wholes: Vec<u64>,
}

impl Changes {
    pub fn of(pair: &Pair<'_>, lines: Lines) -> Changes {
        let programs = [&*pair.before.subject, &*pair.after.subject];
        let signatures = programs.map(Signatures::of);
        let touched = [0, 1].map(|side| {
            let others: FxHashSet<u64> = signatures[1 - side].wholes.iter().copied().collect();
            let is_new =
                |id: &InstructionId| !others.contains(&signatures[side].wholes[id.index()]);
            runnable(programs[side]).filter(is_new).collect::<Vec<InstructionId>>()
        });
        let suspects = [0, 1].map(|side| {
            let function = &*programs[side].function;
            let mut surplus: FxHashMap<u64, i32> = FxHashMap::default();
            for (outlines, weight) in
                [(&signatures[side].outlines, 1), (&signatures[1 - side].outlines, -1)]
            {
                outlines.iter().for_each(|&outline| *surplus.entry(outline).or_default() += weight);
            }
            let mut suspects = Vec::new();
            for &id in &touched[side] {
                let opcode = function[id].opcode;
                let computes = opcode.is_binary_operator()
                    || opcode.is_cast()
                    || matches!(opcode, Opcode::ICmp | Opcode::GetElementPtr | Opcode::Call);
                if computes && surplus[&signatures[side].outlines[id.index()]] > 0 {
                    suspects.resize(function.instruction_capacity(), false);
                    suspects[id.index()] = true;
                }
            }
            suspects
        });
        Changes { touched, suspects, lines }
    }
}

/// The entries from which a run can come to a stop: not those that only lead to `unreachable`, or
/// that a constant condition passes by.
fn runnable<'p>(program: &'p Program<'_>) -> impl Iterator<Item = InstructionId> + 'p {
    let function = &*program.function;
    let ends = |id: InstructionId| {
        let says = |attributes: &irlens_ir::Attributes| {
            attributes.function_has(program.target.module, K::Noreturn)
        };
        let callee = function.callee(id).and_then(|name| program.target.module.global(name));
        function[id].call().is_some_and(|call| says(&call.attributes))
            || callee.is_some_and(|it| says(&it.attributes))
    };
    let (mut is_reached, mut pending) =
        (vec![false; function.block_capacity()], vec![function.entry()]);
    let mut live = vec![false; function.instruction_capacity()];
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut is_reached[block.index()], true) {
            continue;
        }
        let end = function
            .instructions(block)
            .find(|&id| function[id].opcode == Opcode::Call && ends(id));
        let Some(mut last) = end.or(function.terminator(block)) else { continue };
        let terminator = &function[last];
        let constant = terminator
            .operands
            .first()
            .and_then(|it| function.as_constant(it.value)?.as_unsigned());
        match (terminator.opcode, constant) {
            (Opcode::Br, Some(condition)) => {
                pending.extend(terminator.targets().nth(1 - condition as usize % 2))
            }
            (Opcode::Invoke, _) if ends(last) => pending.extend(terminator.targets().nth(1)),
            (Opcode::Unreachable, _) => {
                let mut calls = function
                    .entries_reversed(block)
                    .filter(|&id| function[id].opcode == Opcode::Call);
                let Some(call) = calls.next() else { continue };
                last = call;
            }
            _ => pending.extend(terminator.targets()),
        }
        function
            .entries_reversed(block)
            .skip_while(|&id| id != last)
            .for_each(|id| live[id.index()] = true);
    }
    function.all_entries().filter(move |id| live[id.index()])
}

impl Signatures {
    fn of(program: &Program<'_>) -> Signatures {
        let (function, variables) = (&*program.function, program.variables());
        let mut outlines = vec![0; function.instruction_capacity()];
        let (mut identities, mut wholes) = (outlines.clone(), outlines.clone());
        let mut counts: FxHashMap<u64, u64> = FxHashMap::default();
        for id in function.all_entries() {
            let variable =
                variables.described(id).map(|it| variables.instances[it.instance as usize].key);
            let outline =
                mix(outline(function, id), hash((variables.scopes.site(id).position, variable)));
            let count = counts.entry(outline).and_modify(|count| *count += 1).or_default();
            (outlines[id.index()], identities[id.index()]) = (outline, mix(outline, *count));
        }
        let identity = |value: Value| match value {
            Value::Instruction(id) => identities[id.index()],
            Value::Block(block) => {
                function.terminator(block).map_or(0, |id| identities[id.index()])
            }
            Value::Argument(index) => index.into(),
            Value::Constant(_) => 0,
        };
        for block in function.blocks() {
            let mut forerunner = 0;
            for id in function.entries(block) {
                let entry = &function[id];
                let described =
                    entry.record().into_iter().flat_map(|it| it.operands().map(|it| it.value));
                let has_effects = matches!(entry.detail, Detail::Memory(_) | Detail::Call(_));
                let place = mix(
                    identity(Value::Block(block)),
                    if has_effects || entry.is_record() { forerunner } else { 0 },
                );
                let operands = entry.values().chain(described).map(identity);
                wholes[id.index()] = operands.fold(mix(identities[id.index()], place), mix);
                if has_effects && entry.opcode != Opcode::Alloca {
                    forerunner = identities[id.index()];
                }
            }
        }
        Signatures { outlines, wholes }
    }
}

fn outline(function: &Function, id: InstructionId) -> u64 {
    let entry = &function[id];
    let detail = match &entry.detail {
        Detail::Predicate(predicate) => hash(predicate),
        Detail::Memory(memory) => hash(memory),
        Detail::Element(ty) => hash(ty),
        Detail::Indices(indices) => hash(indices),
        Detail::Call(call) => {
            let own = call.attributes.0.iter().filter(|it| it.slot != AttributeSlot::Function);
            own.map(|it| hash((it.slot, &it.key, &it.value))).fold(0, u64::wrapping_add)
        }
        Detail::Record(record) => hash((record.kind as u8, &record.expression)),
        _ => 0,
    };
    let described = entry.record().into_iter().flat_map(|it| it.operands().map(|it| it.value));
    let constants = entry.values().chain(described).map(|value| {
        function.as_constant(value).filter(|it| it.ty != irlens_ir::Type::Metadata).map_or(0, hash)
    });
    let attachments = entry.attachments.iter().map(|attachment| hash(&attachment.name));
    constants.chain(attachments).fold(hash((entry.opcode, entry.flags, entry.ty, detail)), mix)
}
