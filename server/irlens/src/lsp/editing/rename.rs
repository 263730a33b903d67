//! `textDocument/rename` and `prepareRename`.

use irlens_ide::features;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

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
            Ok((!edits.is_empty()).then(|| snapshot.workspace_edit(edits)))
        })
        .await
}
