//! One build of `opt`, and what has been learnt about it.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use crate::opt::stages::NamedStages;
use crate::opt::{Level, Limits, PassList};

/// One build of `opt` with the user's arguments and plugins. What it learns about that build is
/// cached, so replace it once [`Opt::is_stale`].
#[derive(Debug)]
pub struct Opt {
    pub(super) path: PathBuf,
    pub(super) version: Version,
    /// The user's extra arguments, and the options that load their plugins.
    pub(super) arguments: Vec<String>,
    pub(super) limits: Limits,
    pub(super) stamps: Vec<Stamp>,
    pub(super) passes: OnceLock<PassList>,
    pub(super) build: OnceLock<Build>,
    /// Levels of the passes that `passes` does not list, as those of plugins.
    pub(super) levels: Mutex<HashMap<String, Option<Level>>>,
    pub(super) stages: Mutex<HashMap<Vec<String>, Arc<NamedStages>>>,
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

    /// Whether the program or a plugin has changed on disk. Costs one `stat` for each.
    pub fn is_stale(&self) -> bool {
        self.stamps.iter().any(|stamp| *stamp != Stamp::of(&stamp.path))
    }
}

/// The caches hold only finished values, so one left by a panicking thread is still good.
pub(super) fn lock<T>(cache: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// How an `opt` was built, which the conditions of a lit test ask about.
#[derive(Debug)]
pub(super) struct Build {
    pub banner: String,
    /// In lower case. Absent if there is no `llvm-config` to ask.
    pub targets: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub major: u32,
    text: String,
}

impl Version {
    pub(super) fn parse(banner: &str) -> Option<Self> {
        let text = banner.split_once("LLVM version ")?.1.split_whitespace().next()?;
        Some(Self { major: text.split('.').next()?.parse().ok()?, text: text.to_owned() })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// What a file looked like when the [`Opt`] was made.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    path: PathBuf,
    state: Option<(Option<SystemTime>, u64)>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let state = path.metadata().ok().map(|file| (file.modified().ok(), file.len()));
        Self { path: path.to_owned(), state }
    }
}
