//! Known numbers of more than 128 bits.

use irlens_ir::{FloatKind, Opcode};
use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

use super::bits::{Bits, Rounded};

#[derive(Clone, Debug)]
pub struct Wide {
    /// Not negative, and zero above the width.
    value: BigInt,
    width: u32,
}

impl Wide {
    pub fn new(value: BigInt, width: u32) -> Wide {
        Wide { value: value & ((BigInt::from(1) << width) - 1u8), width }
    }

    /// The lowest limb comes first.
    pub fn of_limbs(limbs: impl DoubleEndedIterator<Item = u64>, width: u32) -> Wide {
        let bytes: Vec<u8> = limbs.flat_map(u64::to_le_bytes).collect();
        Wide::new(BigInt::from_bytes_le(num_bigint::Sign::Plus, &bytes), width)
    }

    pub fn limbs(&self) -> impl Iterator<Item = u64> {
        let digits = self.value.iter_u64_digits().chain(std::iter::repeat(0));
        digits.take(self.width.div_ceil(64) as usize)
    }

    fn read(&self, is_signed: bool) -> BigInt {
        match is_signed && self.value.bit(u64::from(self.width) - 1) {
            true => &self.value - (BigInt::from(1) << self.width),
            false => self.value.clone(),
        }
    }
}

impl Bits for Wide {
    type Truth = bool;

    fn width(&self) -> u32 {
        self.width
    }

    fn constant(&self, width: u32, value: u128) -> Wide {
        Wide::new(value.into(), width)
    }

    fn truth(&self, value: bool) -> bool {
        value
    }

    fn may_hold(truth: bool) -> bool {
        truth
    }

    fn apply(&self, opcode: Opcode, other: &Wide) -> Wide {
        use Opcode::*;
        let is_signed = matches!(opcode, SDiv | SRem | AShr);
        let (a, b) = (self.read(is_signed), other.read(is_signed));
        let amount = other.value.to_u32().map_or(self.width, |amount| amount.min(self.width));
        let value = match opcode {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << amount,
            LShr | AShr => a >> amount,
            _ if b.is_zero() => a,
            UDiv | SDiv => a / b,
            _ => a % b,
        };
        Wide::new(value, self.width)
    }

    fn equals(&self, other: &Wide) -> bool {
        self.value == other.value
    }

    fn less(&self, other: &Wide, is_signed: bool) -> bool {
        self.read(is_signed) < other.read(is_signed)
    }

    fn product_overflows(&self, other: &Wide, is_signed: bool) -> bool {
        self.apply(Opcode::Mul, other).read(is_signed)
            != self.read(is_signed) * other.read(is_signed)
    }

    fn extract(&self, low: u32, width: u32) -> Wide {
        Wide::new(&self.value >> low, width)
    }

    fn extend(&self, width: u32, is_signed: bool) -> Wide {
        Wide::new(self.read(is_signed), width)
    }

    fn select(condition: bool, yes: &Wide, no: &Wide) -> Wide {
        if condition { yes.clone() } else { no.clone() }
    }

    fn round(_: Rounded, _: FloatKind, _: &[Wide], _: u32) -> Option<Wide> {
        None
    }
}
