//! Run-time values.
//!
//! A value of any type is a flat sequence of *leaves* of at most 64 bits: the fields of a struct,
//! the lanes of a vector, the limbs of a wide integer. One leaf is held in place, and more in
//! [`Lists`]. A datum that is not a list stands for each leaf of its type, so zero, undef and
//! poison have one form for all types.

use irlens_debuginfo::mask;
use smallvec::SmallVec;

use crate::origin::Origin;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Scalar,
    Poison,
    /// `bits` is where the leaves start in [`Lists`].
    List,
    /// A register that has not been written.
    Unset,
}

#[derive(Clone, Copy, Debug)]
pub struct Datum {
    /// Zero above the leaf's width, and wherever `unknown` is set.
    pub bits: u64,
    /// The bits that are undef, poison, or free for the optimiser to choose.
    pub unknown: u64,
    pub origin: Origin,
    pub form: Form,
}

pub type Leaves = SmallVec<[Datum; 4]>;

impl Datum {
    pub const ZERO: Datum = Datum::known(0);
    pub const UNKNOWN: Datum = Datum { unknown: u64::MAX, ..Datum::ZERO };
    pub const POISON: Datum = Datum { form: Form::Poison, ..Datum::UNKNOWN };
    pub const UNSET: Datum = Datum { form: Form::Unset, ..Datum::UNKNOWN };

    pub const fn known(bits: u64) -> Datum {
        Datum { bits, unknown: 0, origin: Origin::NONE, form: Form::Scalar }
    }

    pub fn partial(bits: u64, unknown: u64) -> Datum {
        Datum { bits: bits & !unknown, unknown, ..Datum::ZERO }
    }

    #[inline]
    pub fn value(self) -> Option<u64> {
        (self.unknown == 0).then_some(self.bits)
    }

    pub fn is_poison(self) -> bool {
        self.form == Form::Poison
    }

    pub fn from(self, origin: Origin) -> Datum {
        Datum { origin, ..self }
    }

    /// A pointer moved by `offset` bytes.
    #[inline]
    pub fn plus(self, offset: u64) -> Datum {
        if self.unknown == 0 {
            Datum { bits: self.bits.wrapping_add(offset), ..self }
        } else {
            self
        }
    }
}

/// One lane of at most 128 bits, as arithmetic sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    pub bits: u128,
    pub unknown: u128,
    pub poison: bool,
}

impl Lane {
    pub const UNKNOWN: Lane = Lane { bits: 0, unknown: u128::MAX, poison: false };
    pub const POISON: Lane = Lane { poison: true, ..Lane::UNKNOWN };

    #[inline]
    pub fn known(bits: u128) -> Lane {
        Lane { bits, unknown: 0, poison: false }
    }

    #[inline]
    pub fn partial(bits: u128, unknown: u128) -> Lane {
        Lane { bits: bits & !unknown, unknown, poison: false }
    }

    #[inline]
    pub fn of(leaf: Datum, width: u32) -> Lane {
        let unknown = (leaf.unknown & mask(width)).into();
        Lane { bits: leaf.bits.into(), unknown, poison: leaf.is_poison() }
    }

    /// The `index`th 64 bits of a lane of `width` bits.
    #[inline]
    pub fn limb(self, index: u32, width: u32) -> Datum {
        let (shift, kept) = (64 * index, mask(width - 64 * index));
        match self.poison {
            true => Datum::POISON,
            false => Datum::partial(
                (self.bits >> shift) as u64 & kept,
                (self.unknown >> shift) as u64 & kept,
            ),
        }
    }

    pub fn push_to(self, leaves: &mut Leaves, width: u32) {
        leaves.extend((0..width.div_ceil(64)).map(|index| self.limb(index, width)));
    }
}

/// The leaves of the composite values of one run.
#[derive(Default)]
pub struct Lists(Vec<Datum>);

impl Lists {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn make(&mut self, leaves: &[Datum]) -> Datum {
        match leaves {
            [] => Datum::ZERO,
            [only] => *only,
            _ => {
                let start = self.0.len() as u64;
                self.0.extend_from_slice(leaves);
                Datum { bits: start, form: Form::List, ..Datum::UNKNOWN }
            }
        }
    }

    #[inline]
    pub fn leaf(&self, datum: Datum, index: usize) -> Datum {
        match datum.form {
            Form::List => *self.0.get(datum.bits as usize + index).unwrap_or(&Datum::UNKNOWN),
            _ => datum,
        }
    }

    pub fn leaves(&self, datum: Datum, count: usize) -> Leaves {
        (0..count).map(|index| self.leaf(datum, index)).collect()
    }

    /// The value made of `count` leaves of `datum`, from `start` on.
    pub fn part(&self, datum: Datum, start: usize, count: usize) -> Datum {
        match datum.form {
            Form::List if count > 1 => Datum { bits: datum.bits + start as u64, ..datum },
            _ => self.leaf(datum, start),
        }
    }

    /// Lane `index` of a value whose lanes have `width` bits, at most 128.
    #[inline]
    pub fn lane(&self, datum: Datum, index: usize, width: u32) -> Lane {
        if width <= 64 {
            return Lane::of(self.leaf(datum, index), width);
        }
        let low = Lane::of(self.leaf(datum, 2 * index), 64);
        let high = Lane::of(self.leaf(datum, 2 * index + 1), width - 64);
        Lane {
            bits: low.bits | high.bits << 64,
            unknown: low.unknown | high.unknown << 64,
            poison: low.poison || high.poison,
        }
    }
}
