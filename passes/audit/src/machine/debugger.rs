//! Follows the variables through a run, and logs each change of what their records give.

use std::rc::Rc;

use irlens_debuginfo::stack::is_direct;
use irlens_debuginfo::{
    Argument, CellKind, Concrete, Context, Evaluated, Reading, assignment_id, evaluate, mask,
    signed,
};
use irlens_ir::{Expression, InstructionId, Operand, RecordKind};
use smallvec::SmallVec;

use super::state::{Frame, Machine};
use crate::datum::{Datum, Leaves};
use crate::debug::{Activation, Debugger, Event, LoggedFrame, Shown, SliceState, State};
use crate::halt::Halt;
use crate::memory::Peek;
use crate::program::{Program, Which};
use crate::shape::{Class, Leaf, extract};

impl<'a> Machine<'_, 'a> {
    pub fn debug_enter(&mut self, program: &Rc<Program<'a>>, call: Option<InstructionId>) {
        let Some(debugger) = &mut self.debugger else { return };
        let caller = call.map(|call| (debugger.frame, call));
        let new = debugger.log.frames.len() as u32;
        debugger.frame = caller.map_or(new, |(frame, call)| {
            *debugger.callees.entry((frame, call, program.key)).or_insert(new)
        });
        if debugger.frame < new {
            return;
        }
        let log = &mut debugger.log;
        let context = caller.map_or(Context::OUTERMOST, |(frame, call)| {
            let outer = &log.frames[frame as usize];
            let scopes = &outer.program.variables().scopes;
            outer
                .context
                .then(scopes.of(call).context)
                .then(Context::of_call(scopes.site(call).position))
        });
        let (first_slice, first_cell) = (log.slice_count, log.cell_count);
        log.frames.push(LoggedFrame {
            program: program.clone(),
            caller,
            context,
            first_slice,
            first_cell,
        });
        log.slice_count += program.variables().slices.len();
        log.cell_count += program.variables().cell_count;
        debugger.slices.resize(log.slice_count, SliceState::default());
    }

    pub fn debug_leave(&mut self) {
        let Some(debugger) = &mut self.debugger else { return };
        let (frame, logged) = (debugger.frame, &debugger.log.frames[debugger.frame as usize]);
        debugger.frame = logged.caller.map_or(0, |caller| caller.0);
        for slice in 0..logged.program.variables().slices.len() {
            if let Some(record) = debugger.state(frame, slice).record {
                debugger.set(frame, slice, record, Shown::default());
                debugger.state(frame, slice).record = None;
            }
        }
    }

    #[inline]
    pub fn debug_step(&mut self, frame: &Frame<'_, 'a>, id: InstructionId) {
        let Some(debugger) = &mut self.debugger else { return };
        let variables = frame.program.variables();
        if variables.scopes.site(id).is_step {
            debugger.log.events.push(Event::Step { frame: debugger.frame, id });
        }
        let block = frame.program.function.block_of(id).map(|block| (debugger.frame, block));
        if debugger.log.blocks.last() != block.as_ref() {
            debugger.log.blocks.extend(block);
        }
        debugger.clock += 1;
        debugger.tag = variables
            .has_assigns
            .then(|| assignment_id(&frame.program.function[id]).cloned())
            .flatten();
        if let Some(tag) = &debugger.tag {
            debugger.stores.insert((debugger.frame, tag.clone()), debugger.clock);
        }
    }

    pub fn debug_stop(&mut self, id: InstructionId) {
        if let Some(debugger) = &mut self.debugger {
            debugger.log.events.push(Event::Stop { frame: debugger.frame, id });
        }
    }

    /// Starts to follow the variables that live in the alloca `id`.
    pub fn debug_alloca(&mut self, frame: &Frame<'_, 'a>, id: InstructionId, address: u64) {
        let Some(mut debugger) = self.debugger.take() else { return };
        let variables = frame.program.variables();
        for &record in variables.homes.get(&id).into_iter().flatten() {
            let argument =
                Argument { bits: address, width: self.pair.space.pointer_bits, is_constant: false };
            let arguments = Some([argument].into_iter().collect());
            let activation =
                Activation { frame: debugger.frame, record, arguments, home: None, time: 0 };
            self.show(&mut debugger, frame.program, &activation, true);
        }
        self.debugger = Some(debugger);
    }

    pub fn debug_record(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
    ) -> Result<(), Halt> {
        let program = frame.program;
        let variables = program.variables();
        let described =
            variables.described(id).filter(|found| !found.is_home && !found.slices.is_empty());
        let Some((described, record)) = described.zip(program.function[id].record()) else {
            return Ok(());
        };
        self.spare_fuel = self
            .spare_fuel
            .checked_sub(1 + described.slices.len() as u64 / 4)
            .ok_or(Halt::OutOfFuel)?;
        let Some(mut debugger) = self.debugger.take() else { return Ok(()) };
        let arguments =
            record.locations.iter().map(|operand| self.argument(frame, operand)).collect();
        let mut activation = Activation {
            frame: debugger.frame,
            record: id,
            arguments,
            home: None,
            time: debugger.clock,
        };
        let held = debugger.log.events.len();
        if described.is_kill {
            described
                .slices
                .clone()
                .for_each(|slice| debugger.set(activation.frame, slice, id, Shown::default()));
        } else if record.kind != RecordKind::Declare && is_direct(&record.expression) {
            self.show_directly(&mut debugger, frame, id);
        } else {
            self.show(&mut debugger, program, &activation, true);
        }
        if let Some(assignment) = &record.assignment {
            let address = assignment.address.and_then(|address| self.argument(frame, &address));
            let found = address.map(|address| {
                self.locate_variable(&assignment.expression, true, &[address], &mut |_, _| ()).0
            });
            if let Some(Evaluated::Address(home)) =
                found.filter(|_| !address.is_some_and(|address| address.is_constant))
            {
                activation.home = Some(home);
                self.track(&mut debugger, variables, program, activation, &assignment.id, held);
            }
        }
        self.debugger = Some(debugger);
        Ok(())
    }

    fn argument(&mut self, frame: &mut Frame<'_, 'a>, operand: &Operand) -> Option<Argument> {
        let function = &*frame.program.function;
        let leaf = Leaf::of_scalar(function.type_of(operand.value), self.pair.space.pointer_bits)?;
        let bits = self.value(frame, operand.value).ok()?.value()?;
        let is_constant = function.as_constant(operand.value).is_some()
            && (leaf.class != Class::Pointer || bits == 0);
        Some(Argument { bits, width: leaf.width, is_constant })
    }

    /// Shows an operand of any type as it is.
    fn show_directly(
        &mut self,
        debugger: &mut Debugger<'a>,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
    ) {
        let program = frame.program;
        let variables = program.variables();
        let Some((described, record)) = variables.described(id).zip(program.function[id].record())
        else {
            return;
        };
        let value = record.locations.first().map(|operand| operand.value);
        let ty = value.map_or(irlens_ir::Type::Void, |value| program.function.type_of(value));
        let datum = value.and_then(|value| self.value(frame, value).ok()).unwrap_or(Datum::UNKNOWN);
        let scalar = Leaf::of_scalar(ty, self.pair.space.pointer_bits);
        let shape = if scalar.is_some() { None } else { program.target.shape(ty).ok() };
        let shape = shape.as_deref().unwrap_or(scalar.as_slice());
        let leaves: Leaves = self.lists.leaves(datum, shape.len());
        let cells = &variables.instances[described.instance as usize].cells;
        let is_whole_scalar = record.expression.fragment().is_none()
            && cells.len() == 1
            && cells[0].kind != CellKind::Raw;
        for index in described.slices.clone() {
            let slice = &variables.slices[index];
            let offset = slice.offset - record.fragment().offset;
            let mut part = extract(shape, &leaves, offset, slice.size);
            let mut alternative = part.bits;
            // A debugger fills the rest of a narrow value with zeros or with its sign.
            if let (Some(leaf), Some(bits)) = (scalar, datum.value())
                && (leaf.width == 1 || is_whole_scalar && self.side == Which::After)
                && offset == 0
                && leaf.width < slice.size
            {
                (part, alternative) = (Datum::known(bits), signed(bits, leaf.width) as u64);
            }
            debugger.set(
                debugger.frame,
                index,
                id,
                Shown::of(State::Value, slice, part, alternative),
            );
        }
    }

    /// What an expression gives, and what another fair reading of it gives. The first version has
    /// a true value only where all readings agree.
    pub(super) fn locate_variable(
        &self,
        expression: &Expression,
        is_declare: bool,
        arguments: &[Argument],
        watch: &mut impl FnMut(u64, u64),
    ) -> (Evaluated, Evaluated) {
        let mut read = |address: u64, bytes: Option<u32>| {
            let width = self.pair.space.pointer_bits;
            let (address, bytes) = (address & mask(width), bytes.unwrap_or(width / 8));
            watch(address, bytes.into());
            match self.peek(address, bytes) {
                Peek::Value(datum) => datum.value().ok_or(Evaluated::Unknown),
                Peek::Garbage => Err(Evaluated::Unknown),
                Peek::Unreadable => Err(Evaluated::Unreadable(address)),
            }
        };
        let mut reading = |reading| {
            evaluate(expression, is_declare, arguments, reading, &mut Concrete(&mut read))
        };
        let plain = reading(Reading::Plain);
        let is_negative =
            |argument: &Argument| argument.width < 64 && signed(argument.bits, argument.width) < 0;
        match (arguments.iter().any(is_negative), expression.has(irlens_ir::dwarf::OP_LLVM_CONVERT))
        {
            (false, false) => (plain, plain),
            _ if self.side == Which::After => (plain, reading(Reading::Typed)),
            _ => match (plain, reading(Reading::Typed), reading(Reading::SignExtended)) {
                (Evaluated::Value(plain), Evaluated::Value(typed), Evaluated::Value(extended)) => {
                    let differing = (plain ^ typed) | (plain ^ extended);
                    (Evaluated::Value(plain), Evaluated::Value(plain ^ differing))
                }
                (_, typed, extended) if typed == plain && extended == plain => (plain, plain),
                _ => (Evaluated::Unknown, Evaluated::Unknown),
            },
        }
    }

    /// Evaluates a record for all its slices if it has just run, or else for those it still holds.
    pub(super) fn show(
        &self,
        debugger: &mut Debugger<'a>,
        program: &Program<'a>,
        activation: &Activation,
        is_new: bool,
    ) {
        let (variables, frame, id) = (program.variables(), activation.frame, activation.record);
        let Some((described, record)) = variables.described(id).zip(program.function[id].record())
        else {
            return;
        };
        let mut watched: SmallVec<[(u64, u64); 2]> = SmallVec::new();
        let (found, other) = activation.arguments.as_ref().map_or(
            (Evaluated::Unknown, Evaluated::Unknown),
            |arguments| {
                let watch = &mut |address, bytes| watched.push((address, bytes));
                self.locate_variable(
                    &record.expression,
                    record.kind == RecordKind::Declare,
                    arguments,
                    watch,
                )
            },
        );
        let (start, mut end) = (record.fragment().offset, 0);
        for index in described.slices.clone() {
            let slice = &variables.slices[index];
            let offset = slice.offset - start;
            end = offset + u64::from(slice.size);
            if !is_new && debugger.state(frame, index).record != Some(id) {
                continue;
            }
            let shown = match (found, other) {
                (Evaluated::Value(bits), Evaluated::Value(other)) if end <= 64 => {
                    let shown = Shown::of(
                        State::Value,
                        slice,
                        Datum::known(bits >> offset),
                        other >> offset,
                    );
                    if self.side == Which::Before && shown.bits != shown.alternative {
                        Shown::UNKNOWN
                    } else {
                        shown
                    }
                }
                (Evaluated::Address(address), _) if other == found => {
                    self.in_memory(address, offset, slice)
                }
                (Evaluated::Unreadable(bits), _) if other == found => {
                    Shown { state: State::Unreadable, bits, ..Shown::UNKNOWN }
                }
                _ => Shown::UNKNOWN,
            };
            debugger.set(frame, index, id, shown);
        }
        if let Evaluated::Address(address) = found {
            watched.push((address, end.div_ceil(8)));
        }
        if is_new && !watched.is_empty() {
            debugger.activations.insert((frame, id), activation.clone());
        }
        watched
            .into_iter()
            .for_each(|(address, bytes)| self.watch(debugger, address, bytes, (frame, id)));
    }
}
