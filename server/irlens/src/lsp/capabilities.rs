//! What the server offers to a client.

use irlens_ide::Encoding;
use tower_lsp::ls_types::*;

use super::commands;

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
        code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
            resolve_provider: Some(true),
            ..Default::default()
        })),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::ALL.iter().map(ToString::to_string).collect(),
            ..Default::default()
        }),
        ..Default::default()
    }
}
