//! What debug info means: what a variable is, its scope and its fragments, which location reaches
//! where, and what a `DIExpression` computes.

mod arithmetic;
mod availability;
mod bits;
mod cells;
mod evaluate;
mod formula;
mod joins;
mod reaching;
mod redundancy;
mod scopes;
pub mod stack;
mod stepping;
mod variables;

pub use arithmetic::{Arithmetic, Concrete, Evaluated, Operator};
pub use availability::{Availability, coverage};
pub use bits::{hash, mask, mix, signed};
pub use cells::{Cell, CellCache, CellKind};
pub use evaluate::{Argument, Reading, evaluate};
pub use formula::Formula;
pub use joins::Given;
pub use reaching::{Flow, Reaching};
pub use redundancy::{Redundancy, redundant_records};
pub use scopes::{Body, Context, Scopes, is_code, subprogram_key};
pub use stepping::vanishing;
pub use variables::{Instance, Slice, VariableId, Variables, assignment_id};
