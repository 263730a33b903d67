//! Documentation, built at once as Markdown and as plain text.
//!
//! Text from a file gets in only as code, behind a fence that nothing in it can close.

use std::fmt::Display;

/// More than this of one piece of file text is cut off.
const LONGEST: usize = 1200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markup {
    pub markdown: String,
    pub plain: String,
}

impl Markup {
    /// Of our own help text.
    pub fn of_summary(summary: &'static str) -> Markup {
        let mut markup = Markup::default();
        markup.paragraph(summary, &[]);
        markup
    }

    pub(super) fn block(&mut self, language: &str, code: &str) {
        let lines = shortened(code).replace("\r\n", "\n").replace('\r', "\n");
        let code = lines.replace(|letter: char| letter.is_control() && letter != '\n', " ");
        let fence = fence(&code, 3);
        self.separate("\n\n");
        self.markdown.push_str(&format!("{fence}{language}\n{code}\n{fence}"));
        self.plain.push_str(&code);
    }

    /// `words` are our own. Each `{}` in them stands for the next of `quoted`.
    pub(super) fn paragraph(&mut self, words: &str, quoted: &[&dyn Display]) {
        self.separate("\n\n");
        self.write(words, quoted);
    }

    /// Like [`Self::paragraph`], for an item of a list.
    pub(super) fn item(&mut self, words: &str, quoted: &[&dyn Display]) {
        self.separate("\n");
        self.write("- ", &[]);
        self.write(words, quoted);
    }

    /// An item that lists the first few of `names`, if there are any.
    pub(super) fn list(&mut self, title: &str, names: &[impl Display]) {
        const MOST: usize = 12;
        let shown: Vec<&dyn Display> =
            names.iter().take(MOST).map(|name| name as &dyn Display).collect();
        let more = names
            .len()
            .checked_sub(MOST + 1)
            .map_or_else(String::new, |more| format!(" and {} more", more + 1));
        if !shown.is_empty() {
            self.item(&format!("{title}: {}{more}", vec!["{}"; shown.len()].join(", ")), &shown);
        }
    }

    fn separate(&mut self, separator: &str) {
        if !self.plain.is_empty() {
            self.markdown.push_str(separator);
            self.plain.push_str(separator);
        }
    }

    fn write(&mut self, words: &str, quoted: &[&dyn Display]) {
        for (index, part) in words.splitn(quoted.len() + 1, "{}").enumerate() {
            if let Some(before) = index.checked_sub(1) {
                let code = shortened(&quoted[before].to_string()).replace(char::is_control, " ");
                let fence = fence(&code, 1);
                let padding = if fence.len() > 1 || code.is_empty() { " " } else { "" };
                self.markdown.extend([&fence, padding, &code, padding, &fence]);
                self.plain.push_str(&code);
            }
            self.markdown.push_str(part);
            self.plain.extend(part.split('`'));
        }
    }
}

fn shortened(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST)];
    if kept.len() < text.len() { format!("{kept}…") } else { text.to_owned() }
}

/// At least `shortest` backticks, and more than `code` has in a row.
fn fence(code: &str, shortest: usize) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}
