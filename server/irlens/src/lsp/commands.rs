//! `workspace/executeCommand`. Each command takes one argument.

use serde::de::DeserializeOwned;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::ls_types::{ExecuteCommandParams, LSPAny};

use super::preview::PreviewParams;
use super::server::Server;
use super::{live, work};

pub const PREVIEW: &str = "irlens.preview";
pub const APPLY: &str = "irlens.apply";
pub const REDUCE: &str = "irlens.reduce";
pub const EXTRACT: &str = "irlens.extract";
pub const ALL: &[&str] = &[PREVIEW, APPLY, REDUCE, EXTRACT];

pub async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
    let argument = params.arguments.into_iter().next().unwrap_or_default();
    match params.command.as_str() {
        PREVIEW => live::show(server, parse(argument)?).await,
        APPLY => apply(server, parse(argument)?).await,
        REDUCE => super::reduce::run(server, parse(argument)?).await,
        EXTRACT => super::actions::extract::write(server, parse(argument)?).await,
        unknown => Err(Error::invalid_params(format!("unknown command `{unknown}`"))),
    }
    .map(|()| None)
}

pub fn parse<T: DeserializeOwned>(argument: LSPAny) -> Result<T> {
    serde_json::from_value(argument).map_err(|error| Error::invalid_params(error.to_string()))
}

async fn apply(server: &Server, params: PreviewParams) -> Result<()> {
    let uri = params.target.text_document.uri.clone();
    let (version, edit) = server
        .read(&uri, move |snapshot, cancel| {
            Ok((snapshot.document.version, params.edit(snapshot, cancel)?))
        })
        .await?;
    if server.snapshot(&uri)?.document.version != version {
        return Err(work::reply(irlens_ide::Error::Stale));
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
