//! Computations on the DWARF stack.
//!
//! A formula for an `iN` is right in its low N bits. The bits above are unspecified, as they are
//! in a register, so whatever reads them must extend first. Only untyped operations are used:
//! debuggers refuse to mix the result of a `DW_OP_convert` with a plain constant.

use irlens_debuginfo::{mask, signed};
use irlens_ir::{Value, dwarf};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Value(Value),
    /// An operation or its argument.
    Element(u64),
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub(super) terms: SmallVec<[Term; 6]>,
    /// All bits from this one up are known to be zero.
    pub(super) significant: u32,
}

impl Formula {
    pub fn value(value: Value) -> Formula {
        Formula { terms: smallvec![Term::Value(value)], significant: 64 }
    }

    pub fn constant(value: u64) -> Formula {
        let terms = smallvec![Term::Element(dwarf::OP_CONSTU), Term::Element(value)];
        Formula { terms, significant: 64 - value.leading_zeros() }
    }

    pub fn as_constant(&self) -> Option<u64> {
        match self.terms[..] {
            [Term::Element(dwarf::OP_CONSTU), Term::Element(value)] => Some(value),
            _ => None,
        }
    }

    pub(super) fn as_value(&self) -> Option<Value> {
        if let [Term::Value(value)] = self.terms[..] { Some(value) } else { None }
    }

    pub(super) fn then(mut self, elements: &[u64]) -> Formula {
        self.terms.extend(elements.iter().map(|&element| Term::Element(element)));
        Formula { significant: 64, ..self }
    }

    /// `self`, then `right`, then a DWARF operation on the two.
    pub fn binary(mut self, operation: u64, right: Formula) -> Formula {
        let significant = match operation {
            dwarf::OP_AND => self.significant.min(right.significant),
            dwarf::OP_OR | dwarf::OP_XOR => self.significant.max(right.significant),
            dwarf::OP_SHR => self.significant,
            dwarf::OP_EQ..=dwarf::OP_NE => 1,
            _ => 64,
        };
        self.terms.extend(right.terms);
        Formula { significant, ..self.then(&[operation]) }
    }

    /// A DWARF operation on `self` and a constant.
    pub fn with(self, operation: u64, constant: u64) -> Formula {
        self.binary(operation, Formula::constant(constant))
    }

    pub fn plus(self, offset: i64) -> Formula {
        match offset {
            0 => self,
            1.. => self.then(&[dwarf::OP_PLUS_UCONST, offset as u64]),
            _ => self.with(dwarf::OP_MINUS, offset.unsigned_abs()),
        }
    }

    pub fn times(self, factor: i64) -> Formula {
        if factor == 1 { self } else { self.with(dwarf::OP_MUL, factor as u64) }
    }

    /// Clears all but the low `bits` bits, of which there are 1 to 64.
    pub fn zero_extended(self, bits: u32) -> Formula {
        match self.as_constant() {
            Some(value) => Formula::constant(value & mask(bits)),
            None if self.significant <= bits => self,
            None => self.with(dwarf::OP_AND, mask(bits)),
        }
    }

    /// Spreads bit `bits - 1` over all above it, on a stack of `stack` bits.
    pub fn sign_extended(self, bits: u32, stack: u32) -> Formula {
        let (unused, sign) = (u64::from(64 - bits), 1 << (bits - 1));
        match self.as_constant() {
            Some(value) => Formula::constant(signed(value, bits) as u64),
            None if bits == 64 || self.significant < bits => self,
            None if stack == 64 => self.with(dwarf::OP_SHL, unused).with(dwarf::OP_SHRA, unused),
            None => self.zero_extended(bits).with(dwarf::OP_XOR, sign).with(dwarf::OP_MINUS, sign),
        }
    }
}
