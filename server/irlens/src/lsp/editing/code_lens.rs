//! `textDocument/codeLens` and `codeLens/resolve`.

use irlens_driver::followed_rewrites;
use irlens_ide::features::{self, Lens, LensKind};
use irlens_ir::Name;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::preview::PreviewParams;
use crate::lsp::server::{Server, Snapshot};
use crate::lsp::{commands, lit, pass_log};

/// The `data` of a lens that has no command yet.
#[derive(Serialize, Deserialize)]
struct Pending {
    uri: Uri,
    function: String,
    kind: PendingKind,
}

#[derive(Serialize, Deserialize)]
enum PendingKind {
    Preview,
    Coverage,
    /// The verdict on the rewrite whose target the function is.
    Verdict,
}

pub async fn lenses(server: &Server, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    server
        .read(&params.text_document.uri, |snapshot, _| {
            if let Some(log) = snapshot.document.pass_log() {
                return Ok(Some(pass_log::lenses(snapshot, &log)));
            }
            let pending = |function: &Name, kind: PendingKind| {
                let (uri, function) = (snapshot.uri.clone(), function.to_string());
                serde_json::to_value(Pending { uri, function, kind }).ok()
            };
            let convert = |lens: Lens| {
                let (command, data) = match &lens.kind {
                    LensKind::Preview(None) => {
                        (None, pending(&lens.function, PendingKind::Preview))
                    }
                    LensKind::Coverage(None) => {
                        (None, pending(&lens.function, PendingKind::Coverage))
                    }
                    _ => (Some(command(snapshot, &lens)), None),
                };
                CodeLens { range: snapshot.range(lens.span), command, data }
            };
            let mut lenses = lit::lenses(snapshot);
            for (rewrite, span) in followed_rewrites(snapshot.document.module()) {
                let data = pending(&rewrite.target, PendingKind::Verdict);
                lenses.push(CodeLens { range: snapshot.range(span), command: None, data });
            }
            lenses.extend(
                features::lenses(&snapshot.document, &snapshot.settings).into_iter().map(convert),
            );
            Ok(Some(lenses))
        })
        .await
}

pub async fn resolve(server: &Server, lens: CodeLens) -> Result<CodeLens> {
    let Some(data) = lens.data.clone().filter(|_| lens.command.is_none()) else { return Ok(lens) };
    let Pending { uri, function, kind } = commands::parse(data)?;
    server
        .read(&uri, move |snapshot, cancel| {
            let (module, function) = (snapshot.document.module(), Name::parse(&function));
            let kind = match kind {
                PendingKind::Preview => LensKind::Preview(None),
                PendingKind::Coverage => LensKind::Coverage(None),
                PendingKind::Verdict => {
                    let rewrite =
                        followed_rewrites(module).into_iter().find(|it| it.0.target == function);
                    let judged = rewrite.map(|it| snapshot.judge(&it.0, cancel)).transpose()?;
                    let title = judged.map_or_else(
                        || "nothing to compare with".to_owned(),
                        |it| it.summary.clone(),
                    );
                    return Ok(CodeLens { command: Some(label(title)), ..lens });
                }
            };
            let found =
                features::resolve_lens(&snapshot.document, &snapshot.settings, &function, &kind);
            let command = found
                .map_or_else(|| label("no preview".to_owned()), |found| command(snapshot, &found));
            Ok(CodeLens { command: Some(command), ..lens })
        })
        .await
}

/// Has the client ask again: the lenses depend on the settings, and on which `opt` is known.
pub fn refresh(server: &Server) {
    let client = server.client.clone();
    tokio::spawn(async move { client.code_lens_refresh().await });
}

/// Editors show a lens with no command name as plain text.
fn label(title: String) -> Command {
    Command::new(title, String::new(), None)
}

fn command(snapshot: &Snapshot, lens: &Lens) -> Command {
    match &lens.kind {
        LensKind::Preview(Some(pipeline)) => {
            // A lens outlives edits, so it is tied to no version.
            let params = PreviewParams {
                version: None,
                ..PreviewParams::new(snapshot, &lens.function, pipeline)
            };
            commands::command(format!("Preview {pipeline}"), commands::PREVIEW, params)
        }
        LensKind::Coverage(Some(summary)) => label(summary.clone()),
        LensKind::Preview(None) => label("no built-in pass applies".to_owned()),
        LensKind::Coverage(None) => label("no debug info".to_owned()),
    }
}
