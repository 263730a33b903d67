//! Calls, and the other events.

use std::hash::Hash;

use irlens_ir::{Flags, Instruction, InstructionId, Keyword as K, Opcode, Type};
use smallvec::smallvec;

use super::encoder::{Attempt, Encoder, Event, Failure, Memory, ODD_TYPE};
use super::operations::{ODD_INSTRUCTION, Operands};
use super::scalar::{Scalar, Scalars};
use crate::facts::Facts;
use crate::meaning::bits::Bits;
use crate::meaning::intrinsic::Intrinsic;
use crate::meaning::lanewise::Lanewise;
use crate::meaning::operators::Operation;
use crate::solver::Term;

impl<'s> Encoder<'_, 's, '_> {
    /// Something that both versions must do alike. It may give any result and change any shared memory.
    pub fn event(
        &mut self,
        id: InstructionId,
        kind: impl Hash,
        operands: &[(Type, Scalars<'s>)],
    ) -> Attempt<Scalars<'s>> {
        let instruction = &self.program.function[id];
        let types: Vec<Type> = operands.iter().map(|it| it.0.opaque()).collect();
        let is_stop = matches!(instruction.opcode, Opcode::Call | Opcode::Ret)
            || instruction.flags.has(K::Volatile);
        self.read_homes();
        self.events.push(Event {
            id,
            kind: self.store.number_of((instruction.opcode, instruction.ty.opaque(), types, kind)),
            operands: operands.iter().flat_map(|it| it.1.iter().copied()).collect(),
            // In a callee, `tail` says nothing of the caller's stack.
            is_tail: instruction.flags.has(K::Tail)
                && self.frame.as_ref().is_none_or(|it| it.is_tail),
            is_stop,
            state: self.state.clone(),
        });
        let count = self.state.count.with(Opcode::Add, 1);
        (self.state.count, self.state.epoch) = (count, count);
        self.state.memory[0] = self.shared.memory(Memory::Given(count));
        self.shared.unknown(self.program, instruction.ty, "result", &[count])
    }

    pub fn call(&mut self, id: InstructionId) -> Attempt<Scalars<'s>> {
        let (function, target) = (&*self.program.function, &self.program.target);
        let (instruction, module) = (&function[id], target.module);
        let call = instruction.call().filter(|it| it.bundles.is_empty() && !it.forwards_variadics);
        let call = call.ok_or(Failure::Unsupported("operand bundles"))?;
        let name = function.callee(id);
        let declared = name.and_then(|name| module.global(name)).map(|it| &it.attributes);
        let says = |word: K| {
            declared.into_iter().chain([&call.attributes]).any(|it| it.function_has(module, word))
        };
        if says(K::ReturnsTwice) || says(K::Strictfp) {
            return Err(ODD_INSTRUCTION);
        }
        let mut facts = Facts::default();
        declared
            .into_iter()
            .chain([&call.attributes])
            .for_each(|it| facts.add(module, &target.layout, it));
        facts.result.promise.add_attachments(module, instruction);
        let mut operands = self.operands(instruction.arguments().iter().map(|it| it.value))?;
        for (index, (ty, value)) in operands.iter_mut().enumerate() {
            *value = self.keep(facts.parameter(index).promise, *ty, std::mem::take(value));
        }
        let intrinsic = name.and_then(|name| Intrinsic::named(name.text()?.strip_prefix("llvm.")?));
        let is_plain = !facts.never_returns && facts.parameters.iter().all(|it| !it.returned);
        let known =
            intrinsic.filter(|_| is_plain).map(|it| self.intrinsic(instruction, it, &operands));
        let body = name.and_then(|name| self.shared.inlined.get(name));
        let result = match (known.transpose()?.flatten(), body) {
            (Some(result), _) => result,
            (None, Some(body)) => self.enter(id, body, operands)?,
            (None, None) => {
                // Nothing catches here, so in a `nounwind` function no call may unwind.
                let implied =
                    self.shared.pair.before.subject.facts().never_throws.then_some(K::Nounwind);
                let attributes =
                    self.shared.number_of_attributes(self.program, &call.attributes, implied)?;
                let variadic =
                    call.signature.filter(|it| matches!(it, Type::Function(ty) if ty.variadic));
                let kind = (attributes, instruction.flags.without(K::Tail), variadic);
                operands.extend(self.operands([instruction.operand(0)].into_iter())?);
                let is_function = facts.is_pure()
                    && facts.ignores_arguments
                    && facts.ignores_other_memory
                    && facts.will_return
                    && facts.never_throws
                    && !says(K::Convergent);
                match is_function {
                    true => {
                        self.apply_function(instruction.ty, kind, &operands, facts.is_speculatable)?
                    }
                    false => self.event(id, kind, &operands)?,
                }
            }
        };
        self.undefined_if(self.store.truth(facts.never_returns));
        Ok(self.keep(facts.result.promise, instruction.ty, result))
    }

    /// A call that only computes, in a way that is not known.
    fn apply_function(
        &mut self,
        ty: Type,
        kind: impl Hash + Copy,
        operands: &Operands<'s>,
        is_speculatable: bool,
    ) -> Attempt<Scalars<'s>> {
        let terms =
            |it: &Scalar<'s>| [it.poison.choose(it.bits.like(0), it.bits), it.poison, it.object];
        let arguments: Vec<Term<'s>> = operands
            .iter()
            .flat_map(|it| &it.1)
            .flat_map(terms)
            .chain([self.state.epoch])
            .collect();
        if !is_speculatable {
            self.undefined_if(self.store.unknown(("undefined", kind), &arguments, 1));
        }
        self.shared.unknown(self.program, ty, ("function", kind), &arguments)
    }

    /// `None` if it is to be taken as any other call.
    fn intrinsic(
        &mut self,
        call: &Instruction,
        intrinsic: Intrinsic,
        operands: &[(Type, Scalars<'s>)],
    ) -> Attempt<Option<Scalars<'s>>> {
        let operation = Operation::of(call);
        let flags = [K::Tail, K::Notail].into_iter().fold(operation.flags, Flags::without);
        let operation = Operation { flags, ..operation };
        Ok(Some(match (intrinsic, operands) {
            (Intrinsic::Lanewise(lanewise), _) => {
                self.on_each_lane(operation, lanewise, operands)?
            }
            (Intrinsic::IsInClass, [value, (_, classes)]) => {
                let classes = classes[0].bits.value().ok_or(ODD_INSTRUCTION)? as u16;
                self.on_each_lane(
                    operation,
                    Lanewise::IsInClass(classes),
                    std::slice::from_ref(value),
                )?
            }
            (Intrinsic::Assume, [(_, condition)]) => {
                self.require_defined(condition[0]);
                self.undefined_if(!condition[0].bits);
                smallvec![]
            }
            (Intrinsic::Overflow(opcode, is_signed), [(ty, _), _]) => {
                let bit = self.program.target.module.member_type(call.ty, 1).ok_or(ODD_TYPE)?;
                let mut value = self.on_each_lane(
                    Operation { result: *ty, ..operation },
                    Lanewise::Instruction(opcode),
                    operands,
                )?;
                value.extend(self.on_each_lane(
                    Operation { result: bit, ..operation },
                    Lanewise::Overflows { opcode, is_signed },
                    operands,
                )?);
                value
            }
            (Intrinsic::Reduce(step), [(ty, vector)]) if !ty.scalar().is_float() => {
                let typed = operation.typed(step, ty.scalar(), vector[0].bits.size());
                smallvec![
                    vector[1..]
                        .iter()
                        .try_fold(vector[0], |all, &it| self.on_lane(typed, &[all, it]))?
                ]
            }
            _ => return Ok(None),
        }))
    }
}
