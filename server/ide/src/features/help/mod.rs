//! Short help on the words of the language.
//!
//! Each line of a table is `words :: summary` or `words :: form :: summary`. In a form, `OP` stands
//! for the word that was asked about.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Markup;

const TABLES: [&str; 4] = [
    include_str!("instructions.txt"),
    include_str!("attributes.txt"),
    include_str!("intrinsics.txt"),
    include_str!("debug.txt"),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Help {
    word: &'static str,
    form: Option<&'static str>,
    /// Markdown.
    pub summary: &'static str,
}

static HELP: LazyLock<FxHashMap<&'static str, Help>> = LazyLock::new(|| {
    let rows =
        TABLES.iter().flat_map(|table| table.lines()).filter_map(|line| line.split_once(" :: "));
    let entries = rows.flat_map(|(words, rest)| {
        let (form, summary) =
            rest.split_once(" :: ").map_or((None, rest), |(form, summary)| (Some(form), summary));
        words.split(' ').map(move |word| (word, Help { word, form, summary }))
    });
    entries.collect()
});

pub(super) fn lookup(word: &str) -> Option<Help> {
    HELP.get(word).copied()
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
