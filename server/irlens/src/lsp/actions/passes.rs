//! `Preview <pass>` and `Apply <pass>`, for the function at the cursor.

use irlens_driver::builtin_passes;
use tower_lsp::ls_types::{CodeAction, CodeActionKind, CodeActionParams};

use super::deferred::{Deferred, Offer};
use crate::lsp::commands;
use crate::lsp::preview::PreviewParams;
use crate::lsp::server::Snapshot;

pub fn offer(snapshot: &Snapshot, params: &CodeActionParams, offers: &mut Vec<Offer>) {
    let document = &snapshot.document;
    let found =
        irlens_driver::function_at(document.module(), snapshot.offset(params.range.start)).ok();
    let Some(function) = found.and_then(|found| document.lower(found)) else { return };
    let applicable =
        builtin_passes().iter().filter(|pass| pass.may_apply(document.module(), &function));
    let configured = snapshot.settings.pipelines.iter().map(String::as_str);
    for pipeline in applicable.map(|pass| pass.name).chain(configured) {
        let mut preview = PreviewParams::new(snapshot, function.name(), pipeline);
        preview.target.position = Some(params.range.start);
        offer_pipeline(snapshot, preview, offers);
    }
}

fn offer_pipeline(snapshot: &Snapshot, params: PreviewParams, offers: &mut Vec<Offer>) {
    // Editors sort by kind, and would put every Apply above the first Preview.
    let action = |verb: &str| CodeAction {
        title: format!("{verb} {}", params.pipeline),
        kind: Some(CodeActionKind::REFACTOR_REWRITE),
        ..CodeAction::default()
    };
    let mut preview = action("Preview");
    preview.command = Some(commands::command(preview.title.clone(), commands::PREVIEW, &params));
    let mut apply = action("Apply");
    apply.title += params.scope_in_title(snapshot);
    offers.extend([(preview, None), (apply, Some(Deferred::Apply(params)))]);
}
