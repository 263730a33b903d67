//! The numbers that meanings are written over: known ones for the interpreter, and terms for the
//! prover.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use irlens_ir::{FloatKind, Opcode};

/// A vector of bits with a width. The two operands of an operation have the same width.
pub trait Bits: Clone {
    type Truth: Copy
        + BitAnd<Output = Self::Truth>
        + BitOr<Output = Self::Truth>
        + BitXor<Output = Self::Truth>
        + Not<Output = Self::Truth>;

    fn width(&self) -> u32;
    /// A constant of the same domain as `self`, wrapped to `width`.
    fn constant(&self, width: u32, value: u128) -> Self;
    fn truth(&self, value: bool) -> Self::Truth;
    /// Whether `truth` can hold. If in doubt, it can.
    fn may_hold(truth: Self::Truth) -> bool;
    /// An integer operator, wrapping. A division by zero gives any value, and a shift by the width
    /// or more leaves only zeros or signs.
    fn apply(&self, opcode: Opcode, other: &Self) -> Self;
    fn equals(&self, other: &Self) -> Self::Truth;
    fn less(&self, other: &Self, is_signed: bool) -> Self::Truth;
    fn product_overflows(&self, other: &Self, is_signed: bool) -> Self::Truth;
    fn extract(&self, low: u32, width: u32) -> Self;
    fn extend(&self, width: u32, is_signed: bool) -> Self;
    fn select(condition: Self::Truth, yes: &Self, no: &Self) -> Self;
    /// Float arithmetic in the format `kind`, giving `width` bits. `None` if the result depends on
    /// the library that computes it.
    fn round(operation: Rounded, kind: FloatKind, operands: &[Self], width: u32) -> Option<Self>;

    #[inline]
    fn like(&self, value: u128) -> Self {
        self.constant(self.width(), value)
    }

    #[inline]
    fn with(&self, opcode: Opcode, value: u128) -> Self {
        self.apply(opcode, &self.like(value))
    }

    #[inline]
    fn is(&self, value: u128) -> Self::Truth {
        self.equals(&self.like(value))
    }

    #[inline]
    fn bit(&self, index: u32) -> Self::Truth {
        self.extract(index, 1).is(1)
    }

    #[inline]
    fn is_negative(&self) -> Self::Truth {
        self.bit(self.width() - 1)
    }

    #[inline]
    fn ones(&self) -> Self {
        self.constant(1, 1).extend(self.width(), true)
    }

    /// The sign bit alone, which is the least signed value.
    #[inline]
    fn sign_mask(&self) -> Self {
        self.like(1).with(Opcode::Shl, (self.width() - 1).into())
    }

    #[inline]
    fn inverted(&self) -> Self {
        self.apply(Opcode::Xor, &self.ones())
    }

    #[inline]
    fn negated(&self) -> Self {
        self.like(0).apply(Opcode::Sub, self)
    }

    /// `truth` as one bit.
    #[inline]
    fn of_truth(&self, truth: Self::Truth) -> Self {
        Self::select(truth, &self.constant(1, 1), &self.constant(1, 0))
    }

    /// Truncated or extended.
    #[inline]
    fn resize(&self, width: u32, is_signed: bool) -> Self {
        if width <= self.width() { self.extract(0, width) } else { self.extend(width, is_signed) }
    }
}

/// The float operations that round, and so are too costly to spell out in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounded {
    Operator(Opcode),
    /// From `kind` to this format.
    Convert(FloatKind),
    FromInteger {
        is_signed: bool,
    },
    /// It saturates, and a NaN gives 0.
    ToInteger {
        is_signed: bool,
    },
    /// One bit: whether the value is outside an integer of this width.
    IsOutside {
        is_signed: bool,
        width: u32,
    },
    /// As the C library names it, without the suffix for the type.
    Function(&'static str),
}

/// What an operation gives for operands that are not poison.
#[derive(Clone)]
pub struct Outcome<B: Bits> {
    pub value: B,
    pub poison: B::Truth,
    /// The operation has undefined behaviour.
    pub undefined: B::Truth,
}

impl<B: Bits> Outcome<B> {
    #[inline]
    pub fn of(value: B) -> Outcome<B> {
        Outcome { poison: value.truth(false), undefined: value.truth(false), value }
    }

    /// The same, but poison if the operation `has_flag` and that flag `is_broken`.
    #[inline]
    pub fn poison_if(self, has_flag: bool, is_broken: impl FnOnce(&B) -> B::Truth) -> Outcome<B> {
        if has_flag {
            Outcome { poison: self.poison | is_broken(&self.value), ..self }
        } else {
            self
        }
    }
}
