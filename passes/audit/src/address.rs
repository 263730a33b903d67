//! The address space. A pointer is an integer: its high half names an object, and its low half is
//! a signed offset. The number of an object tells its kind.

use irlens_debuginfo::mask;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    /// Around null, or nowhere.
    None,
    /// An index into the globals of the pair, which both versions share.
    Global(usize),
    /// Memory that the function was given. It has no known size, and is the same in both versions.
    MadeUp,
    /// An index into the stack and heap objects of one run.
    Local(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct AddressSpace {
    pub pointer_bits: u32,
}

impl AddressSpace {
    #[inline]
    fn shift(self) -> u32 {
        self.pointer_bits / 2
    }

    /// Globals start at one unit of object numbers, made-up objects at two and locals at four.
    #[inline]
    fn unit(self) -> u64 {
        1 << (self.shift() - 4)
    }

    /// The room that a pointer takes in memory.
    pub fn word_bits(self) -> u32 {
        self.pointer_bits.next_power_of_two()
    }

    pub fn largest_object(self) -> u64 {
        (1 << (self.shift() - 1)) - 1
    }

    /// The address at which the object around `address` starts.
    #[inline]
    pub fn base(self, address: u64) -> u64 {
        address.wrapping_add(1 << (self.shift() - 1))
            & mask(self.pointer_bits)
            & !mask(self.shift())
    }

    #[inline]
    pub fn offset(self, address: u64) -> i64 {
        irlens_debuginfo::signed(address & mask(self.shift()), self.shift())
    }

    #[inline]
    pub fn object(self, address: u64) -> Object {
        let number = self.base(address) >> self.shift();
        match number >> (self.shift() - 4) {
            1 => Object::Global((number - self.unit()) as usize),
            2..4 => Object::MadeUp,
            4..8 => Object::Local((number - 4 * self.unit()) as usize),
            _ => Object::None,
        }
    }

    pub fn global(self, index: usize) -> Option<u64> {
        ((index as u64) < self.unit()).then(|| (self.unit() + index as u64) << self.shift())
    }

    pub fn made_up(self, key: u64) -> u64 {
        (2 * self.unit() + key % (2 * self.unit())) << self.shift()
    }

    pub fn most_locals(self) -> usize {
        4 * self.unit() as usize
    }

    pub fn local(self, index: usize) -> Option<u64> {
        (index < self.most_locals()).then(|| (4 * self.unit() + index as u64) << self.shift())
    }
}
