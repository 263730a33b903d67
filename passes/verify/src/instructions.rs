//! One pass over a body, which hands each instruction to the rules about it.

use cranelift_entity::EntityRef;
use irlens_ir::{Detail, Function, Instruction, Keyword as K, Opcode, Operand, Type, Value};
use irlens_syntax::releases::since;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::checker::{Checker, may_be_integer};
use crate::constants::{self, Role};
use crate::operations::{self, Input, Operation};
use crate::types::{holds_floats, is_first_class, shown};
use crate::{attachments, calls, fields, memory};

pub(crate) fn check(checker: &mut Checker<'_>, function: &Function) {
    // By constant: it has been checked as a value and is sound, or needs no check.
    let mut is_settled: Vec<bool> =
        function.constants().map(|(_, constant)| !constants::is_composite(constant)).collect();
    let mut sound_nodes = attachments::Sound::default();
    for id in function.all_entries() {
        let instruction = &function[id];
        let mut constant = |operand: &Operand, role: Role| match operand.value {
            Value::Constant(id) if !is_settled[id.index()] => {
                let before = checker.found.len();
                fields::check_operand(checker, &function[id], operand.span, role);
                is_settled[id.index()] = role == Role::Value && checker.found.len() == before;
            }
            _ => {}
        };
        match &instruction.detail {
            Detail::Broken(_) => continue,
            Detail::Record(record) => {
                record.operands().for_each(|operand| constant(operand, Role::Reference));
                continue;
            }
            Detail::Call(call) => {
                let (arguments, bundled) = instruction.operands[1..].split_at(call.argument_count);
                arguments.iter().for_each(|operand| constant(operand, Role::Value));
                bundled.iter().for_each(|operand| constant(operand, Role::Reference));
                calls::check(checker, function, id, call);
            }
            _ => instruction.operands.iter().for_each(|operand| constant(operand, Role::Value)),
        }
        check_types(checker, function, instruction);
        if !instruction.attachments.is_empty() {
            attachments::check(checker, function, id, &mut sound_nodes);
        }
    }
}

#[inline]
fn check_types(checker: &mut Checker<'_>, function: &Function, instruction: &Instruction) {
    use Opcode::*;
    let (opcode, span) = (instruction.opcode, instruction.span);
    if matches!(opcode, Phi | Select | Call) && instruction.flags != irlens_ir::Flags::NONE {
        fast_math_flags(checker, instruction);
    }
    match opcode {
        Phi => {
            let (ty, name) = (instruction.ty, shown(instruction.ty));
            let is_value = is_first_class(ty) && ty != Type::Token;
            return ensure!(checker, is_value, span, "a phi cannot have type {name}");
        }
        Invoke | CallBr | CatchSwitch | CatchRet | CleanupRet => {
            let end = instruction.call().map_or(1, |call| {
                call.bundles.last().map_or(1 + call.argument_count, |bundle| bundle.operands.end)
            });
            return instruction.operands[end..].iter().for_each(|to| label(checker, function, to));
        }
        Call | Unreachable | Resume | LandingPad | CatchPad | CleanupPad | Freeze => return,
        _ => {}
    }
    let mut inputs: SmallVec<[Input<'_>; 4]> = SmallVec::new();
    for operand in &instruction.operands {
        let (ty, constant) = (function.type_of(operand.value), function.as_constant(operand.value));
        if ty == Type::Unknown {
            return;
        }
        inputs.push(Input { ty, constant, span: operand.span });
    }
    let (ty, indices) = match &instruction.detail {
        Detail::Memory(memory) => return memory::check(checker, instruction, memory, &inputs),
        _ if opcode.is_terminator() => return terminator(checker, function, instruction, &inputs),
        _ if opcode == VaArg => {
            let (is_value, ty) = (is_first_class(instruction.ty), shown(instruction.ty));
            return ensure!(checker, is_value, span, "`va_arg` cannot give {ty}");
        }
        Detail::Element(ty) => (*ty, &[][..]),
        Detail::Indices(indices) => (Type::Void, &indices[..]),
        _ if opcode.is_cast() || opcode == BitExtract => (instruction.ty, &[][..]),
        _ => (Type::Void, &[][..]),
    };
    if ty != Type::Unknown {
        let (operator, predicate) = (opcode.keyword(), instruction.predicate());
        let operation = Operation { operator, operands: &inputs, ty, predicate, indices, span };
        operations::check(checker, &operation);
    }
}

fn fast_math_flags(checker: &mut Checker<'_>, instruction: &Instruction) {
    let others = instruction.flags.without(K::Tail).without(K::Musttail).without(K::Notail);
    if others == irlens_ir::Flags::NONE {
        return;
    }
    let is_float = holds_floats(instruction.ty, checker.is_at_least(20));
    let (span, ty) = (instruction.span, shown(instruction.ty));
    ensure!(checker, is_float, span, "fast-math flags need a floating-point result, not {ty}");
}

fn label(checker: &mut Checker<'_>, function: &Function, operand: &Operand) {
    let is_label = function.type_of(operand.value).agrees_with(Type::Label);
    ensure!(checker, is_label, operand.span, "expected a `label`");
}

fn terminator(
    checker: &mut Checker<'_>,
    function: &Function,
    instruction: &Instruction,
    inputs: &[Input<'_>],
) {
    let (ty, span) = inputs.first().map_or((Type::Void, instruction.span), |it| (it.ty, it.span));
    let (operands, found) = (&instruction.operands[..], shown(ty));
    let step = match instruction.opcode {
        Opcode::Ret => {
            let (result, wanted) = (function.header.result(), shown(function.header.result()));
            let agrees = ty.agrees_with(result);
            return ensure!(checker, agrees, span, "the function returns {wanted}, not {found}");
        }
        Opcode::Br => {
            let is_condition = inputs.len() == 1 || ty == Type::BOOL;
            ensure!(checker, is_condition, span, "a branch tests an `i1`, not {found}");
            1
        }
        Opcode::Switch => {
            if require!(checker, ty.is_int(), span, "a `switch` tests an integer, not {found}") {
                cases(checker, ty, operands, inputs);
            }
            2
        }
        _ => {
            ensure!(checker, ty.is_pointer(), span, "`indirectbr` takes a pointer, not {found}");
            1
        }
    };
    operands.iter().skip(1).step_by(step).for_each(|target| label(checker, function, target));
}

fn cases(checker: &mut Checker<'_>, tested: Type, operands: &[Operand], inputs: &[Input<'_>]) {
    let mut seen: FxHashSet<Value> = FxHashSet::default();
    for (operand, case) in operands.iter().zip(inputs).skip(2).step_by(2) {
        let (span, ty) = (case.span, shown(tested));
        let is_case = case.ty == tested && case.constant.is_some_and(may_be_integer);
        if require!(checker, is_case, span, "a case must be a constant of type {ty}") {
            let is_new =
                seen.insert(operand.value) || case.constant.is_some_and(constants::is_unsettled);
            ensure!(checker, is_new, span, "this case is listed twice");
        }
    }
}

/// The rules about how a function may use its parameters.
pub(crate) fn check_parameter_uses(checker: &mut Checker<'_>, function: &Function) {
    if function.arguments.is_empty()
        || !function.header.attributes.function_has(checker.module, K::Naked)
    {
        return;
    }
    for operand in function.all_instructions().flat_map(|id| &function[id].operands) {
        let (is_parameter, span) = (matches!(operand.value, Value::Argument(_)), operand.span);
        ensure!(
            checker,
            since(20),
            !is_parameter,
            span,
            "a `naked` function cannot use parameters"
        );
    }
}
