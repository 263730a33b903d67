//! Results of the first version that its runs cannot pin down. If the change touched such an
//! instruction, the function is not called tested.

use cranelift_entity::EntityRef;
use irlens_ir::{Constant, ConstantKind, Instruction, InstructionId, Opcode, Value};

use super::state::{Frame, Machine};
use crate::address::Object;
use crate::halt::Halt;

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
                && inputs.any(|it| {
                    it.value == address && matches!(it.source, crate::world::Source::Result(_))
                })
        };
        if (0..2).any(|side| is_kept(addresses[side]) && is_from_callee(addresses[1 - side])) {
            self.doubt(id, "no run has a callee return a pointer that it was given");
        }
    }

    fn doubt(&mut self, id: InstructionId, why: &'static str) {
        if self.run.doubts.iter().all(|known| known.0 != id) {
            self.run.doubts.push((id, why));
        }
    }
}
