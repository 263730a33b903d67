//! `alloca`, loads, stores and atomics.

use irlens_ir::{
    AttributeSlot, Function, Instruction, Keyword as K, Layout, Memory, Opcode, Span, Type, Value,
};
use irlens_syntax::releases::before;

use crate::checker::Checker;
use crate::operations::{Input, lanes};
use crate::types::shown;

#[inline]
pub(crate) fn alignment(checker: &mut Checker<'_>, bytes: u64, span: Span) {
    let _ = require!(checker, bytes.is_power_of_two(), span, "an alignment is a power of two")
        && require!(checker, bytes <= 1 << 32, span, "the largest alignment is 4294967296")
        && require!(checker, before(14), bytes <= 1 << 29, span, "this alignment is too large");
}

#[inline]
pub(crate) fn check(
    checker: &mut Checker<'_>,
    instruction: &Instruction,
    memory: &Memory,
    inputs: &[Input<'_>],
) {
    let (opcode, span, ty) = (instruction.opcode, instruction.span, shown(memory.ty));
    if let Some(bytes) = memory.align {
        alignment(checker, bytes, span);
    }
    if opcode != Opcode::Fence {
        ensure!(
            checker,
            checker.is_sized(memory.ty),
            span,
            "cannot `{opcode}` {ty}: it has no size"
        );
    }
    let address = inputs.get(usize::from(opcode == Opcode::Store));
    if let Some(&Input { ty, span, .. }) = address {
        let found = shown(ty);
        match opcode {
            Opcode::Alloca => ensure!(checker, ty.is_int(), span, "a count cannot be {found}"),
            _ => ensure!(checker, ty.is_pointer(), span, "expected a pointer, not {found}"),
        }
    }
    match opcode {
        Opcode::Alloca if instruction.flags.has(K::Swifterror) => {
            let is_one = inputs
                .iter()
                .all(|count| count.constant.and_then(|it| it.as_unsigned()) == Some(1));
            let is_slot = is_one
                && memory.ty.agrees_with(Type::pointer(memory.ty.address_space().unwrap_or(0)));
            ensure!(checker, is_slot, span, "a `swifterror` slot holds one pointer");
        }
        Opcode::Alloca => {}
        Opcode::Load | Opcode::Store if !instruction.flags.has(K::Atomic) => {
            ensure!(
                checker,
                memory.ordering.is_none(),
                span,
                "an ordering needs `{opcode} atomic`"
            );
            let is_elementwise = instruction.flags.has(K::Elementwise);
            ensure!(checker, !is_elementwise, span, "`elementwise` needs `{opcode} atomic`");
        }
        _ => {
            orderings(checker, opcode, memory, span);
            if opcode != Opcode::Fence && memory.ty != Type::Unknown {
                atomic_type(checker, instruction, memory, inputs);
            }
        }
    }
}

fn orderings(checker: &mut Checker<'_>, opcode: Opcode, memory: &Memory, span: Span) {
    let is_exchange = opcode == Opcode::CmpXchg;
    let (Some(ordering), true) =
        (memory.ordering, memory.failure_ordering.is_some() == is_exchange)
    else {
        let wanted = if is_exchange { "two orderings" } else { "one ordering" };
        checker.error(span, format_args!("this `{opcode}` needs {wanted}, such as `seq_cst`"));
        return;
    };
    let forbidden: &[K] = match opcode {
        Opcode::Load => &[K::Release, K::AcqRel],
        Opcode::Store => &[K::Acquire, K::AcqRel],
        Opcode::Fence => &[K::Unordered, K::Monotonic],
        _ => &[K::Unordered],
    };
    ensure!(checker, !forbidden.contains(&ordering), span, "`{opcode}` cannot be `{ordering}`");
    if let Some(failure @ (K::Unordered | K::Release | K::AcqRel)) = memory.failure_ordering {
        checker.error(span, format_args!("the ordering on failure cannot be `{failure}`"));
    }
    let is_aligned = memory.align.is_some() || !matches!(opcode, Opcode::Load | Opcode::Store);
    ensure!(checker, is_aligned, span, "an atomic `{opcode}` needs an `align`");
}

fn atomic_type(
    checker: &mut Checker<'_>,
    instruction: &Instruction,
    memory: &Memory,
    inputs: &[Input<'_>],
) {
    let (opcode, span) = (instruction.opcode, instruction.span);
    let is_elementwise = instruction.flags.has(K::Elementwise);
    if is_elementwise {
        ensure!(checker, lanes(memory.ty).is_some(), span, "`elementwise` takes a vector");
        let is_total = memory.ordering == Some(K::SeqCst);
        ensure!(checker, !is_total, span, "an `elementwise` access cannot be `seq_cst`");
    }
    let (ty, found) = (memory.ty, shown(memory.ty));
    let is_scalar = |ty: Type| ty.is_int() || ty.is_float() || ty.is_pointer();
    let (fits, wanted, first) = match memory.operation {
        None if opcode == Opcode::CmpXchg => {
            let (agrees, span) = (inputs[2].ty.agrees_with(ty), inputs[2].span);
            ensure!(checker, agrees, span, "the new value must be {found}, like the compared one");
            (ty.is_int() || ty.is_pointer(), "an integer or a pointer", 13)
        }
        None => (
            is_scalar(ty.scalar()) || ty.scalar().is_byte(),
            "an integer, a float or a pointer",
            22,
        ),
        Some(K::Xchg) => (
            is_scalar(if is_elementwise { ty.scalar() } else { ty }),
            "an integer, a float or a pointer",
            13,
        ),
        Some(
            K::FAdd
            | K::FSub
            | K::Fmax
            | K::Fmin
            | K::Fmaximum
            | K::Fminimum
            | K::Fmaximumnum
            | K::Fminimumnum,
        ) => (ty.scalar().is_float(), "a float", 19),
        Some(_) => (ty.scalar().is_int(), "an integer", 23),
    };
    let (is_vector, scalable) = lanes(ty).map_or((false, false), |lanes| (true, lanes.1));
    if require!(checker, fits && !scalable, span, "this `{opcode}` takes {wanted}, not {found}")
        && require!(checker, before(first), !is_vector, span, "this `{opcode}` takes no vector")
        && let Some(bits) = Layout::new(checker.module).bits(ty)
    {
        let is_whole = bits >= 8 && bits.is_power_of_two();
        ensure!(checker, is_whole, span, "an atomic access is of 1, 2, 4, … bytes, not {found}");
    }
}

/// Whether `value` is a parameter or an `alloca` that is marked `swifterror`.
pub(crate) fn is_swift_error(function: &Function, value: Value) -> bool {
    match value {
        Value::Instruction(id) => function[id].flags.has(K::Swifterror),
        Value::Argument(index) => {
            function.header.attributes.get(AttributeSlot::Parameter(index), K::Swifterror).is_some()
        }
        _ => false,
    }
}

/// A `swifterror` slot is only loaded from, stored to, and passed on as `swifterror`.
pub(crate) fn check_swift_errors(checker: &mut Checker<'_>, function: &Function) {
    let mut parameters = function.header.attributes.0.iter();
    if !parameters.any(|attribute| attribute.keyword() == K::Swifterror)
        && !function.instructions(function.entry()).any(|id| is_swift_error(function, id.into()))
    {
        return;
    }
    for user in function.all_instructions().map(|id| &function[id]) {
        for (index, operand) in user.operands.iter().enumerate() {
            let is_allowed = !is_swift_error(function, operand.value)
                || match user.opcode {
                    Opcode::Store => index == 1,
                    opcode => {
                        matches!(opcode, Opcode::Load | Opcode::Unknown) || user.call().is_some()
                    }
                };
            let span = operand.span;
            ensure!(checker, is_allowed, span, "a `swifterror` slot cannot be used as a value");
        }
    }
}
