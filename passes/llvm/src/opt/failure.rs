//! Why a run gave no result, in our words and in opt's, with a command that shows it again.

use std::fmt;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// There is no usable `opt`.
    NotFound,
    Plugin,
    /// An unknown pass or parameter, or a malformed pipeline.
    Pipeline,
    /// This LLVM cannot read the module, as when it is older than the file.
    Input,
    /// LLVM threw the debug info away, so a result would say nothing about it.
    DebugInfoStripped,
    /// A signal, a failed assertion or a fatal error.
    Crashed,
    /// The verifier rejects what a pass made of valid IR.
    LeftInvalidIr,
    TimedOut,
    OutOfMemory,
    TooMuchOutput,
    Cancelled,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// The pass that was running, by the name `-passes=` takes.
    pub pass: Option<String>,
    /// What opt printed, shortened and without control characters.
    pub words: String,
    /// For people to paste into a shell. It is never run from here.
    pub command: Option<String>,
    /// Likewise, the command that shrinks it to a test.
    pub reduction: Option<Box<str>>,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        let (pass, words, command, reduction) = Default::default();
        Self { kind, message: message.into(), pass, words, command, reduction }
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(FailureKind::Cancelled, "cancelled")
    }

    pub(crate) fn quoting(self, printed: &str) -> Self {
        Self { words: excerpt(printed), ..self }
    }

    pub(crate) fn reproduced_by(self, program: &Path, arguments: &[String]) -> Self {
        Self { command: Some(command_line(program, arguments)), ..self }
    }

    pub fn can_be_reduced(&self) -> bool {
        self.is_of_a_pass() || self.kind == FailureKind::LeftInvalidIr
    }

    /// Whether the fault lies with whichever pass was running.
    pub(crate) fn is_of_a_pass(&self) -> bool {
        use FailureKind::{Crashed, OutOfMemory, TimedOut, TooMuchOutput};
        matches!(self.kind, Crashed | TimedOut | OutOfMemory | TooMuchOutput)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(pass) = &self.pass {
            write!(formatter, "in the pass `{pass}`, ")?;
        }
        formatter.write_str(&self.message)?;
        for line in self.words.lines() {
            write!(formatter, "\n  | {line}")?;
        }
        if let Some(command) = &self.command {
            write!(formatter, "\nto reproduce: {command}")?;
        }
        if let Some(command) = &self.reduction {
            write!(formatter, "\nto reduce it to a test: {command}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}

/// As it would be typed into a shell.
pub fn command_line(program: &Path, arguments: &[String]) -> String {
    let program = program.to_string_lossy();
    let words = std::iter::once(&*program).chain(arguments.iter().map(String::as_str));
    words.map(quote).collect::<Vec<_>>().join(" ")
}

/// Quotes only the value of an option, as people write it: `-passes='default<O2>'`.
fn quote(argument: &str) -> String {
    let value_start = match argument.split_once('=') {
        Some((name, _)) if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => {
            name.len() + 1
        }
        _ => 0,
    };
    let (name, value) = argument.split_at(value_start);
    format!("{name}{}", shlex::try_quote(&printable(value)).unwrap_or_default())
}

fn printable(line: &str) -> String {
    line.chars().map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c }).collect()
}

/// The lines worth reading: no stack frames or plea for a bug report, and the middle of a long
/// text left out, since a parse error comes first and an assertion last.
pub(crate) fn excerpt(printed: &str) -> String {
    const LINES_AT_EACH_END: usize = 10;
    const LINE_WIDTH: usize = 300;
    let mut lines: Vec<&str> = printed
        .lines()
        .take_while(|line| !line.starts_with("Stack dump without symbol names"))
        .filter(|line| !line.trim().is_empty() && !is_crash_boilerplate(line))
        .collect();
    lines.dedup();
    if lines.len() > 2 * LINES_AT_EACH_END + 1 {
        lines.splice(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END, ["..."]);
    }
    let shorten = |line: &str| match line.char_indices().nth(LINE_WIDTH) {
        Some((end, _)) => printable(&line[..end]) + "...",
        None => printable(line),
    };
    lines.into_iter().map(shorten).collect::<Vec<_>>().join("\n")
}

fn is_crash_boilerplate(line: &str) -> bool {
    let is_frame = line.trim_start().strip_prefix('#').is_some_and(|rest| {
        rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" 0x")
    });
    is_frame
        || line == "Stack dump:"
        || line.starts_with("PLEASE submit a bug report")
        || line.starts_with("0.\tProgram arguments:")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_the_pass_the_words_and_a_command_to_paste() {
        let printed = "opt: Assertion `x' failed.\x1b[2J\nStack dump:\n #0 0x00007f abort\n";
        let arguments = ["-passes=default<O2>".to_owned(), "my file.ll".to_owned()];
        let mut failure = Failure::new(FailureKind::Crashed, "opt crashed")
            .quoting(printed)
            .reproduced_by(Path::new("opt-22"), &arguments);
        failure.pass = Some("gvn".into());
        assert_eq!(
            failure.to_string(),
            "in the pass `gvn`, opt crashed\n  | opt: Assertion `x' failed.\u{fffd}[2J\n\
             to reproduce: opt-22 -passes='default<O2>' 'my file.ll'"
        );
    }

    #[test]
    fn keeps_both_ends_of_a_long_text() {
        let printed: String = (0..1000).map(|number| format!("line {number}\n")).collect();
        let words = excerpt(&printed);
        assert!(words.starts_with("line 0\n") && words.ends_with("\nline 999"));
        assert_eq!(words.lines().count(), 21);
    }
}
