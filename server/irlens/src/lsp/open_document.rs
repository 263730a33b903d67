//! What the server keeps for each open document.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, Weak};

use irlens_driver::{Finding, Fix, JudgedRewrite};
use irlens_ide::Document;
use irlens_ir::{Change, Module, Name};
use rustc_hash::FxHashSet;
use tokio::sync::{Notify, watch};
use tower_lsp::ls_types::SemanticTokens;

use super::diagnostic_cache::DiagnosticCache;
use super::lock::lock;

pub struct OpenDocument {
    pub text: Mutex<Text>,
    /// Locked for as long as a check runs, so never on the protocol thread.
    pub diagnostics: Mutex<DiagnosticCache>,
    /// Ticks whenever the diagnostics may have changed, as they do with every edit. The last tick
    /// is `Closed`.
    pub events: watch::Sender<Event>,
    /// What was last sent for the whole text, and so what a delta starts from.
    pub tokens: Mutex<SemanticTokens>,
    pub verdicts: Mutex<Verdicts>,
    /// Rings when the verdict on a lit test may have changed with no edit.
    pub test_reruns: Notify,
}

pub struct Text {
    pub document: Document,
    /// As it was opened or last saved.
    pub saved: Arc<Module>,
    /// The edits that the checker has not yet been told of.
    pub changes: Vec<Change>,
    /// Findings from slower checks, by their source. An edit drops them.
    pub extra: BTreeMap<&'static str, Vec<Finding>>,
    /// The fixes of those, by the same sources.
    pub fixes: BTreeMap<&'static str, Vec<Fix>>,
    /// The messages about unknown words that the user's `opt` has read. They outlast edits.
    pub accepted_words: Arc<FxHashSet<String>>,
}

/// Locked while its rewrite is judged, so that a second reader waits for the result.
type Slot = Arc<Mutex<Option<Arc<JudgedRewrite>>>>;

/// The rewrites that have been judged.
#[derive(Default)]
pub struct Verdicts {
    /// The text that they are of. An edit moves a module that has a weak pointer.
    pub module: Weak<Module>,
    pub by_target: HashMap<Name, Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Version(i32),
    Closed,
}

impl OpenDocument {
    pub fn current(&self) -> Document {
        lock(&self.text).document.clone()
    }
}
