//! The x86 intrinsics on vectors of integers that LLVM folds.

use irlens_ir::{Flags, Opcode, Type};

use super::bits::Bits;
use super::lanewise::{Lanewise, Typed};
use super::number::Number;
use crate::datum::Lane;

/// Operations that mix lanes do so within each block of so many bits.
const BLOCK: usize = 128;

#[derive(Clone, Copy, Debug)]
pub enum X86 {
    /// `psll`, `psrl` and `psra`. All lanes move by one count, which is an integer or the low 64
    /// bits of a vector, unless each has its own.
    Shift { opcode: Opcode, is_by_lane: bool },
    /// `pshufb`.
    ShuffleBytes,
    /// `pclmulqdq`.
    CarrylessMultiply,
    /// `psign`.
    Sign,
    /// `phadd` and `phsub`.
    Horizontal(Lanewise),
    /// `pmaddwd`, or `pmaddubsw`, whose first operand is unsigned and whose sum saturates.
    MultiplyAdd { is_of_bytes: bool },
}

/// Lanes, and their width.
type Vector<'v> = (&'v [Lane], u32);

impl X86 {
    /// `words` follow the name of the instruction set.
    pub fn named(words: &[&str]) -> Option<X86> {
        let shift = |opcode, is_by_lane| X86::Shift { opcode, is_by_lane };
        Some(match *words {
            ["psll" | "pslli", "w" | "d" | "q", ..] => shift(Opcode::Shl, false),
            ["psrl" | "psrli", "w" | "d" | "q", ..] => shift(Opcode::LShr, false),
            ["psra" | "psrai", "w" | "d" | "q", ..] => shift(Opcode::AShr, false),
            ["psllv", "w" | "d" | "q", ..] => shift(Opcode::Shl, true),
            ["psrlv", "w" | "d" | "q", ..] => shift(Opcode::LShr, true),
            ["psrav", "w" | "d" | "q", ..] => shift(Opcode::AShr, true),
            ["pshuf", "b", ..] => X86::ShuffleBytes,
            ["psign", ..] => X86::Sign,
            ["phadd", "sw", ..] => X86::Horizontal(Lanewise::Function("sadd.sat")),
            ["phsub", "sw", ..] => X86::Horizontal(Lanewise::Function("ssub.sat")),
            ["phadd", ..] => X86::Horizontal(Lanewise::Instruction(Opcode::Add)),
            ["phsub", ..] => X86::Horizontal(Lanewise::Instruction(Opcode::Sub)),
            ["pmadd", "wd"] | ["pmaddw", "d", ..] => X86::MultiplyAdd { is_of_bytes: false },
            ["pmadd", "ub", "sw", ..] | ["pmaddubs", "w", ..] => {
                X86::MultiplyAdd { is_of_bytes: true }
            }
            _ => return None,
        })
    }

    /// `None` if the operands are not those of the intrinsic, or are those of its MMX form.
    /// `selector` is the third operand, if there is one.
    pub fn apply(
        self,
        (left, width): Vector<'_>,
        (right, other_width): Vector<'_>,
        selector: u64,
    ) -> Option<Vec<Lane>> {
        let has_one_count = matches!(self, X86::Shift { is_by_lane: false, .. });
        if !matches!(width, 8 | 16 | 32 | 64)
            || !(left.len() * width as usize).is_multiple_of(BLOCK)
            || !has_one_count && (left.len(), width) != (right.len(), other_width)
        {
            return None;
        }
        let (each, pairs) =
            (BLOCK / width as usize, left.iter().copied().zip(right.iter().copied()));
        Some(match self {
            X86::Shift { opcode, is_by_lane: true } => {
                pairs.map(|(value, count)| shifted(opcode, width, value, count)).collect()
            }
            X86::Shift { opcode, .. } => {
                let parts = right.iter().zip((0..64).step_by(other_width as usize));
                let count = parts.fold(Lane::known(0), |all, (part, low)| Lane {
                    bits: all.bits | part.bits << low,
                    unknown: all.unknown | part.unknown,
                    poison: all.poison || part.poison,
                });
                left.iter().map(|&value| shifted(opcode, width, value, count)).collect()
            }
            X86::ShuffleBytes => {
                let pick = |(at, &index): (usize, &Lane)| {
                    given(index, |index| match index & 0x80 {
                        0 => left[at - at % each + index as usize % each],
                        _ => Lane::known(0),
                    })
                };
                right.iter().enumerate().map(pick).collect()
            }
            X86::CarrylessMultiply => {
                let halves = |(one, other): (&[Lane], &[Lane])| {
                    let (a, b) = (one[selector as usize & 1], other[selector as usize >> 4 & 1]);
                    let bits = (0..64).filter(|bit| b.bits >> bit & 1 == 1);
                    let product = bits.fold(0, |sum, bit| sum ^ a.bits << bit);
                    let (first, second) = if b.poison { (b, a) } else { (a, b) };
                    [0, 64].map(|low| {
                        given(first, |_| {
                            given(second, |_| Lane::known(product >> low & u128::from(u64::MAX)))
                        })
                    })
                };
                left.chunks(each).zip(right.chunks(each)).flat_map(halves).collect()
            }
            X86::Sign => {
                let signed = |(value, sign): (Lane, Lane)| {
                    given(sign, |sign| match sign {
                        0 if !value.poison => Lane::known(0),
                        _ if sign >> (width - 1) == 0 => value,
                        _ => on(Lanewise::Instruction(Opcode::Sub), width, Lane::known(0), value),
                    })
                };
                pairs.map(signed).collect()
            }
            X86::Horizontal(operation) => {
                let blocks = left.chunks(each).zip(right.chunks(each));
                let neighbours =
                    blocks.flat_map(|(one, other)| one.chunks(2).chain(other.chunks(2)));
                neighbours.map(|pair| on(operation, width, pair[0], pair[1])).collect()
            }
            X86::MultiplyAdd { is_of_bytes } => {
                let widened = |lane: Lane, is_signed: bool| {
                    given(lane, |bits| {
                        Lane::known(Number::new(bits, width).extend(2 * width, is_signed).bits)
                    })
                };
                let multiply = Lanewise::Instruction(Opcode::Mul);
                let product =
                    |(a, b)| on(multiply, 2 * width, widened(a, !is_of_bytes), widened(b, true));
                let add = if is_of_bytes {
                    Lanewise::Function("sadd.sat")
                } else {
                    Lanewise::Instruction(Opcode::Add)
                };
                let products: Vec<Lane> = pairs.map(product).collect();
                products.chunks(2).map(|pair| on(add, 2 * width, pair[0], pair[1])).collect()
            }
        })
    }
}

/// Unlike the instructions of the IR, these give a value for any count.
fn shifted(opcode: Opcode, width: u32, value: Lane, count: Lane) -> Lane {
    given(count, |count| match count < width.into() || opcode == Opcode::AShr || value.poison {
        true => on(
            Lanewise::Instruction(opcode),
            width,
            value,
            Lane::known(count.min((width - 1).into())),
        ),
        false => Lane::known(0),
    })
}

fn given(lane: Lane, result: impl FnOnce(u128) -> Lane) -> Lane {
    match lane {
        Lane { poison: true, .. } => Lane::POISON,
        Lane { unknown: 1.., .. } => Lane::UNKNOWN,
        _ => result(lane.bits),
    }
}

fn on(operation: Lanewise, width: u32, a: Lane, b: Lane) -> Lane {
    let ty = Type::Int(width);
    let typed = Typed { operation, flags: Flags::NONE, from: ty, to: ty, width, flushes: false };
    typed.on_lanes(&[(a, width), (b, width)]).unwrap_or(Lane::UNKNOWN)
}
