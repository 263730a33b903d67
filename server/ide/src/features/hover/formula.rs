//! A `DIExpression` as a formula, with C's operators and no more parentheses than it needs.

use irlens_ir::Expression;
use irlens_ir::dwarf::*;

/// `DW_OP_dup` can double the text at each step.
const LONGEST: usize = 2000;

const PREFIX: u8 = 9;
const ATOM: u8 = 10;

#[derive(Clone)]
struct Term {
    text: String,
    /// How tightly its outermost operator binds.
    strength: u8,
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

    fn joined(self, (operator, strength): (&str, u8), right: Term) -> Term {
        Term {
            text: format!("{} {operator} {}", self.within(strength), right.within(strength + 1)),
            strength,
        }
    }
}

fn binary(code: u64) -> Option<(&'static str, u8)> {
    Some(match code {
        OP_MUL => ("*", 8),
        OP_DIV => ("/", 8),
        OP_MOD => ("%", 8),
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

/// `None` if the expression is malformed, or has an operation that no formula shows.
pub(super) fn formula(expression: &Expression, operands: &[String]) -> Option<String> {
    let mut stack: Vec<Term> = Vec::new();
    if !expression.has(OP_LLVM_ARG) {
        stack.extend(operands.first().map(Term::atom));
    }
    for operation in expression.operations() {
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
            (code, _) => {
                let right = stack.pop()?;
                stack.pop()?.joined(binary(code)?, right)
            }
        };
        stack.push(Some(term).filter(|term| term.text.len() <= LONGEST)?);
    }
    stack.pop().map(|term| term.text)
}
