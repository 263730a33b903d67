//! `textDocument/definition`, `declaration` and `typeDefinition`.

use irlens_ide::features::{self, Destination};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::document_link::folder;
use crate::lsp::server::{Server, Snapshot};

type Response = Result<Option<GotoDefinitionResponse>>;

pub async fn definition(server: &Server, params: GotoDefinitionParams) -> Response {
    go(server, params, |client| client.definition?.link_support, name_or_source).await
}

pub async fn declaration(server: &Server, params: GotoDefinitionParams) -> Response {
    go(server, params, |client| client.declaration?.link_support, name_or_source).await
}

pub async fn type_definition(server: &Server, params: GotoDefinitionParams) -> Response {
    let find = |snapshot: &Snapshot, offset| {
        Some(link(snapshot, features::type_definition(&snapshot.document, offset)?))
    };
    go(server, params, |client| client.type_definition?.link_support, find).await
}

async fn go(
    server: &Server,
    params: GotoDefinitionParams,
    takes_links: fn(&TextDocumentClientCapabilities) -> Option<bool>,
    find: fn(&Snapshot, u32) -> Option<LocationLink>,
) -> Response {
    let takes_links = server.edits_with(takes_links);
    let response = move |link: LocationLink| match takes_links {
        true => GotoDefinitionResponse::Link(vec![link]),
        false => GotoDefinitionResponse::Array(vec![Location::new(
            link.target_uri,
            link.target_selection_range,
        )]),
    };
    server
        .read_at(params.text_document_position_params, move |snapshot, offset| {
            Ok(find(snapshot, offset).map(response))
        })
        .await
}

/// Not every editor follows document links, so they lead into the source from here too.
fn name_or_source(snapshot: &Snapshot, offset: u32) -> Option<LocationLink> {
    if let Some(found) = features::definition(&snapshot.document, offset) {
        return Some(link(snapshot, found));
    }
    let found = features::source_at(&snapshot.document, offset)?;
    let (path, _) = found.place.path(&folder(&snapshot.uri)).filter(|(_, exists)| *exists)?;
    let position =
        Position::new(found.place.line.saturating_sub(1), found.place.column.saturating_sub(1));
    Some(LocationLink {
        origin_selection_range: Some(snapshot.range(found.span)),
        target_uri: Uri::from_file_path(path)?,
        target_range: Range::new(position, position),
        target_selection_range: Range::new(position, position),
    })
}

fn link(snapshot: &Snapshot, found: Destination) -> LocationLink {
    LocationLink {
        origin_selection_range: Some(snapshot.range(found.origin)),
        target_uri: snapshot.uri.clone(),
        target_range: snapshot.range(found.whole),
        target_selection_range: snapshot.range(found.name),
    }
}
