//! Short help on the words of the language.
//!
//! The help on a reserved word, a metadata node or an intrinsic is in the table that lists it. The
//! files here hold the rest, as `words :: summary` or `words :: form :: summary`. In a form, `OP`
//! stands for the word that was asked about.

use std::sync::LazyLock;

use irlens_ir::{Intrinsic, Keyword, NodeKind, NodeSchema};
use rustc_hash::FxHashMap;

use super::Markup;

const TABLES: [&str; 2] = [include_str!("families.txt"), include_str!("debug.txt")];

#[derive(Clone, Copy, Debug)]
pub(super) struct Help {
    word: &'static str,
    form: Option<&'static str>,
    /// Markdown.
    pub summary: &'static str,
}

static HELP: LazyLock<FxHashMap<&'static str, &'static str>> = LazyLock::new(|| {
    let rows =
        TABLES.iter().flat_map(|table| table.lines()).filter_map(|line| line.split_once(" :: "));
    rows.flat_map(|(words, help)| words.split(' ').map(move |word| (word, help))).collect()
});

pub(super) fn lookup(word: &str) -> Option<Help> {
    let (word, help) = match HELP.get_key_value(word) {
        Some((&word, &help)) => (word, help),
        None => ("", from_vocabulary(word)?),
    };
    let (form, summary) =
        help.split_once(" :: ").map_or((None, help), |(form, summary)| (Some(form), summary));
    (!help.is_empty()).then_some(Help { word, form, summary })
}

fn from_vocabulary(word: &str) -> Option<&'static str> {
    if let Some(node) = word.strip_prefix('!') {
        return Some(NodeSchema::of(NodeKind::from_text(node)?).help);
    }
    let form =
        Intrinsic::forms(word).iter().find(|form| form.name == word && !form.help.is_empty());
    Some(form.map_or_else(|| Keyword::from_text(word).info().help, |form| form.help))
}

/// For a name such as `llvm.smax.i32`, the help on the longest part of it that has any.
pub(super) fn intrinsic(name: &str) -> Option<Help> {
    let stems = std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0));
    stems.take_while(|stem| stem.starts_with("llvm.")).find_map(lookup)
}

impl Help {
    pub fn form(self) -> Option<String> {
        self.form.map(|form| form.replace("OP", self.word))
    }

    pub fn write(self, markup: &mut Markup) {
        self.form().iter().for_each(|form| markup.block("llvm", form));
        markup.paragraph(self.summary, &[]);
    }
}
