//! Float arithmetic on known numbers.

use irlens_ir::{FloatKind, Opcode};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::bits::Rounded;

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
            FloatKind::PpcFp128 => return None,
        }
    };
}

/// Each operand is given as its bits and as a signed integer.
pub fn compute(
    operation: Rounded,
    kind: FloatKind,
    operands: [(u128, i128); 3],
    width: u32,
) -> Option<u128> {
    with_format!(kind, F => {
        let [a, b, c] = operands.map(|operand| F::from_bits(operand.0));
        let to_integer = |is_signed: bool, width: u32| match is_signed {
            true => a.to_i128(width as usize).map(|value| value as u128),
            false => a.to_u128(width as usize),
        };
        let whole = |direction: Round| a.round_to_integral(direction);
        let result = match operation {
            Rounded::Operator(Opcode::FAdd) => a + b,
            Rounded::Operator(Opcode::FSub) => a - b,
            Rounded::Operator(Opcode::FMul) => a * b,
            Rounded::Operator(Opcode::FDiv) => a / b,
            Rounded::Operator(_) | Rounded::Function("fmod") => a.c_fmod(b),
            Rounded::Convert(to) => return convert(kind, to, operands[0].0),
            Rounded::FromInteger { is_signed: true } => F::from_i128(operands[0].1),
            Rounded::FromInteger { is_signed: false } => F::from_u128(operands[0].0),
            Rounded::ToInteger { .. } if a.is_nan() => return Some(0),
            Rounded::ToInteger { is_signed } => return Some(to_integer(is_signed, width).value),
            Rounded::IsOutside { is_signed, width } => {
                return Some(to_integer(is_signed, width).status.contains(Status::INVALID_OP).into());
            }
            Rounded::Function("floor") => whole(Round::TowardNegative),
            Rounded::Function("ceil") => whole(Round::TowardPositive),
            Rounded::Function("trunc") => whole(Round::TowardZero),
            Rounded::Function("round") => whole(Round::NearestTiesToAway),
            Rounded::Function("rint" | "nearbyint" | "roundeven") => whole(Round::NearestTiesToEven),
            Rounded::Function("fma") => a.mul_add(b, c),
            Rounded::Function("ldexp") => {
                return Some(a.scalbn(operands[1].1.clamp(-99_999, 99_999) as i32).to_bits());
            }
            Rounded::Function(name) => return inexact(name, kind, operands),
        };
        Some(result.value.to_bits())
    })
}

/// Every format fits in a quad, so going through one rounds only once.
fn convert(from: FloatKind, to: FloatKind, bits: u128) -> Option<u128> {
    let wide: Quad = with_format!(from, F => F::from_bits(bits).convert(&mut false).value);
    with_format!(to, F => Some(FloatConvert::<F>::convert(wide, &mut false).value.to_bits()))
}

/// Libraries round these differently, and the optimiser swaps one for another, so only a square
/// root or a result with few digits is known.
fn inexact(name: &str, kind: FloatKind, operands: [(u128, i128); 3]) -> Option<u128> {
    let double = |index: usize| {
        let bits = convert(kind, FloatKind::Double, operands[index].0);
        bits.filter(|_| kind.bits() <= 64).map(|bits| f64::from_bits(bits as u64))
    };
    let a = double(0)?;
    let result = match name {
        "pow" => a.powf(double(1)?),
        "powi" => a.powi(operands[1].1 as i32),
        "atan2" => a.atan2(double(1)?),
        "hypot" => a.hypot(double(1)?),
        "sqrt" => a.sqrt(),
        "cbrt" => a.cbrt(),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "tan" => a.tan(),
        "asin" => a.asin(),
        "acos" => a.acos(),
        "atan" => a.atan(),
        "sinh" => a.sinh(),
        "cosh" => a.cosh(),
        "tanh" => a.tanh(),
        "asinh" => a.asinh(),
        "acosh" => a.acosh(),
        "atanh" => a.atanh(),
        "exp" => a.exp(),
        "exp2" => a.exp2(),
        "exp10" => 10f64.powf(a),
        "expm1" => a.exp_m1(),
        "log" => a.ln(),
        "log2" => a.log2(),
        "log10" => a.log10(),
        "log1p" => a.ln_1p(),
        _ => return None,
    };
    let is_known = name == "sqrt" || result.to_bits().trailing_zeros() >= 32;
    convert(FloatKind::Double, kind, result.to_bits().into()).filter(|_| is_known)
}
