//! The user's LLVM as a child process: text in, text out.
//!
//! [`Opt::find`] picks the program, [`Opt::run`] runs a pipeline, and [`Opt::trace`] hands over the
//! module after each pass. This module never parses IR. No shell sees an argument, every child is
//! under [`Limits`], and neither a child nor a temporary file outlives the call that made it.

mod child;
mod failure;
mod find;
mod naming;
mod passes;
mod pipeline;
mod plan;
mod process_tree;
mod run;
mod run_line;
mod trace;
mod watchdog;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

pub use child::Limits;
pub use failure::{Failure, FailureKind};
pub use find::{Config, Version};
pub use passes::{Level, PassInfo, PassList};
pub use run::{Output, Request, is_bitcode};
pub use run_line::{Invocation, RunLine, is_allowed};
pub use trace::{Order, Pass, Snapshot};
pub use watchdog::Watchdog;

/// One build of `opt` with the user's arguments and plugins. What it learns about that build is
/// cached, so replace it once [`Opt::is_stale`].
#[derive(Debug)]
pub struct Opt {
    path: PathBuf,
    version: Version,
    /// The user's extra arguments, and the options that load their plugins.
    arguments: Vec<String>,
    limits: Limits,
    stamps: Vec<find::Stamp>,
    passes: OnceLock<PassList>,
    /// Levels of the passes that `passes` does not list, as those of plugins.
    levels: Mutex<HashMap<String, Option<Level>>>,
    stages: Mutex<HashMap<Vec<String>, Arc<naming::NamedStages>>>,
}

impl Opt {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it is given on every run: the user's arguments, and the options that load plugins.
    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    pub fn version(&self) -> &Version {
        &self.version
    }

    /// How results name this engine, as in `LLVM 22.1.8`.
    pub fn name(&self) -> String {
        format!("LLVM {}", self.version)
    }
}

/// The caches hold only finished values, so one left by a panicking thread is still good.
fn lock<T>(cache: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
