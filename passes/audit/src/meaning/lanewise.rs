//! The operations that compute each lane from the same lane of their operands, and which of the
//! integer and float meanings each has.

use irlens_ir::{Flags, Keyword as K, Opcode, Type};

use super::bits::{Bits, Outcome};
use super::float::{self, Floats};
use super::integer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lanewise {
    /// An operator or a cast. `select` stands for a value that is only passed on, under flags.
    Instruction(Opcode),
    Compare(K),
    /// One of the integer or float `FUNCTIONS`.
    Function(&'static str),
    /// One bit: whether the operator wraps.
    Overflows {
        opcode: Opcode,
        is_signed: bool,
    },
    SaturateToInteger {
        is_signed: bool,
    },
    /// `llvm.is.fpclass` with this mask.
    IsInClass(u16),
}

/// An operation with the scalar types of its first operand and of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Typed {
    pub operation: Lanewise,
    pub flags: Flags,
    pub from: Type,
    pub to: Type,
    /// Of the result.
    pub width: u32,
    /// The function may take a subnormal for zero.
    pub flushes: bool,
}

impl Lanewise {
    /// The function that is called `name`, or whose name is `name` without its suffixes for types.
    pub fn function(name: &str) -> Option<Lanewise> {
        let is_it = |known: &&str| {
            name.strip_prefix(*known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let known = [integer::FUNCTIONS, float::FUNCTIONS].into_iter().flat_map(|it| it.split(' '));
        known.into_iter().find(is_it).map(Lanewise::Function)
    }

    /// One step of `llvm.vector.reduce.NAME`.
    pub fn of_reduction(name: &str) -> Option<Lanewise> {
        match (Opcode::of(K::from_text(name)), name) {
            (Some(opcode), _) => Some(Lanewise::Instruction(opcode)),
            (None, "fminimum" | "fmaximum") => Lanewise::function(&name[1..]),
            (None, _) => Lanewise::function(name),
        }
    }
}

impl Typed {
    #[inline]
    pub fn is_float(&self) -> bool {
        (self.from.is_float() || self.to.is_float()) && !self.is_on_field()
    }

    /// Whether it is `bitinsert` or `bitextract`, which take any type for its bits.
    #[inline]
    pub fn is_on_field(&self) -> bool {
        matches!(self.operation, Lanewise::Instruction(Opcode::BitInsert | Opcode::BitExtract))
    }

    #[inline]
    pub fn is_division(&self) -> bool {
        matches!(self.operation, Lanewise::Instruction(opcode) if integer::is_division(opcode))
    }

    /// Whether fast-math flags let the optimiser give another result than [`Self::on_floats`].
    pub fn is_relaxed(&self) -> bool {
        let is_exact = matches!(
            self.operation,
            Lanewise::Instruction(Opcode::Select) | Lanewise::Compare(_) | Lanewise::IsInClass(_)
        );
        !is_exact && float::is_relaxed(self.flags)
    }

    /// `None` if the operands do not fit the operation.
    #[inline]
    pub fn on_integers<B: Bits>(&self, operands: &[B]) -> Option<Outcome<B>> {
        Some(match (self.operation, operands) {
            (Lanewise::Instruction(Opcode::BitExtract), [source, offset]) => {
                integer::field(source, offset, self.width)
            }
            (Lanewise::Instruction(Opcode::BitInsert), [base, value, offset]) => {
                integer::with_field(base, value, offset)
            }
            (Lanewise::Instruction(opcode), [a, b]) => integer::binary(opcode, self.flags, a, b),
            (Lanewise::Instruction(opcode), [a]) => {
                integer::resize(opcode, self.flags, a, self.width)
            }
            (Lanewise::Compare(predicate), [a, b]) => integer::compare(predicate, self.flags, a, b),
            (Lanewise::Overflows { opcode, is_signed }, [a, b]) => {
                Outcome::of(a.of_truth(integer::overflows(opcode, is_signed, a, b)))
            }
            (Lanewise::Function(name), _) => integer::function(name, operands, self.width)?,
            _ => return None,
        })
    }

    /// `None` if the result is not known.
    pub fn on_floats<B: Bits>(
        &self,
        operands: &[B],
        choose: &mut dyn FnMut() -> B::Truth,
    ) -> Option<Outcome<B>> {
        use Opcode::*;
        let ((Type::Float(kind), _) | (_, Type::Float(kind))) = (self.from, self.to) else {
            return None;
        };
        let mut floats = Floats { kind, flags: self.flags, choose };
        match (self.operation, operands, self.to) {
            (Lanewise::Instruction(Select), [a], _) => Some(floats.passed_on(a)),
            (Lanewise::Instruction(FpExt | FpTrunc), [a], Type::Float(to)) => floats.convert(to, a),
            (Lanewise::Instruction(opcode @ (SiToFp | UiToFp)), [a], _) => {
                floats.of_integer(opcode == SiToFp, a)
            }
            (Lanewise::Instruction(opcode @ (FpToSi | FpToUi)), [a], _) => {
                floats.to_integer(opcode == FpToSi, false, a, self.width)
            }
            (Lanewise::Instruction(opcode), ..) => floats.operator(opcode, operands),
            (Lanewise::Compare(predicate), [a, b], _) => Some(floats.compare(predicate, a, b)),
            (Lanewise::Function(name), ..) => floats.function(name, operands),
            (Lanewise::SaturateToInteger { is_signed }, [a], _) => {
                floats.to_integer(is_signed, true, a, self.width)
            }
            (Lanewise::IsInClass(classes), [a, ..], _) => {
                Some(Outcome::of(a.of_truth(float::is_in_class(kind, a, classes))))
            }
            _ => None,
        }
    }
}
