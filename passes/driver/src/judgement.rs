//! A verdict, with the places of what it could not judge.

use irlens_audit::Verdict;
use irlens_ir::{Keyword as K, Module, Name, Span};
use serde::Serialize;

use crate::SourceLine;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Those of a partial verdict, in its order.
    pub gaps: Vec<Gap>,
}

/// Something that was not judged. It is placed as a finding is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gap {
    pub reason: String,
    pub span: Option<Span>,
    pub source: Option<SourceLine>,
    pub before_line: Option<u32>,
    pub after_line: Option<u32>,
}

/// A function that is partial or unchecked, as JSON output and `irlens/` requests give it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Shortfall {
    pub file: String,
    pub function: String,
    pub reason: String,
    pub gaps: Vec<LocatedGap>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LocatedGap {
    pub reason: String,
    pub line: Option<u32>,
    pub source: Option<SourceLine>,
    pub before_line: Option<u32>,
    pub after_line: Option<u32>,
}

impl Judgement {
    pub const PROVED: Judgement = Judgement { verdict: Verdict::Proved, gaps: Vec::new() };

    pub fn unchecked(reason: impl Into<String>) -> Judgement {
        Judgement { verdict: Verdict::Unchecked(reason.into()), gaps: Vec::new() }
    }

    /// For a gap that lies with the function as a whole.
    pub(crate) fn partial(reason: String) -> Judgement {
        let verdict = Verdict::Partial(vec![irlens_audit::Gap::new(reason.clone())]);
        Judgement { verdict, gaps: vec![Gap { reason, ..Gap::default() }] }
    }

    /// For a function that `before` defines and `after` does not. Only one that no other module
    /// counts on may go, and only once nothing names it.
    pub(crate) fn of_removal(before: &Module, after: &Module, name: &Name) -> Judgement {
        let linkage = before.global(name).map(|function| function.linkage());
        let reason = match (linkage, after.global(name)) {
            (None | Some(K::AvailableExternally), _)
            | (Some(K::Internal | K::Private | K::Linkonce | K::LinkonceOdr), None) => {
                return Judgement::PROVED;
            }
            (_, Some(_)) => "its body is removed, though the module still has its name",
            (_, None) => "it is removed, though another module may call it",
        };
        Judgement::unchecked(reason)
    }

    /// The one that vouches for less.
    pub(crate) fn and(mut self, other: Judgement) -> Judgement {
        let verdict = self.verdict.and(other.verdict);
        self.gaps.extend(other.gaps);
        self.gaps.truncate(if let Verdict::Partial(kept) = &verdict { kept.len() } else { 0 });
        Judgement { verdict, gaps: self.gaps }
    }

    /// Starts each reason with `context`, such as the pass that it is about.
    pub(crate) fn within(mut self, context: &str) -> Judgement {
        let start = |reason: &mut String| *reason = format!("{context}: {reason}");
        match &mut self.verdict {
            Verdict::Unchecked(reason) => start(reason),
            Verdict::Partial(gaps) => gaps.iter_mut().for_each(|gap| start(&mut gap.reason)),
            Verdict::Proved | Verdict::Tested => {}
        }
        self.gaps.iter_mut().for_each(|gap| start(&mut gap.reason));
        self
    }

    /// Why `function` is not checked, unless it is.
    pub fn shortfall(&self, document: &Module, file: &str, function: String) -> Option<Shortfall> {
        let locate = |gap: &Gap| LocatedGap {
            reason: gap.reason.clone(),
            line: gap.span.map(|span| document.lines().line_of(span.start) + 1),
            source: gap.source.clone(),
            before_line: gap.before_line,
            after_line: gap.after_line,
        };
        let (reason, gaps) = (self.verdict.reason()?, self.gaps.iter().map(locate).collect());
        Some(Shortfall { file: file.to_owned(), function, reason, gaps })
    }
}
