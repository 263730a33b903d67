//! The assists found so far for one request.

use irlens_driver::Error;
use irlens_ir::{Code, Edit, Module, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssistKind {
    /// It mends the finding of this code at this place.
    Fix {
        code: Code,
        span: Span,
        is_preferred: bool,
    },
    Rewrite,
}

#[derive(Debug)]
pub struct Assist {
    pub title: String,
    pub kind: AssistKind,
    /// In text order. Absent if they take long to work out, and were not asked for.
    pub edits: Option<Result<Vec<Edit>, Error>>,
}

pub(super) struct Assists<'a> {
    pub module: &'a Module,
    /// Whole lines.
    pub span: Span,
    pub is_built: &'a dyn Fn(&str) -> bool,
    pub found: Vec<Assist>,
}

impl Assists<'_> {
    pub fn touches(&self, span: Span) -> bool {
        span.start <= self.span.end && self.span.start <= span.end
    }

    /// The first fix for a finding is the preferred one.
    pub fn fix(&mut self, title: String, code: Code, span: Span, mut edits: Vec<Edit>) {
        let kind = |is_preferred: bool| AssistKind::Fix { code, span, is_preferred };
        let kind = kind(!self.found.iter().any(|other| other.kind == kind(true)));
        edits.sort_by_key(|edit| edit.span);
        if !self.found.iter().any(|other| {
            other.title == title && matches!(&other.edits, Some(Ok(same)) if *same == edits)
        }) {
            self.found.push(Assist { title, kind, edits: Some(Ok(edits)) });
        }
    }

    pub fn slow(
        &mut self,
        title: &str,
        kind: AssistKind,
        build: impl FnOnce() -> Result<Vec<Edit>, Error>,
    ) {
        let edits = (self.is_built)(title).then(build);
        self.found.push(Assist { title: title.to_owned(), kind, edits });
    }
}
