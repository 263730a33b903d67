//! From symbols to the entities that define them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Segment, SegmentId, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EntityId {
    pub segment: SegmentId,
    pub entity: u32,
}

const PAGE: u32 = 256;
const VACANT: EntityId = EntityId { segment: SegmentId(u32::MAX), entity: 0 };

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    /// The definition that counts, of each metadata number. They are most of a module, and dense.
    pages: FxHashMap<u32, Arc<[EntityId; PAGE as usize]>>,
    /// All definitions of every other symbol, and of a metadata number that has several.
    lists: FxHashMap<Symbol, SmallVec<[EntityId; 2]>>,
    /// The lists that [`Index::rank`] has yet to put in order.
    unranked: FxHashSet<Symbol>,
}

impl Index {
    #[inline]
    fn paged(&self, id: u32) -> Option<&EntityId> {
        Some(&self.pages.get(&(id / PAGE))?[(id % PAGE) as usize]).filter(|&&slot| slot != VACANT)
    }

    fn paged_mut(&mut self, id: u32) -> &mut EntityId {
        let page = self.pages.entry(id / PAGE).or_insert_with(|| Arc::new([VACANT; PAGE as usize]));
        &mut Arc::make_mut(page)[(id % PAGE) as usize]
    }

    /// The definition that counts.
    #[inline]
    pub fn first(&self, symbol: &Symbol) -> Option<EntityId> {
        match symbol {
            Symbol::Metadata(id) => self.paged(*id).copied(),
            _ => self.lists.get(symbol)?.first().copied(),
        }
    }

    pub fn all(&self, symbol: &Symbol) -> &[EntityId] {
        match (self.lists.get(symbol), symbol) {
            (Some(list), _) => list,
            (None, Symbol::Metadata(id)) => self.paged(*id).map_or(&[], std::slice::from_ref),
            (None, _) => &[],
        }
    }

    /// One more than the highest metadata number that is defined.
    pub fn metadata_limit(&self) -> u64 {
        let limit = |(&page, slots): (&u32, &Arc<[EntityId; PAGE as usize]>)| {
            let last = slots.iter().rposition(|&slot| slot != VACANT)?;
            Some(u64::from(page * PAGE) + last as u64 + 1)
        };
        self.pages.iter().filter_map(limit).max().unwrap_or(0)
    }

    /// All symbols but metadata numbers, in no order.
    pub fn names(&self) -> impl Iterator<Item = &Symbol> {
        self.lists.keys().filter(|symbol| !matches!(symbol, Symbol::Metadata(_)))
    }

    pub fn add(&mut self, id: SegmentId, segment: &Segment) {
        segment.visit_symbols(|symbol, entity| {
            let slot = EntityId { segment: id, entity: entity as u32 };
            let mut rival = None;
            if let Symbol::Metadata(number) = symbol {
                let paged = self.paged_mut(number);
                if *paged == VACANT {
                    *paged = slot;
                    return;
                }
                rival = Some(*paged);
            }
            let list =
                self.lists.entry(symbol.clone()).or_insert_with(|| rival.into_iter().collect());
            list.push(slot);
            if list.len() > 1 {
                self.unranked.insert(symbol);
            }
        });
    }

    pub fn remove(&mut self, id: SegmentId, segment: &Segment) {
        let mut symbols: FxHashSet<Symbol> = FxHashSet::default();
        segment.visit_symbols(|symbol, _| symbols.extend([symbol]));
        for symbol in symbols {
            let mut list = self.lists.remove(&symbol).unwrap_or_default();
            list.retain(|slot| slot.segment != id);
            if let Symbol::Metadata(number) = symbol {
                *self.paged_mut(number) = list.first().copied().unwrap_or(VACANT);
            }
            if !list.is_empty() {
                self.lists.insert(symbol, list);
            }
        }
    }

    /// Orders the definitions of each symbol that has gained one, the least `key` first.
    pub fn rank<K: Ord>(&mut self, key: impl Fn(&EntityId) -> K) {
        for symbol in std::mem::take(&mut self.unranked) {
            let Some(list) = self.lists.get_mut(&symbol) else { continue };
            list.sort_by_key(&key);
            if let (Symbol::Metadata(number), first) = (symbol, list[0]) {
                *self.paged_mut(number) = first;
            }
        }
    }
}
