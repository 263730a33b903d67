//! `textDocument/completion`.

use irlens_ide::features::{self, Completion, CompletionKind, Markup};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::{documentation, prefers_markdown};
use crate::lsp::server::Server;

pub async fn complete(
    server: &Server,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let takes = |path: fn(&CompletionItemCapability) -> Option<bool>| {
        server.edits_with(|client| path(client.completion.as_ref()?.completion_item.as_ref()?))
    };
    let takes_snippets = takes(|client| client.snippet_support);
    let takes_two_ranges = takes(|client| client.insert_replace_support);
    let is_markdown = takes(|client| prefers_markdown(client.documentation_format.as_deref()));
    server
        .read_at(params.text_document_position, move |snapshot, offset| {
            let found = features::completions(&snapshot.document, offset, &snapshot.settings);
            let (replace, cursor) = (snapshot.range(found.span), snapshot.position(offset));
            let convert = |(index, item): (usize, Completion)| {
                let is_snippet = takes_snippets && item.pieces.len() > 1;
                let new_text =
                    if is_snippet { snippet(&item.pieces) } else { item.pieces[0].clone() };
                CompletionItem {
                    kind: Some(kind(item.kind)),
                    detail: Some(item.detail).filter(|detail| !detail.is_empty()),
                    documentation: item.summary.and_then(|summary| {
                        documentation(Markup::of_summary(summary), is_markdown)
                    }),
                    sort_text: Some(format!("{index:03}")),
                    filter_text: item
                        .filter
                        .or_else(|| (new_text != item.label).then(|| item.label.clone())),
                    insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
                    text_edit: Some(match takes_two_ranges && cursor != replace.end {
                        true => InsertReplaceEdit {
                            new_text,
                            insert: Range::new(replace.start, cursor),
                            replace,
                        }
                        .into(),
                        false => TextEdit::new(replace, new_text).into(),
                    }),
                    additional_text_edits: item
                        .declaration
                        .map(|edit| snapshot.text_edits(vec![edit])),
                    label: item.label,
                    ..CompletionItem::default()
                }
            };
            let items = found.items.into_iter().enumerate().map(convert).collect();
            Ok(Some(CompletionList { is_incomplete: found.is_incomplete, items }.into()))
        })
        .await
}

/// A tab stop between each two pieces.
fn snippet(pieces: &[String]) -> String {
    let piece = |(index, piece): (usize, &String)| {
        let text = piece.replace('\\', "\\\\").replace('$', "\\$");
        if index == 0 { text } else { format!("${{{index}}}{text}") }
    };
    pieces.iter().enumerate().map(piece).collect()
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Value | CompletionKind::Global => CompletionItemKind::VARIABLE,
        CompletionKind::Label | CompletionKind::Node => CompletionItemKind::REFERENCE,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Type => CompletionItemKind::CLASS,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Constant => CompletionItemKind::VALUE,
        CompletionKind::Field => CompletionItemKind::FIELD,
        CompletionKind::Pass => CompletionItemKind::MODULE,
    }
}
