//! `textDocument/codeLens` and `codeLens/resolve`.

use irlens_ide::features::{self, Lens, LensKind};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use crate::lsp::preview::PreviewParams;
use crate::lsp::server::{Server, Snapshot};
use crate::lsp::{commands, lit};

/// The `data` of a lens that has no command yet.
#[derive(Serialize, Deserialize)]
struct Pending {
    uri: Uri,
    function: String,
    is_preview: bool,
}

pub async fn lenses(server: &Server, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    server
        .read(&params.text_document.uri, |snapshot, _| {
            let convert = |lens: Lens| {
                let pending = |is_preview: bool| {
                    let (uri, function) = (snapshot.uri.clone(), lens.function.to_string());
                    serde_json::to_value(Pending { uri, function, is_preview }).ok()
                };
                let (command, data) = match &lens.kind {
                    LensKind::Preview(None) => (None, pending(true)),
                    LensKind::Coverage(None) => (None, pending(false)),
                    _ => (Some(command(snapshot, &lens)), None),
                };
                CodeLens { range: snapshot.range(lens.span), command, data }
            };
            let mut lenses = lit::lenses(snapshot);
            lenses.extend(
                features::lenses(&snapshot.document, &snapshot.settings).into_iter().map(convert),
            );
            Ok(Some(lenses))
        })
        .await
}

pub async fn resolve(server: &Server, lens: CodeLens) -> Result<CodeLens> {
    let Some(data) = lens.data.clone().filter(|_| lens.command.is_none()) else { return Ok(lens) };
    let Pending { uri, function, is_preview } = commands::parse(data)?;
    server
        .read(&uri, move |snapshot, _| {
            let kind = if is_preview { LensKind::Preview(None) } else { LensKind::Coverage(None) };
            let found = features::resolve_lens(
                &snapshot.document,
                &snapshot.settings,
                &irlens_ir::Name::parse(&function),
                &kind,
            );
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
