//! The built-in passes.
//!
//! A pass is a function over an [`editor::Editor`], the only way to change IR here. The editor
//! decides what becomes of each debug record, so no pass can forget one: a variable shows its
//! right value or none. No decision about code may read a record, which keeps the code the same
//! with and without debug info.

pub mod editor;
pub mod effects;
mod loops;
mod mem2reg;
mod pipeline;
mod registry;
mod run;
pub mod salvage;
pub mod ssa_updater;

pub use irlens_ir::Numbering;
pub use pipeline::{Pipeline, PipelineError};
pub use registry::{PASSES, Pass};
pub use run::{Hazard, Options, Outcome, Report, run};
