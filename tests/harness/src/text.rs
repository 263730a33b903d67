//! The client's copy of a document. It shares no code with the server, which it is there to check.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    pub version: i64,
    pub encoding: Encoding,
}

impl Encoding {
    fn width(self, character: char) -> u64 {
        match self {
            Encoding::Utf8 => character.len_utf8() as u64,
            Encoding::Utf16 => character.len_utf16() as u64,
            Encoding::Utf32 => 1,
        }
    }
}

impl Text {
    fn line_starts(&self) -> impl Iterator<Item = usize> {
        let bytes = self.text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&end| !bytes[end..].starts_with(b"\r\n"));
        std::iter::once(0).chain(ends.map(|end| end + 1))
    }

    /// The LSP position of a byte offset.
    pub fn position(&self, offset: usize) -> Value {
        let starts = self.line_starts().take_while(|&start| start <= offset);
        let (line, start) = starts.enumerate().last().unwrap_or_default();
        let character: u64 =
            self.text[start..offset].chars().map(|each| self.encoding.width(each)).sum();
        json!({"line": line, "character": character})
    }

    /// The position of the first `needle`.
    #[track_caller]
    pub fn find(&self, needle: &str) -> Value {
        self.position(self.text.find(needle).unwrap_or_else(|| panic!("no `{needle}` in the text")))
    }

    pub fn offset(&self, position: &Value) -> usize {
        let number = |key: &str| {
            position[key].as_u64().unwrap_or_else(|| panic!("{position} is not a position"))
        };
        let mut offset = self.line_starts().nth(number("line") as usize).unwrap_or(self.text.len());
        let mut left = number("character");
        for character in self.text[offset..].chars().take_while(|each| !matches!(each, '\n' | '\r'))
        {
            let Some(rest) = left.checked_sub(self.encoding.width(character)) else { break };
            (left, offset) = (rest, offset + character.len_utf8());
        }
        offset
    }

    pub fn span(&self, range: &Value) -> std::ops::Range<usize> {
        self.offset(&range["start"])..self.offset(&range["end"])
    }

    /// The text in an LSP range.
    pub fn slice(&self, range: &Value) -> &str {
        &self.text[self.span(range)]
    }

    /// The text after a list of LSP `TextEdit`s.
    pub fn with_edits(&self, edits: &Value) -> String {
        let edits = edits.as_array().unwrap_or_else(|| panic!("{edits} is not a list of edits"));
        let mut edits: Vec<_> =
            edits.iter().map(|edit| (self.span(&edit["range"]), &edit["newText"])).collect();
        edits.sort_by_key(|edit| edit.0.start);
        let (mut result, mut offset) = (String::new(), 0);
        for (span, text) in edits {
            result
                .extend([&self.text[offset..span.start], text.as_str().expect("an edit has text")]);
            offset = span.end;
        }
        result + &self.text[offset..]
    }
}
