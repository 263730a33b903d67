//! Messages on standard input and output.
//!
//! tower-lsp's own transport ends the session at the first malformed message, has no limit on
//! size, and copies the text of an opened file three times over. This one feeds the same service.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LspService};
use tower_service::Service;

use super::large_text;
use super::server::Server;

/// Room for the largest file, with its escapes.
const MAX_MESSAGE_BYTES: u64 = 3 * irlens_ide::MAX_FILE_BYTES as u64 / 2;
/// Past this size, the text of a file is worth reading in place.
const LARGE_MESSAGE_BYTES: u64 = 1 << 20;
const MAX_HEADER_BYTES: u64 = 1024;
/// How long requests that are under way get to finish once the client has gone.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
struct Envelope {
    id: Option<Id>,
    method: Option<String>,
    params: Option<Value>,
    #[serde(default)]
    result: Value,
    error: Option<Error>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Message {
    Request(Request),
    Response(Response),
}

/// Where messages wait for the thread that writes them. Any thread may post one.
#[derive(Clone)]
pub struct Outbox(mpsc::Sender<Outgoing>);

enum Outgoing {
    Message(Message),
    Json(Vec<u8>),
    /// Answered once all before it is written.
    Mark(oneshot::Sender<()>),
}

impl Default for Outbox {
    fn default() -> Outbox {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            receiver.iter().try_for_each(|next| match next {
                Outgoing::Message(message) => write(&serde_json::to_vec(&message)?),
                Outgoing::Json(body) => write(&body),
                Outgoing::Mark(reached) => reached.send(()).or(Ok(())),
            })
        });
        Outbox(sender)
    }
}

impl Outbox {
    fn post(&self, message: Message) {
        self.0.send(Outgoing::Message(message)).ok();
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        #[derive(Serialize)]
        struct Notification<'a, P> {
            jsonrpc: &'a str,
            method: &'a str,
            params: P,
        }
        let body = serde_json::to_vec(&Notification { jsonrpc: "2.0", method, params });
        self.0.send(Outgoing::Json(body.expect("the keys of LSP's objects are strings"))).ok();
    }

    async fn drained(&self) {
        let (mark, reached) = oneshot::channel();
        self.0.send(Outgoing::Mark(mark)).ok();
        reached.await.ok();
    }
}

/// Serves until `exit`, or until the client is gone.
pub async fn run(mut service: LspService<Server>, socket: ClientSocket, outbox: Outbox) {
    let (received, mut incoming) = tokio::sync::mpsc::channel(64);
    std::thread::spawn(move || {
        let mut input = BufReader::with_capacity(1 << 16, io::stdin());
        std::iter::from_fn(|| read(&mut input))
            .try_for_each(|message| received.blocking_send(message))
    });
    let (requests, mut responses) = socket.split();
    let forward = outbox.clone();
    tokio::spawn(requests.map(move |request| forward.post(Message::Request(request))).count());

    let mut running = JoinSet::new();
    while let Some(message) = incoming.recv().await {
        while running.try_join_next().is_some() {}
        match message {
            Err(error) => outbox.post(Message::Response(Response::from_error(Id::Null, error))),
            Ok(Message::Response(response)) => drop(responses.send(response).await),
            Ok(Message::Request(request)) => {
                let is_exit = request.method() == "exit";
                if std::future::poll_fn(|context| service.poll_ready(context)).await.is_err() {
                    break;
                }
                let (call, outbox) = (service.call(request), outbox.clone());
                let mut handler = Box::pin(async move {
                    if let Ok(Some(response)) = call.await {
                        outbox.post(Message::Response(response));
                    }
                });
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

/// The next message, or why it is none. Nothing at all if the session cannot go on.
fn read(input: &mut impl BufRead) -> Option<Result<Message, Error>> {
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
    let envelope = text.transpose().and_then(|text| {
        let mut envelope: Envelope = serde_json::from_slice(&body)?;
        if let Some(text) = text
            && let Some(place) =
                envelope.params.as_mut().and_then(|it| it.pointer_mut("/textDocument/text"))
        {
            *place = Value::String(text);
        }
        Ok(envelope)
    });
    Some(match envelope {
        Ok(Envelope { method: Some(method), id, params, .. }) => {
            let request = id.into_iter().fold(Request::build(method), |request, id| request.id(id));
            Ok(Message::Request(
                params.into_iter().fold(request, |request, params| request.params(params)).finish(),
            ))
        }
        Ok(Envelope { id: Some(id), result, error, .. }) => {
            Ok(Message::Response(Response::from_parts(id, error.map_or(Ok(result), Err))))
        }
        // To go on without this edit would be to offer edits for a text that the client lacks.
        Err(error) if String::from_utf8_lossy(&body).contains("textDocument/didChange\"") => {
            return stop(&format!("an edit cannot be read: {error}"));
        }
        Err(error) if !error.is_data() => Err(Error::parse_error()),
        _ => Err(Error::invalid_request()),
    })
}

fn write(body: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat())?;
    out.flush()
}
