//! `textDocument/documentSymbol` and `workspace/symbol`.

use irlens_ide::features::{self, OutlineKind, OutlineSymbol};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::lock::lock;
use crate::lsp::server::{Server, Snapshot};
use crate::lsp::work;

/// Clients ask again as the query grows.
const MOST_MATCHES: usize = 1000;

pub async fn in_document(
    server: &Server,
    params: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let is_nested = server
        .edits_with(|client| client.document_symbol.as_ref()?.hierarchical_document_symbol_support);
    let has_new_kinds = server.edits_with(|client| {
        Some(client.document_symbol.as_ref()?.symbol_kind.as_ref()?.value_set.is_some())
    });
    server
        .read(&params.text_document.uri, move |snapshot, _| {
            let symbols = features::outline(&snapshot.document).into_iter();
            Ok(Some(match is_nested {
                true => DocumentSymbolResponse::Nested(
                    symbols.map(|symbol| nested(snapshot, symbol, has_new_kinds)).collect(),
                ),
                false => DocumentSymbolResponse::Flat(
                    symbols.map(|symbol| flat(snapshot, symbol, has_new_kinds)).collect(),
                ),
            }))
        })
        .await
}

/// Each `.ll` file is a module of its own, so only the open ones are searched.
pub async fn in_workspace(
    server: &Server,
    params: WorkspaceSymbolParams,
) -> Result<Option<WorkspaceSymbolResponse>> {
    let has_new_kinds = server.supports(|client| {
        Some(client.workspace.as_ref()?.symbol.as_ref()?.symbol_kind.as_ref()?.value_set.is_some())
    });
    let mut uris: Vec<Uri> = lock(&server.documents).keys().cloned().collect();
    uris.sort();
    let snapshots: Vec<Snapshot> =
        uris.iter().filter_map(|uri| server.snapshot(uri).ok()).collect();
    work::run(move |cancel| {
        let mut found = Vec::new();
        for snapshot in &snapshots {
            cancel.check()?;
            found.extend(
                features::matching_symbols(&snapshot.document, &params.query)
                    .into_iter()
                    .map(|(rank, symbol)| (rank, symbol, snapshot)),
            );
        }
        found.sort_by_key(|(rank, symbol, _)| (*rank, symbol.kind != OutlineKind::Function));
        let best = found.into_iter().take(MOST_MATCHES);
        Ok(Some(WorkspaceSymbolResponse::Flat(
            best.map(|(_, symbol, snapshot)| flat(snapshot, symbol, has_new_kinds)).collect(),
        )))
    })
    .await
}

/// A client that lists no kinds knows only those of the first version of LSP.
fn kind(kind: OutlineKind, has_new_kinds: bool) -> SymbolKind {
    match kind {
        OutlineKind::Function => SymbolKind::FUNCTION,
        OutlineKind::Variable => SymbolKind::VARIABLE,
        OutlineKind::Constant => SymbolKind::CONSTANT,
        OutlineKind::Type if has_new_kinds => SymbolKind::STRUCT,
        OutlineKind::Type => SymbolKind::CLASS,
        OutlineKind::Dump => SymbolKind::NAMESPACE,
        OutlineKind::Comdat => SymbolKind::PACKAGE,
        OutlineKind::AttributeGroup => SymbolKind::PROPERTY,
        OutlineKind::NamedMetadata => SymbolKind::ARRAY,
        OutlineKind::Block if has_new_kinds => SymbolKind::KEY,
        OutlineKind::Block => SymbolKind::FIELD,
    }
}

#[expect(deprecated, reason = "the field `deprecated` has to be given")]
fn nested(snapshot: &Snapshot, symbol: OutlineSymbol, has_new_kinds: bool) -> DocumentSymbol {
    let children = symbol.children.into_iter().map(|child| nested(snapshot, child, has_new_kinds));
    DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.mangled.unwrap_or(symbol.detail)).filter(|detail| !detail.is_empty()),
        kind: kind(symbol.kind, has_new_kinds),
        range: snapshot.range(symbol.span),
        selection_range: snapshot.range(symbol.name_span),
        children: (children.len() > 0).then(|| children.collect()),
        tags: None,
        deprecated: None,
    }
}

#[expect(deprecated, reason = "the field `deprecated` has to be given")]
fn flat(snapshot: &Snapshot, symbol: OutlineSymbol, has_new_kinds: bool) -> SymbolInformation {
    SymbolInformation {
        name: symbol.name,
        kind: kind(symbol.kind, has_new_kinds),
        location: snapshot.location(symbol.span),
        container_name: symbol.mangled,
        tags: None,
        deprecated: None,
    }
}
