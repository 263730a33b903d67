//! A finding as users see it, whichever check made it.

use std::fmt::{self, Display};

use irlens_audit::{Difference, Evidence, Stepping};
use irlens_ir::{Code, Diagnostic, Function, Module, Place, SegmentId, Severity, Span};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::demangle::rust_path;
use crate::{Counterexample, SourceLine};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub message: Message,
    /// In the user's document.
    pub span: Span,
    pub related: Option<(Span, String)>,
    /// Known to a comparison. For any other finding, see [`Finding::source_in`].
    pub source: Option<SourceLine>,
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
    /// With the line at which the difference shows.
    Evidence(Box<(Evidence, Option<SourceLine>)>),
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
    pub source: Option<SourceLine>,
    pub counterexample: Option<Box<Counterexample>>,
    pub fingerprint: String,
}

impl LocatedFinding {
    /// Numbers the later ones of those findings of a file that have the same fingerprint.
    pub fn tell_apart<'a>(findings: impl IntoIterator<Item = &'a mut LocatedFinding>) {
        let mut counts: FxHashMap<(&str, String), usize> = FxHashMap::default();
        for LocatedFinding { file, fingerprint, .. } in findings {
            let count = counts.entry((file.as_str(), fingerprint.clone())).or_default();
            *count += 1;
            if *count > 1 {
                *fingerprint += &format!("-{count}");
            }
        }
    }
}

impl Finding {
    pub fn new(code: Code, span: Span, message: String) -> Finding {
        let cause = match code {
            Code::Syntax | Code::InvalidIr | Code::DbgMalformed => Cause::Rule(rule(&message)),
            _ => Cause::Code(code),
        };
        Finding::with_body(code, span, cause, Body::Text(message))
    }

    /// `function`, of `module`, is the version after.
    pub(crate) fn of_audit(
        found: irlens_audit::Finding,
        span: Span,
        module: &Module,
        function: &Function,
    ) -> Finding {
        let seen_at =
            found.evidence.visit.span.and_then(|it| SourceLine::of_entry(module, function, it));
        let (cause, body) =
            (Cause::Audit(found.cause), Body::Evidence(Box::new((found.evidence, seen_at))));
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
            source: None,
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

    /// The least is the gravest.
    pub fn rank(&self) -> (Severity, bool) {
        (self.severity(), self.code.is_of_lines())
    }

    /// Whether it is a warning or an error.
    pub fn is_problem(&self) -> bool {
        self.severity() <= Severity::Warning
    }

    /// Its line in the user's program.
    pub fn source_in(&self, document: &Module) -> Option<SourceLine> {
        self.source.clone().or_else(|| SourceLine::of_text(document, self.span))
    }

    /// The message, and after it the line in the user's program if a comparison found that.
    pub fn message_with_source(&self) -> String {
        let source = self.source.as_ref().map_or_else(String::new, |it| format!(" ({it})"));
        format!("{}{source}", self.message)
    }

    /// Holds nothing that renumbering, a shift of lines, another build or another counterexample
    /// would change. Reports are kept as baselines, so the hash is FNV-1a, which is the same
    /// everywhere, and a change to what goes into it needs a new format version of reports.
    fn fingerprint(&self) -> String {
        // Messages are reworded from release to release, so only the rule of a breach counts.
        let words = match &self.cause {
            Cause::Rule(rule) => rule.replace(|it: char| it.is_ascii_digit(), ""),
            Cause::Audit(_) | Cause::Code(_) => String::new(),
        };
        let is_named = |name: &&String| !name.bytes().all(|it| it.is_ascii_digit());
        let function = self.function.as_ref().filter(is_named);
        let function = function.map(|name| rust_path(name).unwrap_or_else(|| name.clone()));
        let names = [&function, &self.variable, &self.pass];
        let names = names.map(|name| name.as_deref().unwrap_or_default());
        let parts = names.into_iter().chain([self.code.text(), &words]);
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = parts.flat_map(|it| it.bytes().chain([0])).fold(0xcbf2_9ce4_8422_2325, step);
        format!("{hash:016x}")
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
            source: self.source_in(document),
            counterexample: match self.message.body.clone() {
                Body::Evidence(found) => Some(Box::new(Counterexample::new(found.0, found.1))),
                Body::Text(_) => None,
            },
            fingerprint: self.fingerprint(),
        }
    }
}

impl Message {
    /// The line at which the difference shows.
    pub fn seen_at(&self) -> Option<&SourceLine> {
        if let Body::Evidence(found) = &self.body { found.1.as_ref() } else { None }
    }

    /// The lines that each version steps through, if the finding is about a line.
    pub fn stepping(&self) -> Option<&Stepping> {
        let Body::Evidence(found) = &self.body else { return None };
        match &found.0.difference {
            Difference::Line { stepping, .. } => Some(stepping),
            _ => None,
        }
    }

    /// All that the counterexample assumes, if the message leaves some of it out.
    pub fn all_assumptions(&self) -> Option<String> {
        let Body::Evidence(found) = &self.body else { return None };
        let inputs = Some(&found.0.counterexample).filter(|inputs| inputs.is_abridged())?;
        Some(inputs.assumptions.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
    }

    /// Rewrites the names of values, as when a preview renumbers them.
    pub(crate) fn rename_values(&mut self, rename: impl Fn(&str) -> String) {
        match &mut self.body {
            Body::Text(text) => *text = rename(text),
            Body::Evidence(evidence) => evidence.0.rename_values(rename),
        }
    }
}

impl Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.context.iter().try_for_each(|context| write!(out, "{context}: "))?;
        match &self.body {
            Body::Text(text) => text.fmt(out),
            Body::Evidence(evidence) => evidence.0.fmt(out),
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
