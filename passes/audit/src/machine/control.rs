//! Decisions and stops.

use irlens_ir::{BlockId, Instruction, InstructionId, Keyword as K, Opcode, Type, Value};
use smallvec::SmallVec;

use super::state::{Frame, Machine};
use crate::constants;
use crate::datum::{Datum, Lane};
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::operators::lane_index;
use crate::origin::Origin;
use crate::pair::Pair;
use crate::program::Which;
use crate::trace::{Decision, StopKind};

/// The state of a frame at the last jump whose number was a power of two.
#[derive(Default)]
pub(super) struct Checkpoint {
    jumps: u64,
    /// The edge, and how many writes and stops had come before.
    place: Option<((BlockId, BlockId), u64, usize)>,
    registers: Vec<Datum>,
}

impl Checkpoint {
    /// Whether the frame is as it was, and so will be again and again.
    #[inline]
    pub fn has_recurred(
        &mut self,
        machine: &Machine<'_, '_>,
        frame: &Frame<'_, '_>,
        edge: (BlockId, BlockId),
    ) -> bool {
        const FIRST: u64 = 64;
        self.jumps += 1;
        let place = Some((edge, machine.memory.writes, machine.run.stops.len()));
        let is_same = |(one, other): (&Datum, &Datum)| {
            (one.bits, one.unknown, one.form) == (other.bits, other.unknown, other.form)
        };
        if self.place == place && self.registers.iter().zip(&frame.registers).all(is_same) {
            return true;
        } else if self.jumps >= FIRST && self.jumps.is_power_of_two() {
            (self.place, self.registers) = (place, frame.registers.clone());
        }
        false
    }
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn select(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let condition = self.operand(frame, instruction, 0)?;
        let choice = match lane_index(condition, 2) {
            Ok(choice) => choice,
            Err(spoiled) => return Ok(spoiled.from(condition.origin)),
        };
        let value = self.operand(frame, instruction, 2 - choice)?;
        if condition.origin.is_some() {
            self.decide(frame, id, choice, condition);
        }
        // A logical `and` or `or` that its condition settles can be turned only through that.
        let is_settled = instruction.ty == Type::BOOL && !value.origin.is_some();
        Ok(if is_settled { value.from(condition.origin) } else { value })
    }

    pub(super) fn branch(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<BlockId, Halt> {
        let function = &*frame.program.function;
        let target = |index: usize| {
            let operand = instruction.operands.get(index).and_then(|operand| operand.value.block());
            operand.ok_or(Halt::Undefined("jumps to no block", Origin::NONE))
        };
        if instruction.operands.len() == 1 {
            return target(0);
        }
        let condition = self.operand(frame, instruction, 0)?;
        let width = function.type_of(instruction.operand(0)).int_bits().unwrap_or(64);
        let lane = self.lists.lane(condition, 0, width.min(128));
        match lane {
            _ if width > 128 => return Err(TOO_LARGE),
            Lane { poison: true, .. } => {
                return Err(Halt::Undefined("branches on poison", condition.origin));
            }
            Lane { unknown: 1.., .. } => return Err(Halt::Open(condition.origin)),
            _ => {}
        }
        let (choice, operand) = match instruction.opcode {
            Opcode::Br => (lane.bits as usize & 1, 2 - (lane.bits as usize & 1)),
            _ => {
                let mut choices = 1..choice_count(instruction);
                let is_taken = |&choice: &usize| {
                    case_value(self.pair, function, instruction, choice) == Some(lane.bits)
                };
                match (choices.find(is_taken), instruction.opcode) {
                    (Some(choice), Opcode::Switch) => (choice, 2 * choice + 1),
                    (Some(choice), _) => (choice, choice),
                    (None, Opcode::Switch) => (0, 1),
                    (None, _) => {
                        return Err(Halt::Undefined("jumps to no block", condition.origin));
                    }
                }
            }
        };
        self.decide(frame, id, choice, condition);
        target(operand)
    }

    pub(super) fn leave(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let mut results = SmallVec::<[(Type, Datum); 1]>::new();
        for value in instruction.values() {
            results.push((frame.program.function.type_of(value), self.value(frame, value)?));
        }
        let mut value = results.first().map_or(Datum::ZERO, |result| result.1);
        let facts = frame.program.facts();
        if facts.never_returns {
            return Err(Halt::Undefined("returns though it is `noreturn`", Origin::NONE));
        }
        if let Some(result) = results.first_mut() {
            value = self.keep(frame.program, facts.result.promise, result.0, value)?;
            result.1 = value;
            if self.stack.len() == 1 && !self.uncaptured.is_empty() {
                self.check_capture(frame.program, result.0, value)?;
            }
        }
        if let Some(index) = facts.parameters.iter().position(|it| it.returned) {
            let argument = self.value(frame, Value::Argument(index as u32))?;
            if argument.value().zip(value.value()).is_some_and(|(one, other)| one != other) {
                return Err(Halt::Undefined(
                    "does not return its `returned` argument",
                    value.origin,
                ));
            }
        }
        if self.stack.len() == 1 {
            self.stop(frame, id, StopKind::Return, &results)?;
        }
        Ok(value)
    }

    /// The first version may not loop forever where it says that it makes progress.
    pub(super) fn loop_forever(&mut self, frame: &Frame<'_, 'a>, block: BlockId) -> Halt {
        let (function, module) = (&frame.program.function, frame.program.target.module);
        let says = |keyword| function.header.attributes.function_has(module, keyword);
        let has_hints =
            || function.all_instructions().any(|id| function[id].attachment("llvm.loop").is_some());
        match function.terminator(block) {
            _ if self.side == Which::Before
                && (says(K::Mustprogress)
                    || says(K::Willreturn)
                    || has_hints()
                    || self.stack.len() > 1) =>
            {
                Halt::OutOfFuel
            }
            Some(id) => self.stop(frame, id, StopKind::Endless, &[]).err().unwrap_or(Halt::Ended),
            None => Halt::OutOfFuel,
        }
    }

    #[inline]
    pub(super) fn decide(
        &mut self,
        frame: &Frame<'_, 'a>,
        id: InstructionId,
        choice: usize,
        condition: Datum,
    ) {
        if self.explores {
            self.run.decisions.push(Decision {
                program: frame.program.clone(),
                id,
                choice,
                condition: (condition.bits, condition.origin),
                inputs: self.world.inputs.len(),
                stops: self.run.stops.len(),
            });
        }
    }
}

/// How many ways a decision can go. For a `switch` the default comes first, and an `indirectbr`
/// has no way 0.
pub fn choice_count(instruction: &Instruction) -> usize {
    match instruction.opcode {
        Opcode::Switch => instruction.operands.len() / 2,
        Opcode::IndirectBr => instruction.operands.len(),
        _ => 2,
    }
}

/// The value of the condition that makes a decision go the way `choice`, if only one does.
pub fn case_value(
    pair: &Pair<'_>,
    function: &irlens_ir::Function,
    instruction: &Instruction,
    choice: usize,
) -> Option<u128> {
    match instruction.opcode {
        Opcode::Switch | Opcode::IndirectBr if choice == 0 => None,
        Opcode::Switch => function.as_constant(instruction.operand(2 * choice))?.as_unsigned(),
        Opcode::IndirectBr => {
            let block = &function[instruction.operand(choice).block()?];
            Some(constants::block_address(pair, &block.name).into())
        }
        _ => Some(choice as u128),
    }
}
