//! What a live preview shows, and whether that is up to date.

use tower_lsp::ls_types::{Diagnostic, DiagnosticSeverity, LSPAny, Position, Range};

/// How a page stands to its source. Every state but `Current` opens the first line.
#[derive(Clone, PartialEq)]
pub enum State {
    Current,
    /// The real result is still to come.
    Provisional,
    /// It is of an older text, and a newer one is on its way.
    Updating,
    /// It is of an older text, and this is why there is no newer one.
    Stale(String),
    /// Likewise, since `opt` crashed. It has the parameters that reduce the crash.
    Crashed(String, LSPAny),
}

#[derive(Clone, PartialEq)]
pub struct Page {
    pub function: String,
    pub state: State,
    /// What was run and how it went.
    pub verdict: String,
    /// The prover has not been asked, and may add to the verdict.
    pub may_be_proved: bool,
    pub body: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Page {
    pub fn in_state(&self, state: State) -> Page {
        Page { state, ..self.clone() }
    }

    /// Always one line, so that a change of state moves nothing.
    fn status(&self) -> String {
        let status = match &self.state {
            State::Current => self.verdict.clone(),
            State::Provisional => format!("provisional: {}", self.verdict),
            State::Updating => "updating: this is the previous result".to_owned(),
            State::Stale(reason) | State::Crashed(reason, _) => format!("stale: {reason}"),
        };
        status.replace(['\r', '\n'], " ")
    }

    pub fn text(&self) -> String {
        let mut text = format!("# {}\n", self.status());
        self.body.iter().for_each(|line| text.extend([line, "\n"]));
        text
    }

    /// The findings, while they hold. A stale page has one mark, which editors count even when the
    /// first line is out of view.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        match self.state {
            State::Current | State::Provisional => self.diagnostics.clone(),
            State::Updating => Vec::new(),
            State::Stale(_) | State::Crashed(..) => vec![Diagnostic {
                range: Range::new(Position::new(0, 0), Position::new(0, "# stale".len() as u32)),
                severity: Some(DiagnosticSeverity::WARNING),
                source: Some("irlens".to_owned()),
                message: self.status(),
                data: if let State::Crashed(_, data) = &self.state {
                    Some(data.clone())
                } else {
                    None
                },
                ..Diagnostic::default()
            }],
        }
    }
}
