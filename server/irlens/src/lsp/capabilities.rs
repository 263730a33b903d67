//! What the server offers to a client.

use tower_lsp::ls_types::*;

use super::client::takes_action_literals;
use super::commands;
use super::editing::semantic_tokens;
use super::server::encoding;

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
