//! The releases of LLVM that irlens reads, and ranges of them.

use std::fmt::{self, Display};

pub const OLDEST: u32 = 13;
/// LLVM's main branch, by the number that its `opt` gives. Its words are listed as far as known.
pub const NEWEST: u32 = 24;

/// A range of releases. It displays as the tail of a message, which is empty for all releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Releases {
    pub first: u32,
    pub last: u32,
}

pub const ALL: Releases = since(OLDEST);

pub const fn since(first: u32) -> Releases {
    Releases { first, last: NEWEST }
}

pub const fn before(release: u32) -> Releases {
    Releases { first: OLDEST, last: release - 1 }
}

impl Releases {
    pub fn contains(self, release: u32) -> bool {
        (self.first..=self.last).contains(&release)
    }
}

impl Display for Releases {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first, self.last) {
            (OLDEST, NEWEST) => Ok(()),
            (first, NEWEST) => write!(out, " (from LLVM {first} on)"),
            (_, last) => write!(out, " (before LLVM {})", last + 1),
        }
    }
}
