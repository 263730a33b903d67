//! How a run of `opt` broke down, in a form that says whether another run broke down alike.

use std::time::{Duration, Instant};

use crate::opt::child::Watcher;
use crate::opt::pipeline::base_name;
use crate::opt::stages::announcement;
use crate::opt::{Failure, FailureKind, Opt, Pipeline, Request};

/// What starts the line that says why LLVM, or a plugin's runtime, gave up.
const LAST_WORDS: [&str; 6] = [
    "Assertion",
    "UNREACHABLE executed",
    "LLVM ERROR",
    "terminate called",
    "panicked at",
    "Sanitizer: ",
];

/// A crash, a hang, or a pass that left invalid IR.
#[derive(Debug, Clone)]
pub struct Crash {
    pub failure: Failure,
    /// Of the pass that was running. `None` if none had started.
    class: Option<String>,
    /// Names that the function it was running on may have, as LLVM knows them, the likeliest first.
    pub functions: Vec<String>,
    /// The failed assertion, the fatal error or the verifier's complaint.
    pub reason: Option<String>,
}

impl Crash {
    /// Whether both have the same pass, the same signal and the same reason.
    pub fn is_like(&self, other: &Crash) -> bool {
        let is_stopped = self.failure.kind != FailureKind::Crashed;
        self.failure.kind == other.failure.kind
            && (is_stopped || self.failure.message == other.failure.message)
            && self.class == other.class
            && self.gist() == other.gist()
    }

    /// The words of the reason that do not depend on the module. An assertion has no others.
    fn gist(&self) -> Vec<String> {
        let Some(mut reason) = self.reason.clone() else { return Vec::new() };
        if reason.contains(LAST_WORDS[0]) || reason.contains(LAST_WORDS[1]) {
            return vec![reason];
        }
        let is_in_word = |it: char| it.is_alphanumeric() || "%@!_.$".contains(it);
        // A name of several words would outlast the split.
        for name in self.functions.iter().filter(|name| !name.chars().all(is_in_word)) {
            reason = reason.replace(name, "");
        }
        let is_fixed = |word: &&str| {
            word.starts_with(char::is_alphabetic) && !self.functions.iter().any(|it| it == word)
        };
        let words = reason.split(|it| !is_in_word(it)).map(|it| it.trim_end_matches(['.', '!']));
        words.filter(is_fixed).map(str::to_owned).collect()
    }
}

impl Opt {
    /// Runs the request, and says how it broke down if it did. With `patience`, a pass that takes
    /// longer on one function counts as hung. A time-out that no one pass caused is an error.
    pub fn crash(
        &self,
        request: &Request<'_>,
        patience: Option<Duration>,
    ) -> Result<Option<Crash>, Failure> {
        let started = Instant::now();
        let mut watch = Announcements::new(patience);
        let announce = ["-debug-pass-manager=quiet".to_owned()];
        let (passes, input) = (request.pipeline.for_opt(), request.module.as_bytes());
        let Err(failure) = self.execute(request, &passes, input, &announce, &mut watch) else {
            return Ok(None);
        };
        let is_only_slow = failure.kind == FailureKind::TimedOut
            && patience.is_none()
            && (watch.class.is_none() || watch.since.elapsed() < started.elapsed() / 4);
        if !failure.can_be_reduced() || is_only_slow {
            return Err(failure);
        }
        let mut lines = watch.last_words.lines().map(str::trim).filter(|line| !line.is_empty());
        let reason = match failure.kind {
            FailureKind::LeftInvalidIr => lines.next(),
            FailureKind::Crashed => {
                lines.find(|line| LAST_WORDS.iter().any(|it| line.contains(it)))
            }
            _ => None,
        };
        let (reason, functions) = (reason.map(str::to_owned), watch.functions());
        Ok(Some(Crash { failure, class: watch.class, functions, reason }))
    }

    /// Pipelines of one pass that may be the one of `crash`, the plainest first. Only a run shows
    /// which are: nothing tells the name of a pass that a plugin adds to `default<O2>`.
    pub fn suspects(&self, request: &Request<'_>, crash: &Crash) -> Result<Vec<Pipeline>, Failure> {
        let Some(class) = &crash.class else { return Ok(Vec::new()) };
        let named = self.named_stages(request)?;
        let pass = named.pass(class);
        let mut texts = [vec![pass.name], pass.pipelines].concat();
        if !named.names.contains_key(class) {
            let unlisted = named.stages.iter().filter(|stage| stage.level.is_none());
            texts.extend(unlisted.map(|stage| stage.name.clone()));
            texts.push(customary_name(class));
        }
        let mut suspects = Vec::new();
        for pipeline in texts.iter().filter_map(|text| Pipeline::parse(text).ok()) {
            let pipeline = self.resolve(pipeline)?;
            let is_pass = pipeline.sole_pass().is_some_and(|name| !pipeline.lacks_level_of(name));
            if is_pass && !suspects.contains(&pipeline) {
                suspects.push(pipeline);
            }
        }
        Ok(suspects)
    }
}

/// `my-fold` for `ns::MyFoldPass`.
fn customary_name(class: &str) -> String {
    let name = base_name(class).rsplit("::").next().unwrap_or_default();
    let (mut words, mut follows_lowercase) = (String::new(), false);
    for letter in name.strip_suffix("Pass").unwrap_or(name).chars() {
        words.extend((follows_lowercase && letter.is_uppercase()).then_some('-'));
        words.extend(letter.to_lowercase());
        follows_lowercase = letter.is_lowercase();
    }
    words
}

/// Follows what `-debug-pass-manager` prints, and keeps only what came before and after it.
struct Announcements {
    patience: Option<Duration>,
    class: Option<String>,
    /// What that pass runs on.
    unit: String,
    /// What `lcssa` last ran on, as it does before any loop pass. Older releases name only the loop.
    unit_of_loops: String,
    since: Instant,
    /// Where the first announcement stood in the messages.
    start: Option<usize>,
    scanned: usize,
    /// What followed the last one.
    last_words: String,
}

impl Announcements {
    fn new(patience: Option<Duration>) -> Self {
        let (class, unit, unit_of_loops, start, scanned, last_words) = Default::default();
        let since = Instant::now();
        Self { patience, class, unit, unit_of_loops, since, start, scanned, last_words }
    }

    /// A unit is `[module]`, `(f, g) (2 nodes)`, `f (9 instructions)` or `loop %l in function f`.
    fn functions(&self) -> Vec<String> {
        if self.class.is_none() || self.unit == "[module]" {
            return Vec::new();
        }
        let names_in = |unit: &str| -> Vec<String> {
            let unit =
                unit.rsplit_once(" (").filter(|_| unit.ends_with(')')).map_or(unit, |it| it.0);
            match unit.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
                Some(component) => component.split(", ").map(str::to_owned).collect(),
                None => vec![unit.split_once(" in function ").map_or(unit, |it| it.1).to_owned()],
            }
        };
        let mut names = [names_in(&self.unit), names_in(&self.unit_of_loops)].concat();
        names.retain(|name| !name.is_empty());
        names
    }
}

impl Watcher for Announcements {
    fn poll(&mut self, messages: &mut Vec<u8>, has_ended: bool) -> Result<bool, Failure> {
        let (mut at, mut cut) = (self.scanned, None);
        let lines = messages[at..].split_inclusive(|&byte| byte == b'\n');
        for line in lines.filter(|line| line.ends_with(b"\n")) {
            let text = String::from_utf8_lossy(line);
            // What a pass prints need not end its line.
            let own = text.find("Running pass: ").map(|start| &text[start..]);
            if let Some((class, unit)) = own.and_then(announcement) {
                (self.class, self.since) = (Some(class.to_owned()), Instant::now());
                unit.trim_end().clone_into(&mut self.unit);
                if class == "LCSSAPass" {
                    self.unit_of_loops.clone_from(&self.unit);
                }
                self.start.get_or_insert(at);
                cut = Some(at + line.len());
            } else if text.contains("Verifying function ") || text.contains("Verifying module ") {
                cut = Some(at + line.len());
            }
            at += line.len();
        }
        let announced = self.start.zip(cut).map_or(0..0, |(start, cut)| start..cut);
        self.scanned = at - messages.drain(announced).len();
        if has_ended {
            let rest = &messages[self.start.take().unwrap_or(0)..];
            (self.last_words, self.scanned) = (String::from_utf8_lossy(rest).into_owned(), 0);
        } else if self.class.is_some() && self.patience.is_some_and(|it| self.since.elapsed() > it)
        {
            return Err(Failure::new(FailureKind::TimedOut, "a pass does not end"));
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_function_in_each_kind_of_unit() {
        for (unit, names) in [
            ("f x (6 instructions)", &["f x"][..]),
            ("(f, g) (2 nodes)", &["f", "g"]),
            ("(f)", &["f"]),
            ("loop %l in function f", &["f"]),
            ("[module]", &[]),
        ] {
            let mut watch = Announcements::new(None);
            let mut messages =
                format!("early\nRunning pass: A on g\n.Running pass: B on {unit}\nlate\n")
                    .into_bytes();
            watch.poll(&mut messages, true).unwrap();
            assert_eq!(watch.functions(), names);
            assert_eq!((&*messages, &*watch.last_words), (&b"early\nlate\n"[..], "late\n"));
        }
    }

    #[test]
    fn a_reason_is_the_same_under_other_names_but_not_from_another_line() {
        let crash = |function: &str, reason: &str| Crash {
            failure: Failure::new(FailureKind::Crashed, "crashed"),
            class: Some("A".to_owned()),
            functions: vec![function.to_owned()],
            reason: Some(reason.to_owned()),
        };
        let error = crash("main", "LLVM ERROR: %x in main took 3 rounds");
        assert!(error.is_like(&crash("f", "LLVM ERROR: %y in f took 2 rounds")));
        assert!(!error.is_like(&crash("f", "LLVM ERROR: out of memory")));
        let assertion = |line: u32| crash("f", &format!("a.cpp:{line}: Assertion `x' failed."));
        assert!(!assertion(1).is_like(&assertion(2)));
    }
}
