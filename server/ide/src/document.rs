//! One version of one file.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use irlens_ir::{
    Change, Definition, Function, Module, Name, SegmentId, SharedText, Span, Symbol, did_you_mean,
    excerpt,
};
use irlens_syntax::ItemTree;

use crate::trees::Trees;
use crate::{Error, Lines, MAX_FILE_BYTES};

type Part = (u32, OnceLock<Lines>);

#[derive(Clone, Debug)]
pub struct Document {
    pub version: i32,
    module: Arc<Module>,
    /// Built when first needed, which the command line seldom does.
    lines: Arc<OnceLock<Lines>>,
    /// For each segment in order: its first line, and its own lines once they are needed.
    parts: Arc<OnceLock<Vec<Part>>>,
    /// Shared by all versions, so that a tree is reparsed from its forerunner.
    trees: Arc<Trees>,
    /// The function of this version that was last asked for, by its offset.
    lowered: Arc<Mutex<Option<Lowered>>>,
}

type Lowered = (u32, Arc<Function>);

impl Document {
    pub fn new(text: String, version: i32) -> Result<Document, Error> {
        Ok(Document::of_module(Module::parse(within_limit(text)?), version))
    }

    /// For a document that is going to be edited, and so needs its lines at once.
    pub fn with_lines(text: String, version: i32) -> Result<Document, Error> {
        /// Below this, it is quicker not to wait for another thread.
        const PARALLEL_BYTES: usize = 1 << 20;
        if text.len() < PARALLEL_BYTES {
            return Document::new(text, version);
        }
        let text = SharedText::from(within_limit(text)?);
        let (module, lines) =
            rayon::join(|| Module::parse(text.clone()), || Lines::new([text.as_str()]));
        Ok(Document { lines: Arc::new(lines.into()), ..Document::of_module(module, version) })
    }

    pub fn of_module(module: Module, version: i32) -> Document {
        let (lines, parts, trees, lowered) = Default::default();
        Document { version, module: Arc::new(module), lines, parts, trees, lowered }
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn shared_module(&self) -> Arc<Module> {
        self.module.clone()
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(self.module.pieces(Span::new(0, self.module.len()))))
    }

    /// Lines that take in the one at `offset`. For a few places in a large file, this spares
    /// building all of them.
    pub fn lines_around(&self, offset: u32) -> &Lines {
        let (module, ids) = (self.module(), self.module.segment_ids());
        let index = ids.partition_point(|&id| module.start_of(id) <= offset).checked_sub(1);
        let Some(index) = index.filter(|_| self.lines.get().is_none()) else { return self.lines() };
        let parts = self.parts.get_or_init(|| {
            let mut line = 0;
            let part = |&id: &SegmentId| {
                let (first, text) = (line, module.segment(id).text.as_str());
                line += ropey::str_utils::byte_to_line_idx(text, text.len()) as u32;
                (first, OnceLock::new())
            };
            ids.iter().map(part).collect()
        });
        let (id, (first_line, lines)) = (ids[index], &parts[index]);
        lines.get_or_init(|| {
            Lines::of_part(&module.segment(id).text, module.start_of(id), *first_line)
        })
    }

    /// Replaces `span`, which must lie on character boundaries.
    pub fn edit(&mut self, span: Span, text: &str) -> Result<Change, Error> {
        if (self.module.len() - span.len()) as usize + text.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        if let Some(lines) = Arc::make_mut(&mut self.lines).get_mut() {
            lines.edit(span, text);
        }
        (self.parts, self.lowered) = Default::default();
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

fn within_limit(text: String) -> Result<String, Error> {
    if text.len() > MAX_FILE_BYTES { Err(Error::TooLarge) } else { Ok(text) }
}
