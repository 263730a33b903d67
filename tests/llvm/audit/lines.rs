//! In each function, an instruction gets the location of one in a conditional arm elsewhere.
//! A sample of the functions gets that, or with `IRLENS_THOROUGH` all.

use irlens_debuginfo::{CellCache, Variables, vanishing};
use irlens_ir::{BlockId, Code, Function, InstructionId, Module, Opcode};
use rayon::prelude::*;

use crate::{audit_pair, is_thorough, read, through_opt};

/// The blocks on the paths from the entry to a return that pass none of `avoided`.
fn bypass(function: &Function, variables: &Variables, avoided: &[BlockId]) -> Vec<BlockId> {
    let spread = |mut pending: Vec<BlockId>, is_forward: bool| {
        let mut found = std::collections::HashSet::new();
        while let Some(block) = pending.pop() {
            if !avoided.contains(&block) && found.insert(block) {
                let cfg = &variables.cfg;
                pending.extend(if is_forward {
                    cfg.successors(block)
                } else {
                    cfg.predecessors(block)
                });
            }
        }
        found
    };
    let returns = |&block: &BlockId| {
        function.terminator(block).is_some_and(|it| function[it].opcode == Opcode::Ret)
    };
    let reached = spread(vec![function.entry()], true);
    let ending = spread(function.blocks().filter(returns).collect(), false);
    function.blocks().filter(|it| reached.contains(it) && ending.contains(it)).collect()
}

/// Only the graph says that the instruction can run without the line, so a few of these faults may
/// show on no input.
fn plant(module: &Module, function: &mut Function, random: &mut fastrand::Rng) -> Option<()> {
    let variables = Variables::new(module, function, &CellCache::default());
    let scopes = &variables.scopes;
    let vanishes = vanishing(function);
    let is_step = |id: &InstructionId| scopes.site(*id).is_step;
    let mut steps: Vec<InstructionId> = function.all_instructions().filter(is_step).collect();
    random.shuffle(&mut steps);
    let (donor, taker) = steps.iter().take(40).find_map(|&donor| {
        let has_line = |id: &InstructionId| scopes.site(*id).line == scopes.site(donor).line;
        let avoided: Vec<BlockId> = function
            .all_entries()
            .filter(has_line)
            .filter_map(|id| function.block_of(id))
            .collect();
        let free = bypass(function, &variables, &avoided);
        let fits = |id: &&InstructionId| {
            let block = function.block_of(**id);
            !vanishes[id.as_u32() as usize] && block.is_some_and(|it| free.contains(&it))
        };
        Some((donor, *steps.iter().find(fits)?))
    })?;
    *function.attachments_mut(taker).0 = function[donor].debug_location.clone();
    Some(())
}

#[test]
fn a_line_from_another_arm_is_found() {
    for (name, step) in [("lua.O0", 3), ("sqlite.O0", 12)] {
        let text = read(name);
        let (after, before) = (through_opt(&text, "mem2reg"), Module::parse(text));
        let functions = before.functions().zip(0..).step_by(if is_thorough() { 1 } else { step });
        let is_found = |(definition, seed)| {
            let old = before.lower(definition)?;
            let mut new = after.function(old.name())?;
            plant(&after, &mut new, &mut fastrand::Rng::with_seed(seed))?;
            let audit = audit_pair((&before, &old), (&after, &new));
            let is_found = audit.findings.iter().any(|it| it.code == Code::DbgLineWrong);
            if !is_found {
                println!("missed in @{} ({})", old.name(), audit.verdict.word());
            }
            Some(is_found)
        };
        let all: Vec<bool> =
            functions.collect::<Vec<_>>().into_par_iter().filter_map(is_found).collect();
        let found = all.iter().filter(|&&it| it).count();
        println!("{name}: {found} of {}", all.len());
        assert!(all.len() > 100 && 10 * found >= 9 * all.len(), "{name}: {found} of {}", all.len());
    }
}
