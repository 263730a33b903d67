//! The standard editing requests: each file turns one feature of `irlens_ide` into LSP.

pub mod call_hierarchy;
pub mod code_lens;
pub mod completion;
pub mod definition;
pub mod document_link;
pub mod folding_range;
pub mod formatting;
pub mod hover;
pub mod inlay_hint;
pub mod references;
pub mod rename;
pub mod selection_range;
pub mod semantic_tokens;
pub mod signature_help;
pub mod symbols;

use irlens_driver::Error;
use irlens_ide::features::Markup;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::server::{Server, Snapshot};

impl Server {
    /// Answers a request about a place in a document. `job` gets that place as an offset.
    async fn read_at<T: Default + Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        job: impl FnOnce(&Snapshot, u32) -> std::result::Result<T, Error> + Send + 'static,
    ) -> Result<T> {
        self.read(&place.text_document.uri, move |snapshot, _| {
            match snapshot.document.pass_log() {
                // A name would be looked up in whichever dump has it first.
                Some(_) => Ok(T::default()),
                None => job(snapshot, snapshot.offset(place.position)),
            }
        })
        .await
    }

    /// Like [`Server::supports`], for a capability under `textDocument`.
    pub(super) fn edits_with(
        &self,
        path: impl FnOnce(&TextDocumentClientCapabilities) -> Option<bool>,
    ) -> bool {
        self.supports(|client| path(client.text_document.as_ref()?))
    }
}

/// A client lists its formats in the order of its liking.
fn prefers_markdown(formats: Option<&[MarkupKind]>) -> Option<bool> {
    Some(*formats?.first()? == MarkupKind::Markdown)
}

fn content(markup: Markup, is_markdown: bool) -> MarkupContent {
    match is_markdown {
        true => MarkupContent { kind: MarkupKind::Markdown, value: markup.markdown },
        false => MarkupContent { kind: MarkupKind::PlainText, value: markup.plain },
    }
}

/// Every client takes a plain string.
fn documentation(markup: Markup, is_markdown: bool) -> Option<Documentation> {
    match is_markdown {
        _ if markup.plain.is_empty() => None,
        true => Some(Documentation::MarkupContent(content(markup, true))),
        false => Some(Documentation::String(markup.plain)),
    }
}
