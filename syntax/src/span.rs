//! Byte ranges.

use std::ops::{Index, Range};

/// A half-open range of bytes. The empty span at 0 stands for "not from the source".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const NONE: Span = Span { start: 0, end: 0 };

    #[inline]
    pub fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    pub fn len(self) -> u32 {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether a cursor at `offset` is in the span or at either edge of it.
    pub fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The smallest spans of `old` and of `new` outside which the two texts agree.
    pub fn difference(old: &str, new: &str) -> (Span, Span) {
        let same = |pair: &(&u8, &u8)| pair.0 == pair.1;
        // Comparing slices is far quicker than comparing bytes, so equal blocks are skipped first.
        const BLOCK: usize = 1024;
        let same_block = |pair: &(&[u8], &[u8])| pair.0 == pair.1;
        let (left, right) = (old.as_bytes(), new.as_bytes());
        let skip = BLOCK
            * left
                .chunks_exact(BLOCK)
                .zip(right.chunks_exact(BLOCK))
                .take_while(same_block)
                .count();
        let start = old.floor_char_boundary(
            skip + left[skip..].iter().zip(&right[skip..]).take_while(same).count(),
        );
        let (left, right) = (&left[start..], &right[start..]);
        let skip = BLOCK
            * left
                .rchunks_exact(BLOCK)
                .zip(right.rchunks_exact(BLOCK))
                .take_while(same_block)
                .count();
        let tails = left.iter().rev().skip(skip).zip(right.iter().rev().skip(skip));
        let old_end = old.ceil_char_boundary(old.len() - skip - tails.take_while(same).count());
        (Span::from(start..old_end), Span::from(start..new.len() - (old.len() - old_end)))
    }

    pub fn shifted(self, by: u32) -> Span {
        Span::new(self.start + by, self.end + by)
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span::new(range.start as u32, range.end as u32)
    }
}

impl From<rowan::TextRange> for Span {
    fn from(range: rowan::TextRange) -> Span {
        Span::new(range.start().into(), range.end().into())
    }
}

impl From<Span> for rowan::TextRange {
    fn from(span: Span) -> rowan::TextRange {
        rowan::TextRange::new(span.start.into(), span.end.into())
    }
}

impl Index<Span> for str {
    type Output = str;

    #[inline]
    fn index(&self, span: Span) -> &str {
        &self[span.range()]
    }
}
