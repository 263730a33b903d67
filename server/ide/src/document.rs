//! One version of one file.

use std::sync::{Arc, Mutex, PoisonError};

use irlens_ir::{
    Change, Definition, Function, Lowering, Module, Name, SegmentId, Span, Symbol, did_you_mean,
    excerpt,
};
use irlens_syntax::ItemTree;

use crate::trees::Trees;
use crate::{Error, Lines, MAX_FILE_BYTES};

#[derive(Clone, Debug)]
pub struct Document {
    pub version: i32,
    module: Arc<Module>,
    /// Shared by all versions, so that a tree is reparsed from its forerunner.
    trees: Arc<Trees>,
    /// The function of this version that was last asked for, by its offset.
    lowered: Arc<Mutex<Option<Lowered>>>,
}

type Lowered = (u32, Arc<Function>);

impl Document {
    pub fn new(text: String, version: i32) -> Result<Document, Error> {
        Document::with_lowering(text, version, Lowering::OnDemand)
    }

    pub fn with_lowering(
        text: String,
        version: i32,
        lowering: Lowering,
    ) -> Result<Document, Error> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        Ok(Document::of_module(Module::parse_with(text, lowering), version))
    }

    pub fn of_module(module: Module, version: i32) -> Document {
        let (trees, lowered) = Default::default();
        Document { version, module: Arc::new(module), trees, lowered }
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn shared_module(&self) -> Arc<Module> {
        self.module.clone()
    }

    pub fn lines(&self) -> Lines<'_> {
        self.module.lines()
    }

    /// Replaces `span`, which must lie on character boundaries.
    pub fn edit(&mut self, span: Span, text: &str) -> Result<Change, Error> {
        if (self.module.len() - span.len()) as usize + text.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        self.lowered = Arc::default();
        Ok(Arc::make_mut(&mut self.module).edit(span, text))
    }

    /// The lossless tree of the item that holds `offset`, and the item's span.
    pub fn item_at(&self, offset: u32) -> Option<(Span, ItemTree)> {
        self.trees.item_at(&self.module, offset)
    }

    /// The function definition that is on the line of `offset`, or around it.
    pub fn function_at(&self, offset: u32) -> Result<Definition<'_>, Error> {
        let line = self.lines().line_span(self.lines().line_of(offset));
        let is_function = |found: &Definition<'_>| found.entity.body().is_some();
        let on_line = || {
            let nearby =
                self.module.segments_in(line).iter().flat_map(|&id| self.module.definitions_in(id));
            nearby.filter(is_function).find(|&found| {
                let span = self.module.span_of(found);
                span.start <= line.end && line.start <= span.end
            })
        };
        self.module
            .definition_at(offset)
            .filter(is_function)
            .or_else(on_line)
            .ok_or(Error::NotInFunction)
    }

    /// The function definition called `name`, written with or without `@` and quotes.
    pub fn function_named(&self, name: &str) -> Result<Definition<'_>, Error> {
        let bare = name.strip_prefix('@').unwrap_or(name);
        let readings = [Name::parse(bare), Name::parse(&format!("\"{bare}\""))];
        let mut found =
            readings.into_iter().filter_map(|name| self.module.lookup(&Symbol::Global(name)));
        found.find(|found| found.entity.body().is_some()).ok_or_else(|| {
            let known =
                self.module.functions().filter_map(|found| found.entity.global()?.name.text());
            Error::NoSuchFunction { name: excerpt(bare), hint: did_you_mean(bare, known) }
        })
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
