//! Whether the two versions leave the same in memory, wherever someone outside can look.

use std::collections::BTreeMap;

use irlens_debuginfo::mask;
use rustc_hash::FxHashMap;

use super::runs::Runs;
use crate::address::Object;
use crate::datum::Datum;
use crate::memory::{Local, Word, WordKey, spread};
use crate::trace::{Run, Stop, StopKind};

/// No more words of a heap object are compared at the end.
const MOST_HEAP_WORDS: u64 = 32;

#[derive(Clone, Copy)]
pub enum Discrepancy {
    /// The address in the first version, and each value unless that version wrote none.
    Differs(u64, Option<Datum>, Option<Datum>),
    /// The second version has an unknown value where the first has a known one.
    Undecided,
}

/// Replays the journals of both runs, stop by stop.
#[derive(Default)]
pub struct SharedMemory {
    words: [FxHashMap<WordKey, Word>; 2],
    replayed: [usize; 2],
    discrepancies: BTreeMap<WordKey, Discrepancy>,
}

impl Runs<'_, '_> {
    /// What differs of the memory that can be seen at a pair of stops. Each pair is given in turn.
    pub(super) fn compare_memory(
        &self,
        shared: &mut SharedMemory,
        old: &Stop<'_>,
        new: &Stop<'_>,
    ) -> Option<Discrepancy> {
        let mut touched: Vec<WordKey> = Vec::new();
        for (side, (run, stop)) in [(self.before, old), (self.after, new)].into_iter().enumerate() {
            let entries = &run.journal
                [std::mem::replace(&mut shared.replayed[side], stop.journal)..stop.journal];
            shared.words[side].extend(entries.iter().copied());
            touched.extend(entries.iter().map(|entry| entry.0));
        }
        for key in touched {
            let initial = self.world.memory.get(&key).copied().unwrap_or_default();
            let [was, is] = shared
                .words
                .each_ref()
                .map(|all| all.get(&key).copied().unwrap_or_default().over(&initial));
            match self.compare_words(8 * key.0, &was, &is) {
                Some(found) => shared.discrepancies.insert(key, found),
                None => shared.discrepancies.remove(&key),
            };
        }
        let visible =
            shared.discrepancies.iter().filter(|(key, _)| self.is_visible(8 * key.0, old, new));
        let heap = (old.kind == StopKind::Return).then(|| self.compare_heap(shared, old, new));
        let mut all = visible
            .map(|found| *found.1)
            .chain(self.compare_exposed(old, new))
            .chain(heap.into_iter().flatten());
        let first = all.next()?;
        std::iter::once(first)
            .chain(all)
            .find(|it| matches!(it, Discrepancy::Differs(..)))
            .or(Some(first))
    }

    fn is_visible(&self, address: u64, old: &Stop<'_>, new: &Stop<'_>) -> bool {
        let (space, base) = (self.pair.space, self.pair.space.base(address));
        let is_hidden = match space.object(base) {
            Object::Global(index) => self
                .pair
                .global(index)
                .is_none_or(|it| self.pair.interprocedural && it.is_internal()),
            _ => [self.before, self.after].iter().any(|run| run.memory.freed.contains(&base)),
        };
        let is_passed = || {
            let mut read =
                old.values.iter().filter(|value| old.sight.operands >> (value.0 % 64) & 1 == 1);
            read.any(|value| {
                value.2.unknown == 0
                    && space.base(value.2.bits) == base
                    && value.2.bits <= address + 7
            })
        };
        !is_hidden
            && match old.kind {
                StopKind::Return => !self.world.private.contains(&base),
                _ => {
                    old.sight.sees_all
                        && new.sight.sees_all
                        && !self.world.exclusive.contains(&base)
                        || is_passed()
                }
            }
    }

    /// A byte that is not `present` holds whatever a world likes.
    fn compare_words(&self, address: u64, old: &Word, new: &Word) -> Option<Discrepancy> {
        let step = self.pair.space.word_bits();
        // The number that so many bits of memory stand for.
        let ordered = |bits: u64, width: u32| match self.pair.is_big_endian {
            true => bits.swap_bytes() >> (64 - width.next_multiple_of(8)),
            false => bits,
        };
        let [old_known, new_known] = [old, new].map(|word| spread(word.present) & !word.unknown);
        let [old_untouched, new_untouched] = [old, new].map(|word| !spread(word.present));
        for low in (0..64).step_by(step as usize) {
            let part = |bits: u64| bits >> low & mask(step);
            let found = |bits: u64, has_old: bool, has_new: bool| {
                let skipped = bits.trailing_zeros() / 8 * 8;
                let value = |word: &Word| match spread(word.poison) >> low & bits {
                    0 => Datum::known(ordered(
                        (part(word.bits) & bits) >> skipped,
                        64 - bits.leading_zeros() - skipped,
                    )),
                    _ => Datum::POISON,
                };
                let at = address + u64::from((low + skipped) / 8);
                (bits != 0).then(|| {
                    Discrepancy::Differs(
                        at,
                        has_old.then(|| value(old)),
                        has_new.then(|| value(new)),
                    )
                })
            };
            let both = part(old_known & new_known);
            let [was, is, known] =
                [part(old.bits), part(new.bits), both].map(|it| ordered(it, step));
            let disagree = if self.agree(was, is, known) { 0 } else { both };
            let found = found(disagree, true, true)
                .or_else(|| found(part(old_known & spread(new.poison)), true, true))
                .or_else(|| found(part(old_known & new_untouched), true, false))
                .or_else(|| {
                    found(part(old_untouched & (new_known | spread(new.poison))), false, true)
                });
            if found.is_some() {
                return found;
            }
        }
        // What is unknown in the first version is often `undef`, which may not become poison.
        let new_poison = new.poison & !old.poison != 0;
        ((old_known | old_untouched) & new.unknown != 0 || new_poison)
            .then_some(Discrepancy::Undecided)
    }

    /// The stack and heap objects that a callee can read.
    fn compare_exposed<'s>(
        &'s self,
        old: &'s Stop<'_>,
        new: &'s Stop<'_>,
    ) -> impl Iterator<Item = Discrepancy> + 's {
        let step = self.pair.space.word_bits();
        old.exposed.iter().zip(&new.exposed).flat_map(move |((address, old), (_, new))| {
            let places = (*address..).step_by(step as usize / 8);
            old.iter().zip(new).zip(places).filter_map(move |((&was, &is), at)| {
                let (needed, known) =
                    (!was.unknown & mask(step), !was.unknown & !is.unknown & mask(step));
                match needed != 0 && is.is_poison() || !self.agree(was.bits, is.bits, known) {
                    true => Some(Discrepancy::Differs(at, Some(was), Some(is))),
                    false => (needed != known).then_some(Discrepancy::Undecided),
                }
            })
        })
    }

    /// The heap objects that the function returns, or has stored pointers to.
    fn compare_heap(
        &self,
        shared: &SharedMemory,
        old: &Stop<'_>,
        new: &Stop<'_>,
    ) -> Vec<Discrepancy> {
        let space = self.pair.space;
        let returned = old.values.iter().zip(&new.values).map(|(was, is)| (was.2.bits, is.2.bits));
        let stored = shared.words[0].iter().filter(|(key, _)| self.is_visible(8 * key.0, old, new));
        let stored =
            stored.filter_map(|(key, word)| Some((word.bits, shared.words[1].get(key)?.bits)));
        let heap = |run: &Run<'_>, address: u64| match space.object(address) {
            Object::Local(index) => run
                .memory
                .locals
                .get(index)
                .copied()
                .filter(|it| it.alignment.is_none() && !it.is_dead),
            _ => None,
        };
        let word = |run: &Run<'_>, local: Local, address: u64| {
            let zeros =
                Word { present: if local.is_zeroed { u8::MAX } else { 0 }, ..Word::default() };
            run.memory
                .words
                .get(&(address / 8, local.lifetime))
                .copied()
                .unwrap_or_default()
                .over(&zeros)
        };
        let mut pointers: Vec<(u64, u64)> =
            returned.chain(stored).filter(|it| heap(self.before, it.0).is_some()).collect();
        pointers.sort_unstable();
        let compare = |(was, is): (u64, u64)| {
            let (old, new) = (heap(self.before, was)?, heap(self.after, is)?);
            (0..old.size.div_ceil(8).min(MOST_HEAP_WORDS)).find_map(|index| {
                let [was, is] = [was, is].map(|pointer| space.base(pointer) + 8 * index);
                let mut expected = word(self.before, old, was);
                expected.unknown |= !spread(expected.present);
                expected.present = u8::MAX;
                self.compare_words(was, &expected, &word(self.after, new, is))
            })
        };
        pointers.into_iter().filter_map(compare).collect()
    }
}
