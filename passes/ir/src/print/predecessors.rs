//! The comment after a label that lists its block's predecessors.

pub const PREDECESSORS: &str = "; preds = ";

/// The comment with the blanks that put it in LLVM's column, after a label of `label_width` bytes.
pub fn predecessors_comment(label_width: usize, list: impl std::fmt::Display) -> String {
    const COLUMN: usize = 50;
    format!("{:1$}{PREDECESSORS}{list}", "", COLUMN.saturating_sub(label_width).max(1))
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
