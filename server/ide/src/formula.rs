//! A `DIExpression` as a formula, with C's operators and no more parentheses than it needs.

use std::fmt::{self, Display};

use irlens_ir::dwarf::*;
use irlens_ir::{Expression, Function, Operation, Record};

/// `DW_OP_dup` can double the text at each step.
const LONGEST: usize = 2000;

const PRODUCT: u8 = 8;
const PREFIX: u8 = 9;
const ATOM: u8 = 10;

/// What a record says of its variable.
pub enum Formula {
    Value(Term),
    /// The variable is in memory there.
    Address(Term),
}

impl Formula {
    /// `operands` are the words for the record's locations. `None` if the expression is malformed,
    /// or has an operation that no formula shows.
    pub fn of_record(function: &Function, record: &Record, operands: &[String]) -> Option<Formula> {
        let is_inert = |code| {
            matches!(code, OP_LLVM_FRAGMENT | OP_LLVM_TAG_OFFSET | OP_LLVM_ENTRY_VALUE | OP_NOP)
        };
        let expression = &record.expression;
        let codes = || expression.operations().map(|it| it.code).filter(|&code| !is_inert(code));
        let only_selects = codes().all(|code| {
            matches!(
                code,
                OP_LLVM_ARG
                    | OP_LLVM_CONVERT
                    | OP_LLVM_EXTRACT_BITS_SEXT
                    | OP_LLVM_EXTRACT_BITS_ZEXT
            )
        });
        let is_constant = !expression.has(OP_DEREF)
            && record.locations.iter().all(|it| function.as_constant(it.value).is_some());
        if expression.has(OP_STACK_VALUE) || record.assigns() && (only_selects || is_constant) {
            return computed(expression, operands).map(Formula::Value);
        }
        // Without `DW_OP_stack_value` the result is an address, and a value record's last
        // `DW_OP_deref` says no more than that.
        let mut operations: Vec<Operation<'_>> = expression.operations().collect();
        if record.assigns() && codes().last() == Some(OP_DEREF) {
            operations.truncate(operations.iter().rposition(|it| it.code == OP_DEREF)?);
        }
        run(operations.into_iter(), operands).map(Formula::Address)
    }

    pub fn value(self) -> Term {
        match self {
            Formula::Value(value) => value,
            Formula::Address(address) => address.prefixed("*"),
        }
    }
}

#[derive(Clone)]
pub struct Term {
    text: String,
    /// How tightly its outermost operator binds.
    strength: u8,
}

impl Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(out)
    }
}

impl Term {
    fn atom(text: impl ToString) -> Term {
        Term { text: text.to_string(), strength: ATOM }
    }

    fn within(self, strength: u8) -> String {
        if self.strength < strength { format!("({})", self.text) } else { self.text }
    }

    fn prefixed(self, operator: &str) -> Term {
        let strength = if self.text.starts_with('-') { ATOM + 1 } else { PREFIX };
        Term { text: format!("{operator}{}", self.within(strength)), strength: PREFIX }
    }

    /// A constant factor comes first, as in `3*%i`.
    fn times(self, right: Term) -> Term {
        let is_number = |term: &Term| term.text.parse::<i128>().is_ok();
        let (factor, other) = match (is_number(&self), is_number(&right)) {
            (true, false) => (self, right),
            (false, true) => (right, self),
            _ => return self.joined(("*", PRODUCT), right),
        };
        Term { text: format!("{factor}*{}", other.within(ATOM)), strength: PRODUCT }
    }

    fn joined(self, (operator, strength): (&str, u8), right: Term) -> Term {
        Term {
            text: format!("{} {operator} {}", self.within(strength), right.within(strength + 1)),
            strength,
        }
    }
}

fn binary(code: u64) -> Option<(&'static str, u8)> {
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

/// What the operations leave on the stack, be that a value or an address.
pub fn computed(expression: &Expression, operands: &[String]) -> Option<Term> {
    run(expression.operations(), operands)
}

fn run<'a>(
    operations: impl Iterator<Item = Operation<'a>> + Clone,
    operands: &[String],
) -> Option<Term> {
    let mut stack: Vec<Term> = Vec::new();
    if operations.clone().all(|operation| operation.code != OP_LLVM_ARG) {
        stack.extend(operands.first().map(Term::atom));
    }
    for operation in operations {
        let term = match (operation.code, operation.arguments) {
            (OP_STACK_VALUE | OP_LLVM_FRAGMENT | OP_LLVM_TAG_OFFSET | OP_NOP, _) => continue,
            (OP_LLVM_ARG, &[index]) => Term::atom(operands.get(usize::try_from(index).ok()?)?),
            (OP_CONSTU | OP_CONSTS, &[value]) => Term::atom(value.cast_signed()),
            (code, []) if (OP_LIT0..OP_LIT0 + 32).contains(&code) => Term::atom(code - OP_LIT0),
            (OP_PLUS_UCONST, &[value]) => {
                stack.pop()?.joined(binary(OP_PLUS)?, Term::atom(value.cast_signed()))
            }
            (OP_DEREF, _) => stack.pop()?.prefixed("*"),
            (OP_DEREF_SIZE, &[size]) => {
                stack.pop()?.prefixed(&format!("*(u{} *)", size.saturating_mul(8)))
            }
            (OP_NEG, _) => stack.pop()?.prefixed("-"),
            (OP_NOT, _) => stack.pop()?.prefixed("~"),
            (OP_ABS, _) => Term::atom(format!("abs({})", stack.pop()?.text)),
            (OP_LLVM_ENTRY_VALUE, _) => Term::atom(format!("entry_value({})", stack.pop()?.text)),
            (OP_LLVM_CONVERT, &[bits, encoding]) => {
                let letter = match encoding {
                    ATE_SIGNED | ATE_SIGNED_CHAR => 'i',
                    ATE_FLOAT => 'f',
                    _ => 'u',
                };
                stack.pop()?.prefixed(&format!("({letter}{bits})"))
            }
            (code @ (OP_LLVM_EXTRACT_BITS_SEXT | OP_LLVM_EXTRACT_BITS_ZEXT), &[offset, size]) => {
                let extension = if code == OP_LLVM_EXTRACT_BITS_SEXT { "sext" } else { "zext" };
                Term::atom(format!(
                    "{extension}({}[bits {offset}..{}])",
                    stack.pop()?.within(ATOM),
                    offset.saturating_add(size)
                ))
            }
            (OP_DUP, _) => stack.last()?.clone(),
            (OP_OVER, _) => stack.get(stack.len().checked_sub(2)?)?.clone(),
            (OP_SWAP, _) => stack.remove(stack.len().checked_sub(2)?),
            (OP_DROP, _) => {
                stack.pop()?;
                continue;
            }
            (OP_MUL, _) => {
                let right = stack.pop()?;
                stack.pop()?.times(right)
            }
            (code, _) => {
                let right = stack.pop()?;
                stack.pop()?.joined(binary(code)?, right)
            }
        };
        stack.push(Some(term).filter(|term| term.text.len() <= LONGEST)?);
    }
    stack.pop()
}
