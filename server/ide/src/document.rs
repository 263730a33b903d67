//! One version of one file.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use irlens_driver::{Error, MAX_FILE_BYTES, PassLog, is_pass_log};
use irlens_ir::{Change, Definition, Function, Lines, Module, SegmentId, Span};
use irlens_syntax::ItemTree;

use crate::trees::Trees;

#[derive(Clone, Debug)]
pub struct Document {
    pub version: i32,
    module: Arc<Module>,
    /// Shared by all versions, so that a tree is reparsed from its forerunner.
    trees: Arc<Trees>,
    /// The function of this version that was last asked for, by its offset.
    lowered: Arc<Mutex<Option<Lowered>>>,
    pass_log: Arc<OnceLock<Option<Arc<PassLog>>>>,
}

type Lowered = (u32, Arc<Function>);

impl Document {
    pub fn new(text: String, version: i32) -> Result<Document, Error> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        Ok(Document::of_module(Module::parse(text).into(), version))
    }

    pub fn of_module(module: Arc<Module>, version: i32) -> Document {
        let (trees, lowered, pass_log) = Default::default();
        Document { version, module, trees, lowered, pass_log }
    }

    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    pub fn lines(&self) -> Lines<'_> {
        self.module.lines()
    }

    /// Its dumps and steps, if the document is a log. Its module then serves only as text.
    pub fn pass_log(&self) -> Option<Arc<PassLog>> {
        let read = || is_pass_log(&self.module).then(|| PassLog::read(&self.module.text()).into());
        self.pass_log.get_or_init(read).clone()
    }

    /// Replaces `span`, which must lie on character boundaries.
    pub fn edit(&mut self, span: Span, text: &str) -> Result<Change, Error> {
        if (self.module.len() - span.len()) as usize + text.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        (self.lowered, self.pass_log) = Default::default();
        Ok(Arc::make_mut(&mut self.module).edit(span, text))
    }

    /// The lossless tree of the item that holds `offset`, and the item's span.
    pub fn item_at(&self, offset: u32) -> Option<(Span, ItemTree)> {
        self.trees.item_at(&self.module, offset)
    }

    /// The lowered body of a function of this document. Requests about one function share it.
    pub fn lower(&self, definition: Definition<'_>) -> Option<Arc<Function>> {
        let start = self.module.span_of(definition).start;
        let mut last = self.lowered.lock().unwrap_or_else(PoisonError::into_inner);
        if last.as_ref().is_none_or(|last| last.0 != start) {
            *last = Some((start, Arc::new(self.module.lower(definition)?)));
        }
        last.as_ref().map(|last| last.1.clone())
    }

    /// Takes over a function of the segment `id` that was lowered anyway, for [`Self::lower`].
    pub(crate) fn keep(&self, id: SegmentId, function: Function) {
        // A request that holds the lock is lowering, and is not waited for.
        if let Ok(mut last) = self.lowered.try_lock() {
            last.get_or_insert_with(|| {
                (self.module.start_of(id) + function.span.start, Arc::new(function))
            });
        }
    }
}
