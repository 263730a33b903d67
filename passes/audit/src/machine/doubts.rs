//! Results of the first version that its runs cannot pin down. If the change touched such an
//! instruction, the function is not called tested.

use cranelift_entity::EntityRef;
use irlens_ir::{Constant, ConstantKind, Instruction, InstructionId, Opcode, Value};

use super::calls::Call;
use super::state::{Frame, Machine};
use crate::address::Object;
use crate::halt::Halt;
use crate::program::Program;
use crate::world::Source;

fn has_undef(constant: &Constant) -> bool {
    match &constant.kind {
        ConstantKind::Aggregate(_, elements) => elements.iter().any(has_undef),
        kind => matches!(kind, ConstantKind::Undef),
    }
}

impl<'a> Machine<'_, 'a> {
    /// An unknown result stands for any value, though most operations on `undef` can give only some.
    pub(super) fn doubt_undef(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<(), Halt> {
        use Opcode::*;
        let (function, target, opcode) =
            (&*frame.program.function, &frame.program.target, instruction.opcode);
        let is_exact = matches!(opcode, Add | Sub | And | Or | Xor | Trunc | BitCast);
        let computes = opcode.is_binary_operator()
            || opcode.is_cast()
            || matches!(opcode, ICmp | GetElementPtr | Freeze);
        let is_undef = |value: Value| function.as_constant(value).is_some_and(has_undef);
        let holds_undef = |value: Value| {
            is_undef(value)
                || value.instruction().is_some_and(|it| {
                    function[it].opcode == InsertElement && function[it].values().any(is_undef)
                })
        };
        if computes && !is_exact && instruction.values().any(holds_undef) {
            let leaves =
                self.lists.leaves(frame.registers[id.index()], target.shape(instruction.ty)?.len());
            if leaves.iter().any(|leaf| leaf.unknown != 0 && !leaf.is_poison()) {
                self.doubt(id, "the values that it can make of `undef` are not known exactly");
            }
        }
        Ok(())
    }

    /// A made-up pointer is never to a stack slot, though a callee may hand back one that it was given.
    pub(super) fn doubt_comparison(&mut self, id: InstructionId, addresses: [u64; 2]) {
        let space = self.pair.space;
        let is_kept =
            |address: u64| self.kept.iter().any(|it| space.base(it.1) == space.base(address));
        let is_from_callee = |address: u64| {
            let mut inputs = self.world.inputs.iter();
            space.object(address) == Object::MadeUp
                && inputs.any(|it| it.value == address && matches!(it.source, Source::Result(_)))
        };
        if (0..2).any(|side| is_kept(addresses[side]) && is_from_callee(addresses[1 - side])) {
            self.doubt(id, "no run has a callee return a pointer that it was given");
        }
        let is_weak = |address: u64| match space.object(address) {
            Object::Global(index) => self.pair.global(index).is_some_and(|it| it.may_be_null()),
            _ => false,
        };
        if addresses.into_iter().any(is_weak) {
            self.doubt(id, "no run has null for a global that is `extern_weak`");
        }
    }

    /// A call without side effects is made up from its arguments alone, and always returns.
    pub(super) fn doubt_pure_call(&mut self, program: &Program<'a>, call: &Call<'_>) {
        if !self.explores || call.callee.is_some_and(|it| it.is_library || it.is_defined) {
            return;
        }
        let state = (self.memory.writes, self.run.stops.len());
        let earlier = self.pure_calls.insert(call.target, state);
        if !self.is_suspect(call.id) {
            return;
        }
        let (after, name) = (&self.pair.after.subject.function, program.function.callee(call.id));
        let reads = !(call.facts.ignores_arguments && call.facts.ignores_other_memory);
        if reads && earlier.is_some_and(|earlier| earlier != state) {
            self.doubt(call.id, "what it reads may have been written since the call before");
        } else if !call.facts.will_return
            && after.all_instructions().all(|id| after.callee(id) != name)
        {
            self.doubt(call.id, "it is not said to return");
        }
    }

    /// Whether the other version has no instruction like this one of the function under audit.
    pub(super) fn is_suspect(&self, id: InstructionId) -> bool {
        self.stack[..] == [self.pair.before.subject.key]
            && self.suspects.get(id.index()) == Some(&true)
    }

    pub(super) fn doubt(&mut self, id: InstructionId, why: &'static str) {
        if self.run.doubts.iter().all(|known| known.0 != id) {
            self.run.doubts.push((id, why));
        }
    }
}
