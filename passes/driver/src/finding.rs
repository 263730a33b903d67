//! A finding as users see it, whichever check made it.

use irlens_ir::{Code, Diagnostic, Module, Place, SegmentId, Severity, Span};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub message: String,
    /// In the user's document.
    pub span: Span,
    pub related: Option<(Span, String)>,
    pub function: Option<String>,
    pub variable: Option<String>,
    pub pass: Option<String>,
    /// See [`Finding::cause`].
    pub known_cause: Option<String>,
    /// In the before text of a comparison, from 1.
    pub before_line: Option<u32>,
    /// In its after text, from 1.
    pub after_line: Option<u32>,
}

/// A finding in the form that JSON output and `irlens/` requests give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LocatedFinding {
    pub code: &'static str,
    pub severity: &'static str,
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub function: Option<String>,
    pub variable: Option<String>,
    pub pass: Option<String>,
    pub before_line: Option<u32>,
    pub after_line: Option<u32>,
}

impl Finding {
    pub fn new(code: Code, span: Span, message: String) -> Finding {
        let (related, function, variable, pass, known_cause, before_line, after_line) =
            Default::default();
        Finding {
            code,
            message,
            span,
            related,
            function,
            variable,
            pass,
            known_cause,
            before_line,
            after_line,
        }
    }

    /// Places a diagnostic of the segment `id` in the whole text.
    pub fn of_diagnostic(module: &Module, id: SegmentId, diagnostic: &Diagnostic) -> Finding {
        let (segment, start) = (module.segment(id), module.start_of(id));
        let related = diagnostic.related.as_deref().and_then(|related| {
            let span = match &related.place {
                Place::Here(span) => span.shifted(start),
                Place::DefinitionOf(symbol) => {
                    let found = module.lookup(symbol)?;
                    found.entity.name_span.shifted(module.start_of(found.segment_id))
                }
            };
            Some((span, related.message.clone()))
        });
        let entity = segment.entity_at(diagnostic.span.start).map(|index| &segment.entities[index]);
        let function =
            entity.and_then(|entity| entity.global()).filter(|global| global.body.is_some());
        Finding {
            related,
            function: function.map(|function| function.name.plain()),
            variable: diagnostic.variable.as_ref().map(ToString::to_string),
            ..Finding::new(
                diagnostic.code,
                diagnostic.span.shifted(start),
                diagnostic.message.clone(),
            )
        }
    }

    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    /// Whether it is a warning or an error.
    pub fn is_problem(&self) -> bool {
        self.severity() <= Severity::Warning
    }

    pub fn locate(&self, document: &Module, file: &str) -> LocatedFinding {
        let (line, column) = document.lines().line_and_column(self.span.start);
        LocatedFinding {
            code: self.code.text(),
            severity: self.severity().text(),
            message: self.message.clone(),
            file: file.to_owned(),
            line,
            column,
            function: self.function.clone(),
            variable: self.variable.clone(),
            pass: self.pass.clone(),
            before_line: self.before_line,
            after_line: self.after_line,
        }
    }
}
