//! Control-flow analyses, the verifier and the static debug-info checks.
//!
//! An analysis describes a function as it was when the analysis was built.

mod cfg;
mod check;
mod dominators;
mod evolution;
mod joins;
mod loops;
mod redundancy;

pub use cfg::Cfg;
pub use check::{
    CheckOptions, FieldKind, FieldSchema, Intrinsic, NodeClass, NodeSchema, Vocabulary,
    check_function, check_segment, check_segment_with, first_error,
};
pub use dominators::Dominators;
pub use evolution::{
    Comparison, ExitTest, Factor, Polynomial, Recurrence, ScalarEvolution, Signedness, Term,
    TripCount,
};
pub use joins::{Given, join_locations};
pub use loops::{LoopId, Loops};
pub use redundancy::{Redundancy, redundant_records};
