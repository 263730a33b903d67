//! What the server offers to a client, and which requests it may send there.

use irlens_ir::Encoding;
use tower_lsp::ls_types::*;

use super::commands;
use super::editing::semantic_tokens;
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

/// The cheapest position encoding that the client offers.
pub fn encoding(client: &ClientCapabilities) -> (Encoding, PositionEncodingKind) {
    let offered = client.general.as_ref().and_then(|general| general.position_encodings.as_deref());
    [(Encoding::Utf8, PositionEncodingKind::UTF8), (Encoding::Utf32, PositionEncodingKind::UTF32)]
        .into_iter()
        .find(|(_, kind)| offered.is_some_and(|offered| offered.contains(kind)))
        .unwrap_or((Encoding::Utf16, PositionEncodingKind::UTF16))
}

pub fn offer(client: &ClientCapabilities) -> ServerCapabilities {
    let pulls = client.text_document.as_ref().is_some_and(|document| document.diagnostic.is_some());
    ServerCapabilities {
        position_encoding: Some(encoding(client).1),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        })),
        diagnostic_provider: pulls
            .then(|| DiagnosticServerCapabilities::Options(DiagnosticOptions::default())),
        code_action_provider: Some(match takes_action_literals(client) {
            true => CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(vec![
                    CodeActionKind::QUICKFIX,
                    CodeActionKind::REFACTOR,
                    CodeActionKind::REFACTOR_EXTRACT,
                    CodeActionKind::REFACTOR_REWRITE,
                ]),
                resolve_provider: Some(true),
                ..Default::default()
            }),
            false => true.into(),
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::ALL.iter().map(ToString::to_string).collect(),
            ..Default::default()
        }),
        ..editing(client)
    }
}

fn editing(client: &ClientCapabilities) -> ServerCapabilities {
    let prepares =
        client.text_document.as_ref().and_then(|client| client.rename.as_ref()?.prepare_support);
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let work_done_progress_options = WorkDoneProgressOptions::default();
    ServerCapabilities {
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        declaration_provider: Some(DeclarationCapability::Simple(true)),
        type_definition_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        document_range_formatting_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(true) }),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options,
        }),
        // Only a client that can prepare a rename may be sent these options.
        rename_provider: Some(match prepares {
            Some(true) => OneOf::Right(RenameOptions {
                prepare_provider: prepares,
                work_done_progress_options,
            }),
            _ => OneOf::Left(true),
        }),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters("%@!#$"),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            retrigger_characters: characters("):"),
            work_done_progress_options,
        }),
        semantic_tokens_provider: Some(
            SemanticTokensOptions {
                legend: semantic_tokens::legend(client),
                range: Some(true),
                full: Some(SemanticTokensFullOptions::Delta { delta: Some(true) }),
                work_done_progress_options,
            }
            .into(),
        ),
        ..Default::default()
    }
}
