//! The rowan trees of the items in use. Trees of a whole module would take ten times its size, so
//! only the last few are kept.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use irlens_ir::{Module, Segment, SegmentId, Span};
use irlens_syntax::{ItemTree, items};

const KEPT: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Trees(Mutex<VecDeque<Kept>>);

#[derive(Debug)]
struct Kept {
    id: SegmentId,
    segment: Arc<Segment>,
    item: Span,
    tree: ItemTree,
}

impl Trees {
    pub fn item_at(&self, module: &Module, offset: u32) -> Option<(Span, ItemTree)> {
        let id = *module.segments_in(Span::new(offset, offset)).first()?;
        let (segment, start) = (module.shared_segment(id), module.start_of(id));
        let text = segment.text.as_str();
        let inside = (offset - start).min(text.len() as u32 - 1);
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current = |kept: &Kept| Arc::ptr_eq(&kept.segment, segment);
        let current = kept
            .iter()
            .position(|kept| is_current(kept) && kept.item.range().contains(&(inside as usize)));
        let entry = match current.and_then(|index| kept.remove(index)) {
            Some(entry) => entry,
            None => {
                let item = items(text).map(|item| item.span).find(|item| inside < item.end)?;
                // An edit inside a segment keeps its id.
                let earlier =
                    kept.iter().position(|kept| kept.id == id && kept.item.start == item.start);
                let tree = match earlier.and_then(|index| kept.remove(index)) {
                    Some(old) => {
                        old.tree.reparse(&old.segment.text.as_str()[old.item], &text[item])
                    }
                    None => ItemTree::parse(&text[item]),
                };
                Kept { id, segment: segment.clone(), item, tree }
            }
        };
        let result = (entry.item.shifted(start), entry.tree.clone());
        kept.push_front(entry);
        kept.truncate(KEPT);
        Some(result)
    }
}
