//! Rewriting the CHECK lines of a lit test: as a code action, and as an offer after a rename.

use irlens_driver::{Cancel, CheckAuthor, Error, UpdateOptions, check_author, update_checks};
use irlens_ide::features::DETAIL_BYTES;
use tower_lsp::ls_types::*;

use super::running;
use crate::lsp::actions::deferred::{CheckUpdate, Deferred, Offer, as_command};
use crate::lsp::open_document::Event;
use crate::lsp::server::{Server, Snapshot};
use crate::lsp::{client, commands};

const UPDATE: &str = "Update the CHECK lines";

/// Anywhere in a generated test. In another, only on a comment, as RUN lines and directives are.
pub fn offer(snapshot: &Snapshot, params: &CodeActionParams) -> Option<Offer> {
    let module = snapshot.document.module();
    let line =
        module.lines().line_span(module.lines().line_of(snapshot.offset(params.range.start)));
    let author = author(snapshot)?;
    let title = match author {
        CheckAuthor::Generator => UPDATE,
        _ if !module.slice(line).trim_start().starts_with(';') => return None,
        CheckAuthor::Nobody => "Generate CHECK lines",
        CheckAuthor::Other => "Replace the hand-written CHECK lines with generated ones",
    };
    let code = NumberOrString::String(irlens_ir::Code::CheckFails.text().to_owned());
    let failing = params.context.diagnostics.iter().filter(|it| it.code.as_ref() == Some(&code));
    let diagnostics = Some(failing.cloned().collect::<Vec<_>>()).filter(|all| !all.is_empty());
    let kind = Some(if diagnostics.is_some() {
        CodeActionKind::QUICKFIX
    } else {
        CodeActionKind::REFACTOR_REWRITE
    });
    let update = CheckUpdate {
        uri: snapshot.uri.clone(),
        force: author == CheckAuthor::Other,
        follow_names: false,
    };
    // As a command, so that `opt` runs only once the user has chosen it.
    let action = CodeAction { title: title.to_owned(), kind, diagnostics, ..CodeAction::default() };
    Some((as_command(action, Deferred::Checks(update)), None))
}

fn author(snapshot: &Snapshot) -> Option<CheckAuthor> {
    Some(snapshot.document.module())
        .filter(|module| module.len() <= DETAIL_BYTES)
        .and_then(|module| check_author(module))
}

impl CheckUpdate {
    pub fn edit(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<WorkspaceEdit, Error> {
        let (text, path) = (snapshot.document.module().text(), running::path_of(&self.uri));
        let options = UpdateOptions { force: self.force, follow_names: self.follow_names };
        let (edits, warning) =
            update_checks(&text, &path, options, &snapshot.settings, cancel)?.edits(&text)?;
        match warning {
            Some(warning) => snapshot.server.tell(MessageType::WARNING, warning),
            None if edits.is_empty() => {
                snapshot.server.tell(MessageType::INFO, "the CHECK lines are up to date".to_owned())
            }
            None => {}
        }
        Ok(snapshot.workspace_edit(edits))
    }
}

/// Whether a rename in this document should be followed by [`offer_after_rename`].
pub fn follows_renames(snapshot: &Snapshot) -> bool {
    let can_ask = ["window/showMessageRequest", "workspace/applyEdit"]
        .iter()
        .all(|method| client::takes_request(&snapshot.server, method));
    can_ask && author(snapshot) == Some(CheckAuthor::Generator)
}

/// Asks once the editor has made the rename of `version`, which puts `name` in the text.
pub async fn offer_after_rename(server: Server, uri: Uri, version: i32, name: String) {
    let Ok(mut events) = server.open_document(&uri).map(|open| open.events.subscribe()) else {
        return;
    };
    events.wait_for(|event| *event != Event::Version(version)).await.map(drop).ok();
    // The user may have dropped the rename, and typed something else.
    if !server.snapshot(&uri).is_ok_and(|now| now.document.module().text().contains(&name)) {
        return;
    }
    let question = "irlens: the generated CHECK lines still have the old name.";
    let choice = MessageActionItem { title: UPDATE.to_owned(), properties: Default::default() };
    let answer =
        server.client.show_message_request(MessageType::INFO, question, Some(vec![choice])).await;
    if let Ok(Some(_)) = answer {
        let update = CheckUpdate { uri: uri.clone(), force: false, follow_names: true };
        let sent = commands::send_edit(&server, &uri, move |snapshot, cancel| {
            update.edit(snapshot, cancel)
        });
        if let Err(error) = sent.await {
            server.tell(MessageType::ERROR, error.message.into_owned());
        }
    }
}
