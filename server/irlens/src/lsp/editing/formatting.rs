//! `textDocument/formatting` and `rangeFormatting`. LLVM's style has no options.

use irlens_ide::features;
use irlens_ir::Span;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::server::Server;

pub async fn format(
    server: &Server,
    uri: &Uri,
    range: Option<Range>,
) -> Result<Option<Vec<TextEdit>>> {
    server
        .read(uri, move |snapshot, _| {
            if snapshot.document.pass_log().is_some() {
                return Ok(None);
            }
            let span = range.map_or(Span::new(0, snapshot.document.module().len()), |range| {
                snapshot.span(range)
            });
            Ok(Some(snapshot.text_edits(features::format(&snapshot.document, span))))
        })
        .await
}
