//! The user's LLVM: [`opt`] runs it, [`compile`] runs a compiler that is built on it, [`log`] reads
//! what either dumps, and the rest is IR on its way there and back.
//!
//! A [`OptInput`] is what LLVM gets: a module, or the slice of it that one function needs. LLVM
//! renumbers all it prints and drops comments, so [`splice`] compares its result with its own print
//! of the same input, and makes only that difference to the user's text. [`StableNumbers`] does the like
//! for display alone, between any two modules.

pub mod compile;
mod content_hashes;
mod input;
pub mod log;
mod matching;
pub mod opt;
mod spelling;
mod splice;
mod stable_numbers;
mod variance;

pub use content_hashes::ContentHashes;
pub use input::{OptInput, Portion, extract, is_whole_print, name_for_opt, name_in_document};
pub use spelling::{debug_spelling, respell};
pub use splice::{Splice, splice};
pub use stable_numbers::{FreeNumbers, Renumbered, StableNumbers};
pub use variance::{Variance, code_fingerprint, variance};
