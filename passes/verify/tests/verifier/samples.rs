//! Reads `samples/*.ll`. Each file is a sound module with lines that are commented out:
//!
//! ```text
//! ;error:     TEXT ;; part of the message
//! ;warning:   TEXT ;; part of the message
//! ;since 17:  TEXT ;; part of the message     an error from that release on
//! ;before 17: TEXT ;; part of the message     an error until that release
//! ;fine:      TEXT
//! ```
//!
//! `to 22` after a mark, or after the file's oldest release, says that LLVM 23 is not spoken of.
//! A sample is the file with one such line switched on. tests/llvm/verifier holds the same
//! expectations against LLVM.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

pub struct Sample {
    /// The file and the line.
    pub name: String,
    pub line: usize,
    pub text: String,
    /// The releases in which the line is an error. With none, it may be a warning.
    pub rejected_by: Option<RangeInclusive<u32>>,
    /// Empty if nothing is to be found.
    pub message: String,
    /// The releases that read the rest of the file.
    pub releases: RangeInclusive<u32>,
}

pub fn samples(root: &Path) -> Vec<Sample> {
    let folder = root.join("passes/verify/tests/verifier/samples");
    let mut samples = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let file = fs::read_to_string(&path).unwrap();
        let lines: Vec<&str> = file.lines().collect();
        let oldest = lines[0].strip_prefix("; From LLVM ").expect("the oldest release");
        let newest = oldest[2..].strip_prefix(" to ").map_or(23, |it| it[..2].parse().unwrap());
        let releases = oldest[..2].parse().unwrap()..=newest;
        for (index, line) in lines.iter().enumerate() {
            let marked = line.trim_start().strip_prefix(';').and_then(|it| it.split_once(": "));
            let Some((mark, rest)) = marked.filter(|it| !it.0.starts_with(' ')) else { continue };
            let (code, message) = rest.split_once(" ;; ").unwrap_or((rest, ""));
            let (mark, releases) = match mark.strip_suffix(" to 22") {
                Some(mark) => (mark, *releases.start()..=22),
                None => (mark, releases.clone()),
            };
            let rejected_by = match mark.split_once(' ') {
                Some(("since", release)) => Some(release.parse().unwrap()..=23),
                Some(("before", release)) => Some(13..=release.parse::<u32>().unwrap() - 1),
                None if mark == "error" => Some(13..=23),
                None if mark == "warning" || mark == "fine" => None,
                _ => panic!("unknown mark {mark}"),
            };
            assert_eq!(mark == "fine", message.is_empty(), "{line}");
            samples.push(Sample {
                name: format!("{}:{}", path.file_name().unwrap().display(), index + 1),
                line: index + 1,
                text: [&lines[..index], &[code], &lines[index + 1..]].concat().join("\n"),
                rejected_by,
                message: message.to_owned(),
                releases,
            });
        }
    }
    samples
}

impl Sample {
    pub fn is_rejected_by(&self, release: u32) -> bool {
        self.rejected_by.as_ref().is_some_and(|releases| releases.contains(&release))
    }

    /// The releases that the sample says something of. Older ones lack some rules that 22 has, and
    /// irlens does not always tell, so only a sample that names a release speaks of them.
    pub fn releases(&self) -> RangeInclusive<u32> {
        match &self.rejected_by {
            Some(releases) if *releases != (13..=23) => self.releases.clone(),
            _ => *self.releases.start().max(&22)..=*self.releases.end(),
        }
    }
}
