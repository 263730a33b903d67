//! Writing messages to standard output, on a thread of its own.

use std::io::{self, Write};
use std::sync::mpsc;

use serde::Serialize;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Request, Response};

use super::uri_spellings::Spellings;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Message {
    Request(Request),
    Response(Response),
}

/// Where messages wait for the thread that writes them. Any thread may post one.
#[derive(Clone)]
pub struct Outbox {
    queue: mpsc::Sender<Outgoing>,
    pub spellings: Spellings,
}

enum Outgoing {
    Message(Message),
    Json(String),
    /// Answered once all before it is written.
    Mark(oneshot::Sender<()>),
}

impl Default for Outbox {
    fn default() -> Outbox {
        let (queue, receiver) = mpsc::channel();
        let outbox = Outbox { queue, spellings: Spellings::default() };
        let spellings = outbox.spellings.clone();
        std::thread::spawn(move || {
            let send = |json: String| write(spellings.restore(json).as_bytes());
            receiver.iter().try_for_each(|next| match next {
                Outgoing::Message(message) => send(serde_json::to_string(&message)?),
                Outgoing::Json(json) => send(json),
                Outgoing::Mark(reached) => reached.send(()).or(Ok(())),
            })
        });
        outbox
    }
}

impl Outbox {
    pub fn post(&self, message: Message) {
        self.queue.send(Outgoing::Message(message)).ok();
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        #[derive(Serialize)]
        struct Notification<'a, P> {
            jsonrpc: &'a str,
            method: &'a str,
            params: P,
        }
        let body = serde_json::to_string(&Notification { jsonrpc: "2.0", method, params });
        self.queue.send(Outgoing::Json(body.expect("the keys of LSP's objects are strings"))).ok();
    }

    pub async fn drained(&self) {
        let (mark, reached) = oneshot::channel();
        self.queue.send(Outgoing::Mark(mark)).ok();
        reached.await.ok();
    }
}

fn write(body: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat())?;
    out.flush()
}
