//! Collecting the items that match what is typed, up to a limit.

use irlens_ir::Span;
use rustc_hash::FxHashSet;

use super::{Completion, CompletionKind, Completions};
use crate::features::symbols::likeness;

/// A longer list takes longer to send than to ask for again.
const MOST: usize = 200;

pub(super) struct Offers<'a> {
    pub typed: &'a str,
    /// Those that start with what is typed, and then the others.
    tiers: [Vec<Completion>; 2],
    labels: FxHashSet<String>,
    is_incomplete: bool,
}

impl<'a> Offers<'a> {
    pub fn new(typed: &'a str) -> Offers<'a> {
        Offers {
            typed,
            tiers: Default::default(),
            labels: FxHashSet::default(),
            is_incomplete: false,
        }
    }

    /// Whether nothing more would get in.
    pub fn is_full(&self) -> bool {
        self.is_incomplete && self.tiers[0].len() >= MOST
    }

    /// Notes that more typing brings items that are not offered yet.
    pub fn expect_more(&mut self) {
        self.is_incomplete = true;
    }

    /// Adds `label` if it matches, and returns the item for the rest to be filled in.
    pub fn add(&mut self, kind: CompletionKind, label: &str) -> Option<&mut Completion> {
        self.add_as(kind, label, label)
    }

    /// Like [`Self::add`], for an item that also goes by the name `alias`.
    pub fn add_as(
        &mut self,
        kind: CompletionKind,
        label: &str,
        alias: &str,
    ) -> Option<&mut Completion> {
        if self.typed.starts_with(['%', '@', '!', '#', '$'])
            && label.bytes().next() != self.typed.bytes().next()
        {
            return None;
        }
        let own = likeness(self.typed, label);
        let tier = &mut self.tiers[usize::from(
            own.or_else(|| (alias != label).then(|| likeness(self.typed, alias))?)? > 1,
        )];
        if tier.len() >= MOST {
            self.is_incomplete = true;
            return None;
        }
        self.labels.insert(label.to_owned()).then_some(())?;
        let filter = (alias != label).then(|| format!("{label} {alias}"));
        let (label, pieces) = (label.to_owned(), vec![label.to_owned()]);
        tier.push(Completion {
            label,
            kind,
            detail: String::new(),
            summary: None,
            pieces,
            filter,
            declaration: None,
        });
        tier.last_mut()
    }

    /// Adds a word of the language, with its help.
    pub fn word(&mut self, kind: CompletionKind, word: &str) -> Option<&mut Completion> {
        let item = self.add(kind, word)?;
        if let Some(help) = crate::features::help::lookup(word) {
            (item.summary, item.detail) = (Some(help.summary), help.form().unwrap_or_default());
        }
        Some(item)
    }

    pub fn words(
        &mut self,
        kind: CompletionKind,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) {
        for word in words {
            self.word(kind, word.as_ref());
        }
    }

    pub fn finish(self, span: Span) -> Completions {
        let mut items: Vec<Completion> = self.tiers.into_iter().flatten().collect();
        let is_incomplete = self.is_incomplete || items.len() > MOST;
        items.truncate(MOST);
        Completions { span, items, is_incomplete }
    }
}
