//! The quick fixes of `dbg-lost` and `dbg-line-wrong`, in a document and in its previews.

use irlens_driver::{Cancel, Error, Fix, FixKind, apply_keeping, apply_mending_lines};
use irlens_ir::Code;
use serde::Deserialize;
use tower_lsp::ls_types::*;

use super::deferred::{Deferred, Fixing, Offer, OfferedAssist};
use crate::lsp::lock::lock;
use crate::lsp::preview::PreviewParams;
use crate::lsp::server::{Server, Snapshot};

/// Each offer to keep a variable takes a run of the pipeline and a proof.
const MOST_KEPT: usize = 8;

/// The fixes at `range` that the audit of hand edits has found, each with its title.
fn fixes_at(snapshot: &Snapshot, range: Range) -> Vec<(String, Fix)> {
    let Ok(open) = snapshot.server.open_document(&snapshot.uri) else { return Vec::new() };
    let text = lock(&open.text);
    let is_here = |fix: &&Fix| {
        let place = snapshot.range(fix.finding.span);
        place.start.line <= range.end.line && range.start.line <= place.end.line
    };
    let is_current = text.document.version == snapshot.document.version;
    let mut titled: Vec<(String, Fix)> = Vec::new();
    for fix in text.fixes.values().flatten().filter(|_| is_current).filter(is_here) {
        let variable = fix.finding.variable.as_deref().unwrap_or_default();
        let title = match fix.kind {
            FixKind::KeepRecord => format!("Write the record that keeps `{variable}` (proved)"),
            FixKind::DropLine => "Drop the location".to_owned(),
            FixKind::MergeLine => "Merge the location to line 0".to_owned(),
        };
        // A `@tgt` is audited against its `@src` and against its saved text.
        if !titled.iter().any(|(seen, other)| *seen == title && other.edits == fix.edits) {
            titled.push((title, fix.clone()));
        }
    }
    titled
}

pub fn offer(snapshot: &Snapshot, params: &CodeActionParams, offers: &mut Vec<Offer>) {
    for (title, Fix { finding, edits, .. }) in fixes_at(snapshot, params.range) {
        let range = snapshot.range(finding.span);
        let code = Some(NumberOrString::String(finding.code.text().to_owned()));
        let mended =
            params.context.diagnostics.iter().filter(|it| it.code == code && it.range == range);
        let action = CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(mended.cloned().collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            edit: Some(snapshot.workspace_edit(edits)),
            ..CodeAction::default()
        };
        let (uri, version) = (snapshot.uri.clone(), snapshot.document.version);
        offers.push((action, Some(Deferred::Fix(OfferedAssist { uri, version, range }))));
    }
}

pub fn edit(
    snapshot: &Snapshot,
    offered: &OfferedAssist,
    title: &str,
) -> Result<WorkspaceEdit, Error> {
    let found = fixes_at(snapshot, offered.range).into_iter().find(|it| it.0 == title);
    let fix = found.filter(|_| offered.version == snapshot.document.version).ok_or(Error::Stale)?;
    Ok(snapshot.workspace_edit(fix.1.edits))
}

/// A finding of a preview, as a diagnostic's `data` has it.
#[derive(Deserialize)]
struct Found {
    #[serde(flatten)]
    preview: PreviewParams,
    code: String,
    variable: Option<String>,
    line: u32,
}

/// An Apply for each fix of a live preview's `diagnostics`.
pub async fn offers_in_preview(
    server: &Server,
    diagnostics: &[Diagnostic],
) -> Vec<(CodeAction, Deferred)> {
    let mut offers: Vec<(CodeAction, Deferred)> = Vec::new();
    for diagnostic in diagnostics {
        let data = diagnostic.data.clone().unwrap_or_default();
        let Ok(found) = serde_json::from_value::<Found>(data) else { continue };
        let uri = found.preview.target.text_document.uri.clone();
        let more = server.read(&uri, move |snapshot, cancel| Ok(found.offers(snapshot, cancel)));
        for (action, deferred) in more.await.unwrap_or_default() {
            if offers.iter().all(|offer| offer.0.title != action.title) {
                let diagnostics = Some(vec![diagnostic.clone()]);
                offers.push((CodeAction { diagnostics, ..action }, deferred));
            }
        }
    }
    offers
}

/// The same for all the findings of a preview.
pub fn offers_for_preview(
    snapshot: &Snapshot,
    preview: &PreviewParams,
    cancel: &Cancel,
) -> Result<Vec<(CodeAction, Deferred)>, Error> {
    if preview.version.is_some_and(|version| version != snapshot.document.version) {
        return Err(Error::Stale);
    }
    let findings = preview.preview(snapshot, cancel)?.1.comparison.findings;
    let wrong = findings.iter().find(|it| it.code == Code::DbgLineWrong);
    let lost = findings.iter().filter(|it| it.hints_at_record()).take(MOST_KEPT);
    let found = wrong.into_iter().chain(lost).map(|finding| Found {
        preview: preview.clone(),
        code: finding.code.text().to_owned(),
        variable: finding.variable.clone(),
        line: snapshot.document.lines().line_of(finding.span.start) + 1,
    });
    let offers = found.flat_map(|found| found.offers(snapshot, cancel)).collect();
    cancel.check()?;
    Ok(offers)
}

impl Found {
    fn offers(mut self, snapshot: &Snapshot, cancel: &Cancel) -> Vec<(CodeAction, Deferred)> {
        let kinds: &[FixKind] = match Code::from_text(&self.code) {
            _ if self.preview.against.is_some() => &[],
            Some(Code::DbgLost) => &[FixKind::KeepRecord],
            Some(Code::DbgLineWrong) => &[FixKind::DropLine, FixKind::MergeLine],
            _ => &[],
        };
        self.preview.version = Some(snapshot.document.version);
        let Found { preview, variable, line, .. } = self;
        let variable = variable.unwrap_or_default();
        let offer = |&kind: &FixKind| {
            let fixing = Fixing { preview: preview.clone(), kind, line };
            fixing.edit(snapshot, cancel).ok()?;
            let fix = match kind {
                FixKind::KeepRecord => &format!("keep `{variable}` (proved)"),
                FixKind::DropLine => "drop the wrong locations",
                FixKind::MergeLine => "merge the wrong locations to line 0",
            };
            let (pipeline, scope) = (&preview.pipeline, preview.scope_in_title(snapshot));
            let action = CodeAction {
                title: format!("Apply {pipeline}{scope} and {fix}"),
                kind: Some(CodeActionKind::QUICKFIX),
                ..CodeAction::default()
            };
            Some((action, Deferred::ApplyFixing(fixing)))
        };
        kinds.iter().filter_map(offer).collect()
    }
}

impl Fixing {
    pub fn edit(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<WorkspaceEdit, Error> {
        let Fixing { preview, kind, line } = self;
        if preview.version != Some(snapshot.document.version) {
            return Err(Error::Stale);
        }
        let (engine, name) = (preview.engine(snapshot)?, preview.target.name(snapshot)?);
        let module = snapshot.document.module();
        let edits = match kind {
            FixKind::KeepRecord => apply_keeping(module, &engine, &name, *line, cancel)?,
            _ => apply_mending_lines(module, &engine, &name, *kind, cancel)?,
        };
        let unmended = || Error::Refused("the fix does not mend this result".to_owned());
        Ok(snapshot.workspace_edit(edits.ok_or_else(unmended)?))
    }
}
