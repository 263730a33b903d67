//! What is done with a client's message before tower-lsp routes it, where tower-lsp alone would
//! depart from LSP.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::ls_types::*;

use super::lock::lock;
use super::server::Server;
use super::{documents, live};

const SERVER_NOT_INITIALIZED: i64 = -32002;

/// The parameters as tower-lsp can read them.
pub fn parameters(method: &str, sent: Value) -> Option<Value> {
    match method {
        "shutdown" | "exit" => None,
        _ if sent.is_null() => Some(json!({})),
        "initialize" => Some(without_unknown_values(sent)),
        _ => Some(sent),
    }
}

/// LSP lets its enumerations grow, but these have closed types, and would fail the whole request.
fn without_unknown_values(mut params: Value) -> Value {
    fn is<T: DeserializeOwned>(value: &Value) -> bool {
        T::deserialize(value).is_ok()
    }
    let mut keep = |path: &str, is_known: fn(&Value) -> bool| match params.pointer_mut(path) {
        Some(Value::Array(values)) => values.retain(is_known),
        Some(value) if !is_known(value) => *value = Value::Null,
        _ => {}
    };
    keep("/trace", is::<TraceValue>);
    let edit = "/capabilities/workspace/workspaceEdit";
    keep(&format!("{edit}/resourceOperations"), is::<ResourceOperationKind>);
    keep(&format!("{edit}/failureHandling"), is::<FailureHandlingKind>);
    let document = "/capabilities/textDocument";
    keep(&format!("{document}/foldingRange/foldingRangeKind/valueSet"), is::<FoldingRangeKind>);
    for formats in [
        "hover/contentFormat",
        "completion/completionItem/documentationFormat",
        "signatureHelp/signatureInformation/documentationFormat",
    ] {
        keep(&format!("{document}/{formats}"), is::<MarkupKind>);
    }
    params
}

/// The answer to a request that needs no handler.
pub fn answer(server: &Server, method: &str, params: Option<&Value>) -> Option<Result<Value>> {
    match method {
        "initialize" | "exit" => None,
        _ if server.peer.get().is_none() => Some(Err(Error {
            code: ErrorCode::ServerError(SERVER_NOT_INITIALIZED),
            message: "the server is not initialized".into(),
            data: None,
        })),
        _ if server.is_shut_down() => Some(Err(Error::invalid_request())),
        _ if method.starts_with("$/") => Some(Err(Error::method_not_found())),
        "textDocument/diagnostic" => None,
        _ if method.starts_with("textDocument/") => {
            let uri = document(params?)?;
            let has_actions = method == "textDocument/codeAction" && live::is_preview(&uri);
            (lock(&server.diffs).contains(&uri) && !has_actions).then_some(Ok(Value::Null))
        }
        _ => None,
    }
}

/// tower-lsp would drop an edit that it cannot read in silence, and leave us with another text than
/// the client's.
pub fn check_notification(server: &Server, method: &str, params: Option<&Value>) {
    if method == "textDocument/didChange"
        && let Some(params) = params
        && let Err(error) = DidChangeTextDocumentParams::deserialize(params)
        && let Some(uri) = document(params)
    {
        documents::refuse(server, &uri, &format!("an edit cannot be read: {error}"));
    }
}

fn document(params: &Value) -> Option<Uri> {
    params.pointer("/textDocument/uri")?.as_str()?.parse().ok()
}
