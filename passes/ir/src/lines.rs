//! Between byte offsets and lines and columns.

use ropey::RopeSlice;

use crate::{Module, SegmentId, Span};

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

/// The lines of a module. Every query takes logarithmic time and clamps what is out of range.
#[derive(Clone, Copy, Debug)]
pub struct Lines<'a>(&'a Module);

impl Module {
    pub fn lines(&self) -> Lines<'_> {
        Lines(self)
    }
}

/// The whole lines that one segment holds, and where they start in the module.
struct Part<'a> {
    text: RopeSlice<'a>,
    start: u32,
    first_line: u32,
}

impl<'a> Lines<'a> {
    fn part(self, id: Option<SegmentId>) -> Part<'a> {
        let Some(id) = id else { return Part { text: "".into(), start: 0, first_line: 0 } };
        let (start, first_line) = (self.0.start_of(id), self.0.first_line_of(id));
        Part { text: self.0.segment(id).rope(), start, first_line }
    }

    /// The part that holds `offset`, and the offset in it.
    fn part_at(self, offset: u32) -> (Part<'a>, usize) {
        let offset = offset.min(self.0.len());
        let part = self.part(self.0.segments_in(Span::new(offset, offset)).first().copied());
        let inside = (offset - part.start) as usize;
        (part, inside)
    }

    pub fn count(self) -> u32 {
        self.0.line_ends() + 1
    }

    pub fn line_of(self, offset: u32) -> u32 {
        let (part, offset) = self.part_at(offset);
        part.first_line + part.text.byte_to_line(offset) as u32
    }

    /// Where a line starts, and its text without the line end.
    fn line(self, line: u32) -> (u32, RopeSlice<'a>) {
        let Part { text, start, first_line } = self.part(self.0.segment_on_line(line));
        let start_of = |line: usize| text.line_to_byte(line.min(text.len_lines()));
        let line = (line - first_line) as usize;
        let (first, mut end) = (start_of(line), start_of(line.saturating_add(1)));
        while end > first && matches!(text.byte(end - 1), b'\n' | b'\r') {
            end -= 1;
        }
        (start + first as u32, text.byte_slice(first..end))
    }

    /// A line without its line end.
    pub fn line_span(self, line: u32) -> Span {
        let (start, text) = self.line(line);
        Span::new(start, start + text.len_bytes() as u32)
    }

    /// The lines that `span` touches, without the last line end. Ending at the start of a line does
    /// not touch it.
    pub fn whole_lines(self, span: Span) -> Span {
        let last = self.line_of(span.end.saturating_sub(1).max(span.start));
        Span::new(self.line_span(self.line_of(span.start)).start, self.line_span(last).end)
    }

    pub fn offset(self, position: Position, encoding: Encoding) -> u32 {
        let (start, line) = self.line(position.line);
        let column = (position.column as usize).min(width(line, encoding));
        let characters = match encoding {
            Encoding::Utf8 => line.byte_to_char(column),
            Encoding::Utf16 => line.utf16_cu_to_char(column),
            Encoding::Utf32 => column,
        };
        start + line.char_to_byte(characters) as u32
    }

    pub fn position(self, offset: u32, encoding: Encoding) -> Position {
        let (Part { text, first_line, .. }, offset) = self.part_at(offset);
        let line = text.byte_to_line(offset);
        let start = text.line_to_byte(line);
        let column = match encoding {
            _ if text.len_bytes() == text.len_chars() => offset - start,
            _ => width(text.slice(text.byte_to_char(start)..text.byte_to_char(offset)), encoding),
        };
        Position { line: first_line + line as u32, column: column as u32 }
    }

    /// As people count: from 1, in characters.
    pub fn line_and_column(self, offset: u32) -> (u32, u32) {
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
