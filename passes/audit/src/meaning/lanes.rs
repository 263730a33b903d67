//! The meanings on the interpreter's lanes, some of whose bits may be unknown.

use irlens_ir::{Flags, FloatKind, Keyword, Opcode, Type};
use smallvec::SmallVec;

use super::bits::{Bits, Outcome};
use super::float;
use super::lanewise::{Lanewise, Typed};
use super::number::{Number, ones};
use crate::datum::Lane;

/// With more choices than this in one float operation, its result is unknown.
const MOST_CHOICES: u32 = 8;

impl Typed {
    /// One lane from those of the operands, each with its width. `None` is undefined behaviour.
    #[inline]
    pub fn on_lanes(&self, operands: &[(Lane, u32)]) -> Option<Lane> {
        if self.is_float() {
            return Some(self.on_float_lanes(operands));
        }
        let number = |&(lane, width): &(Lane, u32)| Number { bits: lane.bits, width };
        let outcome = match operands {
            _ if operands.iter().any(|operand| operand.0.unknown != 0) => {
                return self.on_unknown_bits(operands);
            }
            // The null of one address space need not be that of another.
            [(a, _)]
                if a.bits == 0
                    && self.operation == Lanewise::Instruction(Opcode::AddrSpaceCast)
                    && !self.flags.has(Keyword::Nonnull) =>
            {
                return Some(Lane::UNKNOWN);
            }
            [a] => self.on_integers(&[number(a)]),
            [a, b] => self.on_integers(&[number(a), number(b)]),
            _ => self.on_integers(&operands.iter().map(number).collect::<SmallVec<[Number; 3]>>()),
        };
        match outcome {
            Some(Outcome { undefined: true, .. }) => None,
            outcome => Some(lane_of(outcome)),
        }
    }

    /// Bitwise operators, shifts and casts keep what is known of their operands.
    fn on_unknown_bits(&self, operands: &[(Lane, u32)]) -> Option<Lane> {
        use Opcode::*;
        let ((a, width), (b, _)) = (operands[0], operands[operands.len() - 1]);
        let may_overflow = || a.unknown != 0 && b.bits == ones(width);
        if self.is_division() && (b.unknown != 0 || b.bits == 0) {
            return None;
        } else if matches!(self.operation, Lanewise::Instruction(SDiv | SRem)) && may_overflow() {
            return (!a.poison).then_some(Lane::UNKNOWN);
        } else if self.is_on_field() {
            // Each bit of a byte is poison on its own.
            return Some(if b.poison { Lane::POISON } else { Lane::UNKNOWN });
        } else if operands.iter().any(|operand| operand.0.poison) {
            return Some(Lane::POISON);
        }
        if let Some(bounded) =
            super::bounds::of(self.operation, a, b, width).filter(|_| self.flags == Flags::NONE)
        {
            return Some(bounded);
        }
        let Lanewise::Instruction(opcode) = self.operation else { return Some(Lane::UNKNOWN) };
        let unknown = a.unknown | b.unknown;
        let moved = |bits: u128| match (Number::new(bits, width), operands.len()) {
            (number, 1) => number.resize(self.width, opcode == SExt).bits,
            (number, _) => number.with(opcode, b.bits).bits,
        };
        Some(match opcode {
            And => Lane::partial(
                a.bits & b.bits,
                unknown & (a.bits | a.unknown) & (b.bits | b.unknown),
            ),
            Or => Lane::partial(a.bits | b.bits, unknown & !(a.bits | b.bits)),
            Xor => Lane::partial(a.bits ^ b.bits, unknown),
            Shl | LShr | AShr if b.unknown != 0 => Lane::UNKNOWN,
            Shl | LShr | AShr if b.bits >= width.into() => Lane::POISON,
            Shl | LShr | AShr => Lane::partial(moved(a.bits), moved(a.unknown)),
            _ if operands.len() == 1 => Lane::partial(moved(a.bits), moved(a.unknown)),
            _ => Lane::UNKNOWN,
        })
    }

    /// Tries every choice that is left to the optimiser. A bit that they change is unknown.
    fn on_float_lanes(&self, operands: &[(Lane, u32)]) -> Lane {
        if operands.iter().any(|operand| operand.0.poison) {
            return Lane::POISON;
        }
        let is_usable = |&(lane, width): &(Lane, u32)| match self.from {
            Type::Float(kind) if kind.bits() == width => is_few_values(kind, lane),
            _ => lane.unknown == 0,
        };
        if !operands.iter().all(is_usable) || self.to == Type::Float(FloatKind::PpcFp128) {
            return Lane::UNKNOWN;
        }
        let (mut merged, mut choices, mut most) = (None::<Lane>, 0u32, 0);
        while choices < 1 << most {
            let mut asked = 0;
            let mut choose = || {
                asked += 1;
                choices.checked_shr(asked - 1).is_some_and(|bits| bits & 1 == 1)
            };
            let complete = |&(lane, width): &(Lane, u32)| {
                let is_set = lane.unknown != 0 && choose();
                Number::new(if is_set { lane.bits | lane.unknown } else { lane.bits }, width)
            };
            let numbers: SmallVec<[Number; 3]> = operands.iter().map(complete).collect();
            let lane = lane_of(self.on_floats(&numbers, &mut choose));
            let is_subnormal = |ty: Type, bits: u128| matches!(ty, Type::Float(kind) if float::is_subnormal(kind, &Number::new(bits, kind.bits())));
            if self.flushes
                && (is_subnormal(self.to, lane.bits)
                    || numbers.iter().any(|it| is_subnormal(self.from, it.bits)))
            {
                return Lane::UNKNOWN;
            }
            let all = merged.unwrap_or(lane);
            (choices, most) = (choices + 1, most.max(asked));
            if most > MOST_CHOICES || all.poison != lane.poison {
                return Lane::UNKNOWN;
            }
            let unknown = all.unknown | lane.unknown | (all.bits ^ lane.bits);
            merged = Some(Lane { poison: lane.poison, ..Lane::partial(lane.bits, unknown) });
        }
        merged.filter(|lane| lane.poison || !self.is_relaxed()).unwrap_or(Lane::UNKNOWN)
    }
}

/// Whether setting none and all of its unknown bits stands for every value that a float can be:
/// only its sign is unknown, or it is some NaN. Odd encodings of the long doubles are left out.
fn is_few_values(kind: FloatKind, lane: Lane) -> bool {
    let least = Number::new(lane.bits, kind.bits());
    let is_canonical = match kind {
        FloatKind::PpcFp128 => false,
        FloatKind::X86Fp80 => least.bit(63) != least.extract(64, 15).is(0),
        _ => true,
    };
    is_canonical && (lane.unknown & ones(kind.bits() - 1) == 0 || float::is_nan(kind, &least))
}

#[inline]
fn lane_of(outcome: Option<Outcome<Number>>) -> Lane {
    match outcome {
        Some(Outcome { poison: true, .. }) => Lane::POISON,
        Some(Outcome { value, .. }) => Lane::known(value.bits),
        None => Lane::UNKNOWN,
    }
}
