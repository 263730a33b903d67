//! What each operation computes, apart from any run. It is written once, over [`bits::Bits`].

pub mod bits;
mod bounds;
pub mod float;
pub mod format;
pub mod integer;
pub mod intrinsic;
mod lanes;
pub mod lanewise;
pub mod number;
pub mod offsets;
pub mod operators;
pub mod promise;
mod rounding;
pub mod routine;
pub mod vector;
pub mod wide;
pub mod x86;
