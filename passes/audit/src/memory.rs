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
    /// The bytes that are poison.
    pub poison: u8,
}

/// An address over eight, and how often its object has begun a new life or been rewritten by a callee.
pub type WordKey = (u64, u32);

/// An `alloca` or a heap allocation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Local {
    pub size: u64,
    /// A hash of the name of an `alloca`, or zero.
    pub name: u64,
    pub is_zeroed: bool,
    pub is_dead: bool,
    /// A stack slot that still waits for its first `llvm.lifetime.start`.
    pub is_unborn: bool,
    /// An `alloca` has this many zero bits at the end of its address. Any other has all that it needs.
    pub alignment: Option<u8>,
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
    pub words: FxHashMap<WordKey, Word>,
    /// The words of shared objects that have been written since the last stop.
    pub dirty: Vec<WordKey>,
    /// How often callees have rewritten each shared object.
    pub rewritten: FxHashMap<u64, u32>,
    pub writes: u64,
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
    Poison,
    Uninitialised,
    Unmade,
    Pending(Origin),
}

impl Word {
    /// This word where it is written, and `initial` elsewhere.
    pub fn over(&self, initial: &Word) -> Word {
        let own = spread(self.present | self.pending);
        Word {
            bits: self.bits & own | initial.bits & !own,
            unknown: self.unknown & own | initial.unknown & !own | spread(self.pending),
            present: self.present | self.pending | initial.present,
            poison: (self.poison | initial.poison & !self.present) & !self.pending,
            ..Word::default()
        }
    }

    pub fn byte(&self, index: usize) -> Option<Byte> {
        let (origin, part) = (self.origins[index], |bits: u64| (bits >> (8 * index)) as u8);
        match (self.pending >> index & 1, self.present >> index & 1) {
            (1, _) => Some(Byte::Pending(origin)),
            (_, 1) if self.poison >> index & 1 == 1 => Some(Byte::Poison),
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
        (self.present & !self.pending & wanted == wanted).then(|| {
            match self.poison & wanted {
                0 => Datum::partial(part(self.bits), part(self.unknown)),
                _ => Datum::POISON,
            }
            .from(self.origins[index])
        })
    }

    #[inline]
    pub fn write(&mut self, index: usize, bytes: u32, datum: Datum) {
        let (shift, touched) = (8 * index, mask(8 * bytes) << (8 * index));
        self.bits = self.bits & !touched | datum.bits << shift & touched;
        // Poison fills its last byte, whatever its width.
        let unknown = if datum.is_poison() { u64::MAX } else { datum.unknown };
        self.unknown = self.unknown & !touched | unknown << shift & touched;
        self.origins[index..index + bytes as usize].fill(Origin::NONE);
        self.origins[index] = datum.origin;
        let written = (mask(bytes) << index) as u8;
        self.present |= written;
        self.pending &= !written;
        self.poison =
            if datum.is_poison() { self.poison | written } else { self.poison & !written };
    }
}

impl Byte {
    pub fn join(self, value: &mut Datum, index: u32) {
        let (bits, unknown, origin) = match self {
            Byte::Value { bits, unknown, origin } => (bits, unknown, origin),
            _ => (0, u8::MAX, Origin::NONE),
        };
        if matches!(self, Byte::Poison) || value.is_poison() {
            return *value = Datum::POISON;
        }
        value.bits |= u64::from(bits & !unknown) << (8 * index);
        value.unknown |= u64::from(unknown) << (8 * index);
        value.origin = if index == 0 { origin } else { value.origin };
    }
}

/// Eight bits for each that is set in `bytes`.
pub fn spread(bytes: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| 0u8.wrapping_sub(bytes >> byte & 1)))
}
