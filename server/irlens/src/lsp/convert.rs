//! Between the spans and edits of `irlens_ide` and their LSP forms.

use std::collections::HashMap;

use irlens_driver::{Finding, LocatedFinding};
use irlens_ir::{Code, Edit, Encoding, Lines, Severity, Span};
use tower_lsp::ls_types::*;

use super::server::Snapshot;

pub fn offset(lines: Lines<'_>, position: Position, encoding: Encoding) -> u32 {
    lines.offset(irlens_ir::Position { line: position.line, column: position.character }, encoding)
}

/// What is out of range is clamped, and a reversed range is turned round.
pub fn span(lines: Lines<'_>, range: Range, encoding: Encoding) -> Span {
    let (start, end) = (offset(lines, range.start, encoding), offset(lines, range.end, encoding));
    Span::new(start.min(end), start.max(end))
}

impl Snapshot {
    pub fn offset(&self, position: Position) -> u32 {
        offset(self.document.lines(), position, self.encoding)
    }

    pub fn span(&self, range: Range) -> Span {
        span(self.document.lines(), range, self.encoding)
    }

    pub fn position(&self, offset: u32) -> Position {
        let position = self.document.lines().position(offset, self.encoding);
        Position::new(position.line, position.column)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    pub fn text_edits(&self, edits: Vec<Edit>) -> Vec<TextEdit> {
        edits.into_iter().map(|edit| TextEdit::new(self.range(edit.span), edit.text)).collect()
    }

    /// It carries this version where the client allows, so that the client refuses it on another.
    pub fn workspace_edit(&self, edits: Vec<Edit>) -> WorkspaceEdit {
        let edits = self.text_edits(edits);
        if !self.server.supports(|client| {
            let edit = client.workspace.as_ref()?.workspace_edit.as_ref()?;
            Some(edit.document_changes.unwrap_or(edit.resource_operations.is_some()))
        }) {
            return WorkspaceEdit::new(HashMap::from([(self.uri.clone(), edits)]));
        }
        let text_document =
            OptionalVersionedTextDocumentIdentifier::new(self.uri.clone(), self.document.version);
        let change =
            TextDocumentEdit { text_document, edits: edits.into_iter().map(OneOf::Left).collect() };
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(vec![change])),
            ..Default::default()
        }
    }

    pub fn locate<'a>(&self, all: impl IntoIterator<Item = &'a Finding>) -> Vec<LocatedFinding> {
        let locate = |finding: &Finding| finding.locate(self.document.module(), self.uri.as_str());
        let mut located: Vec<LocatedFinding> = all.into_iter().map(locate).collect();
        LocatedFinding::tell_apart(&mut located);
        located
    }

    pub fn diagnostic(&self, finding: Finding) -> Diagnostic {
        let severity = match finding.severity() {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Info => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        };
        let related = |(span, message)| {
            vec![DiagnosticRelatedInformation { location: self.location(span), message }]
        };
        let takes = |path: fn(&PublishDiagnosticsClientCapabilities) -> Option<bool>| {
            self.server.edits_with(|client| path(client.publish_diagnostics.as_ref()?))
        };
        let is_faded = finding.code == Code::DbgRedundant
            && takes(|client| Some(client.tag_support.is_some()));
        Diagnostic {
            range: self.range(finding.span),
            severity: Some(severity),
            code: Some(NumberOrString::String(finding.code.text().to_owned())),
            source: Some("irlens".to_owned()),
            message: finding.message_with_source(),
            related_information: finding
                .related
                .filter(|_| takes(|client| client.related_information))
                .map(related),
            tags: is_faded.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Default::default()
        }
    }
}
