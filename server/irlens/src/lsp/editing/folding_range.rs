//! `textDocument/foldingRange`.

use irlens_ide::features::{self, Fold, FoldKind};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::server::Server;

pub async fn folds(
    server: &Server,
    params: FoldingRangeParams,
) -> Result<Option<Vec<FoldingRange>>> {
    let client = server
        .peer
        .get()
        .and_then(|peer| peer.capabilities.text_document.as_ref()?.folding_range.as_ref());
    let limit =
        client.and_then(|client| client.range_limit).map_or(usize::MAX, |limit| limit as usize);
    let takes_columns = client.and_then(|client| client.line_folding_only) != Some(true);
    server
        .read(&params.text_document.uri, move |snapshot, _| {
            let lines = snapshot.document.lines();
            let convert = |Fold { span, kind }: Fold| {
                let (start_line, end) = (lines.line_of(span.start), snapshot.position(span.end));
                FoldingRange {
                    start_line,
                    // The first line stays in view.
                    start_character: takes_columns
                        .then(|| snapshot.position(lines.line_span(start_line).end).character),
                    end_line: end.line,
                    end_character: takes_columns.then_some(end.character),
                    kind: match kind {
                        FoldKind::Comment => Some(FoldingRangeKind::Comment),
                        FoldKind::Section => Some(FoldingRangeKind::Region),
                        _ => None,
                    },
                    collapsed_text: None,
                }
            };
            Ok(Some(features::folds(&snapshot.document, limit).into_iter().map(convert).collect()))
        })
        .await
}
