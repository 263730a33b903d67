//! A finding as users see it, whichever check made it.

use std::fmt::{self, Display};

use irlens_audit::Evidence;
use irlens_ir::{Code, Diagnostic, Module, Place, SegmentId, Severity, Span};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub message: Message,
    /// In the user's document.
    pub span: Span,
    pub related: Option<(Span, String)>,
    pub function: Option<String>,
    pub variable: Option<String>,
    pub pass: Option<String>,
    /// Reports group by this, and a reduction keeps it.
    pub cause: Cause,
    /// In the before text of a comparison, from 1.
    pub before_line: Option<u32>,
    /// In its after text, from 1.
    pub after_line: Option<u32>,
    /// See [`Diagnostic::is_unknown_word`].
    pub is_unknown_word: bool,
}

/// What there is to say of a finding. It becomes words only when a front displays it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Said first, such as the engine whose result has the finding.
    pub context: Option<String>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// From a check that runs nothing.
    Text(String),
    Evidence(Box<Evidence>),
}

/// What a finding has in common with the others of its kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Audit(irlens_audit::Cause),
    /// A rule of the grammar or the verifier, without the names and numbers of one breach.
    Rule(String),
    /// The code says it all.
    Code(Code),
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
        let cause = match code {
            Code::Syntax | Code::InvalidIr | Code::DbgMalformed => Cause::Rule(rule(&message)),
            _ => Cause::Code(code),
        };
        Finding::with_body(code, span, cause, Body::Text(message))
    }

    pub(crate) fn of_audit(found: irlens_audit::Finding, span: Span) -> Finding {
        let (cause, body) = (Cause::Audit(found.cause), Body::Evidence(found.evidence.into()));
        Finding { variable: found.variable, ..Finding::with_body(found.code, span, cause, body) }
    }

    fn with_body(code: Code, span: Span, cause: Cause, body: Body) -> Finding {
        let (related, function, variable, pass, before_line, after_line) = Default::default();
        let message = Message { context: None, body };
        Finding {
            code,
            message,
            span,
            related,
            function,
            variable,
            pass,
            cause,
            before_line,
            after_line,
            is_unknown_word: false,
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
            is_unknown_word: diagnostic.is_unknown_word,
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
            message: self.message.to_string(),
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

impl Message {
    /// Rewrites the names of values, as when a preview renumbers them.
    pub(crate) fn rename_values(&mut self, rename: impl Fn(&str) -> String) {
        match &mut self.body {
            Body::Text(text) => *text = rename(text),
            Body::Evidence(evidence) => evidence.rename_values(rename),
        }
    }
}

impl Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.context.iter().try_for_each(|context| write!(out, "{context}: "))?;
        match &self.body {
            Body::Text(text) => text.fmt(out),
            Body::Evidence(evidence) => evidence.fmt(out),
        }
    }
}

impl Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cause::Audit(cause) => cause.fmt(out),
            Cause::Rule(rule) => rule.fmt(out),
            Cause::Code(code) => code.summary().fmt(out),
        }
    }
}

/// The first clause of a message, with `…` for what it quotes and `N` for numbers.
fn rule(message: &str) -> String {
    let outside = message.split('`').enumerate().map(|(at, it)| if at % 2 == 0 { it } else { "…" });
    let outside: String = outside.collect();
    let words = outside.split(';').next().unwrap_or_default().split(' ');
    let words = words.map(|word| if word.parse::<i128>().is_ok() { "N" } else { word });
    words.collect::<Vec<_>>().join(" ")
}
