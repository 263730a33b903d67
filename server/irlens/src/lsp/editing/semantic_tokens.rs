//! `textDocument/semanticTokens/full`, `full/delta` and `range`.

use std::sync::atomic::{AtomicU64, Ordering};

use irlens_ide::features::{self, DETAIL_BYTES};
use irlens_ir::Span;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::lock::lock;
use crate::lsp::server::{Server, Snapshot};

pub fn legend(client: &ClientCapabilities) -> SemanticTokensLegend {
    type T = SemanticTokenType;
    let known = client.text_document.as_ref().and_then(|client| client.semantic_tokens.as_ref());
    let or = |wanted: T, other: T| {
        if known.is_some_and(|known| known.token_types.contains(&wanted)) { wanted } else { other }
    };
    SemanticTokensLegend {
        // In the order of `HighlightKind`.
        token_types: vec![
            T::KEYWORD,
            or(T::MODIFIER, T::KEYWORD),
            T::TYPE,
            T::STRUCT,
            T::FUNCTION,
            T::VARIABLE,
            T::PARAMETER,
            or(T::new("label"), T::NAMESPACE),
            T::MACRO,
            T::PROPERTY,
            T::ENUM_MEMBER,
            or(T::DECORATOR, T::MACRO),
            T::NUMBER,
            T::STRING,
            T::REGEXP,
            T::COMMENT,
        ],
        // In the order of the bits of `Highlight::modifiers`.
        token_modifiers: vec![
            SemanticTokenModifier::DEFINITION,
            SemanticTokenModifier::STATIC,
            SemanticTokenModifier::READONLY,
            SemanticTokenModifier::DEFAULT_LIBRARY,
        ],
    }
}

fn tokens(snapshot: &Snapshot, span: Span) -> Vec<SemanticToken> {
    let found = features::semantic_tokens(&snapshot.document, span);
    let convert = |[delta_line, delta_start, length, token_type, token_modifiers_bitset]: [u32;
                       5]| {
        SemanticToken { delta_line, delta_start, length, token_type, token_modifiers_bitset }
    };
    features::encode_highlights(&snapshot.document, &found, snapshot.encoding)
        .into_iter()
        .map(convert)
        .collect()
}

pub async fn range(
    server: &Server,
    params: SemanticTokensRangeParams,
) -> Result<Option<SemanticTokensRangeResult>> {
    server
        .read(&params.text_document.uri, move |snapshot, _| {
            Ok(Some(
                SemanticTokens {
                    result_id: None,
                    data: tokens(snapshot, snapshot.span(params.range)),
                }
                .into(),
            ))
        })
        .await
}

pub async fn full(server: &Server, uri: &Uri) -> Result<Option<SemanticTokensResult>> {
    Ok(renew(server, uri).await?.map(|(_, new)| new.into()))
}

pub async fn delta(
    server: &Server,
    params: SemanticTokensDeltaParams,
) -> Result<Option<SemanticTokensFullDeltaResult>> {
    Ok(renew(server, &params.text_document.uri).await?.map(|(old, new)| {
        if old.result_id != Some(params.previous_result_id) {
            return new.into();
        }
        let same = |pair: &(&SemanticToken, &SemanticToken)| pair.0 == pair.1;
        let head = old.data.iter().zip(&new.data).take_while(same).count();
        let (old, added) = (&old.data[head..], &new.data[head..]);
        let tail = old.iter().rev().zip(added.iter().rev()).take_while(same).count();
        let (removed, added) = (old.len() - tail, &added[..added.len() - tail]);
        // An edit counts integers, of which a token has five.
        let edit = SemanticTokensEdit {
            start: 5 * head as u32,
            delete_count: 5 * removed as u32,
            data: Some(added.to_vec()),
        };
        let edits = if removed + added.len() > 0 { vec![edit] } else { Vec::new() };
        SemanticTokensDelta { result_id: new.result_id, edits }.into()
    }))
}

/// The tokens that were last sent for the whole document, and the current ones, which take their
/// place. A file too large for that has neither.
async fn renew(server: &Server, uri: &Uri) -> Result<Option<(SemanticTokens, SemanticTokens)>> {
    static RESULTS: AtomicU64 = AtomicU64::new(0);
    let open = server.open_document(uri)?;
    server
        .read(uri, move |snapshot, _| {
            let length = snapshot.document.module().len();
            Ok((length <= DETAIL_BYTES).then(|| {
                let result_id = Some(RESULTS.fetch_add(1, Ordering::Relaxed).to_string());
                let new =
                    SemanticTokens { result_id, data: tokens(snapshot, Span::new(0, length)) };
                (std::mem::replace(&mut *lock(&open.tokens), new.clone()), new)
            }))
        })
        .await
}
