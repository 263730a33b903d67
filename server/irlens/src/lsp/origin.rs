//! Where a pair of texts on display came from: a preview, or one step of a blame.
//!
//! The server keeps no result, so a request about one names it, and it is made again.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use irlens_driver::{BlameOptions, Cancel, CompareOptions, Comparison, Error, Step, blame};
use irlens_ir::{Module, excerpt};
use serde::Deserialize;

use super::preview::PreviewParams;
use super::server::Snapshot;

#[derive(Deserialize)]
pub struct Origin {
    #[serde(flatten)]
    pub preview: PreviewParams,
    pub step: Option<StepName>,
}

/// Unlike a step's index, this still means the same after an edit gives an earlier pass work to do.
#[derive(Deserialize)]
pub struct StepName {
    pass: String,
    /// Among the steps of that pass, from 0.
    occurrence: usize,
}

/// A comparison, with the modules that its sides are part of.
pub struct Compared {
    pub before: Arc<Module>,
    pub after: Arc<Module>,
    pub comparison: Comparison,
}

impl Origin {
    pub fn compare(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<Compared, Error> {
        let params = &self.preview;
        let Some(StepName { pass, occurrence }) = &self.step else {
            let (_, preview) = params.preview(snapshot, cancel)?;
            let (before, after) = (preview.before, preview.after);
            return Ok(Compared { before, after, comparison: preview.comparison });
        };
        let (engine, name) = (params.engine(snapshot)?, params.target.name(snapshot)?);
        let compare = CompareOptions { may_defer: false, ..params.compare_options(cancel) };
        // The steps of one function come in order.
        let seen = AtomicUsize::new(0);
        let keep = |Step { pass: ran, before, after, comparison, .. }: Step| {
            (ran.name == *pass && seen.fetch_add(1, Ordering::Relaxed) == *occurrence)
                .then_some(Compared { before, after, comparison })
        };
        let options = BlameOptions { compare: &compare, progress: &|_| {} };
        let blamed = blame(snapshot.document.module(), &engine, Some(&name), options, keep)?;
        let missing =
            Error::Refused(format!("`{}` no longer makes this change to `@{name}`", excerpt(pass)));
        blamed.steps.into_iter().flatten().next().ok_or(blamed.failure.unwrap_or(missing))
    }
}
