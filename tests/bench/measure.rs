//! Taking and printing measurements.

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const IRLENS: &str = env!("CARGO_BIN_EXE_irlens");
pub const RUNS: usize = 5;

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    /// Peak resident memory.
    pub bytes: u64,
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}

pub fn percentile<T: Ord + Copy>(samples: impl IntoIterator<Item = T>, percent: usize) -> T {
    let mut samples: Vec<T> = samples.into_iter().collect();
    samples.sort_unstable();
    samples[(samples.len() * percent / 100).min(samples.len() - 1)]
}

/// The median cost of `runs` runs of a command whose output is thrown away.
pub fn command(program: &str, arguments: &[impl AsRef<OsStr>], runs: usize) -> Cost {
    // A child starts out with its parent's peak memory, so GNU time stands between the two.
    let once = |_| {
        let mut command = Command::new("time");
        command.args(["--quiet", "--format=\n%M", program]).args(arguments).stdout(Stdio::null());
        let (time, output) = timed(|| command.output().expect("GNU time is installed"));
        let messages = String::from_utf8_lossy(&output.stderr);
        // An audit that gave up has still done the work that is timed.
        let is_done = matches!(output.status.code(), Some(0 | 1))
            || messages.contains("nothing was compared");
        assert!(is_done, "{command:?} failed: {messages}");
        let kilobytes: u64 = messages
            .lines()
            .last()
            .and_then(|line| line.parse().ok())
            .expect("time prints the memory last");
        Cost { time, bytes: kilobytes << 10 }
    };
    median((0..runs).map(once).collect())
}

pub fn median(costs: Vec<Cost>) -> Cost {
    Cost {
        time: percentile(costs.iter().map(|cost| cost.time), 50),
        bytes: percentile(costs.iter().map(|cost| cost.bytes), 50),
    }
}

fn time(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1e3;
    format!("{milliseconds:.*} ms", if milliseconds < 10.0 { 2 } else { 0 })
}

pub fn time_row(input: &str, work: &str, ours: Duration, theirs: Duration) {
    let ratio = theirs.div_duration_f64(ours);
    let digits = if ratio < 1.0 { 3 } else { 1 };
    println!("| {input} | {work} | {} | {} | {ratio:.digits$}x |", time(ours), time(theirs));
}

pub fn cost_rows(input: &str, work: &str, ours: Cost, theirs: Cost) {
    time_row(input, work, ours.time, theirs.time);
    let share = ours.bytes as f64 / theirs.bytes as f64;
    println!(
        "| {input} | {work}, memory | {} MB | {} MB | {share:.2} of it |",
        ours.bytes >> 20,
        theirs.bytes >> 20
    );
}
