//! The memory of one run: sparse words, and the stack and heap objects that they belong to.

use irlens_debuginfo::mask;
use rustc_hash::FxHashMap;

use crate::datum::Datum;
use crate::origin::Origin;

/// Eight aligned bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    pub bits: u64,
    pub unknown: u64,
    /// Of the value that starts at each byte. For a pending byte, its place in `Memory::loans`.
    pub origins: [Origin; 8],
    /// One bit for each byte that has been written.
    pub present: u8,
    /// The bytes that a call may have written, which get their value when they are read.
    pub pending: u8,
    /// The word counts only while its object has the same.
    pub lifetime: u32,
}

/// An `alloca` or a heap allocation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Local {
    pub size: u64,
    /// A hash of the name of an `alloca`, or zero.
    pub name: u64,
    pub is_zeroed: bool,
    pub is_dead: bool,
    pub lifetime: u32,
}

/// Memory that was handed to a call.
#[derive(Clone, Copy)]
pub struct Loan {
    pub address: u64,
    pub stop: usize,
    pub write: usize,
}

#[derive(Default)]
pub struct Memory {
    /// By address over eight.
    pub words: FxHashMap<u64, Word>,
    pub locals: Vec<Local>,
    /// The made-up objects that have been freed.
    pub freed: Vec<u64>,
    pub loans: Vec<Loan>,
    /// The places in `locals` below this are not in use.
    pub vacant: usize,
}

impl Memory {
    pub fn padded(padding: usize) -> Memory {
        Memory { locals: vec![Local::default(); padding], vacant: padding, ..Memory::default() }
    }
}

/// What a debugger finds at an address.
#[derive(Clone, Copy, Debug)]
pub enum Peek {
    Value(Datum),
    /// Live stack or heap memory that nothing has written.
    Garbage,
    Unreadable,
}

/// One byte, before anything is made up.
#[derive(Clone, Copy)]
pub enum Byte {
    Value { bits: u8, unknown: u8, origin: Origin },
    Uninitialised,
    Unmade,
    Pending(Origin),
}

impl Word {
    /// The bits of this word where it is written and of `initial` elsewhere, and which are known.
    pub fn over(&self, initial: &Word) -> (u64, u64) {
        let spread = |bytes: u8| {
            (0..8)
                .filter(|byte| bytes >> byte & 1 == 1)
                .fold(0u64, |all, byte| all | 0xFF << (8 * byte))
        };
        let (own, rest) = (
            spread(self.present & !self.pending),
            spread(initial.present & !self.present & !self.pending),
        );
        (self.bits & own | initial.bits & rest, own & !self.unknown | rest)
    }

    pub fn byte(&self, index: usize) -> Option<Byte> {
        let (origin, part) = (self.origins[index], |bits: u64| (bits >> (8 * index)) as u8);
        match (self.pending >> index & 1, self.present >> index & 1) {
            (1, _) => Some(Byte::Pending(origin)),
            (_, 1) => {
                Some(Byte::Value { bits: part(self.bits), unknown: part(self.unknown), origin })
            }
            _ => None,
        }
    }

    #[inline]
    pub fn read(&self, index: usize, bytes: u32) -> Option<Datum> {
        let wanted = (mask(bytes) << index) as u8;
        let part = |bits: u64| bits >> (8 * index) & mask(8 * bytes);
        (self.present & !self.pending & wanted == wanted)
            .then(|| Datum::partial(part(self.bits), part(self.unknown)).from(self.origins[index]))
    }

    #[inline]
    pub fn write(&mut self, index: usize, bytes: u32, datum: Datum) {
        let (shift, touched) = (8 * index, mask(8 * bytes) << (8 * index));
        self.bits = self.bits & !touched | datum.bits << shift & touched;
        self.unknown = self.unknown & !touched | datum.unknown << shift & touched;
        self.origins[index..index + bytes as usize].fill(Origin::NONE);
        self.origins[index] = datum.origin;
        self.present |= (mask(bytes) << index) as u8;
        self.pending &= !((mask(bytes) << index) as u8);
    }
}

impl Byte {
    pub fn join(self, value: &mut Datum, index: u32) {
        let (bits, unknown, origin) = match self {
            Byte::Value { bits, unknown, origin } => (bits, unknown, origin),
            _ => (0, u8::MAX, Origin::NONE),
        };
        value.bits |= u64::from(bits & !unknown) << (8 * index);
        value.unknown |= u64::from(unknown) << (8 * index);
        value.origin = if index == 0 { origin } else { value.origin };
    }
}
