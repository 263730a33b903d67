//! Evaluating a `DIExpression` as a debugger would. The rules of types and signs are here, and the
//! numbers are those of any [`Arithmetic`].

use irlens_ir::dwarf::*;
use irlens_ir::{Expression, Operation};

use crate::arithmetic::{Arithmetic, Evaluated, Operator};
use crate::stack::{self, Domain, Meaning};

/// The value of one of a record's locations, zero-extended from `width` bits.
#[derive(Clone, Copy, Debug)]
pub struct Argument<Word = u64> {
    pub bits: Word,
    pub width: u32,
    pub is_constant: bool,
}

/// DWARF and LLVM leave some things open, on which back ends and debuggers differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Narrow operands are zero-extended, and a conversion leaves an untyped value.
    Plain,
    /// Narrow constants are sign-extended, and a converted value keeps its type.
    Typed,
    /// All narrow operands are sign-extended.
    SignExtended,
}

pub fn evaluate<A: Arithmetic>(
    expression: &Expression,
    is_declare: bool,
    arguments: &[Argument<A::Word>],
    reading: Reading,
    arithmetic: &mut A,
) -> Evaluated<A::Word> {
    let are_constant = arguments.iter().all(|argument| argument.is_constant);
    let mut evaluator = Evaluator { arithmetic, arguments, reading, failure: Evaluated::Unknown };
    match stack::meaning(expression, is_declare, are_constant, &mut evaluator) {
        Some(Meaning::Value((word, _))) => Evaluated::Value(word),
        Some(Meaning::Address((word, _))) => Evaluated::Address(word),
        None => evaluator.failure,
    }
}

/// A width, and whether it is signed. Only a conversion gives a value a type.
type BaseType = Option<(u32, bool)>;

struct Evaluator<'a, A: Arithmetic> {
    arithmetic: &'a mut A,
    arguments: &'a [Argument<A::Word>],
    reading: Reading,
    failure: Evaluated<A::Word>,
}

impl<A: Arithmetic> Evaluator<'_, A> {
    fn typed(&mut self, word: A::Word, ty: BaseType) -> (A::Word, BaseType) {
        let Some((width, is_signed)) = ty else { return (word, None) };
        (self.arithmetic.extend(word, width, is_signed), ty)
    }

    fn with(&mut self, operator: Operator, word: A::Word, constant: u64) -> A::Word {
        let constant = self.arithmetic.constant(constant);
        self.arithmetic.apply(operator, word, constant)
    }

    fn load(&mut self, address: A::Word, bytes: Option<u32>) -> Option<A::Word> {
        self.arithmetic.load(address, bytes).map_err(|failure| self.failure = failure).ok()
    }
}

impl<A: Arithmetic> Domain for Evaluator<'_, A> {
    /// The word is extended to 64 bits as its type says.
    type Value = (A::Word, BaseType);

    fn argument(&mut self, index: u64) -> Option<Self::Value> {
        let Argument { bits, width, is_constant } = self.arguments.get(index as usize)?.clone();
        let extends =
            self.reading == Reading::SignExtended || self.reading == Reading::Typed && is_constant;
        Some((self.typed(bits, (extends && width > 1).then_some((width.min(64), true))).0, None))
    }

    fn constant(&mut self, _: Operation<'_>, bits: Option<u64>) -> Option<Self::Value> {
        Some((self.arithmetic.constant(bits?), None))
    }

    fn unary(&mut self, operation: Operation<'_>, (word, ty): Self::Value) -> Option<Self::Value> {
        let (word, ty) = match (operation.code, operation.arguments) {
            (OP_LLVM_ENTRY_VALUE, _) => (word, ty),
            (OP_DEREF, _) => (self.load(word, None)?, None),
            (OP_DEREF_SIZE, &[bytes @ 1..=8]) => (self.load(word, Some(bytes as u32))?, None),
            (OP_LLVM_CONVERT, &[width @ 1..=u64::MAX, encoding]) if encoding != ATE_FLOAT => {
                let ty = (width.min(64) as u32, matches!(encoding, ATE_SIGNED | ATE_SIGNED_CHAR));
                let (word, ty) = self.typed(word, Some(ty));
                (word, ty.filter(|_| self.reading == Reading::Typed))
            }
            (
                code @ (OP_LLVM_EXTRACT_BITS_SEXT | OP_LLVM_EXTRACT_BITS_ZEXT),
                &[offset @ 0..64, width @ 1..=64],
            ) => {
                let low = self.with(Operator::LShr, word, offset);
                (self.arithmetic.extend(low, width as u32, code == OP_LLVM_EXTRACT_BITS_SEXT), None)
            }
            (OP_PLUS_UCONST, &[offset]) => (self.with(Operator::Add, word, offset), ty),
            (OP_NOT, _) => (self.with(Operator::Xor, word, u64::MAX), ty),
            (OP_NEG, _) => (self.with(Operator::Mul, word, u64::MAX), ty),
            (OP_ABS, _) => {
                let sign = self.with(Operator::AShr, word.clone(), 63);
                let flipped = self.arithmetic.apply(Operator::Xor, word, sign.clone());
                (self.arithmetic.apply(Operator::Sub, flipped, sign), ty)
            }
            _ => return None,
        };
        Some(self.typed(word, ty))
    }

    fn binary(&mut self, code: u64, left: Self::Value, right: Self::Value) -> Option<Self::Value> {
        let (mut a, mut b, ty) = (left.0, right.0, left.1.or(right.1));
        let (width, is_signed) = ty.unwrap_or((64, true));
        let operator = match code {
            OP_PLUS => Operator::Add,
            OP_MINUS => Operator::Sub,
            OP_MUL => Operator::Mul,
            OP_DIV if is_signed => Operator::SDiv,
            OP_DIV => Operator::UDiv,
            // gdb takes the remainder of untyped values as unsigned.
            OP_MOD if is_signed && ty.is_some() => Operator::SRem,
            OP_MOD => Operator::URem,
            OP_AND => Operator::And,
            OP_OR => Operator::Or,
            OP_XOR => Operator::Xor,
            OP_SHL => Operator::Shl,
            OP_SHR => Operator::LShr,
            OP_SHRA => Operator::AShr,
            OP_EQ => Operator::Eq,
            OP_NE => Operator::Ne,
            OP_LT | OP_GT if is_signed => Operator::Slt,
            OP_LE | OP_GE if is_signed => Operator::Sle,
            OP_LT | OP_GT => Operator::Ult,
            OP_LE | OP_GE => Operator::Ule,
            _ => return None,
        };
        let is_defined = match code {
            OP_DIV | OP_MOD => Some(b.clone()),
            OP_SHL | OP_SHR | OP_SHRA => Some(self.with(Operator::Ult, b.clone(), 64)),
            _ => None,
        };
        if is_defined.is_some_and(|condition| !self.arithmetic.require(condition)) {
            return None;
        }
        match code {
            OP_SHR | OP_SHRA => a = self.arithmetic.extend(a, width, code == OP_SHRA),
            OP_GT | OP_GE => (a, b) = (b, a),
            _ => {}
        }
        let word = self.arithmetic.apply(operator, a, b);
        Some(self.typed(word, ty.filter(|_| !matches!(code, OP_EQ..=OP_NE))))
    }
}
