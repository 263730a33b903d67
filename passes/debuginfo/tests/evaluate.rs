//! What an expression gives on known numbers.

use irlens_debuginfo::{Argument, Concrete, Evaluated, Reading, evaluate};
use irlens_ir::Expression;
use irlens_ir::dwarf::*;

/// The argument is an `i32`. Memory holds 7 at address 8, and nothing elsewhere.
fn run(argument: i32, reading: Reading, elements: &[u64]) -> Evaluated {
    let argument = Argument { bits: (argument as u32).into(), width: 32, is_constant: false };
    let load = |at: u64, _| if at == 8 { Ok(7) } else { Err(Evaluated::Unreadable(at)) };
    evaluate(&Expression::new(elements), false, &[argument], reading, &mut Concrete(load))
}

fn value(argument: i32, reading: Reading, elements: &[u64]) -> Option<i64> {
    match run(argument, reading, &[elements, &[OP_STACK_VALUE]].concat()) {
        Evaluated::Value(bits) => Some(bits as i64),
        _ => None,
    }
}

#[test]
fn the_result_is_an_address_unless_it_is_marked_as_a_value() {
    let run = |elements: &[u64]| run(4, Reading::Plain, elements);
    assert_eq!(run(&[]), Evaluated::Value(4));
    assert_eq!(run(&[OP_PLUS_UCONST, 4]), Evaluated::Address(8));
    assert_eq!(run(&[OP_DEREF, OP_LLVM_FRAGMENT, 0, 8]), Evaluated::Address(4));
    assert_eq!(run(&[OP_PLUS_UCONST, 4, OP_DEREF, OP_STACK_VALUE]), Evaluated::Value(7));
    assert_eq!(run(&[OP_DEREF, OP_STACK_VALUE]), Evaluated::Unreadable(4));
}

#[test]
fn untyped_operations_are_signed_but_for_the_remainder() {
    let with = |operation: u64| value(-7, Reading::SignExtended, &[OP_CONSTU, 2, operation]);
    let operations = [OP_DIV, OP_MOD, OP_SHRA, OP_SHR, OP_LT, OP_LE, OP_GT, OP_GE, OP_EQ, OP_NE];
    assert_eq!(operations.map(with), [-3, 1, -2, (1 << 62) - 2, 1, 1, 0, 0, 0, 1].map(Some));
    let alone = |operation: u64| value(-7, Reading::SignExtended, &[operation]);
    assert_eq!([OP_ABS, OP_NEG, OP_NOT].map(alone), [7, 7, 6].map(Some));
}

#[test]
fn a_conversion_leaves_its_type_only_in_the_typed_reading() {
    let sum = [OP_LLVM_CONVERT, 8, ATE_UNSIGNED, OP_PLUS_UCONST, 1];
    assert_eq!(value(255, Reading::Plain, &sum), Some(256));
    assert_eq!(value(255, Reading::Typed, &sum), Some(0));
}

#[test]
fn what_is_undefined_has_no_value() {
    for elements in [&[OP_LIT0, OP_DIV][..], &[OP_CONSTU, 64, OP_SHL], &[OP_PLUS], &[OP_REGX, 1]] {
        assert_eq!(value(1, Reading::Plain, elements), None);
    }
}

#[test]
fn rot_moves_the_top_below_the_next_two() {
    let elements = [OP_CONSTU, 20, OP_CONSTU, 300, OP_ROT, OP_MINUS, OP_MINUS];
    assert_eq!(value(1, Reading::Plain, &elements), Some(300 - (1 - 20)));
}
