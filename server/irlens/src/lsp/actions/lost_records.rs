//! The quick fix of `dbg-lost`, in a document and in its live preview.

use irlens_driver::{Cancel, Error, LostRecord, apply_keeping};
use irlens_ir::Code;
use tower_lsp::ls_types::*;

use super::deferred::{Deferred, Keeping, Offer, OfferedAssist};
use crate::lsp::lock::lock;
use crate::lsp::server::{Server, Snapshot};

/// The fixes at `range` that the audit of hand edits has proved, each with its title.
fn fixes_at(snapshot: &Snapshot, range: Range) -> Vec<(String, LostRecord)> {
    let Ok(open) = snapshot.server.open_document(&snapshot.uri) else { return Vec::new() };
    let text = lock(&open.text);
    let is_here = |fix: &&LostRecord| {
        let place = snapshot.range(fix.finding.span);
        place.start.line <= range.end.line && range.start.line <= place.end.line
    };
    let titled = |fix: &LostRecord| {
        let variable = fix.finding.variable.as_deref().unwrap_or_default();
        (format!("Write the record that keeps `{variable}` (proved)"), fix.clone())
    };
    let is_current = text.document.version == snapshot.document.version;
    text.lost_records
        .values()
        .flatten()
        .filter(|_| is_current)
        .filter(is_here)
        .map(titled)
        .collect()
}

pub fn offer(snapshot: &Snapshot, params: &CodeActionParams, offers: &mut Vec<Offer>) {
    for (title, LostRecord { finding, edit }) in fixes_at(snapshot, params.range) {
        let range = snapshot.range(finding.span);
        let mended =
            params.context.diagnostics.iter().filter(|it| is_loss(it) && it.range == range);
        let action = CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(mended.cloned().collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            edit: Some(snapshot.workspace_edit(vec![edit])),
            ..CodeAction::default()
        };
        let (uri, version) = (snapshot.uri.clone(), snapshot.document.version);
        offers.push((action, Some(Deferred::LostRecord(OfferedAssist { uri, version, range }))));
    }
}

pub fn edit(
    snapshot: &Snapshot,
    offered: &OfferedAssist,
    title: &str,
) -> Result<WorkspaceEdit, Error> {
    let found = fixes_at(snapshot, offered.range).into_iter().find(|it| it.0 == title);
    let fix = found.filter(|_| offered.version == snapshot.document.version).ok_or(Error::Stale)?;
    Ok(snapshot.workspace_edit(vec![fix.1.edit]))
}

fn is_loss(diagnostic: &Diagnostic) -> bool {
    matches!(&diagnostic.code, Some(NumberOrString::String(code)) if code == Code::DbgLost.text())
}

/// An Apply for each of a preview's `diagnostics` that a proved record would mend.
pub async fn offers_in_preview(
    server: &Server,
    diagnostics: &[Diagnostic],
) -> Vec<(CodeAction, Deferred)> {
    let mut offers = Vec::new();
    for diagnostic in diagnostics.iter().filter(|it| is_loss(it)) {
        let data = diagnostic.data.clone().unwrap_or_default();
        let Ok(mut keeping) = serde_json::from_value::<Keeping>(data) else { continue };
        let (uri, diagnostic) =
            (keeping.preview.target.text_document.uri.clone(), diagnostic.clone());
        let offer = server.read(&uri, move |snapshot, cancel| {
            keeping.preview.version = Some(snapshot.document.version);
            keeping.edit(snapshot, cancel)?;
            let Keeping { preview, variable, .. } = &keeping;
            let (pipeline, scope) = (&preview.pipeline, preview.scope_in_title(snapshot));
            let action = CodeAction {
                title: format!("Apply {pipeline}{scope} and keep `{variable}` (proved)"),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic]),
                ..CodeAction::default()
            };
            Ok((action, Deferred::ApplyKeeping(keeping)))
        });
        offers.extend(offer.await.ok());
    }
    offers
}

impl Keeping {
    pub fn edit(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<WorkspaceEdit, Error> {
        let Keeping { preview, variable, line } = self;
        if preview.version != Some(snapshot.document.version) {
            return Err(Error::Stale);
        }
        let (engine, name) = (preview.engine(snapshot)?, preview.target.name(snapshot)?);
        let edits = apply_keeping(snapshot.document.module(), &engine, &name, *line, cancel)?;
        let unproved = || Error::Refused(format!("no record that keeps `{variable}` is proved"));
        Ok(snapshot.workspace_edit(edits.ok_or_else(unproved)?))
    }
}
