//! Short help on the words of the language.
//!
//! The help on a reserved word is in the table of keywords. Each line of the tables here is
//! `words :: summary` or `words :: form :: summary`. In a form, `OP` stands for the word that was
//! asked about.

use std::sync::LazyLock;

use irlens_ir::Keyword;
use rustc_hash::FxHashMap;

use super::Markup;

const TABLES: [&str; 2] = [include_str!("intrinsics.txt"), include_str!("debug.txt")];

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
    let keyword = Keyword::from_text(word).info();
    let (&word, &help) = HELP.get_key_value(word).unwrap_or((&keyword.text, &keyword.help));
    let (form, summary) =
        help.split_once(" :: ").map_or((None, help), |(form, summary)| (Some(form), summary));
    (!help.is_empty()).then_some(Help { word, form, summary })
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
