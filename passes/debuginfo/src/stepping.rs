//! The instructions on whose lines a debugger stops, once LLVM has made a line table of them.

use cranelift_entity::EntityRef;
use irlens_ir::{FieldName, Function, InstructionId, Metadata, Module, Opcode, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::scopes::{Scopes, is_code};

impl Scopes {
    /// The share of the instructions that become code which have a line, if any has one.
    pub fn line_coverage(&self, function: &Function) -> Option<f64> {
        let steps = function.all_instructions().filter(|&id| self.site(id).is_step).count();
        let is_bare = |&id: &InstructionId| !self.site(id).is_step && is_code(function, id);
        let all = || steps + function.all_instructions().filter(is_bare).count();
        (steps > 0).then(|| steps as f64 / all() as f64)
    }

    /// By instruction: it is a step that the line table marks as a statement. With key
    /// instructions, those are the calls, and in each block the last of an atom's best rank.
    pub fn statements(&self, module: &Module, function: &Function) -> Vec<bool> {
        type Keys = (u64, SmallVec<[InstructionId; 1]>);
        let mut statements = vec![false; function.instruction_capacity()];
        let mut atoms: FxHashMap<(&Metadata, u64), Keys> = FxHashMap::default();
        for id in function.all_instructions().filter(|&id| self.site(id).is_step) {
            let has_keys = self.body_of(id).has_key_instructions;
            statements[id.index()] = !has_keys || calls_a_function(function, id);
            let location = has_keys.then(|| module.node(&function[id].debug_location)).flatten();
            let Some(location) = location else { continue };
            let [Some(group @ 1..), Some(rank @ 1..)] = [FieldName::AtomGroup, FieldName::AtomRank]
                .map(|name| location.get(name).as_unsigned())
            else {
                continue;
            };
            let atom = (location.get(FieldName::InlinedAt), group);
            let (best, keys) = atoms.entry(atom).or_insert((rank, SmallVec::new()));
            if rank < *best {
                (*best, *keys) = (rank, SmallVec::new());
            }
            if rank == *best {
                let is_beside =
                    |&last: &InstructionId| function.block_of(last) == function.block_of(id);
                keys.truncate(keys.len() - usize::from(keys.last().is_some_and(is_beside)));
                keys.push(id);
            }
        }
        atoms.values().flat_map(|it| &it.1).for_each(|id| statements[id.index()] = true);
        statements
    }
}

fn calls_a_function(function: &Function, id: InstructionId) -> bool {
    let name = function.callee(id).and_then(|name| name.text());
    function[id].call().is_some() && !name.is_some_and(|name| name.starts_with("llvm."))
}

/// By instruction: even a back end that does not optimise may emit nothing for it. It renames a
/// value, has a result that nothing uses, or ends other code by falling into the next block.
pub fn vanishing(function: &Function) -> Vec<bool> {
    use Opcode::*;
    let mut is_used = vec![false; function.instruction_capacity()];
    let operands = function.all_instructions().flat_map(|id| function[id].values());
    operands.filter_map(Value::instruction).for_each(|id| is_used[id.index()] = true);
    let is_zero = |value| function.as_constant(value).and_then(|it| it.as_unsigned()) == Some(0);
    let mut vanishes = vec![false; is_used.len()];
    for block in function.blocks() {
        let mut follows_code = false;
        for id in function.instructions(block) {
            let instruction = &function[id];
            vanishes[id.index()] = match instruction.opcode {
                BitCast | PtrToInt | IntToPtr | Freeze | ExtractValue | InsertValue => true,
                LandingPad | Unreachable => true,
                GetElementPtr if instruction.values().skip(1).all(is_zero) => true,
                Br if instruction.operands.len() == 1 => {
                    let is_next = |next| function.previous_block(next) == Some(block);
                    follows_code && instruction.targets().all(is_next)
                }
                Store | Fence | AtomicRmw | CmpXchg | VaArg | Call => false,
                opcode => !opcode.is_terminator() && !is_used[id.index()],
            };
            follows_code = true;
        }
    }
    vanishes
}
