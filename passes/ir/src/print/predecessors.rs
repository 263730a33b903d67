//! The comment after a label that lists its block's predecessors.

pub const PREDECESSORS: &str = "; preds = ";

/// How many blanks put the comment in LLVM's column after a label so wide.
pub fn predecessors_padding(label_width: usize) -> usize {
    50usize.saturating_sub(label_width).max(1)
}

/// The comment, with the blanks before it.
pub fn predecessors_comment(label_width: usize, list: impl std::fmt::Display) -> String {
    format!("{:1$}{PREDECESSORS}{list}", "", predecessors_padding(label_width))
}

/// Whether two `; preds =` comments list the same blocks. LLVM's order follows its use lists.
pub fn lists_same_blocks(one: &str, other: &str) -> bool {
    fn names(text: &str) -> Option<Vec<&str>> {
        let mut names: Vec<&str> =
            text.split_once(PREDECESSORS)?.1.split(',').map(str::trim).collect();
        names.sort_unstable();
        Some(names)
    }
    names(one) == names(other)
}
