//! `irlens/lookup`: hover and go-to-definition inside a preview.

use irlens_ide::{Document, LookupTarget, look_up};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::{Position, Range, TextDocumentIdentifier};

use super::server::{Server, Snapshot};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LookupParams {
    text_document: TextDocumentIdentifier,
    text: String,
    position: Position,
}

#[derive(Serialize)]
pub struct LookupResult {
    range: Range,
    hover: String,
    definition: Definition,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Definition {
    in_text: bool,
    range: Range,
}

impl Server {
    pub async fn look_up(&self, params: LookupParams) -> Result<Option<LookupResult>> {
        let LookupParams { text_document, text, position } = params;
        self.read(&text_document.uri, move |snapshot, _| {
            let text = Snapshot { document: Document::new(text, 0)?, ..snapshot.clone() };
            let (document, offset) = (snapshot.document.module(), text.offset(position));
            Ok(look_up(document, &text.document, offset).map(|found| {
                let (in_text, home, span) = match found.target {
                    LookupTarget::InText(span) => (true, &text, span),
                    LookupTarget::InDocument(span) => (false, snapshot, span),
                };
                let lines = home.document.lines();
                let line = home.document.module().slice(lines.line_span(lines.line_of(span.start)));
                LookupResult {
                    range: text.range(found.span),
                    hover: format!("    {}", line.trim()),
                    definition: Definition { in_text, range: home.range(span) },
                }
            }))
        })
        .await
    }
}
