//! Quick fixes and refactors.

use irlens_driver::Error;
use irlens_ide::features::{self, AssistKind};
use tower_lsp::ls_types::*;

use super::deferred::{Deferred, Offer, OfferedAssist};
use crate::lsp::server::Snapshot;

pub fn offer(snapshot: &Snapshot, params: &CodeActionParams, offers: &mut Vec<Offer>) {
    let takes_preference =
        snapshot.server.edits_with(|client| client.code_action.as_ref()?.is_preferred_support);
    for assist in features::assists(&snapshot.document, snapshot.span(params.range), &|_| false) {
        let mut action = CodeAction {
            title: assist.title,
            kind: Some(CodeActionKind::REFACTOR_REWRITE),
            ..CodeAction::default()
        };
        if let AssistKind::Fix { code, span, is_preferred } = assist.kind {
            let place = snapshot.range(span);
            let is_mended = |found: &&Diagnostic| {
                found.code == Some(NumberOrString::String(code.text().to_owned()))
                    && found.range.start <= place.end
                    && place.start <= found.range.end
            };
            let mended: Vec<Diagnostic> =
                params.context.diagnostics.iter().filter(is_mended).cloned().collect();
            action.kind = Some(CodeActionKind::QUICKFIX);
            action.diagnostics = (!mended.is_empty()).then_some(mended);
            action.is_preferred = (takes_preference && is_preferred).then_some(true);
        }
        action.edit = assist.edits.and_then(Result::ok).map(|edits| snapshot.workspace_edit(edits));
        let (uri, version) = (snapshot.uri.clone(), snapshot.document.version);
        offers.push((
            action,
            Some(Deferred::Assist(OfferedAssist { uri, version, range: params.range })),
        ));
    }
}

impl OfferedAssist {
    pub fn edit(&self, snapshot: &Snapshot, title: &str) -> Result<WorkspaceEdit, Error> {
        if self.version != snapshot.document.version {
            return Err(Error::Stale);
        }
        let mut assists =
            features::assists(&snapshot.document, snapshot.span(self.range), &|other| {
                other == title
            })
            .into_iter();
        let edits = assists
            .find(|assist| assist.title == title)
            .and_then(|assist| assist.edits)
            .ok_or(Error::Stale)??;
        Ok(snapshot.workspace_edit(edits))
    }
}
