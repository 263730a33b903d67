//! `workspace/executeCommand`. Each command takes one argument.

use irlens_driver::Cancel;
use serde::de::DeserializeOwned;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::ls_types::{ExecuteCommandParams, LSPAny, Uri, WorkspaceEdit};

use super::preview::PreviewParams;
use super::server::{Server, Snapshot};
use super::{live, work};

pub const PREVIEW: &str = "irlens.preview";
pub const APPLY: &str = "irlens.apply";
pub const REDUCE: &str = "irlens.reduce";
pub const EXTRACT: &str = "irlens.extract";
pub const ACTION: &str = "irlens.action";
pub const ALL: &[&str] = &[PREVIEW, APPLY, REDUCE, EXTRACT, ACTION];

pub async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
    let argument = params.arguments.into_iter().next().unwrap_or_default();
    match params.command.as_str() {
        PREVIEW => live::show(server, parse(argument)?).await,
        APPLY => apply(server, parse(argument)?).await,
        REDUCE => super::reduce::run(server, parse(argument)?).await,
        EXTRACT => super::actions::extract::write(server, parse(argument)?).await,
        ACTION => super::actions::carry_out(server, parse(argument)?).await,
        unknown => Err(Error::invalid_params(format!("unknown command `{unknown}`"))),
    }
    .map(|()| None)
}

pub fn parse<T: DeserializeOwned>(argument: LSPAny) -> Result<T> {
    serde_json::from_value(argument).map_err(|error| Error::invalid_params(error.to_string()))
}

async fn apply(server: &Server, params: PreviewParams) -> Result<()> {
    let uri = params.target.text_document.uri.clone();
    send_edit(server, &uri, move |snapshot, cancel| params.edit(snapshot, cancel)).await
}

/// Has the client apply the edit that `build` makes, unless the document changes meanwhile.
pub async fn send_edit(
    server: &Server,
    uri: &Uri,
    build: impl FnOnce(&Snapshot, &Cancel) -> std::result::Result<WorkspaceEdit, irlens_driver::Error>
    + Send
    + 'static,
) -> Result<()> {
    let (version, edit) = server
        .read(uri, move |snapshot, cancel| {
            Ok((snapshot.document.version, build(snapshot, cancel)?))
        })
        .await?;
    if server.snapshot(uri)?.document.version != version {
        return Err(work::reply(irlens_driver::Error::Stale));
    }
    let response = server.client.apply_edit(edit).await?;
    let refusal = || {
        work::failed(
            response
                .failure_reason
                .unwrap_or_else(|| "the editor did not apply the edit".to_owned()),
        )
    };
    response.applied.then_some(()).ok_or_else(refusal)
}
