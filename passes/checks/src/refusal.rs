//! Why a test is left alone.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    HandWritten,
    /// The NOTE line names this script, whose form is another.
    OtherScript(String),
    UnsupportedOption(String),
    BadOption {
        option: String,
        reason: String,
    },
    NothingToCheck,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HandWritten => write!(f, "its checks are written by hand"),
            Self::OtherScript(script) => write!(f, "its checks are in the form of {script}"),
            Self::UnsupportedOption(option) => {
                write!(f, "UTC_ARGS has `{option}`, which irlens does not support")
            }
            Self::BadOption { option, reason } => write!(f, "`{option}` in UTC_ARGS {reason}"),
            Self::NothingToCheck => {
                write!(f, "its RUN lines print no IR that its prefixes could check")
            }
        }
    }
}

impl std::error::Error for Refusal {}
