//! An earlier JSON report, read back to tell known findings from new ones.
//!
//! Users keep reports, so every release must open each format version that was ever written.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use irlens_driver::{LocatedFinding, decoded};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// Goes up when a key that is read here changes its meaning, the fingerprint's recipe included.
pub const FORMAT_VERSION: u32 = 1;

const MAKE_IT: &str = "with `--format json`";

#[derive(Deserialize)]
pub struct Baseline {
    findings: Vec<Known>,
}

#[derive(Deserialize)]
struct Known {
    fingerprint: String,
    file: String,
    message: String,
    source: Option<KnownSource>,
}

#[derive(Deserialize)]
struct KnownSource {
    line: u32,
}

/// What tells a report of any version from other JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head {
    format_version: Option<Value>,
    checked: Option<IgnoredAny>,
    findings: Option<IgnoredAny>,
}

/// What two findings must share to be the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key<'a> {
    fingerprint: &'a str,
    file: &'a str,
    message: &'a str,
    source_line: Option<u32>,
}

/// How much of a key counts. The closest pairs are made first, so that of several like findings
/// it is the added one that is left over.
#[derive(Clone, Copy)]
enum Likeness {
    Whole,
    Message,
    SourceLine,
    File,
    /// The file was moved, or is named from another folder.
    FileName,
    /// The file was renamed.
    Fingerprint,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline> {
        let read = || Baseline::parse(&decoded(&std::fs::read(path)?));
        read().with_context(|| format!("cannot use {} as a baseline", path.display()))
    }

    fn parse(text: &str) -> Result<Baseline> {
        if text.trim().is_empty() {
            bail!("it is empty (a shell empties the file after `>` before irlens starts)");
        }
        let no_report = format!("it is not a report that irlens made {MAKE_IT}");
        match serde_json::from_str(text).context(no_report.clone())? {
            Head { format_version: Some(version), .. } if version == FORMAT_VERSION => {
                serde_json::from_str(text).context(no_report)
            }
            Head { format_version: Some(version), .. } => bail!(
                "it has format version {version}, and this irlens reads version {FORMAT_VERSION}; \
                 upgrade irlens, or make the report again {MAKE_IT}"
            ),
            Head { checked: Some(_), findings: Some(_), .. } => bail!(
                "it is from an irlens that had no lasting fingerprints; make it again {MAKE_IT}"
            ),
            Head { .. } => bail!(no_report),
        }
    }

    /// For each of `findings`, whether the baseline has it. One known finding excuses only one,
    /// and none in another file if its own is among `files`, those of this run.
    pub fn knows(&self, findings: &[&LocatedFinding], files: &[String]) -> Vec<bool> {
        use Likeness::*;
        let paths: HashSet<&str> = files.iter().map(String::as_str).collect();
        let names: HashSet<&str> = files.iter().map(|file| file_name(file)).collect();
        let mut unmatched: Vec<Key<'_>> = self.findings.iter().map(Key::of_known).collect();
        let mut is_known = vec![false; findings.len()];
        for likeness in [Whole, Message, SourceLine, File, FileName, Fingerprint] {
            let mut candidates: HashMap<Key<'_>, Vec<Key<'_>>> = HashMap::new();
            for known in unmatched {
                let is_bound_to_its_file = match likeness {
                    FileName => paths.contains(known.file),
                    Fingerprint => names.contains(file_name(known.file)),
                    _ => false,
                };
                if !is_bound_to_its_file {
                    candidates.entry(known.by(likeness)).or_default().push(known);
                }
            }
            for (found, is_known) in findings.iter().zip(&mut is_known).filter(|it| !*it.1) {
                let like = candidates.get_mut(&Key::of_found(found).by(likeness));
                *is_known = like.and_then(Vec::pop).is_some();
            }
            unmatched = candidates.into_values().flatten().collect();
            unmatched.sort_unstable_by_key(|it| (it.file, it.source_line, it.message));
        }
        is_known
    }
}

impl<'a> Key<'a> {
    fn of_known(Known { fingerprint, file, message, source }: &'a Known) -> Key<'a> {
        Key { fingerprint, file, message, source_line: source.as_ref().map(|it| it.line) }
    }

    fn of_found(found: &'a LocatedFinding) -> Key<'a> {
        let LocatedFinding { fingerprint, file, message, source, .. } = found;
        Key { fingerprint, file, message, source_line: source.as_ref().map(|it| it.line) }
    }

    fn by(self, likeness: Likeness) -> Key<'a> {
        // The number after a dash only counts like findings, in the order of one run.
        let fingerprint = self.fingerprint.split('-').next().unwrap_or_default();
        let (whole, none) = (Key { fingerprint, ..self }, "");
        let bare = Key { message: none, source_line: None, ..whole };
        match likeness {
            Likeness::Whole => whole,
            Likeness::Message => Key { source_line: None, ..whole },
            Likeness::SourceLine => Key { message: none, ..whole },
            Likeness::File => bare,
            Likeness::FileName => Key { file: file_name(self.file), ..bare },
            Likeness::Fingerprint => Key { file: none, ..bare },
        }
    }
}

/// The report may be from another system, so either separator counts.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
