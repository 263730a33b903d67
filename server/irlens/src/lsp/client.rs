//! Which editor the client is, and what may be sent to it.

use tower_lsp::ls_types::ClientCapabilities;

use super::server::Server;

/// Editors differ in ways that no capability tells of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Editor {
    /// It never reloads a file.
    Helix,
    /// It takes any `takeFocus` for true.
    Eglot,
    Other,
}

impl Editor {
    pub fn of(server: &Server) -> Editor {
        let client = server.peer.get().and_then(|peer| peer.client_info.as_ref());
        match client.map(|client| client.name.as_str()) {
            Some("helix") => Editor::Helix,
            Some("Eglot") => Editor::Eglot,
            _ => Editor::Other,
        }
    }
}

/// Whether the client takes the request `method`. One that is not listed here is never sent. A
/// client that runs a command has asked for the request which carries it out, unless it said no.
pub fn takes_request(server: &Server, method: &str) -> bool {
    server.supports(|client| {
        let workspace = client.workspace.as_ref();
        match method {
            "window/showDocument" => {
                let declared = client.window.as_ref().and_then(|it| it.show_document.as_ref());
                Some(declared.is_none_or(|it| it.support))
            }
            "window/showMessageRequest" => Some(true),
            "workspace/applyEdit" => workspace.and_then(|it| it.apply_edit).or(Some(true)),
            "workspace/configuration" => workspace?.configuration,
            "workspace/codeLens/refresh" => workspace?.code_lens.as_ref()?.refresh_support,
            "workspace/diagnostic/refresh" => workspace?.diagnostics.as_ref()?.refresh_support,
            "workspace/inlayHint/refresh" => workspace?.inlay_hint.as_ref()?.refresh_support,
            _ => None,
        }
    })
}

/// Whether a code action may be more than a bare command. Only a literal can be resolved.
pub fn takes_action_literals(client: &ClientCapabilities) -> bool {
    let actions = client.text_document.as_ref().and_then(|client| client.code_action.as_ref());
    actions.is_some_and(|actions| {
        actions.code_action_literal_support.is_some() || actions.resolve_support.is_some()
    })
}
