//! Deciding whether a term can be true: `term` and `simplify` build it, `gates` spells it out in
//! bits, and `sat` asks the SAT library.

mod gates;
mod sat;
mod simplify;
mod term;
#[cfg(test)]
mod tests;

pub use sat::{Answer, Budget, Solver};
pub use term::{Id, Node, Store, Term};
