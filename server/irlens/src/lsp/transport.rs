//! Messages on standard input and output.
//!
//! tower-lsp's own transport ends the session at the first malformed message, has no limit on
//! size, and copies the text of an opened file three times over. This one feeds the same service.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::JoinSet;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LspService};
use tower_service::Service;
use tracing::{Instrument, field};

use super::outbox::Message;
use super::server::Server;
use super::uri_spellings::Spellings;
use super::{admission, client, large_text, surrogates};

/// Room for the largest file, with its escapes.
const MAX_MESSAGE_BYTES: u64 = 3 * irlens_driver::MAX_FILE_BYTES as u64 / 2;
/// Past this size, the text of a file is worth reading in place.
const LARGE_MESSAGE_BYTES: u64 = 1 << 20;
const LOGGED_CHARACTERS: usize = 1000;
const MAX_HEADER_BYTES: u64 = 1024;
/// How long requests that are under way get to finish once the client has gone.
const GRACE: Duration = Duration::from_secs(2);

/// Serves until `exit`, or until the client is gone.
pub async fn run(mut service: LspService<Server>, socket: ClientSocket) {
    let server = service.inner().clone();
    let outbox = &server.outbox;
    let (received, mut incoming) = tokio::sync::mpsc::channel(64);
    let spellings = outbox.spellings.clone();
    std::thread::spawn(move || {
        let mut input = BufReader::with_capacity(1 << 16, io::stdin());
        std::iter::from_fn(|| read(&mut input))
            .map(|json| {
                classify(json.map_err(|_| refusal(Id::Null, Error::parse_error()))?, &spellings)
            })
            .try_for_each(|message| received.blocking_send(message).or(Err(())))
    });
    let (replies, to_relay) = unbounded_channel();
    tokio::spawn(relay(server.clone(), socket, to_relay));

    let mut running = JoinSet::new();
    let mut next = async || {
        tokio::select! {
            message = incoming.recv() => message,
            () = server.orphaned.notified() => None,
        }
    };
    while let Some(message) = next().await {
        while running.try_join_next().is_some() {}
        match message {
            Err(refusal) => outbox.post(Message::Response(*refusal)),
            Ok(Message::Response(response)) => drop(replies.send(response)),
            Ok(Message::Request(request)) => {
                let (method, params) = (request.method(), request.params());
                let span =
                    tracing::info_span!("request", method, id = request.id().map(field::display));
                let entered = span.enter();
                // Those of a notification may hold the document's text.
                if let Some(params) = request.id().and(params) {
                    tracing::info!("{:.LOGGED_CHARACTERS$}", params.to_string());
                }
                match request.id() {
                    None => admission::check_notification(&server, method, params),
                    Some(id) => {
                        if let Some(answer) = admission::answer(&server, method, params) {
                            outbox
                                .post(Message::Response(Response::from_parts(id.clone(), answer)));
                            continue;
                        }
                    }
                }
                drop(entered);
                let is_exit = request.method() == "exit";
                if std::future::poll_fn(|context| service.poll_ready(context)).await.is_err() {
                    break;
                }
                let (call, outbox) = (service.call(request), outbox.clone());
                let handler = async move {
                    if let Ok(Some(response)) = call.await {
                        if let Some(error) = response.error() {
                            tracing::info!(reason = &*error.message, "failed");
                        }
                        outbox.post(Message::Response(response));
                    }
                };
                let mut handler = Box::pin(handler.instrument(span));
                // The first poll is made here, so that handlers start in the order of their messages.
                if futures::poll!(&mut handler).is_pending() {
                    running.spawn(handler);
                }
                if is_exit {
                    break;
                }
            }
        }
    }
    tokio::time::timeout(GRACE, running.join_all()).await.ok();
    tokio::time::timeout(GRACE, outbox.drained()).await.ok();
}

/// Carries the server's own messages out and their replies back. A request that the client has not
/// declared is never sent, and fails as if the client had refused it.
async fn relay(server: Server, socket: ClientSocket, mut replies: UnboundedReceiver<Response>) {
    let (mut requests, mut responses) = socket.split();
    loop {
        let reply = tokio::select! {
            Some(request) = requests.next() => match request.id() {
                Some(id) if !client::takes_request(&server, request.method()) => {
                    let reason = format!("the editor does not take `{}`", request.method());
                    Response::from_error(id.clone(), super::work::failed(reason))
                }
                _ => {
                    server.outbox.post(Message::Request(request));
                    continue;
                }
            },
            Some(reply) = replies.recv() => reply,
            else => return,
        };
        responses.send(reply).await.ok();
    }
}

/// What `json` is, or the response that says that it is nothing.
fn classify(json: Value, spellings: &Spellings) -> Result<Message, Box<Response>> {
    let Value::Object(mut fields) = json else {
        return Err(refusal(Id::Null, Error::invalid_request()));
    };
    let id = fields.get("id").map(Id::deserialize).transpose();
    let id = id.map_err(|_| refusal(Id::Null, Error::invalid_request()))?;
    match (fields.remove("method"), id) {
        (Some(Value::String(method)), id) => {
            let mut params = fields.remove("params").unwrap_or_default();
            spellings.encode(&mut params);
            let params = admission::parameters(&method, params);
            let id = id.filter(|id| *id != Id::Null);
            let request = id.into_iter().fold(Request::build(method), |request, id| request.id(id));
            let request = params.into_iter().fold(request, |request, it| request.params(it));
            Ok(Message::Request(request.finish()))
        }
        (None, Some(id)) => {
            // However odd an error is, the handler that waits must hear of it.
            let body = match fields.remove("error").filter(|error| !error.is_null()) {
                Some(error) => Err(Error::deserialize(error).unwrap_or(Error::internal_error())),
                None => Ok(fields.remove("result").unwrap_or_default()),
            };
            Ok(Message::Response(Response::from_parts(id, body)))
        }
        (_, id) => Err(refusal(id.unwrap_or_default(), Error::invalid_request())),
    }
}

fn refusal(id: Id, error: Error) -> Box<Response> {
    Box::new(Response::from_error(id, error))
}

/// The content of the next message. Nothing if the session cannot go on.
fn read(input: &mut impl BufRead) -> Option<serde_json::Result<Value>> {
    let stop = |reason: &str| {
        writeln!(io::stderr(), "irlens: {reason}").ok();
        None
    };
    let mut length: Option<u64> = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match line.split_once("content-length:") {
            Some((_, value)) => length = value.trim().parse().ok(),
            None if line.trim().is_empty() && length.is_some() => break,
            None => {}
        }
    }
    let length = length?;
    if length > MAX_MESSAGE_BYTES {
        return stop(&format!(
            "a message of {length} bytes is over the limit of {MAX_MESSAGE_BYTES}"
        ));
    }
    let mut body = Vec::with_capacity(length as usize);
    input.take(length).read_to_end(&mut body).ok().filter(|&read| read as u64 == length)?;
    let text = (length > LARGE_MESSAGE_BYTES).then(|| large_text::take(&mut body)).flatten();
    let json = text.transpose().and_then(|text| {
        let mut json: Value = surrogates::parse(&mut body)?;
        if let Some(text) = text
            && let Some(place) = json.pointer_mut("/params/textDocument/text")
        {
            *place = Value::String(text);
        }
        Ok(json)
    });
    match json {
        // To go on without this edit would be to offer edits for a text that the client lacks.
        Err(error) if String::from_utf8_lossy(&body).contains("textDocument/didChange\"") => {
            stop(&format!("an edit cannot be read: {error}"))
        }
        json => Some(json),
    }
}
