//! `textDocument/hover`.

use irlens_ide::features;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::{content, prefers_markdown};
use crate::lsp::server::Server;

pub async fn hover(server: &Server, params: HoverParams) -> Result<Option<Hover>> {
    let is_markdown = server
        .edits_with(|client| prefers_markdown(client.hover.as_ref()?.content_format.as_deref()));
    server
        .read_at(params.text_document_position_params, move |snapshot, offset| {
            Ok(features::hover(&snapshot.document, offset).map(|found| Hover {
                contents: HoverContents::Markup(content(found.markup, is_markdown)),
                range: Some(snapshot.range(found.span)),
            }))
        })
        .await
}
