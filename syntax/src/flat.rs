//! The parser's output: a tree laid out in one array, in preorder.
//!
//! Trivia and punctuation are left out. They are the gaps between the stored tokens, so the
//! lossless tree gets them back by lexing those gaps.

use crate::{Keyword, Span, SyntaxKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// The span is a word that a later LLVM may have, with its arguments. Its statement is whole.
    pub is_unknown_word: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FlatElement {
    pub kind: SyntaxKind,
    pub has_error: bool,
    pub keyword: Keyword,
    pub span: Span,
    /// How many entries after this one lie inside it.
    pub descendants: u32,
}

/// A reusable buffer that holds the last parse.
#[derive(Default)]
pub struct FlatTree {
    pub(crate) entries: Vec<FlatElement>,
    pub(crate) errors: Vec<SyntaxError>,
}

impl FlatTree {
    pub fn root(&self) -> Element<'_> {
        Element { entry: &self.entries[0], inside: &self.entries[1..] }
    }

    /// For each instruction, header or other entity, one error or its unknown words, in source order.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }
}

/// A node or a token of a [`FlatTree`].
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    entry: &'a FlatElement,
    inside: &'a [FlatElement],
}

impl<'a> Element<'a> {
    #[inline]
    pub fn kind(self) -> SyntaxKind {
        self.entry.kind
    }

    /// The reserved word that this token is, or that this node starts with.
    #[inline]
    pub fn keyword(self) -> Keyword {
        self.entry.keyword
    }

    /// Whether this entity, instruction or record has a syntax error, and so may lack any part.
    #[inline]
    pub fn has_error(self) -> bool {
        self.entry.has_error
    }

    #[inline]
    pub fn span(self) -> Span {
        self.entry.span
    }

    #[inline]
    pub fn children(self) -> Children<'a> {
        Children(self.inside)
    }

    #[inline]
    pub fn child(self, kind: SyntaxKind) -> Option<Element<'a>> {
        self.children().find(|child| child.kind() == kind)
    }

    /// Everything inside this element, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Element<'a>> {
        (0..self.inside.len()).filter_map(move |index| Children(&self.inside[index..]).next())
    }
}

#[derive(Clone, Debug)]
pub struct Children<'a>(&'a [FlatElement]);

impl<'a> Iterator for Children<'a> {
    type Item = Element<'a>;

    #[inline]
    fn next(&mut self) -> Option<Element<'a>> {
        let (entry, rest) = self.0.split_first()?;
        let (inside, after) = rest.split_at(entry.descendants as usize);
        self.0 = after;
        Some(Element { entry, inside })
    }
}
