//! A whole `.ll` file: its segments, and lookups in them.

mod building;

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use smallvec::SmallVec;

use crate::index::{EntityId, Index};
use crate::lower::TypeAliases;
use crate::{
    Attribute, DataLayout, Entity, EntityKind, Global, Metadata, Name, Node, Segment, SegmentId,
    Span, StructType, Symbol, SymbolSet, Type, reads,
};

/// Fewer are lowered on the calling thread, which is quicker than waking others.
const PARALLEL_SEGMENTS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// By id: the segment and its place in `order`.
    segments: Vec<Option<(Arc<Segment>, u32)>>,
    free: Vec<SegmentId>,
    order: Vec<SegmentId>,
    /// The offset of each segment in `order`.
    starts: Vec<u32>,
    /// The line that each starts on, from 0.
    first_lines: Vec<u32>,
    length: u32,
    line_ends: u32,
    index: Arc<Index>,
    pub(crate) aliases: Arc<TypeAliases>,
    open_comments: usize,
}

/// What an edit did to a module.
#[derive(Debug, Default)]
pub struct Change {
    pub removed: Vec<SegmentId>,
    pub added: Vec<SegmentId>,
    /// The symbols that came, went, or now mean something else.
    pub symbols: SymbolSet,
}

/// An entity, with where it is.
#[derive(Clone, Copy, Debug)]
pub struct Definition<'a> {
    pub segment_id: SegmentId,
    pub segment: &'a Segment,
    pub entity: &'a Entity,
}

impl<'a> Definition<'a> {
    pub fn text(self) -> &'a str {
        &self.segment.text.as_str()[self.entity.span]
    }

    pub fn is(self, entity: &Entity) -> bool {
        std::ptr::eq(self.entity, entity)
    }
}

/// Text and segments. These are not noted as reads, so a check must not use them on any segment
/// but its own.
impl Module {
    pub fn len(&self) -> u32 {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The segments, in text order.
    pub fn segment_ids(&self) -> &[SegmentId] {
        &self.order
    }

    #[inline]
    fn entry(&self, id: SegmentId) -> &(Arc<Segment>, u32) {
        self.segments[id.0 as usize].as_ref().expect("the segment is part of this module")
    }

    #[inline]
    pub fn segment(&self, id: SegmentId) -> &Segment {
        &self.entry(id).0
    }

    /// The segment as a shared value. It is the same allocation for as long as it is unchanged.
    pub fn shared_segment(&self, id: SegmentId) -> &Arc<Segment> {
        &self.entry(id).0
    }

    /// Whether no edit between `earlier` and this module has touched the segment.
    pub fn shares_segment(&self, earlier: &Module, id: SegmentId) -> bool {
        let old = earlier.segments.get(id.0 as usize).and_then(Option::as_ref);
        old.is_some_and(|old| Arc::ptr_eq(&old.0, self.shared_segment(id)))
    }

    /// The offset of a segment in the whole text.
    pub fn start_of(&self, id: SegmentId) -> u32 {
        self.starts[self.entry(id).1 as usize]
    }

    /// The line that a segment starts on, from 0.
    pub fn first_line_of(&self, id: SegmentId) -> u32 {
        self.first_lines[self.entry(id).1 as usize]
    }

    pub(crate) fn line_ends(&self) -> u32 {
        self.line_ends
    }

    /// The segment that holds `line`, or else the last.
    pub(crate) fn segment_on_line(&self, line: u32) -> Option<SegmentId> {
        Some(self.order[self.first_lines.partition_point(|&first| first <= line).checked_sub(1)?])
    }

    /// The segments that overlap `span` of the whole text, or hold it if it is empty.
    pub fn segments_in(&self, span: Span) -> &[SegmentId] {
        let first = self.starts.partition_point(|&start| start <= span.start).saturating_sub(1);
        let end = self.starts.partition_point(|&start| start < span.end.max(span.start + 1));
        &self.order[first..end]
    }

    /// Part of the whole text, as it lies in the segments.
    pub fn pieces(&self, span: Span) -> impl Iterator<Item = &str> {
        self.segments_in(span).iter().map(move |&id| {
            let (text, start) = (self.segment(id).text.as_str(), self.start_of(id));
            &text[span.start.saturating_sub(start) as usize
                ..text.len().min((span.end - start) as usize)]
        })
    }

    /// A copy of part of the whole text.
    pub fn slice(&self, span: Span) -> String {
        self.pieces(span).collect()
    }

    pub fn text(&self) -> String {
        self.slice(Span::new(0, self.length))
    }

    pub fn definitions_in(&self, segment_id: SegmentId) -> impl Iterator<Item = Definition<'_>> {
        let segment = self.segment(segment_id);
        segment.entities.iter().map(move |entity| Definition { segment_id, segment, entity })
    }

    /// Lowers on all cores what a walk over every segment would lower one by one.
    pub fn lower_metadata(&self) {
        let segments = self.order.iter().map(|&id| self.segment(id));
        let waiting: Vec<&Segment> = segments.filter(|it| !it.is_lowered()).collect();
        if waiting.len() > PARALLEL_SEGMENTS {
            waiting.into_par_iter().for_each(|segment| _ = &**segment);
        }
    }

    /// All entities, in text order.
    pub fn definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        self.lower_metadata();
        self.order.iter().flat_map(|&id| self.definitions_in(id))
    }

    /// All entities in text order, but that numbered metadata may be left out.
    pub fn definitions_among_code(&self) -> impl Iterator<Item = Definition<'_>> {
        let ids = self.order.iter().filter(|&&id| !self.segment(id).has_only_nodes());
        ids.flat_map(|&id| self.definitions_in(id))
    }

    /// The functions that have a body, in text order.
    pub fn functions(&self) -> impl Iterator<Item = Definition<'_>> {
        self.definitions_among_code().filter(|found| found.entity.body().is_some())
    }

    /// The entity whose text touches `offset` of the whole text.
    pub fn definition_at(&self, offset: u32) -> Option<Definition<'_>> {
        let segment = *self.segments_in(Span::new(offset, offset)).first()?;
        let entity = self.segment(segment).entity_at(offset - self.start_of(segment))? as u32;
        Some(self.resolve(EntityId { segment, entity }))
    }

    /// The span of an entity in the whole text.
    pub fn span_of(&self, definition: Definition<'_>) -> Span {
        definition.entity.span.shifted(self.start_of(definition.segment_id))
    }

    /// The span of an entity's name in the whole text.
    pub fn name_span_of(&self, definition: Definition<'_>) -> Span {
        definition.entity.name_span.shifted(self.start_of(definition.segment_id))
    }

    /// Every defined symbol but metadata numbers, in no order.
    pub fn names(&self) -> impl Iterator<Item = &Symbol> {
        self.index.names()
    }

    /// The metadata number from which all are free.
    pub fn metadata_limit(&self) -> u64 {
        self.index.metadata_limit()
    }

    /// The function called `name`, if it has a body.
    pub fn function_definition(&self, name: &Name) -> Option<Definition<'_>> {
        self.lookup(&Symbol::Global(name.clone())).filter(|found| found.entity.body().is_some())
    }
}

/// Lookups. Each is noted for [`SymbolSet::read_by`].
impl Module {
    #[inline]
    fn resolve(&self, slot: EntityId) -> Definition<'_> {
        let segment = self.segment(slot.segment);
        Definition {
            segment_id: slot.segment,
            segment,
            entity: &segment.entities[slot.entity as usize],
        }
    }

    /// The definition that counts: the first, though one with a syntax error comes last.
    #[inline]
    pub fn lookup(&self, symbol: &Symbol) -> Option<Definition<'_>> {
        reads::note(symbol);
        self.index.first(symbol).map(|slot| self.resolve(slot))
    }

    /// Every definition of `symbol`, the one that counts first.
    pub fn lookup_all(&self, symbol: &Symbol) -> SmallVec<[Definition<'_>; 1]> {
        reads::note(symbol);
        self.index.all(symbol).iter().map(|&slot| self.resolve(slot)).collect()
    }

    #[inline]
    pub fn defines(&self, symbol: &Symbol) -> bool {
        reads::note(symbol);
        // `@""` takes the next free number, which only a count over the whole file would give.
        self.index.first(symbol).is_some()
            || (matches!(symbol, Symbol::Global(Name::Number(_)))
                && self.defines(&Symbol::Global("".into())))
    }

    pub fn global(&self, name: &Name) -> Option<&Global> {
        self.lookup(&Symbol::Global(name.clone()))?.entity.global().map(|global| &**global)
    }

    #[inline]
    pub fn metadata(&self, id: u32) -> Option<&Node> {
        let found = self.lookup(&Symbol::Metadata(id))?;
        if let EntityKind::Metadata(_, node) = &found.entity.kind { Some(node) } else { None }
    }

    /// The node that `metadata` is or names.
    #[inline]
    pub fn node<'a>(&'a self, metadata: &'a Metadata) -> Option<&'a Node> {
        match metadata {
            Metadata::Id(id) => self.metadata(*id),
            Metadata::Node(node) => Some(node),
            _ => None,
        }
    }

    /// The operands of all definitions of `!name`.
    pub fn named_metadata(&self, name: &str) -> impl Iterator<Item = &Metadata> + use<'_> {
        let all = self.lookup_all(&Symbol::NamedMetadata(name.into())).into_iter();
        let tuples = all.filter_map(|found| match &found.entity.kind {
            EntityKind::NamedMetadata(named) => Some(&named.1),
            _ => None,
        });
        tuples.flat_map(Node::elements)
    }

    /// The members of `#id`. LLVM takes the last definition, or with none an empty group.
    pub fn attribute_group(&self, id: u32) -> impl Iterator<Item = &Attribute> {
        let all = self.lookup_all(&Symbol::AttributeGroup(id));
        let last = all.iter().rfind(|found| !found.entity.broken).or(all.last()).copied();
        last.into_iter().flat_map(|found| match &found.entity.kind {
            EntityKind::AttributeGroup(_, attributes) => &attributes.0[..],
            _ => &[],
        })
    }

    /// The fields of a literal struct, or of a named one that is not opaque.
    pub fn struct_body(&self, ty: Type) -> Option<&'static StructType> {
        match ty {
            Type::Struct(body) => Some(body.as_ref()),
            Type::Named(name) => match &self.lookup(&Symbol::Type((*name).clone()))?.entity.kind {
                EntityKind::Type(definition) => match definition.1? {
                    Type::Struct(body) => Some(body.as_ref()),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    /// The type of member `index` of a struct, or of any element of an array or a vector.
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        match ty {
            Type::Array(array) => Some(array.element),
            Type::Vector(vector) => Some(vector.element),
            _ => self.struct_body(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }

    pub fn data_layout(&self) -> &DataLayout {
        static DEFAULT: LazyLock<DataLayout> = LazyLock::new(|| DataLayout::parse(""));
        match self.lookup_all(&Symbol::DataLayout).last().map(|found| &found.entity.kind) {
            Some(EntityKind::DataLayout(layout)) => layout,
            _ => &DEFAULT,
        }
    }

    pub fn triple(&self) -> &str {
        match self.lookup_all(&Symbol::Triple).last().map(|found| &found.entity.kind) {
            Some(EntityKind::Triple(triple)) => triple,
            _ => "",
        }
    }
}
