//! How much the audit can vouch for.

use irlens_ir::Span;

/// A verdict lists no more gaps than this.
const MOST_GAPS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// For every input, the second version refines the first and shows true values.
    Proved,
    /// Every changed instruction and record ran in a run that was compared in full.
    Tested,
    /// Some did not, or a comparison was given up. There is at least one gap.
    Partial(Vec<Gap>),
    /// Nothing was compared, for this reason.
    Unchecked(String),
}

/// Something that was not judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub reason: String,
    /// In the segment of the function before, and of the function after.
    pub before_span: Option<Span>,
    pub span: Option<Span>,
}

impl Verdict {
    /// Tested, unless there are gaps.
    pub(crate) fn with(mut gaps: Vec<Gap>) -> Verdict {
        gaps.truncate(MOST_GAPS);
        if gaps.is_empty() { Verdict::Tested } else { Verdict::Partial(gaps) }
    }

    /// The word that every front shows.
    pub fn word(&self) -> &'static str {
        match self {
            Verdict::Proved => "proved",
            Verdict::Tested => "tested",
            Verdict::Partial(_) => "partial",
            Verdict::Unchecked(_) => "unchecked",
        }
    }

    /// Whether it is proved or tested.
    pub fn is_checked(&self) -> bool {
        matches!(self, Verdict::Proved | Verdict::Tested)
    }

    /// Why it is not checked.
    pub fn reason(&self) -> Option<String> {
        match self {
            Verdict::Proved | Verdict::Tested => None,
            Verdict::Partial(gaps) => {
                Some(gaps.iter().map(|gap| gap.reason.as_str()).collect::<Vec<_>>().join("; "))
            }
            Verdict::Unchecked(reason) => Some(reason.clone()),
        }
    }

    /// The one that vouches for less.
    pub fn and(self, other: Verdict) -> Verdict {
        match (self, other) {
            (Verdict::Partial(one), Verdict::Partial(other)) => {
                Verdict::with([one, other].concat())
            }
            (worse @ Verdict::Unchecked(_), _) | (_, worse @ Verdict::Unchecked(_)) => worse,
            (worse @ Verdict::Partial(_), _) | (_, worse @ Verdict::Partial(_)) => worse,
            (Verdict::Proved, Verdict::Proved) => Verdict::Proved,
            _ => Verdict::Tested,
        }
    }
}

impl Gap {
    /// One that lies with the function as a whole.
    pub fn new(reason: impl Into<String>) -> Gap {
        Gap { reason: reason.into(), before_span: None, span: None }
    }
}
