//! The reserved words. They are listed in `keywords.txt`.

use std::sync::LazyLock;

use crate::keyword_info::{ArgumentKind::*, KeywordInfo, TypeClass::*};
use crate::keyword_info::{FUNCTION, PARAMETER, RESULT};
use crate::words::WordTable;

macro_rules! keywords {
    ([$($classes:tt)*] $($name:ident $class:ident $info:expr,)*) => {
        /// A reserved word. Its variant is its spelling in camel case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum Keyword {
            /// Not a reserved word.
            Unknown,
            $($name,)*
        }

        /// Where in the grammar a reserved word belongs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum KeywordClass {
            Unknown,
            $($classes)*
        }

        impl Keyword {
            pub const ALL: &[Keyword] = &[$(Keyword::$name,)*];
        }

        // Apart from `INFO`, because the parser asks for the class of nearly every word.
        const CLASSES: &[KeywordClass] = &[KeywordClass::Unknown, $(KeywordClass::$class,)*];
        static INFO: &[KeywordInfo] = &[UNKNOWN, $($info,)*];
    };
}

/// Nothing is held against a word that we do not know.
const UNKNOWN: KeywordInfo =
    KeywordInfo::new("", "").on(FUNCTION | PARAMETER | RESULT).may_take(Unchecked);

include!(concat!(env!("OUT_DIR"), "/keywords.rs"));

pub(crate) static KEYWORDS: LazyLock<WordTable<Keyword>> =
    LazyLock::new(|| WordTable::new(Keyword::ALL.iter().map(|&word| (word.text(), word))));

impl Keyword {
    pub fn from_text(text: &str) -> Keyword {
        KEYWORDS.get(text.as_bytes()).unwrap_or(Keyword::Unknown)
    }

    #[inline]
    pub fn info(self) -> &'static KeywordInfo {
        &INFO[self as usize]
    }

    pub fn text(self) -> &'static str {
        self.info().text
    }

    #[inline]
    pub fn class(self) -> KeywordClass {
        CLASSES[self as usize]
    }

    pub fn is_terminator(self) -> bool {
        (Keyword::Ret..=Keyword::Unreachable).contains(&self)
    }

    pub fn is_binary_operator(self) -> bool {
        (Keyword::Add..=Keyword::Xor).contains(&self)
    }

    pub fn is_cast(self) -> bool {
        (Keyword::Trunc..=Keyword::AddrSpaceCast).contains(&self)
    }

    pub fn is_fast_math_flag(self) -> bool {
        (Keyword::Fast..=Keyword::Reassoc).contains(&self)
    }
}

impl std::fmt::Display for Keyword {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.text())
    }
}

impl KeywordClass {
    pub fn keywords(self) -> impl Iterator<Item = Keyword> {
        Keyword::ALL.iter().copied().filter(move |word| word.class() == self)
    }
}
