//! Calls and exceptions.

use cranelift_entity::EntityRef;
use irlens_debuginfo::mix;
use irlens_ir::{
    BlockId, ConstantKind, Detail, Instruction, InstructionId, Keyword as K, Opcode, Type,
};
use smallvec::SmallVec;

use super::state::{Frame, Machine};
use crate::address::Object;
use crate::datum::{Datum, Leaves};
use crate::facts::{Allocation, Facts, Parameter, Promise};
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::intrinsic::Intrinsic;
use crate::meaning::routine::Routine;
use crate::origin::Origin;
use crate::pair::{Callee, Depth};
use crate::program::{CallSite, Prepared, Program};
use crate::shape::{Class, Leaf};
use crate::trace::StopKind;
use crate::world::{Outcome, Source, Write};

/// A call is taken to write no further through an argument.
const LONGEST_WRITE: u64 = 256;

pub type Arguments = SmallVec<[(Type, Datum); 6]>;

/// A call in progress.
pub struct Call<'c> {
    pub id: InstructionId,
    pub instruction: &'c Instruction,
    pub target: u64,
    pub facts: &'c Facts,
    pub callee: Option<&'c Callee>,
    pub arguments: &'c [(Type, Datum)],
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn call(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let (program, pair) = (frame.program, self.pair);
        let prepared = program.prepared(id, || self.prepare_call(program, id))?;
        let Prepared::Call(site) = prepared else { return Err(TOO_LARGE) };
        let mut arguments = Arguments::new();
        for argument in instruction.arguments() {
            arguments.push((
                program.function.type_of(argument.value),
                self.value(frame, argument.value)?,
            ));
        }
        let (facts, is_direct) = match site {
            CallSite::Intrinsic(intrinsic) => {
                return self.intrinsic(frame, id, intrinsic, &arguments);
            }
            CallSite::Function { facts, is_direct } => (&**facts, *is_direct),
        };
        let pointer = self.operand(frame, instruction, 0)?;
        let no_function = Halt::Undefined("calls something that is no function", pointer.origin);
        let target = pointer.value().ok_or(no_function)?;
        let global = match pair.space.object(target) {
            Object::Global(index) if !pair.is_variable(index) => pair.global(index),
            Object::MadeUp => None,
            _ if is_direct => None,
            _ => return Err(no_function),
        };
        let callee = global.as_deref().map(|global| pair.callee(global));
        let facts = callee.filter(|_| !is_direct).map_or(facts, |callee| &callee.facts);
        if self.is_strict {
            for (index, (ty, value)) in arguments.iter_mut().enumerate() {
                *value = self.keep(facts.parameter(index).promise, *ty, *value)?;
            }
        }
        let call = Call { id, instruction, target, facts, callee, arguments: &arguments };
        let entered = global.as_ref().filter(|global| pair.enters(global));
        let body = entered.and_then(|global| {
            // The first version's body serves both, unless the pass may have changed what it takes.
            let is_own = pair.depth.get() >= Depth::Module || !callee?.keeps_signature;
            let is_own = is_own || global.name == *program.function.name();
            let own = || pair.version(self.side).program(&global.name);
            is_own.then(own).flatten().or_else(|| pair.before.program(&global.name)).or_else(own)
        });
        match body.filter(|body| !body.is_variadic()) {
            Some(body) => self.enter_callee(&body, &call),
            None => {
                let result = self.call_outside(frame, &call)?;
                // The pass may know what a callee returns that cannot be run.
                let is_known = entered.is_some_and(|global| pair.has_known_result(global));
                Ok(if is_known { Datum::UNKNOWN } else { result })
            }
        }
    }

    fn prepare_call(&self, program: &Program<'a>, id: InstructionId) -> Result<Prepared, Halt> {
        let (function, version) = (&*program.function, &program.target);
        let name = function.callee(id);
        if let Some(name) = name.and_then(|name| name.text()?.strip_prefix("llvm.")) {
            let intrinsic = Intrinsic::named(name).ok_or(Halt::Unsupported("this intrinsic"))?;
            return Ok(Prepared::Call(CallSite::Intrinsic(intrinsic)));
        }
        let mut facts = Facts::default();
        let address = name.map(|name| self.pair.address_of(name)).transpose()?;
        let mut is_direct = false;
        if let Some(Object::Global(index)) = address.map(|address| self.pair.space.object(address))
            && let Some(global) = self.pair.global(index)
        {
            (facts, is_direct) = (self.pair.callee(&global).facts.clone(), true);
        }
        let attributes = &function[id].call().ok_or(TOO_LARGE)?.attributes;
        facts.add(version.module, &version.layout, attributes);
        facts.result.promise.add_attachments(version.module, &function[id]);
        let callee = function.as_constant(function[id].operand(0));
        if let Some(ConstantKind::InlineAsm(asm)) = callee.map(|callee| &callee.kind) {
            facts.will_return |= !asm.has_side_effects;
            facts.never_throws = true;
        }
        Ok(Prepared::Call(CallSite::Function { facts: Box::new(facts), is_direct }))
    }

    fn enter_callee(
        &mut self,
        body: &std::rc::Rc<Program<'a>>,
        call: &Call<'_>,
    ) -> Result<Datum, Halt> {
        let parameters = body.function.arguments.iter().map(|argument| argument.ty.opaque());
        let passed =
            call.arguments.iter().take(parameters.len()).map(|argument| argument.0.opaque());
        if !parameters.eq(passed) {
            return Err(Halt::Open(Origin::NONE));
        }
        let mut values = Leaves::new();
        for (index, &(_, value)) in call.arguments.iter().enumerate() {
            values.push(match call.facts.parameter(index).copied {
                Some(size) => {
                    let copy = Datum::known(self.allocate(size, 0, false)?);
                    self.copy(copy, value, Datum::known(size)).map(|()| copy)?
                }
                None => value,
            });
        }
        let result = self.enter(body, &values, Some(call.id))?;
        match self.is_strict {
            true => self.keep(call.facts.result.promise, call.instruction.ty, result),
            false => Ok(result),
        }
    }

    fn call_outside(&mut self, frame: &mut Frame<'_, 'a>, call: &Call<'_>) -> Result<Datum, Halt> {
        let routine = call.callee.and_then(|callee| callee.routine);
        let routine = call.facts.allocation.map(Routine::Allocation).or(routine);
        if let Some(routine) = routine
            && let Some(result) = self.routine(frame, routine, call)?
        {
            return Ok(result);
        }
        let (ty, promise) = (call.instruction.ty, call.facts.result.promise);
        let leaves = match call.facts.is_pure() {
            true => {
                let key = self.pure_key(call);
                self.make_up(frame.program, ty, key, promise, Source::Result(call.target), 0)?
            }
            false => self.call_with_effects(frame, call, routine)?,
        };
        let mut parameters = call.facts.parameters.iter().zip(call.arguments);
        if let Some((_, argument)) = parameters.find(|(parameter, _)| parameter.returned) {
            return Ok(argument.1);
        }
        let result = self.lists.make(&leaves);
        let is_fresh = call.facts.result.exclusive;
        self.note_object(result, Parameter { private: is_fresh, ..call.facts.result });
        Ok(result)
    }

    /// A pure call is a function of its arguments. Any such function will do, so it may ignore
    /// those that the two versions could pass differently.
    fn pure_key(&self, call: &Call<'_>) -> u64 {
        if self.pair.interprocedural && call.callee.is_some_and(|callee| callee.is_defined) {
            return mix(call.target, 0);
        }
        let is_stable =
            |bits: &u64| matches!(self.pair.space.object(*bits), Object::None | Object::MadeUp);
        let values = call.arguments.iter().filter(|(ty, _)| !ty.is_float());
        let values = values.map(|(_, value)| value.value().filter(is_stable).unwrap_or(1));
        values.fold(call.target, mix)
    }

    fn call_with_effects(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        call: &Call<'_>,
        routine: Option<Routine>,
    ) -> Result<Leaves, Halt> {
        let kind = StopKind::Call {
            target: call.target,
            will_return: call.facts.will_return,
            is_output: routine == Some(Routine::Output),
            is_optional: routine.is_some() || call.facts.spares_other_memory,
            keeps_arguments: call.callee.is_none_or(|callee| callee.keeps_signature),
            is_defined: call.callee.is_some_and(|callee| callee.is_defined),
        };
        let stop = self.stop(frame, call.id, kind, call.arguments)?;
        if self.explores {
            let outcome = self.decide_outcome(frame, call, routine)?;
            self.world.outcomes.resize_with(stop, Outcome::default);
            self.world.outcomes.push(outcome);
        }
        let outcome = self.world.outcomes.get(stop).ok_or(Halt::Ended)?;
        let (mut result, throws) = (outcome.result.clone(), outcome.throws);
        let lent = outcome.writes.iter().map(|write| call.arguments.get(write.argument)?.1.value());
        for (write, address) in lent.collect::<SmallVec<[_; 4]>>().into_iter().enumerate() {
            address.into_iter().for_each(|address| self.lend(address, stop, write));
        }
        if !self.explores {
            // A library call may have become another, whose result is unused.
            let shape = frame.program.target.shape(call.instruction.ty)?;
            result.resize(shape.len(), Datum::UNKNOWN);
            result
                .iter_mut()
                .zip(&*shape)
                .for_each(|(datum, leaf)| datum.bits &= irlens_debuginfo::mask(leaf.width));
        }
        match throws {
            Some(thrown) => Err(Halt::Throws(thrown)),
            None if call.facts.never_returns => Err(Halt::Ended),
            None => Ok(result),
        }
    }

    fn decide_outcome(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        call: &Call<'_>,
        routine: Option<Routine>,
    ) -> Result<Outcome, Halt> {
        let (facts, site) = (call.facts, frame.program.site(call.id));
        let repeats = self.world.visit(site);
        let (key, source) = (mix(site, repeats.into()), Source::Result(call.target));
        let result = self.make_up(
            frame.program,
            call.instruction.ty,
            key,
            facts.result.promise,
            source,
            repeats,
        )?;
        let mut outcome = Outcome { result, ..Outcome::default() };
        if call.instruction.opcode == Opcode::Invoke && !facts.never_throws {
            let leaf = Leaf { offset: 0, width: 1, class: Class::Integer };
            let source = Source::Throws(call.target);
            let throws = self.world.input(mix(key, u64::MAX), leaf, Promise::default(), source, 0);
            self.decide(frame, call.id, throws.bits as usize, throws);
            if throws.bits == 1 {
                let clauses = self.clauses(frame, call.instruction)?.1;
                let caught = crate::random::Dice(mix(self.world.plan.seed, key)).pick(&clauses);
                outcome.throws = Some(caught.flatten().unwrap_or(0));
            }
        }
        let may_write = !facts.spares_arguments
            && routine != Some(Routine::Output)
            && call.callee.is_none_or(|callee| callee.keeps_signature);
        for (argument, &(ty, value)) in call.arguments.iter().enumerate().filter(|_| may_write) {
            let parameter = facts.parameter(argument);
            let Some(address) = value.value().filter(|_| ty.is_pointer() && !parameter.read_only)
            else {
                continue;
            };
            let (object, key) = (self.pair.space.object(address), mix(key, argument as u64));
            let room = self.size_of(object).filter(|_| matches!(object, Object::Local(_)));
            let room = room.unwrap_or(0).saturating_sub(self.pair.space.offset(address) as u64);
            let bytes = room.min(parameter.extent.unwrap_or(room)).min(LONGEST_WRITE);
            let bytes = bytes.max(parameter.overwritten.min(64 * LONGEST_WRITE));
            if bytes > 0 {
                let leaf = Leaf { offset: 0, width: 1, class: Class::Integer };
                let choice = self.world.input(key, leaf, Promise::default(), Source::Choice, 0);
                let replaces = parameter.overwritten > 0 || choice.bits == 1;
                let (callee, stores) = (call.target, Vec::new());
                outcome.writes.push(Write { argument, bytes, replaces, key, callee, stores });
                self.burn(bytes / 32)?;
            }
        }
        Ok(outcome)
    }

    pub(super) fn make_up(
        &mut self,
        program: &Program<'a>,
        ty: Type,
        key: u64,
        promise: Promise,
        source: Source,
        repeats: u32,
    ) -> Result<Leaves, Halt> {
        if ty == Type::Void {
            return Ok(Leaves::new());
        }
        let shape = program.target.shape(ty)?;
        let input = |(index, &leaf): (usize, &Leaf)| {
            self.world.input(mix(key, !(index as u64) - 1), leaf, promise, source, repeats)
        };
        Ok(shape.iter().enumerate().map(input).collect())
    }

    /// The next `va_arg`.
    pub(super) fn made_up_argument(
        &mut self,
        program: &Program<'a>,
        ty: Type,
    ) -> Result<Datum, Halt> {
        self.variadics += 1;
        let index = self.variadics;
        let leaves =
            self.make_up(program, ty, mix(index.into(), 3), Promise::default(), Source::Choice, 0)?;
        Ok(self.lists.make(&leaves))
    }

    /// Tells the world what is promised of the object behind an argument or a result.
    pub(super) fn note_object(&mut self, pointer: Datum, parameter: Parameter) {
        let base = self.pair.space.base(pointer.bits);
        if self.explores && parameter.exclusive {
            self.world.exclusive.push(base);
        }
        if self.explores && parameter.private {
            self.world.private.push(base);
        }
    }

    pub(super) fn allocation(&mut self, kind: Allocation, call: &Call<'_>) -> Result<Datum, Halt> {
        let argument = |index: usize| {
            let value = call.arguments.get(index).map_or(Datum::UNKNOWN, |argument| argument.1);
            value.value().ok_or(Halt::Open(value.origin))
        };
        match kind {
            Allocation::Frees => self.renew(argument(0)?, true),
            // The optimiser drops allocations, which is sound only if they succeed.
            Allocation::Allocates { zeroed } => {
                let (size, count) = call.facts.allocated.unwrap_or((0, None));
                let size = argument(size)?.saturating_mul(count.map_or(Ok(1), argument)?);
                return self.allocate(size, 0, zeroed).map(Datum::known);
            }
        }
        Ok(Datum::ZERO)
    }

    pub(super) fn invoke(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<BlockId, Halt> {
        let target =
            |index| instruction.targets().nth(index).ok_or(Halt::Unsupported("this invoke"));
        let thrown = match self.call(frame, id, instruction) {
            Ok(result) => {
                frame.registers[id.index()] = result;
                return target(0);
            }
            Err(Halt::Throws(thrown)) => thrown,
            Err(halt) => return Err(halt),
        };
        let (is_cleanup, clauses) = self.clauses(frame, instruction)?;
        let selector = clauses.into_iter().find_map(|clause| match clause {
            Some(caught) => (caught == 0 || caught == thrown).then(|| type_id(caught)),
            None => Some(u32::MAX.into()),
        });
        self.caught = (thrown, selector.or(is_cleanup.then_some(0)).ok_or(Halt::Throws(thrown))?);
        target(1)
    }

    /// Whether the landing pad of an `invoke` is a cleanup, and the type that each of its clauses
    /// catches. A filter has none.
    fn clauses(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        invoke: &Instruction,
    ) -> Result<(bool, Vec<Option<u64>>), Halt> {
        let function = &*frame.program.function;
        let unsupported = Halt::Unsupported("exception handling with funclets");
        let block = invoke.targets().nth(1).ok_or(unsupported)?;
        let mut instructions = function.instructions(block).map(|id| &function[id]);
        let pad = instructions.find(|found| found.opcode != Opcode::Phi).ok_or(unsupported)?;
        let Detail::Clauses(kinds) = &pad.detail else { return Err(unsupported) };
        let mut clauses = Vec::new();
        for (&kind, value) in kinds.iter().zip(pad.values()) {
            clauses.push(if kind == K::Catch {
                Some(self.value(frame, value)?.bits)
            } else {
                None
            });
        }
        Ok((pad.flags.has(K::Cleanup), clauses))
    }

    pub(super) fn landing_pad(&mut self) -> Datum {
        let selector = Datum::known(self.caught.1);
        self.lists.make(&[Datum::known(self.pair.space.made_up(mix(4, 4))), selector])
    }
}

/// What `llvm.eh.typeid.for` gives for the descriptor at `address`.
pub fn type_id(address: u64) -> u64 {
    1 + mix(address, 5) % (1 << 30)
}
