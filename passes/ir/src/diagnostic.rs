//! Findings about a place in a segment, and their codes.

use smol_str::SmolStr;

use crate::{Span, Symbol};

/// Ordered from most to least severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Code {
    Syntax,
    InvalidIr,
    BehaviourDiffers,
    DbgWrongValue,
    DbgOrder,
    DbgLineWrong,
    DbgDominance,
    DbgVariance,
    DbgMalformed,
    CheckFails,
    CheckIgnored,
    DbgHazard,
    DbgLost,
    DbgLineLost,
    DbgRedundant,
}

impl Severity {
    pub fn text(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
            Severity::Hint => "hint",
        }
    }
}

impl Code {
    pub const ALL: [Code; 15] = {
        use Code::*;
        [
            Syntax,
            InvalidIr,
            BehaviourDiffers,
            DbgWrongValue,
            DbgOrder,
            DbgLineWrong,
            DbgDominance,
            DbgVariance,
            DbgMalformed,
            CheckFails,
            CheckIgnored,
            DbgHazard,
            DbgLost,
            DbgLineLost,
            DbgRedundant,
        ]
    };

    pub fn from_text(text: &str) -> Option<Code> {
        Code::ALL.into_iter().find(|code| code.text() == text)
    }

    pub fn summary(self) -> &'static str {
        match self {
            Code::Syntax => "LLVM cannot parse this",
            Code::InvalidIr => "LLVM would reject this",
            Code::BehaviourDiffers => "the two versions compute different results",
            Code::DbgWrongValue => "a variable shows a value that it does not have",
            Code::DbgOrder => "a variable shows an assignment other than its latest",
            Code::DbgLineWrong => "a debugger stops on a line that the program does not run",
            Code::DbgDominance => "a record names a value that does not dominate it",
            Code::DbgVariance => "the code depends on debug info",
            Code::DbgMalformed => "LLVM would discard or misread this debug info",
            Code::CheckFails => "a lit test fails here",
            Code::CheckIgnored => "FileCheck would pass over this directive",
            Code::DbgHazard => "a pass had to take care of a record or a line",
            Code::DbgLost => "a variable had a value and now has none",
            Code::DbgLineLost => "a line can no longer be stopped on",
            Code::DbgRedundant => "a record has no effect",
        }
    }

    pub fn text(self) -> &'static str {
        match self {
            Code::Syntax => "syntax",
            Code::InvalidIr => "invalid-ir",
            Code::BehaviourDiffers => "behaviour-differs",
            Code::DbgWrongValue => "dbg-wrong-value",
            Code::DbgOrder => "dbg-order",
            Code::DbgLineWrong => "dbg-line-wrong",
            Code::DbgDominance => "dbg-dominance",
            Code::DbgVariance => "dbg-variance",
            Code::DbgMalformed => "dbg-malformed",
            Code::CheckFails => "check-fails",
            Code::CheckIgnored => "check-ignored",
            Code::DbgHazard => "dbg-hazard",
            Code::DbgLost => "dbg-lost",
            Code::DbgLineLost => "dbg-line-lost",
            Code::DbgRedundant => "dbg-redundant",
        }
    }

    /// Some passes cause these by the thousand, so they rank below the others of their severity.
    pub fn is_of_lines(self) -> bool {
        matches!(self, Code::DbgLineWrong | Code::DbgLineLost)
    }

    pub fn severity(self) -> Severity {
        match self {
            Code::Syntax | Code::InvalidIr => Severity::Error,
            Code::DbgHazard | Code::DbgLost | Code::DbgLineLost => Severity::Info,
            Code::DbgRedundant => Severity::Hint,
            _ => Severity::Warning,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub span: Span,
    pub message: String,
    /// The source variable that it is about.
    pub variable: Option<SmolStr>,
    pub related: Option<Box<Related>>,
    /// An error only in the releases that we know: a later LLVM or a fork may read the word.
    pub is_unknown_word: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub place: Place,
    pub message: String,
}

/// Diagnostics are kept while other segments move, so they point elsewhere only by symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// A span of the same segment.
    Here(Span),
    DefinitionOf(Symbol),
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic { code, span, message, variable: None, related: None, is_unknown_word: false }
    }

    pub fn invalid(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Code::InvalidIr, span, message)
    }

    /// The message names the word and not its place, so that it is the same wherever the word is.
    pub fn unknown_word(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { is_unknown_word: true, ..Diagnostic::new(code, span, message) }
    }

    pub fn with_related(self, place: Place, message: impl Into<String>) -> Diagnostic {
        Diagnostic { related: Some(Box::new(Related { place, message: message.into() })), ..self }
    }

    pub fn with_variable(self, variable: &str) -> Diagnostic {
        Diagnostic { variable: Some(variable.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    /// Whether it keeps passes and the audit from the code, as an unknown word does not.
    pub fn is_obstacle(&self) -> bool {
        self.is_error() && !self.is_unknown_word
    }
}
