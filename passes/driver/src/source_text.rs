//! Reading lines of the user's program. The path comes from an untrusted file, and so may the text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{SourcePlace, diff};

/// Room for an amalgamation such as SQLite's.
const MOST_MEBIBYTES: u64 = 16;
const LONGEST_LINE: usize = 160;

pub(crate) struct SourceText(String);

impl SourceText {
    /// The file of `place`, for IR that lies in `folder`, or why it is not read.
    pub fn read(place: &SourcePlace, folder: &Path) -> Result<SourceText, String> {
        // Only a regular file counts as found, so no pipe or device is opened.
        let Some((path, true)) = place.path(folder) else {
            return Err("no regular file of that name was found".to_owned());
        };
        let unreadable = |error: std::io::Error| format!("it cannot be read: {}", error.kind());
        let length = path.metadata().map_err(unreadable)?.len();
        if length > MOST_MEBIBYTES << 20 {
            return Err(format!("it is larger than {MOST_MEBIBYTES} MiB"));
        }
        // A file that the system makes up as it is read, as under /proc, has no length.
        let mut bytes = Vec::new();
        let file = File::open(&path).map_err(unreadable)?;
        file.take(length).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.contains(&0) {
            return Err("it is not text".to_owned());
        }
        Ok(SourceText(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// The lines with these numbers, from 1 and sorted, each fit to be shown.
    pub fn lines<'a>(&'a self, numbers: &'a [u32]) -> impl Iterator<Item = (u32, String)> {
        let all = (1..).zip(diff::lines(self.0.trim_start_matches('\u{feff}')));
        let wanted = all.filter(|(number, _)| numbers.binary_search(number).is_ok());
        wanted.take(numbers.len()).map(|(number, line)| (number, inert(line.trim_end())))
    }
}

/// One short line, with nothing in it that a terminal acts on or that turns the text round.
pub(crate) fn inert(text: &str) -> String {
    let mut shown = String::new();
    for (index, character) in text.chars().take(LONGEST_LINE + 1).enumerate() {
        match character {
            _ if index == LONGEST_LINE => shown.push('…'),
            '\t' => shown.push_str("    "),
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.push('\u{fffd}'),
            _ if character.is_control() => shown.push('\u{fffd}'),
            _ => shown.push(character),
        }
    }
    shown
}
