//! Telling the user, before an `Apply` action is applied, that its result has warnings.

use std::collections::HashMap;

use irlens_driver::{Cancel, Error, Finding};
use tower_lsp::ls_types::*;

use super::deferred::Deferred;
use crate::lsp::preview::PreviewParams;
use crate::lsp::server::Snapshot;

const ANNOTATION: &str = "warnings";

/// Builds the edit of an action, which the user may have chosen already.
pub fn complete(
    deferred: &Deferred,
    action: CodeAction,
    is_chosen: bool,
    snapshot: &Snapshot,
    cancel: &Cancel,
) -> Result<CodeAction, Error> {
    let edit = Some(match deferred {
        Deferred::Apply(params) => params.edit(snapshot, cancel)?,
        Deferred::ApplyFixing(fixing) => fixing.edit(snapshot, cancel)?,
        Deferred::Fix(at) => super::fixes::edit(snapshot, at, &action.title)?,
        Deferred::Assist(assist) => assist.edit(snapshot, &action.title)?,
        Deferred::Checks(update) => update.edit(snapshot, cancel)?,
        Deferred::Extract(target) => super::extract::edit(snapshot, target)?,
    });
    let action = CodeAction { edit, ..action };
    let Deferred::Apply(params) = deferred else { return Ok(action) };
    announce(action, params, is_chosen, snapshot, cancel)
}

/// Audits the result of `action`. If it has warnings, the editor asks before it applies the edit.
/// An action that is still to be offered also counts them in its title, and lists them.
fn announce(
    mut action: CodeAction,
    params: &PreviewParams,
    is_chosen: bool,
    snapshot: &Snapshot,
    cancel: &Cancel,
) -> Result<CodeAction, Error> {
    // The careful built-in passes leave none, and auditing each would hold up the menu.
    let is_careful =
        irlens_driver::builtin_passes().iter().any(|pass| pass.name == params.pipeline);
    if is_careful && !is_chosen && params.engine.is_none() {
        return Ok(action);
    }
    let mut warnings = params.preview(snapshot, cancel)?.1.comparison.findings;
    warnings.retain(Finding::is_problem);
    let Some(first) = warnings.first() else { return Ok(action) };
    let count = match warnings.len() {
        1 => "1 warning".to_owned(),
        count => format!("{count} warnings"),
    };
    let label = format!("The result of {} has {count}", params.pipeline);
    let description = format!("{}: {}", first.code.text(), first.message);
    let can_ask = snapshot.server.supports(|client| {
        client.workspace.as_ref()?.workspace_edit.as_ref()?.change_annotation_support.as_ref()?;
        client.text_document.as_ref()?.code_action.as_ref()?.honors_change_annotations
    });
    match &mut action.edit {
        Some(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(changes)),
            change_annotations,
            ..
        }) if can_ask => {
            for edit in changes.iter_mut().flat_map(|change| &mut change.edits) {
                if let OneOf::Left(text_edit) = edit.clone() {
                    *edit = OneOf::Right(AnnotatedTextEdit {
                        text_edit,
                        annotation_id: ANNOTATION.to_owned(),
                    });
                }
            }
            let annotation = ChangeAnnotation {
                label,
                needs_confirmation: Some(true),
                description: Some(description),
            };
            *change_annotations = Some(HashMap::from([(ANNOTATION.to_owned(), annotation)]));
        }
        // The menu has closed, so the title would go unseen.
        _ if is_chosen => {
            snapshot.server.tell(MessageType::WARNING, format!("{label}. {description}"))
        }
        _ => {}
    }
    // LSP lets a resolve add to an action, but not change it.
    if is_chosen {
        return Ok(action);
    }
    action.title = format!("{} ({count})", action.title);
    action.diagnostics =
        Some(warnings.into_iter().map(|warning| snapshot.diagnostic(warning)).collect());
    Ok(action)
}
