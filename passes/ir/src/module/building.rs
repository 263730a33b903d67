//! Making a module from text, and keeping it in step with an edit.

use std::sync::Arc;

use irlens_syntax::ItemExtent;
use rayon::prelude::*;

use super::{Change, Module, PARALLEL_SEGMENTS, SegmentId};
use crate::index::EntityId;
use crate::lower::TypeAliases;
use crate::{Lowering, Segment, SharedText, Span, SymbolSet, segment};

const SEGMENT_BYTES: u32 = 4096;
const ALIAS_ROUNDS: usize = 8;

impl Module {
    /// Offsets have 32 bits, so callers refuse a text of gigabytes.
    pub fn parse(text: impl Into<SharedText>) -> Module {
        Module::parse_with(text, Lowering::OnDemand)
    }

    pub fn parse_with(text: impl Into<SharedText>, lowering: Lowering) -> Module {
        let text: SharedText = text.into();
        let mut module = Module::default();
        // `%word = type i32` changes what other segments mean, so the rare file that has such
        // aliases is read again with them, once for each that builds on another.
        for _ in 0..ALIAS_ROUNDS {
            let segments = module.build(&text, lowering);
            module.splice(0..0, segments);
            let found =
                module.definitions_among_code().filter_map(|found| found.entity.type_alias());
            let aliases: TypeAliases = found.map(|(name, ty)| (name.clone(), ty)).collect();
            if aliases == *module.aliases {
                return module;
            }
            module = Module { aliases: Arc::new(aliases), ..Module::default() };
        }
        let segments = module.build(&text, lowering);
        module.splice(0..0, segments);
        module
    }

    fn build(&self, text: &SharedText, lowering: Lowering) -> Vec<Arc<Segment>> {
        let lower =
            |items: Vec<ItemExtent>| Arc::new(Segment::new(text, &items, &self.aliases, lowering));
        // Small segments serve edits, and jobs that read little.
        let size = if lowering == Lowering::AtOnce { 8 * SEGMENT_BYTES } else { SEGMENT_BYTES };
        let groups = segment::group(text, size);
        if text.len() < PARALLEL_SEGMENTS * SEGMENT_BYTES as usize {
            return groups.map(lower).collect();
        }
        // Cutting is serial, so the first segments are lowered while the last are being found.
        let mut segments: Vec<(usize, Arc<Segment>)> =
            groups.enumerate().par_bridge().map(|(index, items)| (index, lower(items))).collect();
        segments.sort_unstable_by_key(|segment| segment.0);
        segments.into_iter().map(|segment| segment.1).collect()
    }

    /// Replaces `span` of the text, which must lie on character boundaries.
    pub fn edit(&mut self, span: Span, replacement: &str) -> Change {
        let mut first = self.starts.partition_point(|&start| start <= span.start).saturating_sub(1);
        let end = self.starts.partition_point(|&start| start <= span.end);
        // An edit of an item's first line can make it part of the item before.
        if first > 0
            && !self.slice(Span::new(self.starts[first], span.start)).contains(['\n', '\r'])
        {
            first -= 1;
        }
        let around = |module: &Module, region: Span| {
            let before = module.slice(Span::new(region.start, span.start));
            before + replacement + &module.slice(Span::new(span.end, region.end))
        };
        let start_at = |position: usize| self.starts.get(position).copied().unwrap_or(self.length);
        let text = SharedText::from(around(self, Span::new(start_at(first), start_at(end))));

        // Twice the size, so that a full segment does not shed a sliver at each keystroke.
        let mut groups: Vec<Vec<ItemExtent>> = segment::group(&text, 2 * SEGMENT_BYTES).collect();
        if first + 1 < end && groups.len() > 1 {
            let old = self.segment(self.order[first]);
            let length = groups[0].last().map_or(0, |item| item.span.end as usize);
            if *old.text == text[..length] {
                groups.remove(0);
                first += 1;
            }
        }
        let lower = |items: &Vec<ItemExtent>| {
            Arc::new(Segment::new(&text, items, &self.aliases, Lowering::AtOnce))
        };
        let new: Vec<Arc<Segment>> = match groups.len() {
            0..4 => groups.iter().map(lower).collect(),
            _ => groups.par_iter().map(lower).collect(),
        };
        let old: Vec<&Segment> =
            self.order[first..end].iter().map(|&id| self.segment(id)).collect();
        let touched: Vec<&Segment> = new.iter().map(|segment| &**segment).collect();
        let reaches_far = |segment: &&Segment| {
            segment.has_open_comment
                || segment.entities.iter().any(|entity| entity.type_alias().is_some())
        };
        if self.open_comments > 0 || old.iter().chain(&touched).any(reaches_far) {
            let removed = self.order.clone();
            *self = Module::parse(around(self, Span::new(0, self.length)));
            return Change { removed, added: self.order.clone(), symbols: SymbolSet::default() };
        }
        let (symbols, removed) = (changed_symbols(&old, &touched), self.order[first..end].to_vec());
        let count = new.len();
        self.splice(first..end, new);
        Change { removed, added: self.order[first..first + count].to_vec(), symbols }
    }

    /// Replaces the segments at `positions`.
    fn splice(&mut self, positions: std::ops::Range<usize>, new: Vec<Arc<Segment>>) {
        let lengths = new.iter().map(|segment| segment.text.len() as u32);
        splice_sums(&mut self.starts, &mut self.length, positions.clone(), lengths);
        let line_ends = new.iter().map(|segment| segment.line_ends);
        splice_sums(&mut self.first_lines, &mut self.line_ends, positions.clone(), line_ends);
        // The usual keystroke leaves the index as it is, and so shared with every snapshot.
        let keeps_index = match (&self.order[positions.clone()], &new[..]) {
            (&[old], [new]) => self.segment(old).is_indexed_like(new),
            _ => false,
        };
        for &id in self.order[positions.clone()].iter().rev() {
            let (segment, _) = self.segments[id.0 as usize].take().expect("an ordered id is live");
            self.open_comments -= usize::from(segment.has_open_comment);
            self.free.push(id);
            if !keeps_index {
                Arc::make_mut(&mut self.index).remove(id, &segment);
            }
        }
        let mut ids = Vec::new();
        for segment in new {
            let id = self.free.pop().unwrap_or_else(|| {
                self.segments.push(None);
                SegmentId(self.segments.len() as u32 - 1)
            });
            if !keeps_index {
                Arc::make_mut(&mut self.index).add(id, &segment);
            }
            self.open_comments += usize::from(segment.has_open_comment);
            self.segments[id.0 as usize] = Some((segment, (positions.start + ids.len()) as u32));
            ids.push(id);
        }
        let is_resized = ids.len() != positions.len();
        self.order.splice(positions.clone(), ids);
        if is_resized {
            for (position, id) in self.order.iter().enumerate().skip(positions.start) {
                if let Some(entry) = &mut self.segments[id.0 as usize] {
                    entry.1 = position as u32;
                }
            }
        }
        if !keeps_index {
            let rank = |slot: &EntityId| {
                let (segment, position) = self.segments[slot.segment.0 as usize].as_ref()?;
                Some((segment.entities[slot.entity as usize].broken, *position, slot.entity))
            };
            Arc::make_mut(&mut self.index).rank(rank);
        }
    }
}

/// `sums` has the sum of the sizes before each position. Puts `sizes` in place of `positions`.
fn splice_sums(
    sums: &mut Vec<u32>,
    total: &mut u32,
    positions: std::ops::Range<usize>,
    sizes: impl Iterator<Item = u32>,
) {
    let [mut next, old_end] =
        [positions.start, positions.end].map(|at| sums.get(at).copied().unwrap_or(*total));
    let new: Vec<u32> = sizes
        .map(|size| {
            next += size;
            next - size
        })
        .collect();
    let shift = next.wrapping_sub(old_end);
    if shift != 0 {
        sums[positions.end..].iter_mut().for_each(|sum| *sum = sum.wrapping_add(shift));
    }
    *total = total.wrapping_add(shift);
    sums.splice(positions, new);
}

fn changed_symbols(old: &[&Segment], new: &[&Segment]) -> SymbolSet {
    fn entities<'a>(segments: &[&'a Segment]) -> Vec<(&'a Segment, usize)> {
        let all =
            |&segment: &&'a Segment| (0..segment.entities.len()).map(move |index| (segment, index));
        segments.iter().flat_map(all).collect()
    }
    fn interface<'a>(&(segment, index): &(&'a Segment, usize)) -> (&'a str, bool) {
        let entity = &segment.entities[index];
        (&segment.text.as_str()[entity.interface()], entity.broken)
    }
    let (before, after) = (entities(old), entities(new));
    let same = |pair: &(_, _)| interface(pair.0) == interface(pair.1);
    let head = before.iter().zip(&after).take_while(same).count();
    let (before, after) = (&before[head..], &after[head..]);
    let tail = before.iter().rev().zip(after.iter().rev()).take_while(same).count();
    let changed = before[..before.len() - tail].iter().chain(&after[..after.len() - tail]);
    let addresses = old.iter().chain(new).flat_map(|segment| segment.block_address_symbols());
    let own = changed.flat_map(|&(segment, index)| segment.symbols_of(index));
    own.chain(addresses.map(|found| found.0)).collect()
}
