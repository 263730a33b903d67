//! Float instructions and intrinsics. Signs, comparisons and classes are spelled out in bits, and
//! whatever rounds is left to [`Bits::round`].
//!
//! LLVM leaves some things to the optimiser: the sign and payload of a NaN, the sign of a zero
//! under `nsz`, and whether `fmuladd` fuses. Each is settled by asking `choose` for a bit.

use irlens_ir::{Flags, FloatKind, Keyword as K, Opcode};
use smallvec::SmallVec;

use super::bits::{Bits, Outcome, Rounded};

/// The intrinsics, and the functions of the C library, that [`Floats::function`] knows.
pub const FUNCTIONS: &str = "fabs copysign floor ceil trunc round rint nearbyint roundeven fma \
    fmuladd minnum maxnum fmin fmax minimum maximum minimumnum maximumnum canonicalize fmod ldexp \
    sqrt pow powi atan2 hypot cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp \
    exp2 exp10 expm1 log log2 log10 log1p";

/// Whether `flags` let the optimiser give another result than the rounded one.
pub fn is_relaxed(flags: Flags) -> bool {
    [K::Fast, K::Reassoc, K::Arcp, K::Afn, K::Contract].into_iter().any(|flag| flags.has(flag))
}

/// How many bits follow the exponent, and the explicit integer bit of `x86_fp80`.
pub fn fraction_bits(kind: FloatKind) -> u32 {
    match kind {
        FloatKind::Half => 10,
        FloatKind::BFloat => 7,
        FloatKind::Float => 23,
        FloatKind::Double => 52,
        FloatKind::X86Fp80 => 63,
        FloatKind::Fp128 | FloatKind::PpcFp128 => 112,
    }
}

fn magnitude<B: Bits>(a: &B) -> B {
    a.extract(0, a.width() - 1).extend(a.width(), false)
}

fn with_sign<B: Bits>(a: &B, is_negative: B::Truth) -> B {
    magnitude(a).apply(Opcode::Or, &B::select(is_negative, &a.sign_mask(), &a.like(0)))
}

fn infinity(kind: FloatKind) -> u128 {
    (1 << (kind.bits() - 1)) - (1 << fraction_bits(kind))
}

fn quiet_bit(kind: FloatKind) -> u128 {
    1 << (fraction_bits(kind) - 1)
}

pub fn is_nan<B: Bits>(kind: FloatKind, a: &B) -> B::Truth {
    a.like(infinity(kind)).less(&magnitude(a), false)
}

fn is_zero<B: Bits>(a: &B) -> B::Truth {
    magnitude(a).is(0)
}

pub fn is_subnormal<B: Bits>(kind: FloatKind, a: &B) -> B::Truth {
    let least_normal = 1 << (fraction_bits(kind) + u32::from(kind == FloatKind::X86Fp80));
    !is_zero(a) & magnitude(a).less(&a.like(least_normal), false)
}

/// Whether `a` is in one of `classes`, which has the bits of `llvm.is.fpclass`.
pub fn is_in_class<B: Bits>(kind: FloatKind, a: &B, classes: u16) -> B::Truth {
    let (nan, quiet) = (is_nan(kind, a), a.bit(fraction_bits(kind) - 1));
    let (infinite, subnormal) = (magnitude(a).is(infinity(kind)), is_subnormal(kind, a));
    let normal = !(nan | infinite | subnormal | is_zero(a));
    let has = |bit: usize| a.truth(classes >> bit & 1 == 1);
    // The negative classes run from bit 2 up, and the positive ones from bit 9 down.
    let ordered = [infinite, normal, subnormal, is_zero(a)].into_iter().enumerate();
    ordered.fold(nan & (!quiet & has(0) | quiet & has(1)), |found, (index, class)| {
        found | class & (a.is_negative() & has(2 + index) | !a.is_negative() & has(9 - index))
    })
}

/// Of two numbers, neither a NaN. The zeros are equal.
fn is_below<B: Bits>(a: &B, b: &B) -> B::Truth {
    let (x, y, a_negative, b_negative) =
        (magnitude(a), magnitude(b), a.is_negative(), b.is_negative());
    a_negative & b_negative & y.less(&x, false)
        | !a_negative & !b_negative & x.less(&y, false)
        | a_negative & !b_negative & !(is_zero(a) & is_zero(b))
}

/// One operation on values of one format.
pub struct Floats<'c, B: Bits> {
    pub kind: FloatKind,
    pub flags: Flags,
    pub choose: &'c mut dyn FnMut() -> B::Truth,
}

impl<B: Bits> Floats<'_, B> {
    fn has(&self, flag: K) -> bool {
        self.flags.has(flag) || self.flags.has(K::Fast)
    }

    /// A choice that is open only under `condition`, and is not asked for otherwise.
    fn choose_if(&mut self, condition: B::Truth) -> B::Truth {
        if B::may_hold(condition) { condition & (self.choose)() } else { condition }
    }

    fn is_ruled_out(&self, kind: FloatKind, a: &B) -> B::Truth {
        let nan = if self.has(K::Nnan) { is_nan(kind, a) } else { a.truth(false) };
        if self.has(K::Ninf) { nan | magnitude(a).is(infinity(kind)) } else { nan }
    }

    /// Under `nsz`, a zero may have either sign.
    fn loosened(&mut self, a: &B) -> B {
        if !self.has(K::Nsz) {
            return a.clone();
        }
        B::select(self.choose_if(is_zero(a)), &a.apply(Opcode::Xor, &a.sign_mask()), a)
    }

    /// What the flags make of a `result` in the format `to`, and of the `operands` it came from.
    fn finish(&mut self, to: FloatKind, operands: &[B], result: &B) -> Outcome<B> {
        let ruled_out = operands.iter().map(|operand| self.is_ruled_out(self.kind, operand));
        let poison = ruled_out.fold(self.is_ruled_out(to, result), |all, one| all | one);
        Outcome { poison, ..Outcome::of(self.loosened(result)) }
    }

    /// `result`, but where that `is_nan`, any NaN that LLVM allows: of either sign, and either the
    /// preferred one or one of `sources`, quieted or not.
    fn with_any_nan(&mut self, kind: FloatKind, result: &B, nan: B::Truth, sources: &[B]) -> B {
        if !B::may_hold(nan) {
            return result.clone();
        }
        let mut chosen = result.like(infinity(kind) | quiet_bit(kind));
        for source in sources {
            chosen = B::select(self.choose_if(is_nan(kind, source)), source, &chosen);
        }
        let is_signalling = !chosen.bit(fraction_bits(kind) - 1);
        let quieted = chosen.with(Opcode::Or, quiet_bit(kind));
        let chosen = B::select(self.choose_if(is_signalling), &quieted, &chosen);
        let is_negative = chosen.is_negative() ^ self.choose_if(nan);
        B::select(nan, &with_sign(&chosen, is_negative), result)
    }

    /// What `select`, `phi` or a call passes on.
    pub fn passed_on(&mut self, a: &B) -> Outcome<B> {
        self.finish(self.kind, &[], a)
    }

    /// `fneg`, `fadd`, `fsub`, `fmul`, `fdiv` and `frem`.
    pub fn operator(&mut self, opcode: Opcode, operands: &[B]) -> Option<Outcome<B>> {
        match (opcode, operands) {
            (Opcode::FNeg, [a, ..]) => Some(self.passed_on(&with_sign(a, !a.is_negative()))),
            _ => self.rounded(Rounded::Operator(opcode), operands, operands.len()),
        }
    }

    /// The first `floats` of the operands are in this format, and any others are integers.
    fn rounded(&mut self, operation: Rounded, operands: &[B], floats: usize) -> Option<Outcome<B>> {
        let mut operands: SmallVec<[B; 3]> = operands.iter().cloned().collect();
        operands[..floats].iter_mut().for_each(|operand| *operand = self.loosened(operand));
        let (kind, sources) = (self.kind, &operands[..floats]);
        let result = B::round(operation, kind, &operands, kind.bits())?;
        let mut nan = is_nan(kind, &result);
        if let Rounded::Operator(_) = operation {
            nan = sources.iter().fold(nan, |all, source| all | is_nan(kind, source));
        }
        let result = self.with_any_nan(kind, &result, nan, sources);
        Some(self.finish(kind, sources, &result))
    }

    pub fn compare(&mut self, predicate: K, a: &B, b: &B) -> Outcome<B> {
        let unordered = is_nan(self.kind, a) | is_nan(self.kind, b);
        let equal = || a.equals(b) | is_zero(a) & is_zero(b);
        let holds = match predicate {
            K::True | K::Ord => a.truth(true),
            K::Oeq | K::Ueq => equal(),
            K::One | K::Une => !equal(),
            K::Ogt | K::Ugt => is_below(b, a),
            K::Oge | K::Uge => !is_below(a, b),
            K::Olt | K::Ult => is_below(a, b),
            K::Ole | K::Ule => !is_below(b, a),
            _ => a.truth(false),
        };
        let holds_unordered = predicate == K::True || predicate.text().starts_with('u');
        let holds = if holds_unordered { unordered | holds } else { !unordered & holds };
        let poison = self.is_ruled_out(self.kind, a) | self.is_ruled_out(self.kind, b);
        Outcome { poison, ..Outcome::of(a.of_truth(holds)) }
    }

    /// `fpext` and `fptrunc`.
    pub fn convert(&mut self, to: FloatKind, a: &B) -> Option<Outcome<B>> {
        let operands = std::slice::from_ref(a);
        let result = B::round(Rounded::Convert(to), self.kind, operands, to.bits())?;
        // Rounding quiets a signalling NaN, which the optimiser need not do.
        let signalling = result.with(Opcode::And, !quiet_bit(to));
        let may_signal = !a.bit(fraction_bits(self.kind) - 1) & is_nan(to, &signalling);
        let source = B::select(may_signal, &signalling, &result);
        let result = self.with_any_nan(to, &result, is_nan(self.kind, a), &[source]);
        Some(self.finish(to, operands, &result))
    }

    pub fn of_integer(&mut self, is_signed: bool, a: &B) -> Option<Outcome<B>> {
        let (operation, operands) = (Rounded::FromInteger { is_signed }, std::slice::from_ref(a));
        let result = B::round(operation, self.kind, operands, self.kind.bits())?;
        Some(self.passed_on(&result).poison_if(self.flags.has(K::Nneg), |_| a.is_negative()))
    }

    pub fn to_integer(
        &self,
        is_signed: bool,
        saturates: bool,
        a: &B,
        width: u32,
    ) -> Option<Outcome<B>> {
        let round =
            |operation, width| B::round(operation, self.kind, std::slice::from_ref(a), width);
        let is_outside = round(Rounded::IsOutside { is_signed, width }, 1)?;
        let outcome = Outcome::of(round(Rounded::ToInteger { is_signed }, width)?);
        Some(outcome.poison_if(!saturates, |_| is_outside.is(1)))
    }

    /// One of [`FUNCTIONS`].
    pub fn function(&mut self, name: &'static str, operands: &[B]) -> Option<Outcome<B>> {
        let kind = self.kind;
        let result = match (name, operands) {
            ("fabs", [a]) => magnitude(a),
            ("copysign", [a, b]) => with_sign(a, self.loosened(b).is_negative()),
            ("canonicalize", [a]) => {
                let quieted = a.with(Opcode::Or, quiet_bit(kind));
                self.with_any_nan(kind, a, is_nan(kind, a), &[quieted])
            }
            ("minnum" | "fmin" | "minimum" | "minimumnum", [a, b]) => {
                self.extreme(name, true, a, b)
            }
            ("maxnum" | "fmax" | "maximum" | "maximumnum", [a, b]) => {
                self.extreme(name, false, a, b)
            }
            ("fmuladd", [a, b, c]) => {
                let fused = self.rounded(Rounded::Function("fma"), operands, 3)?;
                let product = self.operator(Opcode::FMul, &[a.clone(), b.clone()])?;
                let apart = self.operator(Opcode::FAdd, &[product.value, c.clone()])?;
                B::select((self.choose)(), &apart.value, &fused.value)
            }
            ("ldexp" | "powi", [_, _]) => {
                return self.rounded(Rounded::Function(name), operands, 1);
            }
            _ => return self.rounded(Rounded::Function(name), operands, operands.len()),
        };
        Some(self.finish(kind, operands, &result))
    }

    fn extreme(&mut self, name: &str, is_minimum: bool, a: &B, b: &B) -> B {
        let kind = self.kind;
        let (a_nan, b_nan) = (is_nan(kind, a), is_nan(kind, b));
        let is_signalling = |nan: B::Truth, it: &B| nan & !it.bit(fraction_bits(kind) - 1);
        let zeros_differ = is_zero(a) & is_zero(b) & (a.is_negative() ^ b.is_negative());
        // Releases of LLVM differ on how `minnum` orders the zeros and treats a signalling NaN.
        let (nan, swaps) = match name {
            "minimum" | "maximum" => (a_nan | b_nan, a.truth(false)),
            "minimumnum" | "maximumnum" => (a_nan & b_nan, a.truth(false)),
            _ => {
                let signals = self.choose_if(is_signalling(a_nan, a) | is_signalling(b_nan, b));
                (a_nan & b_nan | signals, self.choose_if(zeros_differ))
            }
        };
        let is_least = (is_below(a, b) | zeros_differ & a.is_negative()) ^ swaps;
        let takes_a = b_nan | !a_nan & if is_minimum { is_least } else { !is_least };
        self.with_any_nan(kind, &B::select(takes_a, a, b), nan, &[a.clone(), b.clone()])
    }
}
