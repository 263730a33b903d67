//! `textDocument/prepareCallHierarchy` and `callHierarchy/*`.

use irlens_ide::Document;
use irlens_ide::features::{self, Calls, OutlineSymbol};
use irlens_ir::Name;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::server::{Server, Snapshot};

pub async fn prepare(
    server: &Server,
    params: CallHierarchyPrepareParams,
) -> Result<Option<Vec<CallHierarchyItem>>> {
    server
        .read_at(params.text_document_position_params, |snapshot, offset| {
            Ok(features::callable_at(&snapshot.document, offset)
                .map(|(name, function)| vec![item(snapshot, &name, function)]))
        })
        .await
}

pub async fn incoming(
    server: &Server,
    callee: CallHierarchyItem,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    calls(server, callee, features::incoming_calls, |from, from_ranges| CallHierarchyIncomingCall {
        from,
        from_ranges,
    })
    .await
}

pub async fn outgoing(
    server: &Server,
    caller: CallHierarchyItem,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    calls(server, caller, features::outgoing_calls, |to, from_ranges| CallHierarchyOutgoingCall {
        to,
        from_ranges,
    })
    .await
}

async fn calls<T: Send + 'static>(
    server: &Server,
    own: CallHierarchyItem,
    find: fn(&Document, &Name) -> Vec<Calls>,
    call: fn(CallHierarchyItem, Vec<Range>) -> T,
) -> Result<Option<Vec<T>>> {
    server
        .read(&own.uri, move |snapshot, _| {
            // The name still finds the function after an edit has moved it.
            let by_place = || {
                Some(
                    features::callable_at(
                        &snapshot.document,
                        snapshot.offset(own.selection_range.start),
                    )?
                    .0,
                )
            };
            let name =
                own.data.as_ref().and_then(LSPAny::as_str).map(Name::parse).or_else(by_place);
            let convert = |calls: Calls| {
                call(
                    item(snapshot, &calls.name, calls.function),
                    calls.sites.into_iter().map(|site| snapshot.range(site)).collect(),
                )
            };
            Ok(name.map(|name| find(&snapshot.document, &name).into_iter().map(convert).collect()))
        })
        .await
}

fn item(snapshot: &Snapshot, name: &Name, function: OutlineSymbol) -> CallHierarchyItem {
    CallHierarchyItem {
        name: function.name,
        kind: SymbolKind::FUNCTION,
        tags: None,
        detail: Some(function.detail),
        uri: snapshot.uri.clone(),
        range: snapshot.range(function.span),
        selection_range: snapshot.range(function.name_span),
        data: Some(name.to_string().into()),
    }
}
