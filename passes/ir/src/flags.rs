//! The flags of an instruction or a constant expression.

use crate::{Keyword, KeywordClass};

/// A set of the words that switch something on in an instruction: `nsw`, `volatile`, `tail`, …
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

impl Flags {
    pub const NONE: Flags = Flags(0);
    const BORROWED: [Keyword; 4] =
        [Keyword::Weak, Keyword::Inalloca, Keyword::Swifterror, Keyword::Nonnull];

    /// The bit of `flag`, or 0 for a word that is no flag.
    #[inline]
    fn bit(flag: Keyword) -> u32 {
        if flag.class() == KeywordClass::Flag {
            return 1 << (flag as u32 - Keyword::Tail as u32);
        }
        Self::BORROWED.iter().position(|&word| word == flag).map_or(0, |index| 1 << (31 - index))
    }

    #[inline]
    pub fn has(self, flag: Keyword) -> bool {
        self.0 & Self::bit(flag) != 0
    }

    #[inline]
    pub fn with(self, flag: Keyword) -> Flags {
        Flags(self.0 | Self::bit(flag))
    }

    pub fn without(self, flag: Keyword) -> Flags {
        Flags(self.0 & !Self::bit(flag))
    }

    pub fn intersection(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Keyword> {
        let own = Keyword::ALL[Keyword::Tail as usize - 1..].iter();
        let own = own.take_while(|word| word.class() == KeywordClass::Flag);
        Self::BORROWED.into_iter().chain(own.copied()).filter(move |&flag| self.has(flag))
    }
}
