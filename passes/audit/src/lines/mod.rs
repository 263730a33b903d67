//! Whether a debugger stops only on lines that the program runs.
//!
//! A *place* is a line of one source function, under one chain of calling lines. Columns and
//! lexical blocks do not count: a debugger steps by lines, and merging two locations of one line
//! keeps neither.
//!
//! 1. `suspects` reads both versions for steps that stand where their place need not run, and
//!    `losses` for instructions that took over a line's work without its location.
//! 2. The search runs both versions, and aims at the suspects.
//! 3. `judge` holds each step of the second run against the `visited` places of the first.

mod judge;
mod layout;
mod losses;
mod place;
mod sequences;
mod suspects;
mod visited;

pub use judge::key_of_wrong;
pub use suspects::{Lines, Suspect};
