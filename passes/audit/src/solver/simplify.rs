//! Building terms in a normal form. Constants fold, casts and shifts by constants become slices of
//! their operands, and arithmetic becomes a polynomial: a solver needs very long to see that two
//! 32-bit multiplications agree.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use irlens_ir::{FloatKind, Opcode};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::term::{Id, Node, Term};
use crate::meaning::bits::{Bits, Rounded};
use crate::meaning::number::{Number, ones};

/// A longer sum is not taken apart again, and a product that would be longer is not multiplied out.
const MOST_TERMS: usize = 8;

/// A constant, and terms with their coefficients.
type Polynomial = (u128, SmallVec<[(Id, u128); 4]>);

impl<'s> Term<'s> {
    fn at(self, id: Id) -> Term<'s> {
        self.store.term(id)
    }

    fn number(self) -> Option<Number> {
        Some(Number { bits: self.value()?, width: self.size() })
    }

    fn of(self, number: Number) -> Term<'s> {
        self.store.constant(number.width, number.bits)
    }

    pub fn choose(self, yes: Term<'s>, no: Term<'s>) -> Term<'s> {
        Term::select(self, &yes, &no)
    }

    pub fn implies(self, other: Term<'s>) -> Term<'s> {
        !self | other
    }

    /// `self` above `low`.
    pub fn concat(self, low: Term<'s>) -> Term<'s> {
        let width = self.size() + low.size();
        if let Some(joined) = self.joined(low) {
            joined
        } else if let Node::Concat { high, low: rest } = low.node()
            && let Some(top) = self.joined(self.at(high))
        {
            top.concat(self.at(rest))
        } else {
            self.store.intern(Node::Concat { high: self.id, low: low.id }, width)
        }
    }

    /// The one constant or slice that `self` above `low` is.
    fn joined(self, low: Term<'s>) -> Option<Term<'s>> {
        let width = self.size() + low.size();
        match (self.node(), low.node()) {
            (Node::Constant(high), Node::Constant(bits)) => {
                Some(self.constant(width, high << low.size() | bits))
            }
            (Node::Extract { of, low: start }, Node::Extract { of: same, low: first })
                if of == same && start == first + low.size() =>
            {
                Some(self.at(of).extract(first, width))
            }
            _ => None,
        }
    }

    /// The term that `self` is the complement of.
    fn uninverted(self) -> Option<Term<'s>> {
        let Node::Binary(Opcode::Xor, inner, mask) = self.node() else { return None };
        (self.at(mask).value() == Some(ones(self.size()))).then(|| self.at(inner))
    }

    /// The condition and the two constants of a term that has only two values.
    fn two_values(self) -> Option<(Term<'s>, Term<'s>, Term<'s>)> {
        match self.node() {
            Node::Select(condition, yes, no) => {
                self.at(yes).value().and(self.at(no).value())?;
                Some((self.at(condition), self.at(yes), self.at(no)))
            }
            Node::SignExtend(bit) if self.at(bit).size() == 1 => {
                Some((self.at(bit), self.ones(), self.like(0)))
            }
            Node::Concat { high, low } if self.at(low).size() == 1 && self.at(high).is_false() => {
                Some((self.at(low), self.like(1), self.like(0)))
            }
            _ => None,
        }
    }

    /// How many low bits, at least one, are not known to be zero.
    fn significant(self) -> u32 {
        match self.node() {
            Node::Constant(bits) => (128 - bits.leading_zeros()).max(1),
            Node::Concat { high, low } if self.at(high).value() == Some(0) => {
                self.at(low).significant()
            }
            _ => self.size(),
        }
    }

    /// The absolute value, as an unsigned number.
    fn magnitude(self) -> Term<'s> {
        match self.node() {
            Node::SignExtend(of) => self.at(of).magnitude().extend(self.size(), false),
            _ => self.is_negative().choose(self.negated(), self),
        }
    }

    fn bitwise(self, opcode: Opcode, other: Term<'s>) -> Term<'s> {
        use Opcode::{And, Or, Xor};
        // A constant goes last.
        let is_swapped = (self.value().is_some(), self.id) > (other.value().is_some(), other.id);
        let (a, b) = if is_swapped { (other, self) } else { (self, other) };
        let (width, all) = (a.size(), ones(a.size()));
        match (opcode, b.value(), a.node()) {
            (And, Some(0), _) => b,
            (_, Some(0), _) => a,
            (And, Some(mask), _) if mask == all => a,
            (Or, Some(mask), _) if mask == all => b,
            (And, Some(mask), _) if mask & (mask + 1) == 0 => {
                a.extract(0, mask.count_ones()).extend(width, false)
            }
            (_, Some(_), Node::Binary(same, inner, mask))
                if same == opcode && a.at(mask).value().is_some() =>
            {
                a.at(inner).apply(opcode, &a.at(mask).apply(opcode, &b))
            }
            _ if a == b => {
                if opcode == Xor {
                    a.like(0)
                } else {
                    a
                }
            }
            _ if a.uninverted() == Some(b) || b.uninverted() == Some(a) => {
                a.like(if opcode == And { 0 } else { all })
            }
            _ => a.store.intern(Node::Binary(opcode, a.id, b.id), width),
        }
    }

    fn shifted(self, opcode: Opcode, amount: u32) -> Term<'s> {
        let width = self.size();
        match opcode {
            _ if amount == 0 => self,
            Opcode::AShr => {
                let amount = amount.min(width - 1);
                self.extract(amount, width - amount).extend(width, true)
            }
            _ if amount >= width => self.like(0),
            Opcode::LShr => self.extract(amount, width - amount).extend(width, false),
            _ => self.extract(0, width - amount).concat(self.constant(amount, 0)),
        }
    }

    fn polynomial(self) -> Polynomial {
        if let Some(inner) = self.uninverted() {
            let (constant, terms) = scaled(inner.polynomial(), ones(self.size()));
            return (constant.wrapping_sub(1), terms);
        }
        match self.node() {
            Node::Constant(value) => (value, smallvec![]),
            Node::Sum(constant, terms) if terms.len() <= MOST_TERMS => (constant, terms[..].into()),
            Node::Concat { high, low } if self.at(low).is_false() => match self.at(high).node() {
                Node::Extract { of, low: 0 } if self.at(of).size() == self.size() => {
                    scaled(self.at(of).polynomial(), 1 << self.at(low).size())
                }
                _ => (0, smallvec![(self.id, 1)]),
            },
            _ => (0, smallvec![(self.id, 1)]),
        }
    }

    /// The polynomial as a term as wide as `self`.
    fn sum(self, polynomial: Polynomial) -> Term<'s> {
        let all = ones(self.size());
        let (constant, terms) = collected(polynomial, all);
        match terms[..] {
            [] => self.like(constant),
            [(only, factor)] if constant == 0 && factor.is_power_of_two() => {
                self.at(only).shifted(Opcode::Shl, factor.trailing_zeros())
            }
            [(only, factor)] if constant == all && factor == all => self.at(only).inverted(),
            _ => self.store.intern(Node::Sum(constant, terms[..].into()), self.size()),
        }
    }

    fn plus(self, other: Term<'s>, factor: u128) -> Polynomial {
        let ((constant, mut terms), added) =
            (self.polynomial(), scaled(other.polynomial(), factor));
        terms.extend(added.1);
        (constant.wrapping_add(added.0), terms)
    }

    fn times(self, other: Term<'s>) -> Term<'s> {
        for (a, b) in [(self, other), (other, self)] {
            if let Some(factor) = a.value() {
                return self.sum(scaled(b.polynomial(), factor));
            }
        }
        for (a, b) in [(self, other), (other, self)] {
            if let Some((condition, yes, no)) = a.two_values() {
                return condition.choose(yes.times(b), no.times(b));
            } else if let Node::Binary(Opcode::Shl, shifted, amount) = a.node() {
                return a.at(shifted).times(b).apply(Opcode::Shl, &a.at(amount));
            }
        }
        let (mut left, mut right) = (self.polynomial(), other.polynomial());
        if left.1.len() * right.1.len() > MOST_TERMS {
            (left, right) = ((0, smallvec![(self.id, 1)]), (0, smallvec![(other.id, 1)]));
        }
        let mut terms = scaled(left.clone(), right.0).1;
        terms.extend(scaled(right.clone(), left.0).1);
        for (&(a, one), &(b, other)) in
            left.1.iter().flat_map(|a| right.1.iter().map(move |b| (a, b)))
        {
            let factors = |id: Id| match self.at(id).node() {
                Node::Product(factors) if factors.len() < MOST_TERMS => factors.to_vec(),
                _ => vec![id],
            };
            let mut all = [factors(a), factors(b)].concat();
            all.sort_unstable();
            let product = self.store.intern(Node::Product(all.into()), self.size());
            terms.push((product.id, one.wrapping_mul(other)));
        }
        self.sum((left.0.wrapping_mul(right.0), terms))
    }

    /// `self` with `replacements` made, simplified afresh.
    pub fn substitute(self, replacements: &FxHashMap<Id, Term<'s>>) -> Term<'s> {
        let Some(&oldest) = replacements.keys().min() else { return self };
        let mut done = replacements.clone();
        for id in self.store.parts(&[self.id], |id| id > oldest && !replacements.contains_key(&id))
        {
            let (term, mut is_changed) = (self.at(id), false);
            term.node().visit_operands(|operand| is_changed |= done.contains_key(&operand));
            if is_changed {
                let new = term.rebuilt(|id| done.get(&id).copied().unwrap_or(self.at(id)));
                done.insert(id, new);
            }
        }
        done.get(&self.id).copied().unwrap_or(self)
    }

    fn rebuilt(self, new: impl Fn(Id) -> Term<'s>) -> Term<'s> {
        match self.node() {
            Node::Constant(_) | Node::Variable(_) => self,
            Node::Unknown { function, arguments } => {
                let arguments = arguments.iter().map(|&id| new(id).id).collect();
                self.store.intern(Node::Unknown { function, arguments }, self.size())
            }
            Node::Binary(opcode, left, right) => new(left).apply(opcode, &new(right)),
            Node::Sum(constant, terms) => {
                terms.iter().fold(self.like(constant), |all, &(id, factor)| {
                    self.sum(all.plus(new(id), factor))
                })
            }
            Node::Product(factors) => {
                factors.iter().fold(self.like(1), |all, &id| all.times(new(id)))
            }
            Node::Equal(left, right) => new(left).equals(&new(right)),
            Node::Less { is_signed, left, right } => new(left).less(&new(right), is_signed),
            Node::ProductOverflows { is_signed, left, right } => {
                new(left).product_overflows(&new(right), is_signed)
            }
            Node::Extract { of, low } => new(of).extract(low, self.size()),
            Node::Concat { high, low } => new(high).concat(new(low)),
            Node::SignExtend(of) => new(of).extend(self.size(), true),
            Node::Select(condition, yes, no) => new(condition).choose(new(yes), new(no)),
        }
    }
}

fn scaled((constant, mut terms): Polynomial, factor: u128) -> Polynomial {
    terms.iter_mut().for_each(|term| term.1 = term.1.wrapping_mul(factor));
    (constant.wrapping_mul(factor), terms)
}

/// With each term once and in order, and all numbers within `mask`.
fn collected((constant, mut terms): Polynomial, mask: u128) -> Polynomial {
    terms.sort_unstable();
    let add = |same: &[(Id, u128)]| {
        (same[0].0, same.iter().fold(0, |sum: u128, term| sum.wrapping_add(term.1)) & mask)
    };
    let terms = terms.chunk_by(|one, other| one.0 == other.0).map(add);
    (constant & mask, terms.filter(|term| term.1 != 0).collect())
}

impl<'s> Bits for Term<'s> {
    type Truth = Term<'s>;

    fn width(&self) -> u32 {
        self.size()
    }

    fn constant(&self, width: u32, value: u128) -> Term<'s> {
        self.store.constant(width, value)
    }

    fn truth(&self, value: bool) -> Term<'s> {
        self.store.truth(value)
    }

    fn may_hold(truth: Term<'s>) -> bool {
        !truth.is_false()
    }

    fn apply(&self, opcode: Opcode, other: &Term<'s>) -> Term<'s> {
        use Opcode::*;
        let (a, b) = (*self, *other);
        if let Some((x, y)) = a.number().zip(b.number()).filter(|_| !matches!(opcode, SDiv | SRem))
        {
            return a.of(x.apply(opcode, &y));
        }
        match (opcode, b.value()) {
            (SDiv | SRem, _) => {
                let signed =
                    |is_negative: Term<'s>, it: Term<'s>| is_negative.choose(it.negated(), it);
                let [x, y] = [a, b].map(Term::magnitude);
                match opcode {
                    SDiv => signed(a.is_negative() ^ b.is_negative(), x.apply(UDiv, &y)),
                    _ => signed(a.is_negative(), x.apply(URem, &y)),
                }
            }
            (And | Or | Xor, _) => a.bitwise(opcode, b),
            (Add, _) => a.sum(a.plus(b, 1)),
            (Sub, _) => a.sum(a.plus(b, u128::MAX)),
            (Mul, _) => a.times(b),
            (Shl | LShr | AShr, Some(amount)) => a.shifted(opcode, amount.min(128) as u32),
            (UDiv, Some(power)) if power.is_power_of_two() => {
                a.shifted(LShr, power.trailing_zeros())
            }
            (URem, Some(power)) if power.is_power_of_two() => a.with(And, power - 1),
            // So a division on a debugger's wide stack is the very term of the narrow one.
            (UDiv | URem, _) if a.significant().max(b.significant()) < a.size() => {
                let width = a.significant().max(b.significant());
                let narrow = a.extract(0, width).apply(opcode, &b.extract(0, width));
                let wide = narrow.extend(a.size(), false);
                if opcode == UDiv { b.is(0).choose(a.ones(), wide) } else { wide }
            }
            _ => match b.two_values() {
                Some((condition, yes, no)) => {
                    condition.choose(a.apply(opcode, &yes), a.apply(opcode, &no))
                }
                None => a.store.intern(Node::Binary(opcode, a.id, b.id), a.size()),
            },
        }
    }

    fn equals(&self, other: &Term<'s>) -> Term<'s> {
        let is_swapped = (self.value().is_some(), self.id) > (other.value().is_some(), other.id);
        let (a, b) = if is_swapped { (*other, *self) } else { (*self, *other) };
        if a.size() == 1 {
            return !(a ^ b);
        }
        let (difference, terms) = collected(a.plus(b, u128::MAX), ones(a.size()));
        let is_split = |low: Id| match b.node() {
            Node::Concat { low: own, .. } => a.at(own).size() == a.at(low).size(),
            node => matches!(node, Node::Constant(_)),
        };
        match a.node() {
            _ if terms.is_empty() => a.truth(difference == 0),
            Node::Concat { high, low } if is_split(low) => {
                let (high, low) = (a.at(high), a.at(low));
                high.equals(&b.extract(low.size(), high.size()))
                    & low.equals(&b.extract(0, low.size()))
            }
            _ => match b.value().and(a.two_values()) {
                Some((condition, yes, no)) => condition.choose(yes.equals(&b), no.equals(&b)),
                None => a.store.intern(Node::Equal(a.id, b.id), 1),
            },
        }
    }

    fn less(&self, other: &Term<'s>, is_signed: bool) -> Term<'s> {
        match (self.number(), other.number()) {
            (Some(a), Some(b)) => self.truth(a.less(&b, is_signed)),
            (_, Some(Number { bits: 0, .. })) if is_signed => self.is_negative(),
            (_, Some(Number { bits: 0, .. })) => self.truth(false),
            _ if self == other => self.truth(false),
            _ => self.store.intern(Node::Less { is_signed, left: self.id, right: other.id }, 1),
        }
    }

    fn product_overflows(&self, other: &Term<'s>, is_signed: bool) -> Term<'s> {
        for (a, b) in [(self, other), (other, self)] {
            match (a.number(), b.number()) {
                (Some(a), Some(b)) => return self.truth(a.product_overflows(&b, is_signed)),
                // A product with a positive constant fits if the other factor is within bounds.
                (None, Some(factor)) if !is_signed || !factor.is_negative() => {
                    if factor.bits <= 1 {
                        return self.truth(false);
                    }
                    let bound = |end: Number, opcode: Opcode| self.of(end.apply(opcode, &factor));
                    let least = factor.sign_mask();
                    return match is_signed {
                        true => {
                            a.less(&bound(least, Opcode::SDiv), true)
                                | bound(least.inverted(), Opcode::SDiv).less(a, true)
                        }
                        false => bound(factor.ones(), Opcode::UDiv).less(a, false),
                    };
                }
                _ => {
                    if let Some((condition, yes, no)) = a.two_values() {
                        let overflows = |it: Term<'s>| b.product_overflows(&it, is_signed);
                        return condition.choose(overflows(yes), overflows(no));
                    }
                }
            }
        }
        let (left, right) = (self.id.min(other.id), self.id.max(other.id));
        self.store.intern(Node::ProductOverflows { is_signed, left, right }, 1)
    }

    fn extract(&self, low: u32, width: u32) -> Term<'s> {
        let end = low + width;
        match self.node() {
            _ if width == self.size() => *self,
            Node::Constant(value) => self.constant(width, value >> low),
            Node::Extract { of, low: start } => self.at(of).extract(start + low, width),
            Node::Concat { high, low: bottom } => {
                let (high, bottom) = (self.at(high), self.at(bottom));
                match bottom.size() {
                    split if end <= split => bottom.extract(low, width),
                    split if low >= split => high.extract(low - split, width),
                    split => high.extract(0, end - split).concat(bottom.extract(low, split - low)),
                }
            }
            Node::SignExtend(of) => {
                let (of, start) = (self.at(of), low.min(self.at(of).size() - 1));
                of.extract(start, width.min(of.size() - start)).extend(width, true)
            }
            _ => match self.two_values() {
                Some((condition, yes, no)) => {
                    condition.choose(yes.extract(low, width), no.extract(low, width))
                }
                None => self.store.intern(Node::Extract { of: self.id, low }, width),
            },
        }
    }

    fn extend(&self, width: u32, is_signed: bool) -> Term<'s> {
        match self.node() {
            _ if width == self.size() => *self,
            Node::Constant(bits) => {
                self.of(Number::new(bits, self.size()).extend(width, is_signed))
            }
            _ if !is_signed || self.is_negative().is_false() => {
                self.constant(width - self.size(), 0).concat(*self)
            }
            Node::SignExtend(of) => self.at(of).extend(width, true),
            _ => self.store.intern(Node::SignExtend(self.id), width),
        }
    }

    fn select(condition: Term<'s>, yes: &Term<'s>, no: &Term<'s>) -> Term<'s> {
        match (condition.value(), yes.size(), yes.value(), no.value()) {
            (Some(1), ..) => *yes,
            (Some(_), ..) => *no,
            _ if yes == no => *yes,
            _ if condition.uninverted().is_some() => (!condition).choose(*no, *yes),
            (_, 1, Some(0), _) => !condition & *no,
            (_, 1, Some(_), _) => condition | *no,
            (_, 1, _, Some(0)) => condition & *yes,
            (_, 1, _, Some(_)) => !condition | *yes,
            _ => yes.store.intern(Node::Select(condition.id, yes.id, no.id), yes.size()),
        }
    }

    fn round(
        operation: Rounded,
        kind: FloatKind,
        operands: &[Term<'s>],
        width: u32,
    ) -> Option<Term<'s>> {
        let first = *operands.first()?;
        let numbers: Option<Vec<Number>> = operands.iter().map(|it| it.number()).collect();
        if let Some(known) = numbers.and_then(|it| Number::round(operation, kind, &it, width)) {
            return Some(first.of(known));
        }
        let unknown = |operation: Rounded, operands: &[Term<'s>]| {
            first.store.unknown(("round", operation, kind), operands, width)
        };
        let ordered = |a: Term<'s>, b: Term<'s>| {
            let (a, b) = if a.id < b.id { (a, b) } else { (b, a) };
            [a.less(&b, false).choose(a, b), a.less(&b, false).choose(b, a)]
        };
        let magnitude = |a: Term<'s>| a.extract(0, a.size() - 1);
        // Rounding to nearest treats both signs alike. The caller chooses the sign of a NaN.
        Some(match (operation, operands) {
            (Rounded::Operator(Opcode::FAdd), &[a, b]) => unknown(operation, &ordered(a, b)),
            (Rounded::Operator(Opcode::FSub), &[a, b]) => unknown(
                Rounded::Operator(Opcode::FAdd),
                &ordered(a, (!b.is_negative()).concat(magnitude(b))),
            ),
            (Rounded::Operator(opcode @ (Opcode::FMul | Opcode::FDiv)), &[a, b]) => {
                let (x, y) = (magnitude(a), magnitude(b));
                let result = unknown(
                    operation,
                    &if opcode == Opcode::FMul { ordered(x, y) } else { [x, y] },
                );
                (a.is_negative() ^ b.is_negative()).concat(magnitude(result))
            }
            _ => unknown(operation, operands),
        })
    }
}

macro_rules! operator {
    ($($name:ident $method:ident $opcode:ident),*) => {$(
        impl<'s> $name for Term<'s> {
            type Output = Term<'s>;

            fn $method(self, other: Term<'s>) -> Term<'s> {
                self.apply(Opcode::$opcode, &other)
            }
        }
    )*};
}

operator!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl<'s> Not for Term<'s> {
    type Output = Term<'s>;

    fn not(self) -> Term<'s> {
        self.with(Opcode::Xor, u128::MAX)
    }
}
