//! Reading what FileCheck has against an output.

use crate::opt::failure::excerpt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mismatch {
    /// The directive's line, from 0. Absent if it is about the step as a whole.
    pub line: Option<usize>,
    pub message: String,
    /// The line of the output that comes closest, after words that say how it relates.
    pub closest: Option<(&'static str, String)>,
}

/// FileCheck's notes that point at a line of its input, the most telling first.
const NOTES: [(&str, &str); 5] = [
    ("possible intended match here", "the closest line of the output is"),
    ("non-matching line after previous match is here", "the next line of the output is"),
    ("found here", "the output has"),
    ("'next' match was here", "it matches"),
    ("scanning from here", "the search began at"),
];

impl Mismatch {
    pub(super) fn of_step(message: String) -> Mismatch {
        Mismatch { line: None, message, closest: None }
    }

    /// `file` is what FileCheck calls the test.
    pub(super) fn each_in(printed: &str, file: &str) -> Vec<Mismatch> {
        let mut found: Vec<(Mismatch, usize)> = Vec::new();
        let mut lines = printed.lines();
        while let Some(line) = lines.next() {
            let Some((source, number, remark)) = located(line, file) else { continue };
            // Each remark quotes its line, which could itself look like a remark.
            let quoted = excerpt(lines.next().unwrap_or_default().trim());
            if let Some(message) = remark.strip_prefix("error: ") {
                let line = (source == file).then(|| number.saturating_sub(1));
                found.push((
                    Mismatch { line, message: excerpt(message), closest: None },
                    NOTES.len(),
                ));
            } else if let Some((mismatch, best)) = found.last_mut()
                && source == "<stdin>"
                && let Some(rank) = NOTES[..*best].iter().position(|note| remark.ends_with(note.0))
            {
                (mismatch.closest, *best) = (Some((NOTES[rank].1, quoted)), rank);
            }
        }
        found.into_iter().map(|(mismatch, _)| mismatch).collect()
    }
}

/// The parts of `SOURCE:LINE:COLUMN: REMARK`.
fn located<'a>(line: &'a str, file: &'a str) -> Option<(&'a str, usize, &'a str)> {
    let source = [file, "<stdin>", "command line"].into_iter().find(|it| line.starts_with(it))?;
    let (number, rest) = line[source.len()..].strip_prefix(':')?.split_once(':')?;
    Some((source, number.parse().ok()?, rest.split_once(": ")?.1))
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)?;
        match &self.closest {
            Some((how, line)) if line.is_empty() => write!(formatter, "; {how} an empty line"),
            Some((how, line)) => write!(formatter, "; {how} `{line}`"),
            None => Ok(()),
        }
    }
}
