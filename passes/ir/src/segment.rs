//! Segments: the unit in which a module is parsed, replaced and checked.
//!
//! A segment is one function definition, or a few kilobytes of other items. Each item is parsed on
//! its own, so how items are grouped never shows in a result.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use irlens_syntax::{ItemExtent, lone_node};
use ropey::{Rope, RopeSlice};

use crate::lower::{self, TypeAliases};
use crate::{Contents, Metadata, SharedText, Span, Symbol};

/// Names a segment for as long as edits leave it alone. A freed id is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SegmentId(pub u32);

/// When numbered metadata is lowered. It makes a difference only to time and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lowering {
    AtOnce,
    OnDemand,
}

/// It dereferences to its [`Contents`].
#[derive(Debug)]
pub struct Segment {
    pub text: SharedText,
    pub(crate) has_open_comment: bool,
    pub(crate) line_ends: u32,
    rope: OnceLock<Rope>,
    contents: OnceLock<Contents>,
    deferred: Option<Deferred>,
}

/// What stands for the contents of a segment that holds only numbered metadata, until they are
/// needed. Such segments are half of a module with debug info, and most requests read few of them.
#[derive(Debug)]
struct Deferred {
    /// The number that each item defines, and where it ends.
    nodes: Box<[(u32, u32)]>,
    aliases: Arc<TypeAliases>,
}

impl Deref for Segment {
    type Target = Contents;

    #[inline]
    fn deref(&self) -> &Contents {
        self.contents.get_or_init(|| {
            let Deferred { nodes, aliases } =
                self.deferred.as_ref().expect("contents are made at once or deferred");
            let starts = std::iter::once(0).chain(nodes.iter().map(|node| node.1));
            let items = nodes.iter().zip(starts).map(|(node, start)| Span::new(start, node.1));
            lower::contents(&self.text, items, aliases)
        })
    }
}

impl Segment {
    /// Of a run of consecutive `items` of `whole`.
    pub(crate) fn new(
        whole: &SharedText,
        items: &[ItemExtent],
        aliases: &Arc<TypeAliases>,
        lowering: Lowering,
    ) -> Segment {
        let (start, end) = (items[0].span.start, items[items.len() - 1].span.end);
        let text = whole.part(Span::new(start, end));
        let spans = items.iter().map(|it| Span::new(it.span.start - start, it.span.end - start));
        let node = |span: Span| Some((lone_node(&text.as_str()[span])?, span.end));
        let nodes = (lowering == Lowering::OnDemand).then(|| spans.clone().map(node).collect());
        let deferred = nodes.flatten().map(|nodes| Deferred { nodes, aliases: aliases.clone() });
        let contents = match deferred {
            Some(_) => OnceLock::new(),
            None => lower::contents(&text, spans, aliases).into(),
        };
        Segment {
            has_open_comment: items.iter().any(|item| item.has_open_comment),
            line_ends: ropey::str_utils::byte_to_line_idx(&text, text.len()) as u32,
            rope: OnceLock::new(),
            text,
            contents,
            deferred,
        }
    }

    /// If true, it defines numbered metadata and nothing else. Asking lowers nothing.
    pub fn has_only_nodes(&self) -> bool {
        self.deferred.is_some()
    }

    pub(crate) fn is_lowered(&self) -> bool {
        self.contents.get().is_some()
    }

    /// The text, for counting lines and characters. A rope is a copy, so only a long text gets one.
    pub(crate) fn rope(&self) -> RopeSlice<'_> {
        const SHORT: usize = 8 << 10;
        match self.text.len() {
            ..=SHORT => self.text.as_str().into(),
            _ => self.rope.get_or_init(|| Rope::from_str(&self.text)).slice(..),
        }
    }

    /// The index of the entity whose text touches `offset`.
    pub fn entity_at(&self, offset: u32) -> Option<usize> {
        let index =
            self.entities.partition_point(|entity| entity.span.start <= offset).checked_sub(1)?;
        self.entities[index].span.touches(offset).then_some(index)
    }

    /// All symbols that the entity at `index` defines.
    pub(crate) fn symbols_of(&self, index: usize) -> impl Iterator<Item = Symbol> {
        let entity = &self.entities[index];
        let function = entity.global().filter(|global| global.body.is_some());
        let describes = function.and_then(|function| match function.debug_attachment() {
            Metadata::Id(id) => Some(Symbol::Describes(*id)),
            _ => None,
        });
        entity.symbol().into_iter().chain(describes)
    }

    /// Calls `visit` with each symbol, and the index of the entity that defines it.
    pub(crate) fn visit_symbols(&self, mut visit: impl FnMut(Symbol, usize)) {
        match &self.deferred {
            Some(Deferred { nodes, .. }) => {
                nodes.iter().enumerate().for_each(|(at, node)| visit(Symbol::Metadata(node.0), at))
            }
            None => self.symbols().for_each(|(symbol, at)| visit(symbol, at)),
        }
    }

    fn symbols(&self) -> impl Iterator<Item = (Symbol, usize)> {
        let own = (0..self.entities.len())
            .flat_map(|index| self.symbols_of(index).map(move |symbol| (symbol, index)));
        own.chain(self.block_address_symbols())
    }

    /// Whether the index needs no change when `other` takes this segment's place.
    pub(crate) fn is_indexed_like(&self, other: &Segment) -> bool {
        let mut pairs = self.entities.iter().zip(&other.entities);
        pairs.all(|(old, new)| old.broken == new.broken) && self.symbols().eq(other.symbols())
    }

    pub(crate) fn block_address_symbols(&self) -> impl Iterator<Item = (Symbol, usize)> {
        let runs = self.block_addresses.chunk_by(|left, right| left.function == right.function);
        runs.filter_map(|run| {
            Some((
                Symbol::BlockAddress(run[0].function.clone()),
                self.entity_at(run[0].span.start)?,
            ))
        })
    }
}

/// Groups the items of `text` into the item lists of segments, closing one at `size` bytes.
pub(crate) fn group(text: &str, size: u32) -> impl Iterator<Item = Vec<ItemExtent>> {
    let mut items = irlens_syntax::items(text).peekable();
    std::iter::from_fn(move || {
        let first = items.next()?;
        let fits = |item: &ItemExtent| {
            !first.is_definition && !item.is_definition && item.span.end - first.span.start <= size
        };
        Some(std::iter::once(first).chain(std::iter::from_fn(|| items.next_if(fits))).collect())
    })
}
