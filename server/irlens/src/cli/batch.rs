//! Running one job on many files: on all cores, in bounded memory, and past any that fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::input;
use super::report::Report;

/// A run that is over by then shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);
/// Bitcode is about so many times larger as text.
const TEXT_PER_BITCODE: u64 = 5;

/// One file's part of the progress bar, which is hidden unless standard error is a terminal.
pub struct Progress<'a> {
    bar: &'a ProgressBar,
    done: &'a AtomicU64,
    bytes: u64,
    counted: AtomicU64,
}

impl Progress<'_> {
    /// `share` goes from 0 to 1.
    pub fn reach(&self, share: f32) {
        let bytes = (self.bytes as f64 * f64::from(share)) as u64;
        let gain = bytes.saturating_sub(self.counted.fetch_max(bytes, Ordering::Relaxed));
        let done = self.done.fetch_add(gain, Ordering::Relaxed) + gain;
        if self.bar.elapsed() > PATIENCE {
            self.bar.set_position(done);
        }
    }
}

/// Adds to `report` what `job` makes of each file, in the order of the files.
///
/// The files that are in work at once have at most `budget` bytes together. A larger one is worked
/// on alone, and has all cores for its functions.
pub fn run(
    paths: &[PathBuf],
    budget: u64,
    report: &mut Report,
    job: impl Fn(&Path, &Progress<'_>) -> Result<Report> + Sync,
) {
    // A pipe has no size, but must still move the bar.
    let size = |path: &PathBuf| {
        let growth = if input::is_named_as_bitcode(path) { TEXT_PER_BITCODE } else { 1 };
        path.metadata().map_or(1, |found| found.len().max(1)) * growth
    };
    let sized = |file: Result<PathBuf>| (file.as_ref().map_or(0, size), file);
    let files: Vec<(u64, Result<PathBuf>)> =
        input::expand(paths).into_par_iter().map(sized).collect();
    report.files.extend(files.iter().flat_map(|file| &file.1).map(|path| input::name_of(path)));
    let style =
        ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed}, about {eta} left");
    let bar = ProgressBar::new(files.iter().map(|file| file.0).sum())
        .with_style(style.expect("the template is well formed"));
    let done = AtomicU64::new(0);

    let one = |(bytes, file): &(u64, Result<PathBuf>)| {
        let path = file.as_ref().map_err(|error| format!("{error:#}"))?;
        let progress =
            Progress { bar: &bar, done: &done, bytes: *bytes, counted: AtomicU64::new(0) };
        let outcome = catch_unwind(AssertUnwindSafe(|| job(path, &progress)));
        progress.reach(1.0);
        let name = path.display().to_string();
        match outcome {
            Ok(Ok(part)) => Ok(part),
            Ok(Err(error)) => Err(naming(&name, format!("{error:#}"))),
            Err(_) => Err(format!("{name}: irlens panicked, which is a bug in irlens")),
        }
    };
    let mut rest = &files[..];
    while !rest.is_empty() {
        let totals =
            rest.iter().scan(0, |total, file| Some(*total + file.0).inspect(|it| *total = *it));
        let round;
        (round, rest) = rest.split_at(totals.take_while(|&total| total <= budget).count().max(1));
        for part in round.par_iter().with_max_len(1).map(one).collect::<Vec<_>>() {
            match part {
                Ok(part) => report.merge(part),
                Err(failure) => report.add_failure(failure),
            }
        }
    }
    bar.finish_and_clear();
}

/// `message`, with the file's name in front unless its first line has it.
pub fn naming(file: &str, message: String) -> String {
    let is_named = file == "-" || message.lines().next().is_some_and(|line| line.contains(file));
    if is_named { message } else { format!("{file}: {message}") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::options::Format;

    #[test]
    fn carries_on_past_a_panic_and_an_error() {
        let mut report = Report::new(Format::Json);
        run(&["a", "b", "c", "d"].map(PathBuf::from), 2, &mut report, |path, _| {
            assert_ne!(path, Path::new("a"));
            anyhow::ensure!(path != Path::new("c"), "no good");
            let mut part = Report::new(Format::Json);
            part.checked = 1;
            Ok(part)
        });
        let printed = serde_json::to_value(&report).unwrap();
        assert_eq!(printed["checked"], 2);
        let failures = ["a: irlens panicked, which is a bug in irlens", "c: no good"];
        assert_eq!(printed["failures"], serde_json::json!(failures));
    }
}
