//! How a command ends, and how it complains.

use std::borrow::Cow;
use std::io::Write;

/// How a command ended, ordered from best to worst. Its number is the exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Clean = 0,
    Problems = 1,
    Failed = 2,
}

/// Writes a message to standard error. If that is closed too, there is nobody left to tell.
pub fn complain(level: &str, message: &str) {
    writeln!(std::io::stderr(), "irlens: {level}: {}", printable(message)).ok();
}

/// Text from a file, with nothing left in it that a terminal would act on.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if text.contains(is_active) { text.replace(is_active, "\u{fffd}").into() } else { text.into() }
}
