//! What each operation computes, apart from any run.

pub mod float;
pub mod integer;
pub mod intrinsic;
pub mod offsets;
pub mod operators;
pub mod routine;
pub mod wide;
