//! `textDocument/inlayHint`.

use irlens_driver::followed_rewrites;
use irlens_ide::features::{self, InlayKind};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::server::Server;

pub async fn hints(server: &Server, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    server
        .read(&params.text_document.uri, move |snapshot, cancel| {
            if snapshot.document.pass_log().is_some() {
                return Ok(None);
            }
            let convert = |hint: features::InlayHint| InlayHint {
                position: snapshot.position(hint.offset),
                label: InlayHintLabel::String(hint.label),
                kind: match hint.kind {
                    InlayKind::Type => Some(InlayHintKind::TYPE),
                    InlayKind::Variable => Some(InlayHintKind::PARAMETER),
                    InlayKind::Location => None,
                },
                padding_left: (hint.kind != InlayKind::Type).then_some(true),
                padding_right: None,
                text_edits: None,
                tooltip: None,
                data: None,
            };
            let mut hints = features::inlay_hints(
                &snapshot.document,
                snapshot.span(params.range),
                snapshot.settings.inlay_hints,
            );
            let (module, wanted) = (snapshot.document.module(), snapshot.span(params.range));
            for (rewrite, _) in followed_rewrites(module) {
                let judged = snapshot.judge(&rewrite, cancel)?;
                let values = judged.values.iter();
                hints.extend(values.filter(|it| wanted.touches(it.0.end)).map(|(span, value)| {
                    features::InlayHint {
                        offset: span.end,
                        label: format!("= {value}"),
                        kind: InlayKind::Variable,
                    }
                }));
            }
            Ok(Some(hints.into_iter().map(convert).collect()))
        })
        .await
}
