//! The user's LLVM as a child process: text in, text out.
//!
//! [`Opt::find`] picks the program, [`Opt::run`] runs a pipeline, and [`Opt::trace`] hands over the
//! module after each pass. This module never parses IR. No shell sees an argument, every child is
//! under [`Limits`], and neither a child nor a temporary file outlives the call that made it.

pub(crate) mod child;
mod crash;
pub(crate) mod failure;
mod find;
mod levels;
mod lit;
mod naming;
mod pass_facts;
mod passes;
mod pipeline;
mod process_tree;
mod program;
mod run;
mod run_line;
mod stages;
mod trace;
mod watchdog;

pub use child::Limits;
pub use crash::Crash;
pub use failure::{Failure, FailureKind, command_line};
pub use find::Config;
pub use lit::{Expectation, Mismatch, Outcome, TestRun};
pub use pass_facts::{Fact, passes_with};
pub use passes::{PassInfo, PassList};
pub use pipeline::{Level, Pipeline};
pub use program::{Opt, Version};
pub use run::{Output, Request, is_bitcode};
pub use run_line::allowed::is_allowed;
pub use run_line::script::{Command, Condition, Script, Step};
pub use run_line::{Invocation, RunLine};
pub use stages::Pass;
pub use trace::{Order, Snapshot};
pub use watchdog::Watchdog;
