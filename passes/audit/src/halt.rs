//! The ways in which a run ends before the return.

use crate::datum::Datum;
use crate::origin::Origin;

pub const TOO_LARGE: Halt = Halt::Unsupported("a very large or opaque type");
pub const BROKEN_ASSUMPTION: &str = "breaks an assumption";
pub const NULL_ACCESS: &str = "goes through a null pointer";
pub const MISALIGNED_ACCESS: &str = "accesses memory at a misaligned address";
pub const OUTSIDE_ACCESS: &str = "accesses memory outside any object";

/// Why a run did not reach the return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// What the function does that is undefined, and the value to blame.
    Undefined(&'static str, Origin),
    /// The path depends on a value that is undefined, or that the optimiser may choose.
    Open(Origin),
    Unsupported(&'static str),
    Limit(&'static str),
    OutOfFuel,
    /// A call did not return, or the run has come as far as it was asked to.
    Ended,
    /// An exception of the type with this descriptor is on its way.
    Throws(u64),
}

impl Halt {
    pub fn bad_division(divisor: Datum) -> Halt {
        match divisor.value() {
            Some(_) => Halt::Undefined("divides by zero or overflows a division", divisor.origin),
            None => Halt::Open(divisor.origin),
        }
    }
}
