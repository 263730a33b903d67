//! `irlens/lookup`: hover and go-to-definition inside a preview.

use irlens_driver::EngineKind;
use irlens_ide::{Document, LookupTarget, describe_node, look_up, node_at};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::{Position, Range, TextDocumentIdentifier};

use super::origin::{Compared, Origin};
use super::server::{Server, Snapshot};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LookupParams {
    text_document: TextDocumentIdentifier,
    text: String,
    position: Position,
    /// What gave `text`, for the metadata that the document does not have.
    origin: Option<Origin>,
    #[serde(default)]
    side: Side,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Side {
    Before,
    #[default]
    After,
}

#[derive(Serialize)]
pub struct LookupResult {
    range: Range,
    hover: String,
    definition: Option<Definition>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Definition {
    in_text: bool,
    range: Range,
}

impl Server {
    pub async fn look_up(&self, params: LookupParams) -> Result<Option<LookupResult>> {
        let LookupParams { text_document, text, position, origin, side } = params;
        self.read(&text_document.uri, move |snapshot, cancel| {
            let text = Snapshot { document: Document::new(text, 0)?, ..snapshot.clone() };
            let (document, offset) = (snapshot.document.module(), text.offset(position));
            let new_node = node_at(&text.document.module().text(), offset)
                .filter(|&(_, number)| document.metadata(number).is_none());
            if let Some(((span, number), origin)) = new_node.zip(origin) {
                let Compared { before, after, comparison } = origin.compare(snapshot, cancel)?;
                let (module, side) = match side {
                    Side::Before => (before, comparison.before),
                    Side::After => (after, comparison.after),
                };
                let is_numbered_by_llvm = origin.step.is_some()
                    && origin.preview.engine(snapshot)?.kind() == EngineKind::Opt;
                let (hover, range) =
                    (describe_node(module, &side, number, is_numbered_by_llvm), text.range(span));
                return Ok(hover.map(|hover| LookupResult { range, hover, definition: None }));
            }
            let locate = |target: LookupTarget| match target {
                LookupTarget::InText(span) => Definition { in_text: true, range: text.range(span) },
                LookupTarget::InDocument(span) => {
                    Definition { in_text: false, range: snapshot.range(span) }
                }
            };
            Ok(look_up(document, &text.document, offset)?.map(|found| LookupResult {
                range: text.range(found.span),
                hover: found.hover,
                definition: found.target.map(locate),
            }))
        })
        .await
    }
}
