//! The token under the cursor.

use irlens_ir::Span;
use irlens_syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

use crate::Document;

pub(super) struct Cursor {
    pub token: SyntaxToken,
    /// Where the token's item starts in the document.
    pub base: u32,
}

impl Cursor {
    /// Between two tokens, a name wins over punctuation, and that over blanks.
    pub fn at(document: &Document, offset: u32) -> Option<Cursor> {
        let (item, tree) = document.item_at(offset)?;
        let (root, inside) = (tree.syntax(), offset.min(item.end) - item.start);
        let sides = [inside.checked_sub(1), Some(inside)].into_iter().flatten();
        let rank = |token: &SyntaxToken| match token.kind() {
            SyntaxKind::Whitespace => 0,
            kind if kind.is_punctuation() => 1,
            _ => 2,
        };
        let token = sides.filter_map(|byte| token_holding(&root, byte)).max_by_key(rank)?;
        Some(Cursor { token, base: item.start })
    }

    pub fn span(&self) -> Span {
        Span::from(self.token.text_range()).shifted(self.base)
    }
}

/// The token that the byte at `offset` belongs to. This bisects, where `token_at_offset` scans.
pub(super) fn token_holding(root: &SyntaxNode, offset: u32) -> Option<SyntaxToken> {
    let byte = Span::new(offset, offset + 1);
    let is_inside = Span::from(root.text_range()).covers(byte);
    is_inside.then(|| root.covering_element(byte.into()).into_token())?
}
