//! The built-in passes.
//!
//! A pass is a function over an `Editor`, the only way to change IR here. The editor
//! decides what becomes of each debug record, so no pass can forget one: a variable shows its
//! right value or none. No decision about code may read a record, which keeps the code the same
//! with and without debug info.

mod casts;
mod dce;
mod debugify;
mod editor;
mod effects;
mod loops;
mod mem2reg;
mod outcome;
mod paths;
mod pipeline;
mod redundant_records;
mod registry;
mod run;
pub mod salvage;
mod sink;
mod ssa_updater;
mod stage;
mod strip_debug;

pub use irlens_ir::Numbering;
pub use outcome::{Hazard, Options, Outcome, Report};
pub use pipeline::{Pipeline, PipelineError};
pub use registry::{PASSES, Pass};
pub use run::run;
