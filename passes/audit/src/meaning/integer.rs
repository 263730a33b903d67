//! Integer arithmetic on lanes of at most 128 bits.

use irlens_ir::{Flags, Keyword as K, Opcode};

use crate::datum::Lane;

#[inline]
pub fn ones(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

#[inline]
pub fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

/// Whether `add`, `sub` or `mul` wraps.
#[inline]
pub fn overflows(opcode: Opcode, is_signed: bool, width: u32, left: u128, right: u128) -> bool {
    if is_signed {
        let (left, right) = (signed(left, width), signed(right, width));
        let exact = match opcode {
            Opcode::Add => left.checked_add(right),
            Opcode::Sub => left.checked_sub(right),
            _ => left.checked_mul(right),
        };
        return exact.is_none_or(|exact| signed(exact as u128, width) != exact);
    }
    let exact = match opcode {
        Opcode::Add => left.checked_add(right),
        Opcode::Sub => left.checked_sub(right),
        _ => left.checked_mul(right),
    };
    exact.is_none_or(|exact| exact > ones(width))
}

/// The result, or `None` for a division whose behaviour is undefined.
#[inline]
pub fn binary(opcode: Opcode, flags: Flags, width: u32, left: Lane, right: Lane) -> Option<Lane> {
    use Opcode::*;
    let (all, a, b) = (ones(width), left.bits, right.bits);
    if matches!(opcode, UDiv | SDiv | URem | SRem) && (right.unknown != 0 || b == 0) {
        return None;
    }
    if left.poison || right.poison {
        return Some(Lane::POISON);
    }
    let unknown = left.unknown | right.unknown;
    let (bits, unknown, is_poison) = match opcode {
        And => (a & b, unknown & (a | left.unknown) & (b | right.unknown), false),
        Or => (a | b, unknown & !(a | b), flags.has(K::Disjoint) && a & b != 0),
        Xor => (a ^ b, unknown, false),
        Shl | LShr | AShr if right.unknown == 0 && b >= width.into() => (0, 0, true),
        Shl if right.unknown == 0 => {
            let bits = a << b & all;
            let is_signed_wrap = || signed(bits, width) >> b != signed(a, width);
            let wraps =
                flags.has(K::Nuw) && bits >> b != a || flags.has(K::Nsw) && is_signed_wrap();
            (bits, unknown << b, wraps && unknown == 0)
        }
        LShr | AShr if right.unknown == 0 => {
            let shift = |bits: u128| match opcode {
                LShr => bits >> b,
                _ => (signed(bits, width) >> b) as u128,
            };
            (shift(a), shift(unknown), flags.has(K::Exact) && a >> b << b != a)
        }
        _ if unknown != 0 => return Some(Lane::UNKNOWN),
        Add | Sub | Mul => {
            let bits = match opcode {
                Add => a.wrapping_add(b),
                Sub => a.wrapping_sub(b),
                _ => a.wrapping_mul(b),
            };
            let wraps =
                |flag, is_signed| flags.has(flag) && overflows(opcode, is_signed, width, a, b);
            (bits, 0, wraps(K::Nsw, true) || wraps(K::Nuw, false))
        }
        UDiv => (a / b, 0, flags.has(K::Exact) && a % b != 0),
        URem => (a % b, 0, false),
        _ if b == all && a == 1 << (width - 1) => return None,
        _ => {
            let (a, b) = (signed(a, width), signed(b, width));
            let bits = if opcode == SDiv { a / b } else { a % b };
            (bits as u128, 0, flags.has(K::Exact) && a % b != 0)
        }
    };
    Some(if is_poison { Lane::POISON } else { Lane::partial(bits & all, unknown & all) })
}

/// Whether an `icmp` predicate holds, given how its operands are ordered as it reads them.
#[inline]
pub fn holds(predicate: K, order: std::cmp::Ordering) -> bool {
    match predicate {
        K::Eq => order.is_eq(),
        K::Ne => order.is_ne(),
        K::Ugt | K::Sgt => order.is_gt(),
        K::Uge | K::Sge => order.is_ge(),
        K::Ult | K::Slt => order.is_lt(),
        _ => order.is_le(),
    }
}

#[inline]
pub fn is_signed(predicate: K) -> bool {
    matches!(predicate, K::Sgt | K::Sge | K::Slt | K::Sle)
}

#[inline]
pub fn compare(predicate: K, flags: Flags, width: u32, left: Lane, right: Lane) -> Lane {
    Lane::spoiled(&[left, right]).unwrap_or_else(|| {
        let (a, b) = (signed(left.bits, width), signed(right.bits, width));
        let order = if is_signed(predicate) { a.cmp(&b) } else { left.bits.cmp(&right.bits) };
        match flags.has(K::Samesign) && (a < 0) != (b < 0) {
            true => Lane::POISON,
            false => Lane::known(holds(predicate, order).into()),
        }
    })
}

/// `trunc`, `zext`, `sext`, and the casts of pointers.
#[inline]
pub fn resize(opcode: Opcode, flags: Flags, from: u32, to: u32, lane: Lane) -> Lane {
    let extend = |bits: u128| match opcode {
        Opcode::SExt => signed(bits, from) as u128 & ones(to),
        _ => bits & ones(to),
    };
    let bits = extend(lane.bits);
    let is_broken = || {
        flags.has(K::Nneg) && signed(lane.bits, from) < 0
            || flags.has(K::Nuw) && bits != lane.bits
            || flags.has(K::Nsw) && lane.unknown == 0 && signed(bits, to) != signed(lane.bits, from)
    };
    match lane.poison || flags != Flags::NONE && is_broken() {
        true => Lane::POISON,
        false => Lane::partial(bits, extend(lane.unknown)),
    }
}
