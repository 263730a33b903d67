//! `workspace/executeCommand`: which handler serves which command.

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::ls_types::{ExecuteCommandParams, LSPAny};

use super::commands::{ACTION, APPLY, EXTRACT, LOG_STEP, PREVIEW, REDUCE, parse, send_edit};
use super::live;
use super::preview::PreviewParams;
use super::server::Server;

pub async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
    let argument = params.arguments.into_iter().next().unwrap_or_default();
    match params.command.as_str() {
        PREVIEW => live::show(server, parse(argument)?).await,
        APPLY => apply(server, parse(argument)?).await,
        REDUCE => super::reduce::run(server, parse(argument)?).await,
        EXTRACT => super::actions::extract::write(server, parse(argument)?).await,
        ACTION => super::actions::carry_out(server, parse(argument)?).await,
        LOG_STEP => server.show_log_step(parse(argument)?).await,
        unknown => Err(Error::invalid_params(format!("unknown command `{unknown}`"))),
    }
    .map(|()| None)
}

async fn apply(server: &Server, params: PreviewParams) -> Result<()> {
    let uri = params.target.text_document.uri.clone();
    send_edit(server, &uri, move |snapshot, cancel| params.edit(snapshot, cancel)).await
}
