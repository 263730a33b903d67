//! `textDocument/selectionRange`.

use irlens_ide::features;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::server::Server;

/// The answer nests once for each range, and JSON parsers limit nesting.
const DEEPEST: usize = 64;

pub async fn selections(
    server: &Server,
    params: SelectionRangeParams,
) -> Result<Option<Vec<SelectionRange>>> {
    server
        .read(&params.text_document.uri, move |snapshot, _| {
            let nest = |&position: &Position| {
                let spans = features::selections(&snapshot.document, snapshot.offset(position));
                spans.into_iter().take(DEEPEST).rev().fold(
                    None,
                    |outer: Option<SelectionRange>, span| {
                        Some(SelectionRange {
                            range: snapshot.range(span),
                            parent: outer.map(Box::new),
                        })
                    },
                )
            };
            Ok(params.positions.iter().map(nest).collect())
        })
        .await
}
