//! Floating-point arithmetic.
//!
//! Where LLVM lets the optimiser choose a result (fast-math, the bits of a NaN, fusing), the
//! result is unknown, so that no choice counts as a difference.

use std::cmp::Ordering;

use irlens_ir::{Flags, FloatKind, Keyword as K, Opcode};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::integer::{ones, signed};
use crate::datum::Lane;

macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {
        with_format!($kind, $format => $body; Half Half, BFloat BFloat, Float Single,
            Double Double, X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident $type:ident),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $type;
                $body
            })*
            FloatKind::PpcFp128 => Lane::UNKNOWN,
        }
    };
}

fn is_relaxed(flags: Flags) -> bool {
    [K::Fast, K::Reassoc, K::Arcp, K::Afn, K::Contract].into_iter().any(|flag| flags.has(flag))
}

fn is_ruled_out<F: Float>(flags: Flags, value: F) -> bool {
    let has = |flag| flags.has(flag) || flags.has(K::Fast);
    value.is_nan() && has(K::Nnan) || value.is_infinite() && has(K::Ninf)
}

fn finish<F: Float>(flags: Flags, operands: &[F], result: F) -> Lane {
    if operands.iter().chain([&result]).any(|&value| is_ruled_out(flags, value)) {
        return Lane::POISON;
    }
    let is_free = result.is_nan() || is_relaxed(flags) || flags.has(K::Nsz) && result.is_zero();
    if is_free { Lane::UNKNOWN } else { Lane::known(result.to_bits()) }
}

/// What the fast-math flags of a `select` make of the value that it passes on.
pub fn passed_on(flags: Flags, kind: FloatKind, lane: Lane) -> Lane {
    Lane::spoiled(&[lane]).unwrap_or_else(|| {
        with_format!(kind, F => {
            let value = F::from_bits(lane.bits);
            match value.is_zero() && (flags.has(K::Nsz) || flags.has(K::Fast)) {
                _ if is_ruled_out(flags, value) => Lane::POISON,
                true => Lane::UNKNOWN,
                false => lane,
            }
        })
    })
}

pub fn binary(opcode: Opcode, flags: Flags, kind: FloatKind, left: Lane, right: Lane) -> Lane {
    Lane::spoiled(&[left, right]).unwrap_or_else(|| {
        with_format!(kind, F => {
            let (a, b) = (F::from_bits(left.bits), F::from_bits(right.bits));
            let result = match opcode {
                Opcode::FNeg => -a,
                Opcode::FAdd => (a + b).value,
                Opcode::FSub => (a - b).value,
                Opcode::FMul => (a * b).value,
                Opcode::FDiv => (a / b).value,
                _ => a.c_fmod(b).value,
            };
            finish(flags, &[a, b], result)
        })
    })
}

pub fn compare(predicate: K, flags: Flags, kind: FloatKind, left: Lane, right: Lane) -> Lane {
    let holds = |order: Option<Ordering>| match (predicate, order) {
        (K::True, _) => true,
        (K::False, _) => false,
        (_, None) => predicate.text().starts_with('u'),
        (K::Ord, _) => true,
        (K::Uno, _) => false,
        (K::Oeq | K::Ueq, Some(order)) => order.is_eq(),
        (K::One | K::Une, Some(order)) => order.is_ne(),
        (K::Ogt | K::Ugt, Some(order)) => order.is_gt(),
        (K::Oge | K::Uge, Some(order)) => order.is_ge(),
        (K::Olt | K::Ult, Some(order)) => order.is_lt(),
        (_, Some(order)) => order.is_le(),
    };
    Lane::spoiled(&[left, right]).unwrap_or_else(|| {
        with_format!(kind, F => {
            let (a, b) = (F::from_bits(left.bits), F::from_bits(right.bits));
            match is_ruled_out(flags, a) || is_ruled_out(flags, b) {
                true => Lane::POISON,
                false => Lane::known(holds(a.partial_cmp(&b)).into()),
            }
        })
    })
}

pub fn convert(flags: Flags, from: FloatKind, to: FloatKind, lane: Lane) -> Lane {
    // Every format fits in a quad, so going through one rounds only once.
    let wide = with_format!(from, F => {
        let wide: Quad = F::from_bits(lane.bits).convert(&mut false).value;
        Lane::known(wide.to_bits())
    });
    Lane::spoiled(&[lane, wide]).unwrap_or_else(|| {
        with_format!(to, F => finish::<F>(flags, &[], Quad::from_bits(wide.bits).convert(&mut false).value))
    })
}

pub fn from_integer(is_signed: bool, flags: Flags, width: u32, to: FloatKind, lane: Lane) -> Lane {
    let value = signed(lane.bits, width);
    Lane::spoiled(&[lane]).unwrap_or_else(|| match is_signed {
        _ if flags.has(K::Nneg) && value < 0 => Lane::POISON,
        true => with_format!(to, F => Lane::known(F::from_i128(value).value.to_bits())),
        false => with_format!(to, F => Lane::known(F::from_u128(lane.bits).value.to_bits())),
    })
}

pub fn to_integer(
    is_signed: bool,
    saturates: bool,
    from: FloatKind,
    width: u32,
    lane: Lane,
) -> Lane {
    Lane::spoiled(&[lane]).unwrap_or_else(|| {
        with_format!(from, F => {
            let value = F::from_bits(lane.bits);
            let result = match is_signed {
                true => value.to_i128(width as usize).map(|value| value as u128),
                false => value.to_u128(width as usize),
            };
            match result.status.contains(Status::INVALID_OP) {
                true if !saturates => Lane::POISON,
                true if value.is_nan() => Lane::known(0),
                _ => Lane::known(result.value & ones(width)),
            }
        })
    })
}

/// Whether [`function`] knows `name`, an intrinsic's or the C library's.
pub fn is_function(name: &str) -> bool {
    const EXACT: &str = "fabs copysign floor ceil trunc round rint nearbyint roundeven fma fmuladd \
        minnum maxnum fmin fmax minimum maximum minimumnum maximumnum canonicalize fmod pow powi \
        atan2 hypot ldexp";
    EXACT.split(' ').any(|known| known == name) || elementary(name).is_some()
}

fn elementary(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "sqrt" => f64::sqrt,
        "cbrt" => f64::cbrt,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "sinh" => f64::sinh,
        "cosh" => f64::cosh,
        "tanh" => f64::tanh,
        "asinh" => f64::asinh,
        "acosh" => f64::acosh,
        "atanh" => f64::atanh,
        "exp" => f64::exp,
        "exp2" => f64::exp2,
        "exp10" => |value| 10f64.powf(value),
        "expm1" => f64::exp_m1,
        "log" => f64::ln,
        "log2" => f64::log2,
        "log10" => f64::log10,
        "log1p" => f64::ln_1p,
        _ => return None,
    })
}

/// A mathematical function. The exponent of `ldexp` and `powi` is a 32-bit integer.
pub fn function(name: &str, flags: Flags, kind: FloatKind, operands: &[Lane]) -> Lane {
    let bits = |index: usize| operands.get(index).map_or(0, |lane| lane.bits);
    Lane::spoiled(operands).unwrap_or_else(|| {
        with_format!(kind, F => {
            let [a, b, c] = [0, 1, 2].map(|index| F::from_bits(bits(index)));
            let fused = || a.mul_add(b, c).value;
            let is_open = a.is_zero() && b.is_zero() || a.is_signaling() || b.is_signaling();
            let result = match name {
                "fabs" => a.abs(),
                "copysign" => a.copy_sign(b),
                "canonicalize" => a,
                "floor" => a.round_to_integral(Round::TowardNegative).value,
                "ceil" => a.round_to_integral(Round::TowardPositive).value,
                "trunc" => a.round_to_integral(Round::TowardZero).value,
                "round" => a.round_to_integral(Round::NearestTiesToAway).value,
                "rint" | "nearbyint" | "roundeven" => {
                    a.round_to_integral(Round::NearestTiesToEven).value
                }
                "fmuladd" if !fused().bitwise_eq(((a * b).value + c).value) => F::NAN,
                "fma" | "fmuladd" => fused(),
                "fmod" => a.c_fmod(b).value,
                "ldexp" => a.scalbn(bits(1) as i32),
                "minimum" => a.minimum(b),
                "maximum" => a.maximum(b),
                _ if name.contains("min") || name.contains("max") => match name.contains("min") {
                    _ if is_open && !a.bitwise_eq(b) => F::NAN,
                    true => a.min(b),
                    false => a.max(b),
                },
                _ => return inexact(name, flags, kind, operands),
            };
            let count = if name == "ldexp" { 1 } else { operands.len().min(3) };
            finish(flags, &[a, b, c][..count], result)
        })
    })
}

/// Libraries round these differently, and the optimiser swaps one for another, so only a square
/// root or a result with few digits is known.
fn inexact(name: &str, flags: Flags, kind: FloatKind, operands: &[Lane]) -> Lane {
    if kind.bits() > 64 {
        return Lane::UNKNOWN;
    }
    let lane = |index: usize| operands.get(index).copied().unwrap_or(Lane::known(0));
    let double = |index| match convert(Flags::NONE, kind, FloatKind::Double, lane(index)) {
        Lane { bits, unknown: 0, .. } => f64::from_bits(bits as u64),
        _ => f64::NAN,
    };
    let result = match name {
        "pow" => double(0).powf(double(1)),
        "powi" => double(0).powi(lane(1).bits as i32),
        "atan2" => double(0).atan2(double(1)),
        "hypot" => double(0).hypot(double(1)),
        _ => elementary(name).map_or(f64::NAN, |function| function(double(0))),
    };
    match name == "sqrt" || result.to_bits().trailing_zeros() >= 32 {
        true => convert(flags, FloatKind::Double, kind, Lane::known(result.to_bits().into())),
        false => Lane::UNKNOWN,
    }
}
