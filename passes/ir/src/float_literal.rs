//! Float literals: the bits that each form stands for, and the releases that read it.
//!
//! Before LLVM 23 a literal is a `double` that its type must hold exactly, or bits after a letter
//! that names the type. From 23 on a number is rounded to its type, and there are more forms.

use std::fmt;

use irlens_syntax::releases::{ALL, Releases, before, since};
use irlens_syntax::{SyntaxKind, Token};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::{FloatKind, KeywordClass};

const ROUNDING: u32 = 23;

/// Rounding a decimal number takes quadratic time. The longest exact `fp128` is shorter.
const LONGEST_ROUNDED: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatLiteral {
    pub kind: FloatKind,
    pub bits: u128,
    /// The releases that read it as it was written.
    pub releases: Releases,
}

impl FloatLiteral {
    /// What the token `text` means as a `kind`, unless no release reads it so.
    pub fn read(text: &str, kind: FloatKind) -> Option<FloatLiteral> {
        let (bits, releases) = if let Some(digits) = text.strip_prefix("f0x") {
            (hexadecimal(digits).filter(|_| digits.len() * 4 == kind.bits() as usize)?, since(23))
        } else if let Some(rest) = text.strip_prefix("0x").filter(|rest| !rest.contains('.')) {
            older_bits(rest, kind)?
        } else {
            exact_decimal(text, kind).or_else(|| Some((rounded(text, kind)?, since(ROUNDING))))?
        };
        Some(FloatLiteral { kind, bits, releases })
    }

    /// The value as a decimal number.
    pub fn decimal(self) -> String {
        match self.kind {
            FloatKind::Half => Half::from_bits(self.bits).to_string(),
            FloatKind::BFloat => BFloat::from_bits(self.bits).to_string(),
            FloatKind::Float => format!("{:?}", f64::from(f32::from_bits(self.bits as u32))),
            FloatKind::Double => format!("{:?}", f64::from_bits(self.bits as u64)),
            FloatKind::X86Fp80 => X87DoubleExtended::from_bits(self.bits).to_string(),
            FloatKind::Fp128 => Quad::from_bits(self.bits).to_string(),
            FloatKind::PpcFp128 => DoubleDouble::from_bits(self.bits).to_string(),
        }
    }
}

/// Follows the tokens of a text, to read its float literals without parsing it. A literal is of
/// the float type that was named last.
#[derive(Default)]
pub struct FloatScanner {
    kind: Option<FloatKind>,
    follows_name: bool,
}

impl FloatScanner {
    /// Takes the next token of `text`, and gives its value if it is a literal of a plain type.
    #[inline]
    pub fn next(&mut self, token: Token, text: &str) -> Option<FloatLiteral> {
        if token.kind.is_trivia() {
            return None;
        }
        // Right after a `%` name, that name is the type: an alias, which only lowering can read.
        let is_name = token.kind == SyntaxKind::LocalName;
        let is_aliased = std::mem::replace(&mut self.follows_name, is_name);
        match (token.kind, token.keyword.class()) {
            (SyntaxKind::Float, _) if !is_aliased => {
                return FloatLiteral::read(&text[token.span], self.kind?);
            }
            (SyntaxKind::Word, KeywordClass::Opcode) => self.kind = None,
            (SyntaxKind::Word, KeywordClass::Type) => {
                self.kind = FloatKind::of(token.keyword).or(self.kind)
            }
            _ => {}
        }
        None
    }
}

fn hexadecimal(digits: &str) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok()
}

/// What follows `0x`: the bits of a `double`, or a letter and the bits of its type.
fn older_bits(text: &str, kind: FloatKind) -> Option<(u128, Releases)> {
    let (letter, digits) = text.split_at_checked(1)?;
    let word = |digits: &str| match digits.len() {
        0 => Some(0),
        1..=16 => hexadecimal(digits),
        _ => None,
    };
    let (named, bits) = match letter {
        "H" => (FloatKind::Half, hexadecimal(digits).filter(|&bits| bits < 1 << 16)?),
        "R" => (FloatKind::BFloat, hexadecimal(digits).filter(|&bits| bits < 1 << 16)?),
        "K" => {
            let (high, low) = digits.split_at(digits.len().min(4));
            (FloatKind::X86Fp80, hexadecimal(high)? << 64 | word(low)?)
        }
        "L" | "M" if !digits.is_empty() => {
            let (low, high) = digits.split_at_checked(16).unwrap_or(("", digits));
            let named = if letter == "L" { FloatKind::Fp128 } else { FloatKind::PpcFp128 };
            (named, word(high)? << 64 | word(low)?)
        }
        _ => return Some((from_double(hexadecimal(text)?.try_into().ok()?, kind)?, ALL)),
    };
    // From LLVM 23 on the letter gives only the width.
    (named.bits() == kind.bits()).then_some((bits, if named == kind { ALL } else { since(23) }))
}

fn exact_decimal(text: &str, kind: FloatKind) -> Option<(u128, Releases)> {
    let value: f64 = text.parse().ok().filter(|_| text.contains('.'))?;
    let mut digits = text.bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    let has_vanished = value == 0.0 && digits.any(|digit| matches!(digit, b'1'..=b'9'));
    let releases = if has_vanished || value.is_infinite() { before(ROUNDING) } else { ALL };
    Some((from_double(value.to_bits(), kind)?, releases))
}

/// The bits of a `double` as a `kind` that holds it exactly.
fn from_double(bits: u64, kind: FloatKind) -> Option<u128> {
    match kind {
        FloatKind::Double => Some(bits.into()),
        FloatKind::Float => narrow::<Single>(bits),
        FloatKind::Half => narrow::<Half>(bits),
        FloatKind::BFloat => narrow::<BFloat>(bits),
        _ => None,
    }
}

fn narrow<Narrow: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<Narrow>,
{
    let (double, mut is_inexact) = (Double::from_bits(bits.into()), false);
    let narrowed: Narrow = double.convert(&mut is_inexact).value;
    let quiet_bit = if double.is_signaling() { 1 << (Narrow::PRECISION - 2) } else { 0 };
    (!is_inexact).then_some(narrowed.to_bits() & !quiet_bit)
}

fn rounded(text: &str, kind: FloatKind) -> Option<u128> {
    match kind {
        _ if text.len() > LONGEST_ROUNDED => None,
        FloatKind::Half => rounded_to::<Half>(text),
        FloatKind::BFloat => rounded_to::<BFloat>(text),
        FloatKind::Float => rounded_to::<Single>(text),
        FloatKind::Double => rounded_to::<Double>(text),
        FloatKind::X86Fp80 => rounded_to::<X87DoubleExtended>(text),
        FloatKind::Fp128 => rounded_to::<Quad>(text),
        FloatKind::PpcFp128 => rounded_pair(text),
    }
}

/// A decimal or hexadecimal number, an infinity or a NaN. No number may round to zero or infinity.
fn rounded_to<F: Float>(text: &str) -> Option<u128> {
    let magnitude = text.trim_start_matches(['+', '-']);
    let value = match nan(magnitude) {
        Some((payload, true)) => F::snan(Some(payload)),
        Some((payload, false)) => F::qnan(Some(payload)),
        None if magnitude == "inf" => F::INFINITY,
        None if !magnitude.contains('.') => return None,
        None => {
            let read = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
            let has_vanished = read.status.contains(Status::UNDERFLOW) && read.value.is_zero();
            return (!has_vanished && read.value.is_finite()).then(|| read.value.to_bits());
        }
    };
    Some(if text.starts_with('-') { -value } else { value }.to_bits())
}

/// LLVM reads a `ppc_fp128` with 106 bits of precision and then splits it in two. That leaves a NaN
/// only the high bits of its payload, and makes it quiet.
fn rounded_pair(text: &str) -> Option<u128> {
    const PAYLOAD: u128 = (1 << 104) - 1;
    let Some((payload, is_signalling)) = nan(text.trim_start_matches(['+', '-'])) else {
        return rounded_to::<DoubleDouble>(text);
    };
    let payload =
        if is_signalling && payload & PAYLOAD == 0 { 1 << 103 } else { payload & PAYLOAD };
    Some(u128::from(text.starts_with('-')) << 63 | Double::qnan(Some(payload >> 53)).to_bits())
}

/// The payload of a NaN, and whether it signals.
fn nan(magnitude: &str) -> Option<(u128, bool)> {
    if magnitude == "qnan" {
        return Some((0, false));
    }
    let (word, digits) = magnitude.strip_suffix(')')?.split_once("(0x")?;
    Some((hexadecimal(&digits[digits.len().saturating_sub(32)..])?, word == "snan"))
}

/// The spelling that every release reads.
impl fmt::Display for FloatLiteral {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_float(out, self.kind, self.bits)
    }
}

pub(crate) fn write_float(
    out: &mut fmt::Formatter<'_>,
    kind: FloatKind,
    bits: u128,
) -> fmt::Result {
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    let as_double = match kind {
        FloatKind::Half => return write!(out, "0xH{bits:04X}"),
        FloatKind::BFloat => return write!(out, "0xR{bits:04X}"),
        FloatKind::X86Fp80 => return write!(out, "0xK{bits:020X}"),
        FloatKind::Fp128 => return write!(out, "0xL{low:016X}{high:016X}"),
        FloatKind::PpcFp128 => return write!(out, "0xM{low:016X}{high:016X}"),
        // Converting a NaN would quiet it, so its payload is moved by hand.
        FloatKind::Float if Single::from_bits(bits).is_nan() => {
            low >> 31 << 63 | 0x7FF << 52 | (low & 0x7F_FFFF) << 29
        }
        FloatKind::Float => {
            let double: Double = Single::from_bits(bits).convert(&mut false).value;
            double.to_bits() as u64
        }
        FloatKind::Double => low,
    };
    let value = f64::from_bits(as_double);
    let decimal = format!("{value:.6e}");
    let exponent =
        |(digits, exponent): (&str, &str)| Some((digits.to_owned(), exponent.parse::<i32>().ok()?));
    match decimal.split_once('e').and_then(exponent) {
        Some((digits, exponent)) if decimal.parse() == Ok(value) => {
            write!(out, "{digits}e{exponent:+03}")
        }
        _ => write!(out, "0x{as_double:016X}"),
    }
}
