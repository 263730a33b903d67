//! From symbols to the entities that define them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Segment, SegmentId, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub segment: SegmentId,
    pub entity: u32,
}

const PAGE: u32 = 256;
const VACANT: Slot = Slot { segment: SegmentId(u32::MAX), entity: 0 };

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    /// One definition of each metadata number. They are most of a module, and they are dense.
    pages: FxHashMap<u32, Arc<[Slot; PAGE as usize]>>,
    /// Every other definition.
    others: FxHashMap<Symbol, SmallVec<[Slot; 2]>>,
    pub duplicate_metadata: usize,
}

impl Index {
    #[inline]
    pub fn metadata(&self, id: u32) -> Option<Slot> {
        Some(self.pages.get(&(id / PAGE))?[(id % PAGE) as usize]).filter(|&slot| slot != VACANT)
    }

    #[inline]
    pub fn slots(&self, symbol: &Symbol) -> impl Iterator<Item = Slot> + use<'_> {
        let paged = if let Symbol::Metadata(id) = symbol { self.metadata(*id) } else { None };
        let has_others = paged.is_none() || self.duplicate_metadata > 0;
        let others = has_others.then(|| self.others.get(symbol)).flatten();
        paged.into_iter().chain(others.into_iter().flatten().copied())
    }

    /// All symbols but metadata numbers, in no order.
    pub fn names(&self) -> impl Iterator<Item = &Symbol> {
        self.others.keys().filter(|symbol| !matches!(symbol, Symbol::Metadata(_)))
    }

    fn paged(&mut self, id: u32) -> &mut Slot {
        let page = self.pages.entry(id / PAGE).or_insert_with(|| Arc::new([VACANT; PAGE as usize]));
        &mut Arc::make_mut(page)[(id % PAGE) as usize]
    }

    pub fn add(&mut self, id: SegmentId, segment: &Segment) {
        for (symbol, entity) in segment.symbols() {
            let slot = Slot { segment: id, entity: entity as u32 };
            if let Symbol::Metadata(number) = symbol {
                let paged = self.paged(number);
                if *paged == VACANT {
                    *paged = slot;
                    continue;
                }
                self.duplicate_metadata += 1;
            }
            self.others.entry(symbol).or_default().push(slot);
        }
    }

    pub fn remove(&mut self, id: SegmentId, segment: &Segment) {
        for (symbol, _) in segment.symbols() {
            let mut others = self.others.remove(&symbol).unwrap_or_default();
            let count = others.len();
            others.retain(|slot| slot.segment != id);
            if let Symbol::Metadata(number) = symbol {
                let paged = self.paged(number);
                if paged.segment == id {
                    *paged = others.pop().unwrap_or(VACANT);
                }
                self.duplicate_metadata -= count - others.len();
            }
            if !others.is_empty() {
                self.others.insert(symbol, others);
            }
        }
    }
}
