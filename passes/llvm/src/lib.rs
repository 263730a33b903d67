//! The user's LLVM: [`opt`] runs it, and the rest is IR on its way there and back.
//!
//! A [`Parcel`] is what LLVM gets: a module, or the slice of it that one function needs. LLVM
//! renumbers all it prints and drops comments, so [`splice`] compares its result with its own print
//! of the same parcel, and makes only that difference to the user's text. [`Steady`] does the like
//! for display alone, between any two modules.

mod content;
mod matching;
mod numbered_globals;
pub mod opt;
mod parcel;
mod spelling;
mod splice;
mod steady;
pub mod tokens;
mod variance;

pub use content::Contents;
pub use numbered_globals::close_global_gaps;
pub use parcel::{Extent, Parcel, extract, is_whole_print, name_in_document, name_in_parcel};
pub use spelling::{debug_spelling, respell};
pub use splice::{Splice, splice};
pub use steady::{FreeNumbers, Renumbered, Steady};
pub use variance::{Variance, code_fingerprint, variance};
