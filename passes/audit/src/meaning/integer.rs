//! Integer instructions and intrinsics.

use irlens_ir::{Flags, Keyword as K, Opcode};

use super::bits::{Bits, Outcome};

/// A poison divisor is undefined behaviour, where any other poison operand gives poison.
#[inline]
pub fn is_division(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem)
}

/// Whether `add`, `sub`, `mul` or `shl` wraps.
#[inline]
pub fn overflows<B: Bits>(opcode: Opcode, is_signed: bool, a: &B, b: &B) -> B::Truth {
    let result = || a.apply(opcode, b);
    let changes_sign = || a.is_negative() ^ result().is_negative();
    match (opcode, is_signed) {
        (Opcode::Add, false) => result().less(a, false),
        (Opcode::Add, true) => !(a.is_negative() ^ b.is_negative()) & changes_sign(),
        (Opcode::Sub, false) => a.less(b, false),
        (Opcode::Sub, true) => (a.is_negative() ^ b.is_negative()) & changes_sign(),
        (Opcode::Shl, false) => !result().apply(Opcode::LShr, b).equals(a),
        (Opcode::Shl, true) => !result().apply(Opcode::AShr, b).equals(a),
        _ => a.product_overflows(b, is_signed),
    }
}

#[inline]
fn shifts_too_far<B: Bits>(amount: &B) -> B::Truth {
    amount.like((amount.width() - 1).into()).less(amount, false)
}

#[inline]
pub fn binary<B: Bits>(opcode: Opcode, flags: Flags, a: &B, b: &B) -> Outcome<B> {
    use Opcode::*;
    let mut outcome = Outcome::of(a.apply(opcode, b));
    match opcode {
        UDiv | URem => outcome.undefined = b.is(0),
        SDiv | SRem => outcome.undefined = b.is(0) | a.equals(&a.sign_mask()) & b.equals(&b.ones()),
        Shl | LShr | AShr => outcome.poison = shifts_too_far(b),
        _ => {}
    }
    if flags == Flags::NONE {
        return outcome;
    }
    outcome
        .poison_if(flags.has(K::Nsw), |_| overflows(opcode, true, a, b))
        .poison_if(flags.has(K::Nuw), |_| overflows(opcode, false, a, b))
        .poison_if(flags.has(K::Disjoint), |_| !a.apply(And, b).is(0))
        .poison_if(flags.has(K::Exact), |result| match opcode {
            UDiv => !a.apply(URem, b).is(0),
            SDiv => !a.apply(SRem, b).is(0),
            _ => !result.apply(Shl, b).equals(a),
        })
}

#[inline]
pub fn holds<B: Bits>(predicate: K, a: &B, b: &B) -> B::Truth {
    let is_signed = matches!(predicate, K::Sgt | K::Sge | K::Slt | K::Sle);
    match predicate {
        K::Eq => a.equals(b),
        K::Ne => !a.equals(b),
        K::Ugt | K::Sgt => b.less(a, is_signed),
        K::Uge | K::Sge => !a.less(b, is_signed),
        K::Ult | K::Slt => a.less(b, is_signed),
        _ => !b.less(a, is_signed),
    }
}

#[inline]
pub fn compare<B: Bits>(predicate: K, flags: Flags, a: &B, b: &B) -> Outcome<B> {
    Outcome::of(a.of_truth(holds(predicate, a, b)))
        .poison_if(flags.has(K::Samesign), |_| a.is_negative() ^ b.is_negative())
}

/// `trunc`, `zext`, `sext`, and the casts between pointers and integers.
#[inline]
pub fn resize<B: Bits>(opcode: Opcode, flags: Flags, a: &B, to: u32) -> Outcome<B> {
    let loses = |result: &B, is_signed: bool| !result.resize(a.width(), is_signed).equals(a);
    Outcome::of(a.resize(to, opcode == Opcode::SExt))
        .poison_if(flags.has(K::Nneg), |_| a.is_negative())
        .poison_if(flags.has(K::Nonnull), |_| a.is(0))
        .poison_if(flags.has(K::Nuw), |result| loses(result, false))
        .poison_if(flags.has(K::Nsw), |result| loses(result, true))
}

/// `bitextract`, giving `to` bits.
pub fn field<B: Bits>(source: &B, offset: &B, to: u32) -> Outcome<B> {
    let moved = source.apply(Opcode::LShr, &offset.resize(source.width(), false));
    Outcome { poison: is_past(offset, to, source.width()), ..Outcome::of(moved.resize(to, false)) }
}

/// `bitinsert`.
pub fn with_field<B: Bits>(base: &B, value: &B, offset: &B) -> Outcome<B> {
    let amount = offset.resize(base.width(), false);
    let placed = |part: &B| part.resize(base.width(), false).apply(Opcode::Shl, &amount);
    let kept = base.apply(Opcode::And, &placed(&value.ones()).inverted());
    let poison = is_past(offset, value.width(), base.width());
    Outcome { poison, ..Outcome::of(kept.apply(Opcode::Or, &placed(value))) }
}

/// Whether `part` bits at `offset` reach past the end of `whole` bits.
fn is_past<B: Bits>(offset: &B, part: u32, whole: u32) -> B::Truth {
    match whole.checked_sub(part) {
        Some(last) => offset.like(last.into()).less(offset, false),
        None => offset.truth(true),
    }
}

/// Whether `a` is in the half-open range, which may wrap.
#[inline]
pub fn is_within<B: Bits>(a: &B, low: &B, high: &B) -> B::Truth {
    a.apply(Opcode::Sub, low).less(&high.apply(Opcode::Sub, low), false)
}

/// The intrinsics that [`function`] knows.
pub const FUNCTIONS: &str = "abs smin smax umin umax scmp ucmp ctpop ctlz cttz bswap bitreverse \
    fshl fshr sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat smulh umulh";

/// An intrinsic on lanes of at most 128 bits, giving `to` bits.
pub fn function<B: Bits>(name: &str, operands: &[B], to: u32) -> Option<Outcome<B>> {
    use Opcode::*;
    let is_signed = name.starts_with('s');
    Some(Outcome::of(match (name, operands) {
        ("abs", [a, is_strict]) => {
            let outcome = Outcome::of(B::select(a.is_negative(), &a.negated(), a));
            return Some(outcome.poison_if(true, |_| is_strict.is(1) & a.equals(&a.sign_mask())));
        }
        ("ctlz" | "cttz", [a, is_strict]) => {
            let zeros = match name {
                "ctlz" => powers_below(a.width())
                    .fold(a.clone(), |all, step| all.apply(Or, &all.with(LShr, step.into())))
                    .inverted(),
                _ => a.inverted().apply(And, &a.with(Sub, 1)),
            };
            let outcome = Outcome::of(count_ones(&zeros));
            return Some(outcome.poison_if(true, |_| is_strict.is(1) & a.is(0)));
        }
        ("ctpop", [a]) => count_ones(a),
        ("bswap", [a]) => reversed(a, 8),
        ("bitreverse", [a]) => reversed(a, 1),
        ("smin" | "umin", [a, b]) => B::select(a.less(b, is_signed), a, b),
        ("smax" | "umax", [a, b]) => B::select(a.less(b, is_signed), b, a),
        ("scmp" | "ucmp", [a, b]) => {
            let above = a.of_truth(b.less(a, is_signed)).resize(to, false);
            B::select(a.less(b, is_signed), &above.ones(), &above)
        }
        ("fshl" | "fshr", [high, low, amount]) => {
            let amount = amount.with(URem, to.into());
            let rest = amount.like(to.into()).apply(Sub, &amount);
            let (up, down) = if name == "fshl" { (&amount, &rest) } else { (&rest, &amount) };
            high.apply(Shl, up).apply(Or, &low.apply(LShr, down))
        }
        ("smulh" | "umulh", [a, b]) if to <= 64 => {
            a.extend(2 * to, is_signed).apply(Mul, &b.extend(2 * to, is_signed)).extract(to, to)
        }
        ("smulh" | "umulh", [a, b]) => {
            let (a, b) = (a.resize(128, is_signed), b.resize(128, is_signed));
            let upper = upper_product(&a, &b, is_signed).with(Shl, (128 - to).into());
            upper.apply(Or, &a.apply(Mul, &b).with(LShr, to.into())).resize(to, false)
        }
        (_, [a, b]) => {
            let opcode = Opcode::of(K::from_text(name.strip_suffix(".sat")?.get(1..)?))?;
            let limit = match (is_signed, opcode) {
                (true, _) => B::select(a.is_negative(), &a.sign_mask(), &a.sign_mask().inverted()),
                (false, Sub) => a.like(0),
                (false, _) => a.ones(),
            };
            let exact = binary(opcode, Flags::NONE, a, b);
            let value = B::select(overflows(opcode, is_signed, a, b), &limit, &exact.value);
            return Some(Outcome { value, ..exact });
        }
        _ => return None,
    }))
}

/// The upper half of the product of two numbers of 128 bits, by long multiplication.
fn upper_product<B: Bits>(a: &B, b: &B, is_signed: bool) -> B {
    use Opcode::*;
    let (low, high) = (|it: &B| it.with(And, u64::MAX.into()), |it: &B| it.with(LShr, 64));
    let first = high(a).apply(Mul, &low(b)).apply(Add, &high(&low(a).apply(Mul, &low(b))));
    let second = low(a).apply(Mul, &high(b)).apply(Add, &low(&first));
    let upper = high(a).apply(Mul, &high(b)).apply(Add, &high(&first)).apply(Add, &high(&second));
    let excess = |one: &B, other: &B| {
        B::select(one.is_negative() & one.truth(is_signed), other, &other.like(0))
    };
    upper.apply(Sub, &excess(a, b)).apply(Sub, &excess(b, a))
}

fn powers_below(width: u32) -> impl Iterator<Item = u32> {
    (0..7).map(|power| 1 << power).take_while(move |&step| step < width)
}

/// Adds neighbouring fields of 1, 2, 4, … bits.
fn count_ones<B: Bits>(a: &B) -> B {
    powers_below(a.width()).fold(a.clone(), |counts, step| {
        let lower_fields = u128::MAX / ((1 << step) + 1);
        let upper = counts.with(Opcode::LShr, step.into()).with(Opcode::And, lower_fields);
        counts.with(Opcode::And, lower_fields).apply(Opcode::Add, &upper)
    })
}

/// `a` with its fields of `step` bits in the opposite order.
fn reversed<B: Bits>(a: &B, step: u32) -> B {
    (0..a.width() / step).fold(a.like(0), |done, index| {
        let field = a.extract(index * step, step).resize(a.width(), false);
        done.with(Opcode::Shl, step.into()).apply(Opcode::Or, &field)
    })
}
