//! The interpreter. It runs any function in a made-up [`World`], and never touches the real one.

mod accesses;
mod calls;
mod claims;
mod control;
mod debugger;
mod doubts;
mod footprint;
mod intrinsics;
mod library;
mod memory;
mod offsets;
mod output;
mod state;
mod stops;
mod vectors;
mod watches;

use std::rc::Rc;

use cranelift_entity::EntityRef;
use irlens_ir::{BlockId, Detail, Flags, Instruction, InstructionId, Opcode, Type, Value};
use smallvec::SmallVec;

use crate::meaning::lanewise::Lanewise;
use crate::trace::Probe;

use self::control::Checkpoint;
pub use self::control::{case_value, choice_count};
use self::state::{Frame, Machine};
use crate::constants::Constants;
use crate::datum::{Datum, Form, Lane, Leaves, Lists};
use crate::facts::Facts;
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::{offsets::Offsets, operators::Operation};
use crate::memory::Memory;
use crate::origin::{Operator, Origin, Term};
use crate::pair::Pair;
use crate::program::Which;
use crate::program::{Prepared, Program};
use crate::shape::Leaf;
use crate::trace::Run;
use crate::world::{Source, World};
use irlens_debuginfo::mask;
use irlens_debuginfo::mix;

const DEEPEST_CALL: usize = 40;
/// Bounds the memory that composite values take.
const MOST_LEAVES: usize = 1 << 20;

enum Flow {
    Jump(BlockId),
    Return(Datum),
}

#[derive(Clone, Copy)]
pub struct Setting<'r> {
    pub side: Which,
    pub explores: bool,
    pub debugs: bool,
    pub fuel: u64,
    pub stop_limit: usize,
    /// So many places are set aside, and filled from the last with gaps. That changes the address
    /// of each stack or heap object, and their order and distances.
    pub padding: usize,
    pub garbage: Option<u64>,
    /// By instruction of the function under audit. It may be empty.
    pub suspects: &'r [bool],
}

/// Runs `program` with the arguments that `facts` describe.
pub fn run<'r, 'a>(
    pair: &'r Pair<'a>,
    world: &'r mut World,
    program: &'r Rc<Program<'a>>,
    facts: &Facts,
    setting: Setting<'r>,
) -> Run<'a> {
    let mut machine = Machine {
        pair,
        world,
        side: setting.side,
        garbage: setting.garbage,
        limits: None,
        suspects: setting.suspects,
        explores: setting.explores,
        memory: Memory::padded(setting.padding),
        lists: Lists::default(),
        debugger: setting.debugs.then(Box::default),
        fuel: setting.fuel,
        spare_fuel: 16 * setting.fuel,
        stack: SmallVec::new(),
        stop_limit: setting.stop_limit,
        run: Run::default(),
        caught: (0, 0),
        uncaptured: SmallVec::new(),
        pure_calls: Default::default(),
        kept: Vec::new(),
    };
    if setting.debugs {
        let subject = &pair.version(setting.side).subject.function;
        machine.run.reached = vec![u32::MAX; subject.instruction_capacity()];
    }
    let arguments = machine.arguments(program, facts);
    let halt = arguments.and_then(|mut arguments| {
        machine.take_arguments(program, &mut arguments)?;
        machine.enter(program, &arguments, None)
    });
    let Machine { memory, debugger, fuel, run, .. } = machine;
    let log = debugger.map(|debugger| debugger.log).unwrap_or_default();
    Run { halt: halt.err(), steps: setting.fuel - fuel, memory, log, ..run }
}

/// The key of one leaf of an argument.
pub fn argument_key(index: usize, leaf: usize) -> u64 {
    mix(index as u64, leaf as u64)
}

impl<'a> Machine<'_, 'a> {
    fn arguments(&mut self, program: &Program<'a>, facts: &Facts) -> Result<Leaves, Halt> {
        let mut arguments = Leaves::new();
        for (index, argument) in program.function.arguments.iter().enumerate() {
            let (parameter, source) = (facts.parameter(index), Source::Argument(index as u32));
            let key = |leaf: usize| argument_key(index, leaf);
            let leaves =
                self.inputs(program, argument.ty, key, parameter.promise, source, (None, 0))?;
            let value = self.lists.make(&leaves);
            self.note_object(value, parameter);
            arguments.push(value);
        }
        Ok(arguments)
    }

    /// Runs a function to its return. `call` is the instruction that called it.
    fn enter(
        &mut self,
        program: &Rc<Program<'a>>,
        arguments: &[Datum],
        call: Option<InstructionId>,
    ) -> Result<Datum, Halt> {
        if self.stack.len() == DEEPEST_CALL {
            return Err(Halt::Limit("calls nest too deeply"));
        }
        let layout = &program.target.layout;
        if layout.has_vscale() && layout.vscale().is_some_and(|it| !program.scales().contains(&it))
        {
            return Err(Halt::Undefined(
                "rules this `vscale` out with `vscale_range`",
                Origin::NONE,
            ));
        }
        self.burn(program.registers as u64 / 64)?;
        let (function, slots) = (&*program.function, SmallVec::new());
        let mut frame = Frame { program, registers: vec![Datum::UNSET; program.registers], slots };
        let registers =
            &mut frame.registers[function.instruction_capacity()..program.first_constant];
        registers.iter_mut().zip(arguments).for_each(|(register, value)| *register = *value);
        if self.stack.contains(&program.key) {
            self.run.recursion.get_or_insert(self.run.stops.len());
        }
        self.stack.push(program.key);
        self.debug_enter(program, call);
        let (mut from, mut block) = (None, function.entry());
        let mut checkpoint = Checkpoint::default();
        let result = loop {
            match self.block(&mut frame, from, block) {
                Ok(Flow::Jump(next)) if checkpoint.has_recurred(self, &frame, (block, next)) => {
                    break Err(self.loop_forever(&frame, block));
                }
                Ok(Flow::Jump(next)) => (from, block) = (Some(block), next),
                Ok(Flow::Return(value)) => break Ok(value),
                Err(halt) => break Err(halt),
            }
        };
        self.stack.pop();
        if !self.stack.is_empty() && matches!(result, Ok(_) | Err(Halt::Throws(_))) {
            self.debug_leave();
            frame.slots.iter().for_each(|&slot| self.renew(slot, true));
        } else if self.stack.is_empty() {
            self.run.registers = frame.registers;
        }
        result
    }

    fn block(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        from: Option<BlockId>,
        block: BlockId,
    ) -> Result<Flow, Halt> {
        let program = frame.program;
        let function = &*program.function;
        let mut merged: SmallVec<[(InstructionId, Datum); 8]> = SmallVec::new();
        for id in function.phis(block) {
            let incoming = function[id].incoming().find(|edge| Some(edge.1) == from);
            let value = incoming.ok_or(Halt::Unsupported("a phi that lacks an edge"))?.0;
            let value = self.value(frame, value)?;
            merged.push((id, self.passed_on(program, &function[id], value)?));
        }
        self.burn(merged.len() as u64 / 2)?;
        merged.into_iter().for_each(|(id, value)| frame.registers[id.index()] = value);
        let is_subject = Rc::ptr_eq(program, &self.pair.version(self.side).subject);
        for id in function.entries(block) {
            let instruction = &function[id];
            if let Some(reached) = self.run.reached.get_mut(id.index()).filter(|_| is_subject) {
                *reached = (self.run.stops.len() as u32).min(*reached);
            }
            if is_subject && self.suspects.get(id.index()) == Some(&true) {
                self.probe(frame, id, instruction)?;
            }
            match instruction.opcode {
                Opcode::Phi => {}
                Opcode::Record => {
                    if self.debugger.is_some() {
                        self.debug_record(frame, id)?;
                    }
                }
                _ => match self.step(frame, id, instruction) {
                    Ok(None)
                        if is_subject
                            && self.explores
                            && frame.registers[id.index()].unknown != 0 =>
                    {
                        self.doubt_undef(frame, id, instruction)?
                    }
                    Ok(None) => {}
                    Ok(Some(flow)) => return Ok(flow),
                    Err(halt) => {
                        if !matches!(halt, Halt::Throws(_)) {
                            self.run.position.get_or_insert_with(|| (program.clone(), id));
                        }
                        return Err(halt);
                    }
                },
            }
        }
        Err(Halt::Unsupported("a block without a terminator"))
    }

    #[inline]
    fn step(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Option<Flow>, Halt> {
        use Opcode::*;
        self.burn(1)?;
        if self.debugger.is_some() {
            self.debug_step(frame, id);
        }
        let program = frame.program;
        let result = match instruction.opcode {
            Load => self.load(frame, id, instruction)?,
            Store => self.store(frame, id, instruction)?,
            Alloca => self.alloca(frame, id, instruction)?,
            CmpXchg | AtomicRmw => self.atomic(frame, id, instruction)?,
            Fence => self.synchronise(frame, id, instruction, &[]).map(|()| Datum::ZERO)?,
            GetElementPtr => {
                let prepared = program.prepared(id, || {
                    let Detail::Element(element) = instruction.detail else {
                        return Err(TOO_LARGE);
                    };
                    let indices = instruction.values().skip(1);
                    let indices = indices.map(|index| program.function.as_constant(index));
                    Offsets::new(&program.target, element, indices).map(Prepared::Offsets)
                });
                let Prepared::Offsets(offsets) = prepared? else { return Err(TOO_LARGE) };
                self.element_pointer(frame, instruction, offsets)?
            }
            Call => self.call(frame, id, instruction)?,
            Invoke => return self.invoke(frame, id, instruction).map(|to| Some(Flow::Jump(to))),
            LandingPad => self.landing_pad(),
            Resume => return Err(Halt::Throws(self.caught.0)),
            Br | Switch | IndirectBr => {
                return self.branch(frame, id, instruction).map(|to| Some(Flow::Jump(to)));
            }
            Ret => {
                return self.leave(frame, id, instruction).map(|value| Some(Flow::Return(value)));
            }
            Unreachable => return Err(Halt::Undefined("reaches `unreachable`", Origin::NONE)),
            Freeze => self.freeze(frame, instruction)?,
            VaArg => self.made_up_argument(frame, id, instruction)?,
            CallBr | CatchSwitch | CatchRet | CleanupRet | CatchPad | CleanupPad | Unknown => {
                return Err(Halt::Unsupported("this instruction"));
            }
            Select if program.function.type_of(instruction.operand(0)) == Type::BOOL => {
                self.select(frame, id, instruction)?
            }
            _ => self.compute(frame, id, instruction)?,
        };
        frame.registers[id.index()] = match instruction.opcode {
            Select => self.passed_on(program, instruction, result)?,
            _ => result,
        };
        Ok(None)
    }

    /// What the fast-math flags of a `select` or a `phi` make of its value.
    #[inline]
    fn passed_on(
        &mut self,
        program: &Program<'a>,
        instruction: &Instruction,
        value: Datum,
    ) -> Result<Datum, Halt> {
        if instruction.flags == Flags::NONE || !instruction.ty.scalar().is_float() {
            return Ok(value);
        }
        let (operation, operands) =
            (Lanewise::Instruction(Opcode::Select), [(instruction.ty, value)]);
        let result = Operation::of(instruction).on_each_lane(
            operation,
            &program.target,
            &mut self.lists,
            &operands,
        )?;
        self.settled(program, instruction.ty, result)
    }

    #[inline]
    fn compute(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let (function, width) = (&*frame.program.function, self.pair.space.pointer_bits);
        let operation = frame.program.operation(id);
        let left = self.operand(frame, instruction, 0)?;
        let ty = function.type_of(instruction.operand(0));
        let scalars = Leaf::of_scalar(ty, width).zip(Leaf::of_scalar(instruction.ty, width));
        let is_plain = !matches!(instruction.opcode, Opcode::BitInsert | Opcode::BitExtract);
        let Some((from, to)) = scalars.filter(|_| is_plain) else {
            let mut operands: SmallVec<[(Type, Datum); 3]> = SmallVec::new();
            for value in instruction.values() {
                operands.push((function.type_of(value), self.value(frame, value)?));
            }
            let held = self.lists.len();
            let result = operation.apply(&frame.program.target, &mut self.lists, &operands)?;
            self.charge_for_lists(held)?;
            // Since LLVM 17, `undef` in the mask of a shuffle is read as poison.
            if let (Opcode::ShuffleVector, [.., (ty, order)]) = (instruction.opcode, &operands[..])
            {
                let order = self.lists.leaves(*order, frame.program.target.shape(*ty)?.len());
                self.run.may_hide_poison |=
                    order.iter().any(|it| it.unknown != 0 && !it.is_poison());
            }
            self.run.may_hide_poison |= operation.may_make_poison();
            return self.settled(frame.program, instruction.ty, result);
        };
        let is_binary = instruction.operands.len() > 1;
        let right = if is_binary { self.operand(frame, instruction, 1)? } else { left };
        let lanes = [left, right].map(|operand| (Lane::of(operand, from.width), from.width));
        let lane = match instruction.opcode {
            Opcode::BitCast => lanes[0].0,
            _ => {
                let typed = operation.typed(operation.lanewise(), ty, to.width);
                typed
                    .on_lanes(&lanes[..1 + usize::from(is_binary)])
                    .ok_or_else(|| Halt::bad_division(right))?
            }
        };
        let mut result = lane.limb(0, to.width);
        if result.unknown != 0 {
            self.run.may_hide_poison |= operation.may_make_poison();
            result = self.settled(frame.program, instruction.ty, result)?;
        }
        Ok(result.from(match instruction.opcode {
            Opcode::ICmp => {
                self.derive(Operator::Compare(operation.predicate), from.width, left, right)
            }
            Opcode::FCmp => self.derive(Operator::CompareFloats, from.width, left, right),
            Opcode::BitCast => left.origin,
            _ if ty.is_float() || instruction.ty.is_float() => Origin::NONE,
            opcode if is_binary => self.derive(Operator::Integer(opcode), from.width, left, right),
            _ => left.origin,
        }))
    }

    /// The first version leaves the choice open, and the second may take any.
    fn freeze(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let value = self.operand(frame, instruction, 0)?;
        let shape = frame.program.target.shape(instruction.ty)?;
        let mut leaves = self.lists.leaves(value, shape.len());
        if leaves.iter().any(|leaf| leaf.unknown != 0) {
            self.note_freeze(value);
        }
        for (leaf, place) in leaves.iter_mut().zip(&*shape) {
            leaf.form = Form::Scalar;
            if self.side == Which::After {
                leaf.bits |= std::mem::take(&mut leaf.unknown)
                    & self.garbage.unwrap_or(0)
                    & mask(place.width);
            }
        }
        Ok(self.lists.make(&leaves))
    }

    /// In a run with garbage, the result of a float operation with its open sign chosen.
    fn settled(&mut self, program: &Program<'a>, ty: Type, value: Datum) -> Result<Datum, Halt> {
        let Some(garbage) = self.garbage.filter(|_| ty.scalar().is_float()) else {
            return Ok(value);
        };
        let shape = program.target.shape(ty)?;
        let settle = |(datum, leaf): (Datum, &Leaf)| match 1 << (leaf.width - 1) {
            sign if datum.unknown & mask(leaf.width) == sign => {
                Datum::known(datum.bits | sign & garbage)
            }
            _ => datum,
        };
        let leaves: Leaves =
            self.lists.leaves(value, shape.len()).into_iter().zip(&*shape).map(settle).collect();
        Ok(self.lists.make(&leaves))
    }

    fn probe(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<(), Halt> {
        const MOST_PROBES: usize = 64;
        let operands = if instruction.call().is_some() {
            instruction.arguments()
        } else {
            &instruction.operands
        };
        let last = if instruction.opcode == Opcode::GetElementPtr { operands.len() - 1 } else { 1 };
        let Some(first) = operands.first().filter(|_| self.run.probes.len() < MOST_PROBES) else {
            return Ok(());
        };
        let second = operands.get(last).unwrap_or(first).value;
        let first = if instruction.opcode == Opcode::GetElementPtr { second } else { first.value };
        let types = [first, second].map(|value| frame.program.function.type_of(value));
        let is_of_pointers = instruction.opcode == Opcode::ICmp && types[0].is_pointer();
        let width =
            if is_of_pointers { Some(self.pair.space.pointer_bits) } else { types[0].int_bits() };
        if let Some(width) = width.filter(|&width| width <= 64) {
            let second = if types[0] == types[1] { second } else { first };
            let operands = [self.value(frame, first)?, self.value(frame, second)?]
                .map(|it| (it.bits, it.origin));
            let (site, compares) = (frame.program.site(id), instruction.opcode == Opcode::ICmp);
            self.run.probes.push(Probe { site, compares, is_of_pointers, width, operands });
            if is_of_pointers {
                self.doubt_comparison(id, operands.map(|it| it.0));
            }
        }
        Ok(())
    }

    /// Notes how a value came from the inputs, for the search to work backwards.
    #[inline]
    fn derive(&mut self, operator: Operator, width: u32, left: Datum, right: Datum) -> Origin {
        if !self.explores && self.suspects.is_empty()
            || !(left.origin.is_some() || right.origin.is_some())
        {
            return Origin::NONE;
        }
        let operands = [left, right].map(|operand| (operand.bits & mask(width), operand.origin));
        self.world.term(Term::Operation { operator, width, operands })
    }

    #[inline]
    fn burn(&mut self, fuel: u64) -> Result<(), Halt> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(Halt::OutOfFuel)?;
        Ok(())
    }

    /// Pays for the leaves made since there were `held`.
    fn charge_for_lists(&mut self, held: usize) -> Result<(), Halt> {
        if self.lists.len() > MOST_LEAVES {
            return Err(Halt::Limit("its values take too much memory"));
        }
        self.burn((self.lists.len() - held) as u64 / 4)
    }

    #[inline]
    fn operand(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        instruction: &Instruction,
        index: usize,
    ) -> Result<Datum, Halt> {
        let operand = instruction.operands.get(index);
        self.value(
            frame,
            operand.ok_or(Halt::Unsupported("an instruction with these operands"))?.value,
        )
    }

    #[inline]
    pub fn value(&mut self, frame: &mut Frame<'_, 'a>, value: Value) -> Result<Datum, Halt> {
        let program = frame.program;
        Ok(match value {
            Value::Instruction(id) => frame.registers[id.index()],
            Value::Argument(index) => {
                frame.registers[program.function.instruction_capacity() + index as usize]
            }
            Value::Block(_) => Datum::ZERO,
            Value::Constant(id) => {
                let register = &mut frame.registers[program.first_constant + id.index()];
                // Each use of `undef` may differ.
                if register.form == Form::Unset || self.garbage.is_some() {
                    let (pair, target) = (self.pair, &*program.target);
                    let garbage = self
                        .garbage
                        .map(|bits| bits.rotate_left(self.fuel as u32 + self.lists.len() as u32));
                    let mut constants = Constants { pair, target, lists: &mut self.lists, garbage };
                    *register = constants.evaluate(&program.function[id])?;
                }
                *register
            }
        })
    }
}
