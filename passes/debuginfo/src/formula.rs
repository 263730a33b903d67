//! A `DIExpression` as a formula, with C's operators and no more parentheses than it needs.

use std::fmt::{self, Display};

use irlens_ir::dwarf::*;
use irlens_ir::{ConstantKind, Expression, Function, Operation, Record, RecordKind};

use crate::stack::{self, Domain, Meaning};

/// `DW_OP_dup` can double the text at each step.
const LONGEST: usize = 2000;

const PRODUCT: u8 = 8;
const PREFIX: u8 = 9;
const ATOM: u8 = 10;

#[derive(Clone)]
pub struct Formula {
    text: String,
    /// How tightly its outermost operator binds.
    strength: u8,
}

impl Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(out)
    }
}

impl Formula {
    /// `operands` are the words for the record's locations. `None` if the expression is malformed,
    /// or has an operation that no formula shows.
    pub fn of_record(
        function: &Function,
        record: &Record,
        operands: &[String],
    ) -> Option<Meaning<Formula>> {
        let are_constant = record.locations.iter().all(|location| {
            let constant = function.as_constant(location.value);
            constant.is_some_and(|it| !it.ty.is_pointer() || matches!(it.kind, ConstantKind::Null))
        });
        let is_declare = record.kind == RecordKind::Declare;
        stack::meaning(&record.expression, is_declare, are_constant, &mut Printer(operands))
    }

    /// What the operations leave on the stack, be that a value or an address.
    pub fn computed(expression: &Expression, operands: &[String]) -> Option<Formula> {
        stack::walk(expression.operations(), &mut Printer(operands)).ok()?.pop()
    }

    fn atom(text: impl ToString) -> Formula {
        Formula { text: text.to_string(), strength: ATOM }
    }

    fn within(self, strength: u8) -> String {
        if self.strength < strength { format!("({})", self.text) } else { self.text }
    }

    pub fn prefixed(self, operator: &str) -> Formula {
        let strength = if self.text.starts_with('-') { ATOM + 1 } else { PREFIX };
        Formula { text: format!("{operator}{}", self.within(strength)), strength: PREFIX }
    }

    /// A constant factor comes first, as in `3*%i`.
    fn times(self, right: Formula) -> Formula {
        let is_number = |term: &Formula| term.text.parse::<i128>().is_ok();
        let (factor, other) = match (is_number(&self), is_number(&right)) {
            (true, false) => (self, right),
            (false, true) => (right, self),
            _ => return self.joined(("*", PRODUCT), right),
        };
        Formula { text: format!("{factor}*{}", other.within(ATOM)), strength: PRODUCT }
    }

    fn joined(self, (operator, strength): (&str, u8), right: Formula) -> Formula {
        Formula {
            text: format!("{} {operator} {}", self.within(strength), right.within(strength + 1)),
            strength,
        }
    }
}

fn operator(code: u64) -> Option<(&'static str, u8)> {
    Some(match code {
        OP_DIV => ("/", PRODUCT),
        OP_MOD => ("%", PRODUCT),
        OP_PLUS => ("+", 7),
        OP_MINUS => ("-", 7),
        OP_SHL => ("<<", 6),
        OP_SHRA => (">>", 6),
        OP_SHR => (">>>", 6),
        OP_LT => ("<", 5),
        OP_LE => ("<=", 5),
        OP_GT => (">", 5),
        OP_GE => (">=", 5),
        OP_EQ => ("==", 4),
        OP_NE => ("!=", 4),
        OP_AND => ("&", 3),
        OP_XOR => ("^", 2),
        OP_OR => ("|", 1),
        _ => return None,
    })
}

/// Holds the words for the arguments.
struct Printer<'a>(&'a [String]);

impl Domain for Printer<'_> {
    type Value = Formula;

    fn argument(&mut self, index: u64) -> Option<Formula> {
        self.0.get(usize::try_from(index).ok()?).map(Formula::atom)
    }

    fn constant(&mut self, _: Operation<'_>, bits: Option<u64>) -> Option<Formula> {
        Some(Formula::atom(bits?.cast_signed()))
    }

    fn unary(&mut self, operation: Operation<'_>, value: Formula) -> Option<Formula> {
        let formula = match (operation.code, operation.arguments) {
            (OP_PLUS_UCONST, &[offset]) => {
                value.joined(operator(OP_PLUS)?, Formula::atom(offset.cast_signed()))
            }
            (OP_DEREF, _) => value.prefixed("*"),
            (OP_DEREF_SIZE, &[size]) => {
                value.prefixed(&format!("*(u{} *)", size.saturating_mul(8)))
            }
            (OP_NEG, _) => value.prefixed("-"),
            (OP_NOT, _) => value.prefixed("~"),
            (OP_ABS, _) => Formula::atom(format!("abs({value})")),
            (OP_LLVM_ENTRY_VALUE, _) => Formula::atom(format!("entry_value({value})")),
            (OP_LLVM_CONVERT, &[bits, ATE_SIGNED | ATE_SIGNED_CHAR]) => {
                value.prefixed(&format!("(i{bits})"))
            }
            (OP_LLVM_CONVERT, &[bits, ATE_FLOAT]) => value.prefixed(&format!("(f{bits})")),
            (OP_LLVM_CONVERT, &[bits, _]) => value.prefixed(&format!("(u{bits})")),
            (code @ (OP_LLVM_EXTRACT_BITS_SEXT | OP_LLVM_EXTRACT_BITS_ZEXT), &[offset, size]) => {
                let extension = if code == OP_LLVM_EXTRACT_BITS_SEXT { "sext" } else { "zext" };
                let (whole, end) = (value.within(ATOM), offset.saturating_add(size));
                Formula::atom(format!("{extension}({whole}[bits {offset}..{end}])"))
            }
            _ => return None,
        };
        (formula.text.len() <= LONGEST).then_some(formula)
    }

    fn binary(&mut self, code: u64, left: Formula, right: Formula) -> Option<Formula> {
        let formula =
            if code == OP_MUL { left.times(right) } else { left.joined(operator(code)?, right) };
        (formula.text.len() <= LONGEST).then_some(formula)
    }
}
