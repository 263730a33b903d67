//! `textDocument/rename` and `prepareRename`.

use irlens_ide::features;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::lit::checks;
use crate::lsp::server::Server;

pub async fn prepare(
    server: &Server,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    server
        .read_at(params, |snapshot, offset| {
            let found = features::prepare_rename(&snapshot.document, offset);
            Ok(found.map(|(span, placeholder)| PrepareRenameResponse::RangeWithPlaceholder {
                range: snapshot.range(span),
                placeholder,
            }))
        })
        .await
}

pub async fn rename(server: &Server, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    server
        .read_at(params.text_document_position, move |snapshot, offset| {
            let edits = features::rename(&snapshot.document, offset, &params.new_name)?;
            if let Some(edit) = edits.first().filter(|_| checks::follows_renames(snapshot)) {
                let (server, uri) = (snapshot.server.clone(), snapshot.uri.clone());
                tokio::spawn(checks::offer_after_rename(
                    server,
                    uri,
                    snapshot.document.version,
                    edit.text.clone(),
                ));
            }
            Ok((!edits.is_empty()).then(|| snapshot.workspace_edit(edits)))
        })
        .await
}
