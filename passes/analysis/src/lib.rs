//! Graphs and loops: the CFG, dominators, loop nests and scalar evolution.
//!
//! An analysis describes a function as it was when the analysis was built.

mod cfg;
mod dominators;
mod evolution;
mod loops;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use evolution::{
    Comparison, ExitTest, Factor, Polynomial, Recurrence, ScalarEvolution, Signedness, Term,
    TripCount,
};
pub use loops::{LoopId, Loops};
