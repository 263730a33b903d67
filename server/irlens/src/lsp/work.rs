//! Running a job off the protocol thread.

use irlens_driver::{Cancel, Error};
use serde_json::json;
use tower_lsp::jsonrpc::{self, ErrorCode};

const REQUEST_FAILED: i64 = -32803;
const IS_CRASH: &str = "isCrash";

/// tower-lsp cancels a request by dropping its future, and this with it.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Runs `job` on a blocking thread. A panic in it becomes an error reply.
pub async fn run<T: Send + 'static>(
    job: impl FnOnce(&Cancel) -> Result<T, Error> + Send + 'static,
) -> jsonrpc::Result<T> {
    let guard = CancelOnDrop(Cancel::default());
    let cancel = guard.0.clone();
    let request = tracing::Span::current();
    let job = move || request.in_scope(|| cancel.check().and_then(|()| job(&cancel)));
    match tokio::task::spawn_blocking(job).await {
        Ok(result) => result.map_err(reply),
        Err(panic) => {
            Err(error(ErrorCode::InternalError, format!("this is a bug in irlens: {panic}")))
        }
    }
}

pub fn reply(failure: Error) -> jsonrpc::Error {
    match failure {
        Error::Cancelled => jsonrpc::Error::request_cancelled(),
        Error::Stale => error(ErrorCode::ContentModified, failure.to_string()),
        Error::Opt(failure) if failure.reduction.is_some() => {
            jsonrpc::Error { data: Some(json!({IS_CRASH: true})), ..failed(failure.to_string()) }
        }
        _ => failed(failure.to_string()),
    }
}

/// Whether `irlens.reduce` can shrink what this reply tells of.
pub fn is_crash(reply: &jsonrpc::Error) -> bool {
    reply.data.as_ref().is_some_and(|data| data[IS_CRASH] == true)
}

pub fn closed() -> jsonrpc::Error {
    error(ErrorCode::ContentModified, "the document was closed".to_owned())
}

pub fn failed(message: String) -> jsonrpc::Error {
    error(ErrorCode::ServerError(REQUEST_FAILED), message)
}

fn error(code: ErrorCode, message: String) -> jsonrpc::Error {
    jsonrpc::Error { code, message: message.into(), data: None }
}
