//! Between byte offsets and lines and columns.

use irlens_ir::Span;
use ropey::{Rope, RopeBuilder, RopeSlice};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

/// Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// The text as a rope. Every query takes logarithmic time and clamps what is out of range.
#[derive(Clone, Debug)]
pub struct Lines {
    rope: Rope,
    /// Where the rope starts in the whole text, if it holds only some of its lines.
    start: u32,
    first_line: u32,
}

impl Lines {
    pub fn new<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Lines {
        let mut builder = RopeBuilder::new();
        pieces.into_iter().for_each(|piece| builder.append(piece));
        Lines { rope: builder.finish(), start: 0, first_line: 0 }
    }

    /// For whole lines out of a longer text. Offsets and line numbers stay those of that text.
    pub(crate) fn of_part(text: &str, start: u32, first_line: u32) -> Lines {
        Lines { start, first_line, ..Lines::new([text]) }
    }

    fn inside(&self, offset: u32) -> usize {
        (offset.saturating_sub(self.start) as usize).min(self.rope.len_bytes())
    }

    pub(crate) fn edit(&mut self, span: Span, text: &str) {
        let start = self.rope.byte_to_char(span.start as usize);
        self.rope.remove(start..self.rope.byte_to_char(span.end as usize));
        self.rope.insert(start, text);
    }

    pub fn count(&self) -> u32 {
        self.first_line + self.rope.len_lines() as u32
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.first_line + self.rope.byte_to_line(self.inside(offset)) as u32
    }

    /// A line without its line end.
    pub fn line_span(&self, line: u32) -> Span {
        let start = |line: u32| {
            self.rope.line_to_byte(line.min(self.count()).saturating_sub(self.first_line) as usize)
        };
        let (start, mut end) = (start(line), start(line.saturating_add(1)));
        while end > start && matches!(self.rope.byte(end - 1), b'\n' | b'\r') {
            end -= 1;
        }
        Span::from(start..end).shifted(self.start)
    }

    pub fn offset(&self, position: Position, encoding: Encoding) -> u32 {
        let span = self.line_span(position.line);
        let line = self.rope.byte_slice(self.inside(span.start)..self.inside(span.end));
        let column = (position.column as usize).min(width(line, encoding));
        let characters = match encoding {
            Encoding::Utf8 => line.byte_to_char(column),
            Encoding::Utf16 => line.utf16_cu_to_char(column),
            Encoding::Utf32 => column,
        };
        span.start + line.char_to_byte(characters) as u32
    }

    pub fn position(&self, offset: u32, encoding: Encoding) -> Position {
        let offset = self.inside(offset);
        let line = self.rope.byte_to_line(offset);
        let start = self.rope.line_to_byte(line);
        let column = match encoding {
            _ if self.rope.len_bytes() == self.rope.len_chars() => offset - start,
            _ => width(
                self.rope.slice(self.rope.byte_to_char(start)..self.rope.byte_to_char(offset)),
                encoding,
            ),
        };
        Position { line: self.first_line + line as u32, column: column as u32 }
    }

    /// As people count: from 1, in characters.
    pub fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let position = self.position(offset, Encoding::Utf32);
        (position.line + 1, position.column + 1)
    }
}

fn width(text: RopeSlice<'_>, encoding: Encoding) -> usize {
    match encoding {
        Encoding::Utf8 => text.len_bytes(),
        Encoding::Utf16 => text.len_utf16_cu(),
        Encoding::Utf32 => text.len_chars(),
    }
}
