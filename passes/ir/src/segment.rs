//! Segments: the unit in which a module is parsed, replaced and checked.
//!
//! A segment is one function definition, or a few kilobytes of other items. Each item is parsed on
//! its own, so how items are grouped never shows in a result.

use std::sync::OnceLock;

use irlens_syntax::ItemExtent;
use ropey::{Rope, RopeSlice};

use crate::{Diagnostic, Entity, Metadata, Name, SharedText, Span, Symbol};

#[derive(Debug)]
pub struct Segment {
    pub text: SharedText,
    pub entities: Vec<Entity>,
    /// What is wrong outside function bodies, as far as the text of the segment shows.
    pub diagnostics: Vec<Diagnostic>,
    /// The symbols named outside function bodies, but for `!N` inside a metadata definition.
    pub references: Vec<(Symbol, Span)>,
    /// Every `blockaddress`, those in function bodies too.
    pub block_addresses: Vec<BlockAddress>,
    pub(crate) has_open_comment: bool,
    pub(crate) line_ends: u32,
    pub(crate) rope: OnceLock<Rope>,
}

#[derive(Clone, Debug)]
pub struct BlockAddress {
    pub function: Name,
    pub block: Name,
    /// The span of the block's name.
    pub span: Span,
}

impl Segment {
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

    /// Each symbol with the index of the entity that defines it.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = (Symbol, usize)> {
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
