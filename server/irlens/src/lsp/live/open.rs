//! The live previews that are open, and the files that they own.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use irlens_llvm::opt::Watchdog;
use tempfile::TempDir;
use tokio::task::AbortHandle;
use tower_lsp::ls_types::Uri;

use super::page::Page;
use crate::lsp::lock::lock;

/// By the URI of the source.
#[derive(Default)]
pub struct LivePreviews(pub Mutex<HashMap<Uri, Live>>);

pub struct Live {
    pub _folder: TempDir,
    pub _watchdog: Watchdog,
    /// Counts the requests for previews, so that a slow one does not replace a later one.
    pub request: u64,
    pub file: DiffFile,
    /// The pipeline and the function.
    pub subject: String,
    pub follower: Option<AbortHandle>,
}

#[derive(Clone)]
pub struct DiffFile {
    pub path: PathBuf,
    pub uri: Uri,
    /// What was last published.
    pub page: Arc<Mutex<Page>>,
}

impl Drop for Live {
    fn drop(&mut self) {
        self.follower.iter().for_each(AbortHandle::abort);
    }
}

impl LivePreviews {
    pub fn close_all(&self) {
        lock(&self.0).clear();
    }
}
