//! A proof block by block, for any function whose control flow is unchanged.
//!
//! Where paths join, the phis and the memory are unknown, and the same in both versions. Each edge
//! into a join must keep that so. Every other value is a term over the latest values of those
//! unknowns, which in SSA form is right wherever its definition dominates.

use cranelift_entity::EntityRef;
use irlens_analysis::Dominators;
use irlens_ir::{BlockId, ConstantKind, Function, InstructionId, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoder::{Attempt, COUNT_BITS, Encoder, Failure, Memory, Moment, Shared, State};
use super::goals::Both;
use super::operations::ODD_INSTRUCTION;
use crate::meaning::bits::Bits;
use crate::pair::Pair;
use crate::program::{Program, Which};
use crate::solver::{Id, Term};

/// What holds in so many dominators of a block may be used in it.
const DOMINATORS_USED: usize = 4;
const OTHER_EVENTS: Failure =
    Failure::Unsupported("a call or a store that has changed, in a function with loops");

/// Whether the blocks, in the order of the text, have the same successors.
pub fn applies(pair: &Pair<'_>) -> bool {
    let [old, new] = [&pair.before.subject, &pair.after.subject].map(|program| {
        let places: FxHashMap<BlockId, usize> = program.function.blocks().zip(0..).collect();
        let successors = |block: BlockId| {
            let mut all: Vec<usize> =
                program.variables().cfg.successors(block).iter().map(|it| places[it]).collect();
            all.sort_unstable();
            all
        };
        program.function.blocks().map(successors).collect::<Vec<_>>()
    });
    old == new
}

/// Each phi of the second version with its counterpart: by place if they are as many, else by name.
fn paired_phis(
    functions: [&Function; 2],
    blocks: [BlockId; 2],
) -> Attempt<Vec<[InstructionId; 2]>> {
    let [old, new]: [Vec<InstructionId>; 2] =
        [0, 1].map(|side| functions[side].phis(blocks[side]).collect());
    let pair = |(place, &id): (usize, &InstructionId)| {
        let named = || old.iter().find(|&&it| functions[0][it].name == functions[1][id].name);
        let found = if old.len() == new.len() { old.get(place) } else { named() };
        let found = found.filter(|&&it| functions[0][it].ty == functions[1][id].ty);
        Ok([*found.ok_or(Failure::Unsupported("a new phi, in a function with loops"))?, id])
    };
    new.iter().enumerate().map(pair).collect()
}

/// How many uses of phis that may be `undef` go into the function's effects, branches and phis.
fn uses_of_undef(program: &Program<'_>) -> u64 {
    let (function, mut uses) = (&*program.function, 0u64);
    let mut weights = vec![0u64; function.instruction_capacity()];
    // The second round sees what comes over back edges.
    for _ in 0..2 {
        uses = 0;
        for id in program
            .variables()
            .cfg
            .reverse_postorder()
            .iter()
            .flat_map(|&it| function.instructions(it))
        {
            let opcode = function[id].opcode;
            let weight = |value: Value| match value {
                Value::Instruction(id) => weights[id.index()],
                _ => (opcode == Opcode::Phi
                    && function
                        .as_constant(value)
                        .is_some_and(|it| it.kind == ConstantKind::Undef))
                .into(),
            };
            let sum = function[id].values().map(weight).fold(0, u64::saturating_add);
            let ends = matches!(opcode, Opcode::Phi | Opcode::Freeze | Opcode::Call)
                || opcode.is_terminator()
                || function[id].memory().is_some();
            uses = uses.saturating_add(if ends { sum } else { 0 });
            weights[id.index()] = match opcode {
                Opcode::Phi | Opcode::Call => sum.min(1),
                _ if ends => 0,
                _ => sum,
            };
        }
    }
    uses
}

pub fn prove<'s>(shared: &Shared<'s, '_>) -> Attempt<()> {
    // A phi is one value here, while each use of `undef` may differ.
    if uses_of_undef(&shared.pair.after.subject) > uses_of_undef(&shared.pair.before.subject) {
        return Err(Failure::Unsupported("more uses of a phi that may be `undef`"));
    }
    let mut sides = [Encoder::new(shared, Which::Before)?, Encoder::new(shared, Which::After)?];
    let (store, programs) = (shared.store, [sides[0].program, sides[1].program]);
    let (functions, cfg) = (programs.map(|it| &*it.function), &programs[0].variables().cfg);
    let counterparts: FxHashMap<BlockId, BlockId> =
        functions[0].blocks().zip(functions[1].blocks()).collect();
    let (dominators, private) = (Dominators::new(functions[0], cfg), FxHashSet::default());
    let is_join = |block: BlockId| cfg.predecessors(block).len() > 1;
    let mut inherited: FxHashMap<BlockId, [State<'s>; 2]> = FxHashMap::default();
    // By block, what is false once a run has passed it. And the reverse.
    let mut ruled_out: Vec<Vec<Term<'s>>> = vec![Vec::new(); functions[0].block_capacity()];
    let mut ruled_out_in: FxHashMap<Id, Vec<BlockId>> = FxHashMap::default();
    let mut events = 0;
    for &block in cfg.reverse_postorder() {
        let blocks = [block, counterparts[&block]];
        let (count, states) = (store.constant(COUNT_BITS, events), inherited.remove(&block));
        for (index, side) in sides.iter_mut().enumerate() {
            if let Some(states) = &states {
                side.state = State { count, ..states[index].clone() };
            } else if is_join(block) {
                let memory = smallvec::smallvec![shared.memory(Memory::Given(count))];
                side.state = State {
                    guard: store.truth(true),
                    count,
                    epoch: count,
                    memory,
                    held: Default::default(),
                    start: events as usize,
                };
            }
        }
        if is_join(block) {
            for phi in functions[0].phis(block) {
                sides[0].values[phi.index()] =
                    shared.unknown(programs[0], functions[0][phi].ty, ("phi", phi), &[])?;
            }
            for [old, new] in paired_phis(functions, blocks)? {
                sides[1].values[new.index()] = sides[0].values[old.index()].clone();
            }
        } else {
            for (side, block) in sides.iter_mut().zip(blocks) {
                for phi in side.program.function.phis(block) {
                    let incoming =
                        side.program.function[phi].incoming().next().ok_or(ODD_INSTRUCTION)?;
                    side.values[phi.index()] = side.value(incoming.0)?;
                }
            }
        }
        shared.leads.borrow_mut().clear();
        let (new_exits, exits) =
            (sides[1].block(blocks[1], &private)?, sides[0].block(block, &private)?);
        let count = sides[0].state.count;
        if count != sides[1].state.count {
            return Err(OTHER_EVENTS);
        }
        events = count.value().unwrap_or(0) + 1;

        let mut holds: Vec<Term<'s>> = Vec::new();
        for &(target, condition) in &exits {
            let new_target = counterparts[&target];
            let new_condition =
                new_exits.iter().find(|it| it.0 == new_target).ok_or(ODD_INSTRUCTION)?.1;
            holds.push(condition.equals(&new_condition));
            if !is_join(target) {
                inherited.insert(target, [0, 1].map(|side| sides[side].state.clone()));
                ruled_out[target.index()].push(!condition);
                continue;
            }
            for phis in paired_phis(functions, [target, new_target])? {
                let mut value = |side: usize| {
                    let incoming =
                        functions[side][phis[side]].incoming().find(|it| it.1 == blocks[side]);
                    sides[side].value(incoming.ok_or(ODD_INSTRUCTION)?.0)
                };
                let pairs = value(0)?.into_iter().zip(value(1)?);
                holds.extend(pairs.map(|(old, new)| condition.implies(shared.refines(old, new))));
            }
        }
        let [old, new] = &sides;
        let both = Both { old, new };
        if block == functions[0].entry() {
            both.check_homes()?;
        }
        if let Some(end) =
            functions[1].terminator(blocks[1]).filter(|_| exits.iter().any(|it| is_join(it.0)))
        {
            holds.extend(both.shown([&old.state, &new.state], end));
        }
        let mut goals = both.goals(Some(&old.state));
        goals.extend(
            holds.into_iter().filter(|it| !it.is_true()).map(|it| Moment { when: !it, count }),
        );
        let mut first_met: FxHashMap<Id, Option<u128>> = FxHashMap::default();
        for moment in &old.undefined {
            first_met.entry(moment.when.id).or_insert(moment.count.value());
        }
        let is_ruled_out = |it: &Moment<'s>| {
            first_met.get(&it.when.id).is_some_and(|&count| count <= it.count.value())
                || ruled_out_in
                    .get(&it.when.id)
                    .is_some_and(|all| all.iter().rev().any(|&it| dominators.dominates(it, block)))
        };
        goals.extend(new.undefined.iter().filter(|it| !is_ruled_out(it)));
        let mut asked = FxHashSet::default();
        for goal in goals.into_iter().filter(|it| asked.insert((it.when.id, it.count.id))) {
            both.refute(goal.when, || {
                let passed = std::iter::successors(Some(block), |&it| dominators.parent(it));
                let earlier =
                    passed.take(1 + DOMINATORS_USED).flat_map(|it| &ruled_out[it.index()]).copied();
                let here = old.undefined.iter().filter(|it| it.count.value() <= goal.count.value());
                earlier.chain(here.map(|it| it.when)).fold(store.truth(true), |all, it| all & !it)
            })?;
        }
        for moment in &old.undefined {
            ruled_out[block.index()].push(moment.when);
            ruled_out_in.entry(moment.when.id).or_default().push(block);
        }
        for side in &mut sides {
            side.undefined.clear();
            side.events.clear();
            side.history.clear();
        }
    }
    Ok(())
}
