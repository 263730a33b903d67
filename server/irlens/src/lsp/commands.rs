//! The server's commands. Each takes one argument.

use irlens_driver::Cancel;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::ls_types::{Command, LSPAny, Uri, WorkspaceEdit};

use super::server::{Server, Snapshot};
use super::work;

pub const PREVIEW: &str = "irlens.preview";
pub const APPLY: &str = "irlens.apply";
pub const REDUCE: &str = "irlens.reduce";
pub const EXTRACT: &str = "irlens.extract";
pub const ACTION: &str = "irlens.action";
pub const LOG_STEP: &str = "irlens.logStep";
pub const ALL: &[&str] = &[PREVIEW, APPLY, REDUCE, EXTRACT, ACTION, LOG_STEP];

pub fn command(title: String, name: &str, argument: impl Serialize) -> Command {
    Command::new(title, name.to_owned(), serde_json::to_value(argument).ok().map(|it| vec![it]))
}

pub fn parse<T: DeserializeOwned>(argument: LSPAny) -> Result<T> {
    serde_json::from_value(argument).map_err(|error| Error::invalid_params(error.to_string()))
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
