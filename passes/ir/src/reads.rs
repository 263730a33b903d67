//! Which symbols a computation looked up, so that an edit redoes only what depends on it.
//!
//! Every lookup in a module notes its symbol here, found or not, so no check can forget to.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::Symbol;

/// A set of symbols that may answer "yes" wrongly, but never "no". It is a sparse bit set over
/// metadata numbers, which cluster, and the hashes of all other symbols.
#[derive(Clone, Debug, Default)]
pub struct SymbolSet {
    /// A word's index and its bits. Sorted by index once the set is complete.
    words: Vec<(u32, u64)>,
}

thread_local! {
    static READS: RefCell<Option<SymbolSet>> = const { RefCell::new(None) };
}

impl SymbolSet {
    /// Runs `work`, which must stay on this thread, and returns what it looked up.
    pub fn read_by<T>(work: impl FnOnce() -> T) -> (T, SymbolSet) {
        let outer = READS.replace(Some(SymbolSet::default()));
        let result = work();
        (result, READS.replace(outer).unwrap_or_default().complete())
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn intersects(&self, other: &SymbolSet) -> bool {
        let (few, many) =
            if self.words.len() < other.words.len() { (self, other) } else { (other, self) };
        few.words.iter().any(|&(index, bits)| {
            let found = many.words.binary_search_by_key(&index, |word| word.0);
            found.is_ok_and(|position| many.words[position].1 & bits != 0)
        })
    }

    #[inline]
    fn insert(&mut self, key: u32) {
        const RECENT: usize = 6;
        let (index, bit) = (key / 64, 1 << (key % 64));
        match self.words.iter_mut().rev().take(RECENT).find(|word| word.0 == index) {
            Some(word) => word.1 |= bit,
            None => self.words.push((index, bit)),
        }
    }

    fn complete(mut self) -> SymbolSet {
        self.words.sort_unstable_by_key(|word| word.0);
        self.words.dedup_by(|word, kept| {
            kept.1 |= if word.0 == kept.0 { word.1 } else { 0 };
            word.0 == kept.0
        });
        self.words.shrink_to_fit();
        self
    }
}

impl FromIterator<Symbol> for SymbolSet {
    fn from_iter<I: IntoIterator<Item = Symbol>>(symbols: I) -> SymbolSet {
        let mut set = SymbolSet::default();
        symbols.into_iter().for_each(|symbol| set.insert(key(&symbol)));
        set.complete()
    }
}

#[inline]
fn key(symbol: &Symbol) -> u32 {
    match symbol {
        Symbol::Metadata(id) => *id,
        _ => FxBuildHasher.hash_one(symbol) as u32 | 1 << 31,
    }
}

#[inline]
pub(crate) fn note(symbol: &Symbol) {
    READS.with_borrow_mut(|reads| {
        if let Some(reads) = reads {
            reads.insert(key(symbol));
        }
    });
}
