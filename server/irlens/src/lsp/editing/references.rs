//! `textDocument/references` and `documentHighlight`.

use irlens_ide::features::{self, Occurrence};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::server::Server;

pub async fn references(server: &Server, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
    let is_wanted =
        move |found: &Occurrence| params.context.include_declaration || !found.is_definition;
    server
        .read_at(params.text_document_position, move |snapshot, offset| {
            let found =
                features::references(&snapshot.document, offset).into_iter().filter(is_wanted);
            Ok(Some(found.map(|found| snapshot.location(found.span)).collect()))
        })
        .await
}

pub async fn highlights(
    server: &Server,
    params: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    server
        .read_at(params.text_document_position_params, |snapshot, offset| {
            let convert = |found: Occurrence| DocumentHighlight {
                range: snapshot.range(found.span),
                kind: Some(if found.is_definition {
                    DocumentHighlightKind::WRITE
                } else {
                    DocumentHighlightKind::READ
                }),
            };
            let found = features::highlights(&snapshot.document, offset).into_iter();
            Ok(Some(found.filter(|found| !found.span.is_empty()).map(convert).collect()))
        })
        .await
}
