//! Writes the CHECK lines of a lit test, in the form of LLVM's `update_test_checks.py`.
//!
//! Text goes in and text comes out: nothing here runs a program or reads a RUN line. Only the
//! directives of the given runs and their separators change. All else stays byte for byte.

mod directives;
mod layout;
mod old_names;
mod options;
mod output;
mod pattern;
mod refusal;
mod update;
mod variables;

pub use layout::is_generated;
pub use output::Run;
pub use refusal::Refusal;
pub use update::{Request, Updated, refusal, update};
