//! `textDocument/documentLink`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use irlens_ide::features::{self, Link};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::server::Server;

pub async fn links(
    server: &Server,
    params: DocumentLinkParams,
) -> Result<Option<Vec<DocumentLink>>> {
    let takes_tooltips = server.edits_with(|client| client.document_link.as_ref()?.tooltip_support);
    server
        .read(&params.text_document.uri, move |snapshot, _| {
            let folder = folder(&snapshot.uri);
            let mut files: HashMap<(String, String), Option<Uri>> = HashMap::new();
            let convert = |Link { span, place }: Link| {
                let find = || {
                    Uri::from_file_path(
                        place.path(&folder).filter(|found| found.0.is_absolute())?.0,
                    )
                };
                let file = files
                    .entry((place.directory.clone(), place.file.clone()))
                    .or_insert_with(find)
                    .as_ref()?;
                let fragment = match (place.line, place.column) {
                    (0, _) => String::new(),
                    (line, 0) => format!("#L{line}"),
                    (line, column) => format!("#L{line},{column}"),
                };
                Some(DocumentLink {
                    range: snapshot.range(span),
                    target: Some(format!("{}{fragment}", file.as_str()).parse().ok()?),
                    tooltip: takes_tooltips.then(|| "Open the source".to_owned()),
                    data: None,
                })
            };
            Ok(Some(features::links(&snapshot.document).into_iter().filter_map(convert).collect()))
        })
        .await
}

/// The folder that a document lies in. It is empty if the document is no file.
pub fn folder(uri: &Uri) -> PathBuf {
    let path = uri.to_file_path().filter(|_| uri.scheme().as_str() == "file");
    path.as_deref().and_then(Path::parent).map(Path::to_owned).unwrap_or_default()
}
