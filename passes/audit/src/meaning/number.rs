//! Known numbers of at most 128 bits.

use irlens_ir::{FloatKind, Opcode};

use super::bits::{Bits, Rounded};
use super::rounding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// Zero above the width.
    pub bits: u128,
    pub width: u32,
}

#[inline]
pub fn ones(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

impl Number {
    #[inline]
    pub fn new(bits: u128, width: u32) -> Number {
        Number { bits: bits & ones(width), width }
    }

    #[inline]
    pub fn signed(self) -> i128 {
        (self.bits << (128 - self.width)) as i128 >> (128 - self.width)
    }
}

impl Bits for Number {
    type Truth = bool;

    #[inline]
    fn width(&self) -> u32 {
        self.width
    }

    #[inline]
    fn constant(&self, width: u32, value: u128) -> Number {
        Number::new(value, width)
    }

    #[inline]
    fn truth(&self, value: bool) -> bool {
        value
    }

    #[inline]
    fn may_hold(truth: bool) -> bool {
        truth
    }

    #[inline]
    fn apply(&self, opcode: Opcode, other: &Number) -> Number {
        let (a, b, is_far) = (self.bits, other.bits, other.bits >= self.width.into());
        self.like(match opcode {
            Opcode::Add => a.wrapping_add(b),
            Opcode::Sub => a.wrapping_sub(b),
            Opcode::Mul => a.wrapping_mul(b),
            Opcode::And => a & b,
            Opcode::Or => a | b,
            Opcode::Xor => a ^ b,
            Opcode::Shl | Opcode::LShr if is_far => 0,
            Opcode::Shl => a << b,
            Opcode::LShr => a >> b,
            Opcode::AShr => (self.signed() >> b.min(127)) as u128,
            Opcode::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
            Opcode::SDiv if b != 0 => self.signed().wrapping_div(other.signed()) as u128,
            Opcode::SRem if b != 0 => self.signed().wrapping_rem(other.signed()) as u128,
            _ => a.checked_rem(b).unwrap_or(a),
        })
    }

    #[inline]
    fn equals(&self, other: &Number) -> bool {
        self.bits == other.bits
    }

    #[inline]
    fn less(&self, other: &Number, is_signed: bool) -> bool {
        if is_signed { self.signed() < other.signed() } else { self.bits < other.bits }
    }

    #[inline]
    fn product_overflows(&self, other: &Number, is_signed: bool) -> bool {
        let wrapped = self.apply(Opcode::Mul, other);
        match is_signed {
            true => self.signed().checked_mul(other.signed()) != Some(wrapped.signed()),
            false => self.bits.checked_mul(other.bits) != Some(wrapped.bits),
        }
    }

    #[inline]
    fn extract(&self, low: u32, width: u32) -> Number {
        Number::new(self.bits >> low, width)
    }

    #[inline]
    fn extend(&self, width: u32, is_signed: bool) -> Number {
        Number::new(if is_signed { self.signed() as u128 } else { self.bits }, width)
    }

    #[inline]
    fn select(condition: bool, yes: &Number, no: &Number) -> Number {
        if condition { *yes } else { *no }
    }

    fn round(
        operation: Rounded,
        kind: FloatKind,
        operands: &[Number],
        width: u32,
    ) -> Option<Number> {
        let operand =
            |index: usize| operands.get(index).map_or((0, 0), |it| (it.bits, it.signed()));
        let bits = rounding::compute(operation, kind, [0, 1, 2].map(operand), width)?;
        Some(Number::new(bits, width))
    }
}
