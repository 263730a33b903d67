//! Arithmetic on integers of more than 128 bits.

use irlens_debuginfo::mask;
use irlens_ir::{Flags, Keyword as K, Opcode};
use num_bigint::{BigInt, Sign};
use num_traits::{ToPrimitive, Zero};

use super::integer;
use crate::datum::{Datum, Leaves};

fn read(limbs: &[Datum], width: u32, is_signed: bool) -> BigInt {
    let bytes: Vec<u8> = limbs.iter().flat_map(|limb| limb.bits.to_le_bytes()).collect();
    let value = BigInt::from_bytes_le(Sign::Plus, &bytes);
    match is_signed && value.bit(u64::from(width) - 1) {
        true => value - (BigInt::from(1) << width),
        false => value,
    }
}

pub fn limbs(value: &BigInt, width: u32) -> Leaves {
    let wrapped = value & ((BigInt::from(1) << width) - 1u8);
    let digits = wrapped.iter_u64_digits().chain(std::iter::repeat(0));
    digits.take(width.div_ceil(64) as usize).map(Datum::known).collect()
}

/// An integer operation from lanes of `from` bits to one of `to` bits. `None` is undefined
/// behaviour.
pub fn compute(
    opcode: Opcode,
    flags: Flags,
    predicate: K,
    (from, to): (u32, u32),
    left: &[Datum],
    right: &[Datum],
) -> Option<Leaves> {
    use Opcode::*;
    let fill = |datum| Some(std::iter::repeat_n(datum, to.div_ceil(64) as usize).collect());
    if left.iter().chain(right).any(|limb| limb.is_poison()) {
        return fill(Datum::POISON);
    }
    let is_known = |limbs: &[Datum]| {
        let widths = (0..from).step_by(64).map(|low| from - low);
        limbs.iter().zip(widths).all(|(limb, width)| limb.unknown & mask(width) == 0)
    };
    if !is_known(left) || !is_known(right) {
        return fill(Datum::UNKNOWN);
    }
    let exact = |is_signed: bool| {
        let (a, b) = (read(left, from, is_signed), read(right, from, is_signed));
        let amount = || read(right, from, false).to_u32().filter(|&amount| amount < from);
        Some(match opcode {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            UDiv | SDiv => a / b,
            URem | SRem => a % b,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << amount()?,
            LShr | AShr => a >> amount()?,
            ICmp => u8::from(integer::holds(predicate, a.cmp(&b))).into(),
            _ => a,
        })
    };
    if matches!(opcode, UDiv | SDiv | URem | SRem) && read(right, from, false).is_zero() {
        return None;
    }
    let is_signed = matches!(opcode, SDiv | SRem | AShr | SExt) || integer::is_signed(predicate);
    let Some(result) = exact(is_signed).map(|value| limbs(&value, to)) else {
        return fill(Datum::POISON);
    };
    let wraps =
        |flag, is_signed| flags.has(flag) && exact(is_signed) != Some(read(&result, to, is_signed));
    if wraps(K::Nsw, true) || wraps(K::Nuw, false) { fill(Datum::POISON) } else { Some(result) }
}
