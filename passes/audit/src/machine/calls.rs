//! Calls and exceptions.

use cranelift_entity::EntityRef;
use irlens_debuginfo::mix;
use irlens_ir::{
    BlockId, ConstantKind, Detail, GlobalKind, Instruction, InstructionId, Keyword as K, Opcode,
    Type,
};
use smallvec::SmallVec;

use super::state::{Frame, Machine};
use crate::address::Object;
use crate::datum::{Datum, Form, Leaves};
use crate::facts::{Allocation, Facts, Parameter};
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::intrinsic::Intrinsic;
use crate::meaning::promise::Promise;
use crate::meaning::routine::Routine;
use crate::origin::Origin;
use crate::pair::{Callee, Depth};
use crate::program::{CallSite, Prepared, Program, Which};
use crate::shape::{Class, Leaf};
use crate::trace::StopKind;
use crate::world::{Exposure, Outcome, Source, Write, leaf_site};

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
        if let CallSite::Intrinsic(Intrinsic::Copy | Intrinsic::Fill, _) = site {
            self.check_transfer(program, id, &arguments)?;
        }
        let (facts, is_direct) = match site {
            CallSite::Intrinsic(intrinsic, None) => {
                return self.intrinsic(frame, id, intrinsic, &arguments);
            }
            CallSite::Intrinsic(intrinsic, Some(facts)) => {
                self.keep_arguments(program, facts, &mut arguments)?;
                let result = self.intrinsic(frame, id, intrinsic, &arguments)?;
                return self.keep(program, facts.result.promise, instruction.ty, result);
            }
            CallSite::Function { facts, is_direct } => (&**facts, *is_direct),
        };
        let pointer = self.operand(frame, instruction, 0)?;
        let no_function = Halt::Undefined("calls something that is no function", pointer.origin);
        let target = pointer.value().ok_or(no_function)?;
        if !is_direct {
            self.check_callees(program, instruction, pointer)?;
        }
        let global = match pair.space.object(target) {
            Object::Global(index) if !pair.is_variable(index) => pair.global(index),
            Object::MadeUp => None,
            _ if is_direct => None,
            _ => return Err(no_function),
        };
        let callee = global.as_deref().map(|global| pair.callee(global));
        let facts =
            callee.filter(|_| !is_direct).map_or(facts, |callee| &callee.facts[self.side as usize]);
        // What the second version says of a library call only restates the standard.
        let is_library = callee.is_some_and(|callee| callee.is_library);
        let is_held = self.side == Which::Before || !is_library;
        if is_held {
            self.keep_arguments(program, facts, &mut arguments)?;
        }
        if is_library {
            arguments.iter().filter(|it| it.0.is_pointer()).for_each(|it| self.need_all_of(it.1));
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
                if is_library || facts.allocated.is_some() {
                    self.need_all_of(result);
                }
                match (is_known, is_held) {
                    (true, _) => Ok(Datum::UNKNOWN),
                    (false, true) if result.unknown == 0 || result.form != Form::Scalar => {
                        self.keep(program, facts.result.promise, instruction.ty, result)
                    }
                    (false, _) => Ok(result),
                }
            }
        }
    }

    /// What `llvm.memcpy` reads is what it writes, or else lies apart from it.
    fn check_transfer(
        &mut self,
        program: &Program<'a>,
        id: InstructionId,
        arguments: &[(Type, Datum)],
    ) -> Result<(), Halt> {
        let [(_, to), (_, from), (_, length), ..] = arguments else { return Ok(()) };
        if matches!(arguments.get(3), Some((Type::BOOL, volatile)) if volatile.bits == 1)
            && self.is_suspect(id)
        {
            self.doubt(id, "a volatile transfer is compared as a plain one");
        }
        let overlaps = [to, from, length].iter().all(|it| it.unknown == 0)
            && (1..length.bits).contains(&to.bits.abs_diff(from.bits));
        let name = || program.function.callee(id).and_then(|name| name.text());
        match overlaps && name().is_some_and(|name| name.starts_with("llvm.memcpy.")) {
            true => Err(Halt::Undefined("copies between places that overlap", length.origin)),
            false => Ok(()),
        }
    }

    /// An indirect call with `!callees` goes to one of the functions that it lists.
    fn check_callees(
        &mut self,
        program: &Program<'a>,
        instruction: &Instruction,
        pointer: Datum,
    ) -> Result<(), Halt> {
        let listed =
            instruction.attachment("callees").and_then(|it| program.target.module.node(it));
        let mut addresses = Vec::new();
        for element in listed.into_iter().flat_map(|node| node.elements()) {
            if let irlens_ir::Metadata::Value(constant) = element
                && let ConstantKind::Global(name) = &constant.kind
            {
                addresses.push(self.pair.address_of(name)?);
            }
        }
        match crate::random::Dice(self.world.plan.seed).pick(&addresses) {
            Some(better) if !addresses.contains(&pointer.bits) => {
                self.run.better_address = Some((pointer.bits, better));
                Err(Halt::Undefined("calls a function that `!callees` rules out", pointer.origin))
            }
            _ => Ok(()),
        }
    }

    /// Whether `call` may only do again what the last stop did.
    fn is_repeat(&self, call: &Call<'_>) -> bool {
        let passed = call.arguments.iter().map(|it| it.1.bits);
        call.facts.is_idempotent
            && self.run.stops.last().is_some_and(|last| {
                matches!(last.kind, StopKind::Call { target, .. } if target == call.target)
                    && passed.eq(last.values.iter().map(|it| it.2.bits))
            })
    }

    fn keep_arguments(
        &mut self,
        program: &Program<'a>,
        facts: &Facts,
        arguments: &mut Arguments,
    ) -> Result<(), Halt> {
        for ((ty, value), parameter) in arguments.iter_mut().zip(&facts.parameters) {
            *value = self.keep(program, parameter.promise, *ty, *value)?;
        }
        Ok(())
    }

    fn prepare_call(&self, program: &Program<'a>, id: InstructionId) -> Result<Prepared, Halt> {
        let (function, version) = (&*program.function, &program.target);
        let (name, mut facts) = (function.callee(id), Facts::default());
        let attributes = &function[id].call().ok_or(TOO_LARGE)?.attributes;
        let stem = name.and_then(|name| name.text()?.strip_prefix("llvm."));
        if let Some(intrinsic) = stem.and_then(|stem| {
            let texts = function[id].arguments().iter().filter_map(|it| {
                match &function.as_constant(it.value)?.kind {
                    ConstantKind::Metadata(metadata) => metadata.as_str(),
                    _ => None,
                }
            });
            Intrinsic::named(stem).or_else(|| Intrinsic::constrained(stem, texts))
        }) {
            facts.add(version.module, &version.layout, attributes);
            facts.result.promise.add_attachments(version.module, &function[id]);
            let promises = facts
                .parameters
                .iter()
                .chain([&facts.result])
                .any(|it| it.promise != Promise::default());
            let facts = promises.then(|| Box::new(facts));
            return Ok(Prepared::Call(CallSite::Intrinsic(intrinsic, facts)));
        }
        let address = name.map(|name| self.pair.address_of(name)).transpose()?;
        let mut is_direct = false;
        if let Some(Object::Global(index)) = address.map(|address| self.pair.space.object(address))
            && let Some(global) = self.pair.global(index)
        {
            (facts, is_direct) =
                (self.pair.callee(&global).facts[program.which as usize].clone(), true);
        }
        facts.add(version.module, &version.layout, attributes);
        facts.result.promise.add_attachments(version.module, &function[id]);
        // An exception that left a `nounwind` function would be undefined behaviour.
        facts.never_throws |= program.which == Which::Before
            && function[id].opcode == Opcode::Call
            && program.facts().never_throws;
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
            self.run.has_alias_claims |= body.facts().parameter(index).exclusive;
            values.push(match call.facts.parameter(index).copied {
                Some(size) => {
                    let copy = Datum::known(self.allocate(size, 0, false)?);
                    self.copy(copy, value, Datum::known(size)).map(|()| copy)?
                }
                None => value,
            });
        }
        let result = self.enter(body, &values, Some(call.id))?;
        self.keep(body, call.facts.result.promise, call.instruction.ty, result)
    }

    fn call_outside(&mut self, frame: &mut Frame<'_, 'a>, call: &Call<'_>) -> Result<Datum, Halt> {
        let routine = call.callee.and_then(|callee| callee.routine);
        let routine = call.facts.allocation.map(Routine::Allocation).or(routine);
        // C has no poison, and LLVM tests the arguments of a function that may set `errno`.
        if routine == Some(Routine::Mathematical)
            && self.side == Which::Before
            && !call.facts.is_pure()
            && let Some((_, poison)) = call.arguments.iter().find(|it| it.1.is_poison())
        {
            return Err(Halt::Undefined("passes poison to the C library", poison.origin));
        }
        if let Some(routine) = routine
            && let Some(result) = self.routine(frame, routine, call)?
        {
            return Ok(result);
        }
        if routine == Some(Routine::Output)
            && let Some(result) = self.output(frame, call)?
        {
            return Ok(result);
        }
        if routine.is_some_and(|routine| routine != Routine::Output) {
            self.note_guess(frame.program, call)?;
        }
        let (ty, promise) = (call.instruction.ty, call.facts.result.promise);
        let leaves = match call.facts.is_pure() {
            true => {
                self.note_pure_call(call)?;
                self.doubt_pure_call(frame.program, call);
                let site = Some(frame.program.site(call.id));
                let Some(key) = self.pure_key(frame.program, call)? else {
                    return Ok(Datum::UNKNOWN);
                };
                self.note_reading(frame.program, call, key);
                self.make_up(
                    frame.program,
                    ty,
                    key,
                    promise,
                    Source::Result(call.target),
                    (site, 0),
                )?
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
    pub(super) fn pure_key(
        &mut self,
        program: &Program<'a>,
        call: &Call<'_>,
    ) -> Result<Option<u64>, Halt> {
        let mut key = mix(call.target, 0);
        if self.pair.interprocedural && call.callee.is_some_and(|callee| callee.is_defined) {
            return Ok(Some(key));
        }
        for &(ty, value) in call.arguments.iter().filter(|argument| argument.0 != Type::Metadata) {
            for leaf in self.lists.leaves(value, program.target.shape(ty)?.len()) {
                self.run.may_hide_poison |= leaf.unknown != 0;
                let Some(bits) = leaf.value() else { return Ok(None) };
                let is_stable = !ty.is_pointer()
                    || matches!(self.pair.space.object(bits), Object::None | Object::MadeUp);
                key = mix(key, if is_stable { bits } else { 1 });
            }
        }
        Ok(Some(key))
    }

    /// A callee without side effects may still have undefined behaviour.
    fn note_pure_call(&mut self, call: &Call<'_>) -> Result<(), Halt> {
        let is_harmless = call.facts.is_speculatable
            || call.callee.is_none_or(|it| it.is_library || it.is_defined);
        match self.world.called.contains(&call.target) || is_harmless {
            false if self.explores => self.world.called.push(call.target),
            false if self.world.is_complete => {
                return Err(Halt::Undefined(
                    "makes a call that is not `speculatable`",
                    Origin::NONE,
                ));
            }
            _ => {}
        }
        Ok(())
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
            is_optional: routine.is_some()
                || self.is_repeat(call)
                || call.facts.spares_other_memory && call.facts.will_return,
            keeps_arguments: call.callee.is_none_or(|callee| callee.keeps_signature),
        };
        let keeps_signature = call.callee.is_none_or(|callee| callee.keeps_signature);
        let sight = self.sight_of(
            call.instruction,
            call.facts,
            if keeps_signature { call.arguments } else { &[] },
        );
        let is_own_slot = |(index, argument): (usize, &(Type, Datum))| {
            sight.operands >> (index % 64) & 1 == 1
                && call.facts.parameter(index).copied.is_none()
                && frame.slots.contains(&self.pair.space.base(argument.1.bits))
        };
        if call.instruction.flags.has(K::Tail) && call.arguments.iter().enumerate().any(is_own_slot)
        {
            return Err(Halt::Undefined("passes a stack slot in a `tail` call", Origin::NONE));
        }
        let stop = self.stop_in_sight(frame, call.id, kind, call.arguments, sight)?;
        if self.explores {
            self.expose(call.facts, if keeps_signature { call.arguments } else { &[] });
            let outcome = self.decide_outcome(frame, call, routine)?;
            self.world.outcomes.resize_with(stop, Outcome::default);
            self.world.outcomes.push(outcome);
        }
        let outcome = self.world.outcomes.get(stop).ok_or(Halt::Ended)?;
        let (mut result, throws) = (outcome.result.clone(), outcome.throws);
        let rewrites = outcome.rewrites.clone();
        let lent = outcome.writes.iter().map(|write| {
            let mut passed = self.run.stops.get(write.stop)?.values.iter();
            passed.find(|it| it.0 as usize == write.argument)?.2.value()
        });
        for (write, address) in lent.collect::<SmallVec<[_; 4]>>().into_iter().enumerate() {
            address.into_iter().for_each(|address| self.lend(address, stop, write));
        }
        for base in rewrites {
            *self.memory.rewritten.entry(base).or_default() += 1;
            self.memory_changed(base, self.pair.space.largest_object());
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
            (Some(site), repeats),
        )?;
        let mut outcome = Outcome { result, ..Outcome::default() };
        if call.instruction.opcode == Opcode::Invoke && !facts.never_throws {
            let leaf = Leaf { offset: 0, width: 1, class: Class::Integer };
            let source = Source::Throws(call.target);
            let throws =
                self.world.input(mix(key, u64::MAX), None, leaf, Promise::default(), source, 0);
            self.decide(frame, call.id, throws.bits as usize, throws);
            if throws.bits == 1 {
                let clauses = self.clauses(frame, call.instruction)?.1;
                let caught = crate::random::Dice(mix(self.world.plan.seed, key)).pick(&clauses);
                outcome.throws = Some(caught.flatten().unwrap_or(0));
            }
        }
        let sees_all = self.run.stops.last().is_some_and(|stop| stop.sight.sees_all);
        let is_opaque = call
            .callee
            .is_none_or(|it| !(it.is_library || it.is_defined && self.pair.interprocedural));
        if self.world.plan.callees_write && is_opaque && !facts.spares_arguments {
            let is_passed = |base: u64| {
                call.instruction.attachments.is_empty()
                    && call
                        .arguments
                        .iter()
                        .any(|it| it.0.is_pointer() && self.pair.space.base(it.1.bits) == base)
            };
            outcome.rewrites = self.rewritable(call);
            outcome.rewrites.retain(|&base| {
                (sees_all && !facts.spares_visible_memory || is_passed(base))
                    && self.may_access(base, true)
            });
        }
        let stop = self.run.stops.len() - 1;
        if self.world.plan.callees_write && is_opaque && sees_all && !facts.spares_visible_memory {
            outcome.writes.extend(self.writes_through_kept(call.target, key));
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
                let choice =
                    self.world.input(key, None, leaf, Promise::default(), Source::Choice, 0);
                let replaces = parameter.overwritten > 0 || choice.bits == 1;
                let (callee, stores) = (call.target, Vec::new());
                outcome.writes.push(Write { stop, argument, bytes, replaces, key, callee, stores });
                self.burn(bytes / 32)?;
            }
        }
        Ok(outcome)
    }

    /// The call that was the last stop may write again wherever an earlier callee could that has
    /// kept its pointer.
    fn writes_through_kept(&self, callee: u64, key: u64) -> Vec<Write> {
        let again = |exposure: &Exposure| {
            let (stop, argument) = (exposure.stop, exposure.operand as usize);
            let mut earlier = self.world.outcomes.get(stop)?.writes.iter();
            let first = earlier.find(|it| (it.stop, it.argument) == (stop, argument))?;
            let key = mix(key, first.key);
            Some(Write { replaces: true, key, callee, stores: Vec::new(), ..*first })
        };
        self.world.exposed.last().into_iter().flatten().filter_map(again).collect()
    }

    /// The shared objects that the run knows of, and that any callee may write.
    fn rewritable(&self, call: &Call<'_>) -> Vec<u64> {
        let space = self.pair.space;
        let is_spared = |base: u64| {
            let mut passed =
                call.arguments.iter().enumerate().filter(|it| space.base(it.1.1.bits) == base);
            passed.any(|(index, _)| call.facts.parameter(index).read_only)
                || self.world.exclusive.contains(&base)
        };
        let is_writable = |&base: &u64| match space.object(base) {
            Object::Global(index) => self
                .pair
                .global(index)
                .is_some_and(|it| it.is(GlobalKind::Variable) && !it.is_internal()),
            object => object == Object::MadeUp,
        };
        let words = self.world.memory.keys().chain(self.memory.words.keys());
        // The second version may read an object before this call that the first reads only after it.
        let given = self.world.inputs.iter().filter(|it| it.leaf.class == Class::Pointer);
        let globals = (0..).map_while(|index| self.pair.global(index).and(space.global(index)));
        let known = words.map(|key| 8 * key.0).chain(given.map(|it| it.value)).chain(globals);
        let mut objects: Vec<u64> = known.map(|address| space.base(address)).collect();
        objects.sort_unstable();
        objects.dedup();
        objects.retain(|base| is_writable(base) && !is_spared(*base));
        objects
    }

    /// `asker` is the instruction that asks, and how often it has before.
    pub(super) fn make_up(
        &mut self,
        program: &Program<'a>,
        ty: Type,
        key: u64,
        promise: Promise,
        source: Source,
        asker: (Option<u64>, u32),
    ) -> Result<Leaves, Halt> {
        self.inputs(program, ty, |index| mix(key, !(index as u64) - 1), promise, source, asker)
    }

    /// An input for each leaf of `ty`.
    pub(super) fn inputs(
        &mut self,
        program: &Program<'a>,
        ty: Type,
        key: impl Fn(usize) -> u64,
        promise: Promise,
        source: Source,
        (site, repeats): (Option<u64>, u32),
    ) -> Result<Leaves, Halt> {
        if ty == Type::Void {
            return Ok(Leaves::new());
        }
        let input = |(index, &leaf): (usize, &Leaf)| {
            let site = site.map(|site| leaf_site(site, index));
            self.world.input(key(index), site, leaf, promise.of_leaf(ty, index), source, repeats)
        };
        Ok(program.target.shape(ty)?.iter().enumerate().map(input).collect())
    }

    /// The next `va_arg`. The first word of the list says how far it has come, so a copy of the
    /// list gives the same arguments again.
    pub(super) fn made_up_argument(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        id: InstructionId,
        instruction: &Instruction,
    ) -> Result<Datum, Halt> {
        let (program, ty, list) =
            (frame.program, instruction.ty, self.operand(frame, instruction, 0)?);
        let leaf = Leaf { offset: 0, width: self.pair.space.pointer_bits, class: Class::Pointer };
        let place = self.read(list, leaf, Promise::default(), program.site(id))?;
        let index = place.value().ok_or(Halt::Open(place.origin))?;
        self.write(list, leaf.width / 8, place.plus(8))?;
        let leaves = self.make_up(
            program,
            ty,
            mix(index, 3),
            Promise::default(),
            Source::Choice,
            (None, 0),
        )?;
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
            Allocation::Frees => argument(0).and_then(|_| self.free(call.arguments[0].1))?,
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
