//! The typed arguments of `memory`, `captures`, `nofpclass` and `allockind`, with their words.

/// Each word of a set, and the bits that it stands for.
pub(crate) type Words = &'static [(&'static str, u16)];

/// What `memory(…)` allows at each of [`Self::LOCATIONS`], and last at all other memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(pub(crate) [u16; MemoryEffects::LOCATIONS.len() + 1]);

impl MemoryEffects {
    const READ: u16 = 1;
    const WRITE: u16 = 2;
    pub(crate) const ACCESSES: Words = &[("none", 0), ("read", 1), ("write", 2), ("readwrite", 3)];
    /// Each with its index.
    pub(crate) const LOCATIONS: Words = &[
        ("argmem", 0),
        ("inaccessiblemem", 1),
        ("errnomem", 2),
        ("target_mem0", 3),
        ("target_mem1", 4),
    ];

    pub fn reads(self) -> bool {
        self.0.iter().any(|access| access & Self::READ != 0)
    }

    /// Whether it may read, and write, through its arguments.
    pub fn of_arguments(self) -> [bool; 2] {
        [Self::READ, Self::WRITE].map(|access| self.0[0] & access != 0)
    }

    /// The same for the memory that no location names, such as that of globals.
    pub fn of_the_rest(self) -> [bool; 2] {
        [Self::READ, Self::WRITE].map(|access| self.0[Self::LOCATIONS.len()] & access != 0)
    }

    /// Inaccessible memory overlaps no other, while all the rest may.
    pub fn may_read_what_it_writes(self) -> bool {
        let others = self.0[2..].iter().fold(self.0[0], |all, access| all | access);
        [self.0[1], others].contains(&(Self::READ | Self::WRITE))
    }

    pub fn writes_arguments(self) -> bool {
        self.0[0] & Self::WRITE != 0
    }

    pub fn writes_other_memory(self) -> bool {
        self.0[1..].iter().any(|access| access & Self::WRITE != 0)
    }
}

/// What `captures(…)` lets a callee keep of a pointer, as the bits of LLVM's `CaptureComponents`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Captures {
    pub by_result: u16,
    pub otherwise: u16,
}

impl Captures {
    /// Whether memory can be reached through a copy that the callee keeps, the result aside.
    pub fn keeps_provenance(self) -> bool {
        self.otherwise & 12 != 0
    }
}

pub(crate) const CAPTURE_COMPONENTS: Words = &[
    ("none", 0),
    ("address", 3),
    ("address_is_null", 1),
    ("provenance", 12),
    ("read_provenance", 4),
];

/// The bits are those of `llvm.is.fpclass`.
#[rustfmt::skip]
pub(crate) const FLOAT_CLASSES: Words = &[
    ("all", 0x3ff),
    ("nan", 0x3), ("snan", 0x1), ("qnan", 0x2),
    ("inf", 0x204), ("ninf", 0x4), ("pinf", 0x200),
    ("norm", 0x108), ("nnorm", 0x8), ("pnorm", 0x100),
    ("sub", 0x90), ("nsub", 0x10), ("psub", 0x80),
    ("zero", 0x60), ("nzero", 0x20), ("pzero", 0x40),
];

/// The set of words in `allockind("…")`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AllocKind(pub(crate) u16);

impl AllocKind {
    pub const ALLOC: u16 = 1;
    pub const REALLOC: u16 = 2;
    pub const FREE: u16 = 4;
    pub const UNINITIALIZED: u16 = 8;
    pub const ZEROED: u16 = 16;
    pub const ALIGNED: u16 = 32;
    pub(crate) const WORDS: Words = &[
        ("alloc", Self::ALLOC),
        ("realloc", Self::REALLOC),
        ("free", Self::FREE),
        ("uninitialized", Self::UNINITIALIZED),
        ("zeroed", Self::ZEROED),
        ("aligned", Self::ALIGNED),
    ];

    /// How many of `kinds` are in the set.
    pub fn count(self, kinds: u16) -> u32 {
        (self.0 & kinds).count_ones()
    }

    pub fn has(self, kinds: u16) -> bool {
        self.count(kinds) > 0
    }
}
