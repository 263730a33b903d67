//! Keeping the server's copy of each open document equal to the client's.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

use irlens_ide::Document;
use irlens_ir::Span;
use tokio::sync::watch;
use tower_lsp::ls_types::{DidChangeTextDocumentParams, MessageType, TextDocumentItem, Uri};

use super::lock::lock;
use super::open_document::{Event, OpenDocument, Text};
use super::server::Server;
use super::{convert, diagnostics, live};

pub fn open(server: &Server, item: TextDocumentItem) {
    let TextDocumentItem { uri, version, text, language_id } = item;
    if language_id == "diff" || live::is_preview(&uri) {
        lock(&server.diffs).insert(uri);
        return;
    }
    close(server, &uri);
    let document = match tracing::info_span!("parse", uri = uri.as_str(), bytes = text.len())
        .in_scope(|| Document::new(text, version))
    {
        Ok(document) => document,
        Err(error) => return refuse(server, &uri, &error),
    };
    let open = Arc::new(OpenDocument {
        text: Mutex::new(Text {
            saved: document.module().clone(),
            document,
            changes: Vec::new(),
            extra: BTreeMap::new(),
            fixes: BTreeMap::new(),
            accepted_words: Arc::default(),
        }),
        diagnostics: Mutex::default(),
        tokens: Mutex::default(),
        verdicts: Mutex::default(),
        test_reruns: Default::default(),
        events: watch::Sender::new(Event::Version(version)),
    });
    lock(&server.documents).insert(uri.clone(), open.clone());
    tokio::spawn(super::hand_edits::watch(server.clone(), uri.clone(), open.clone()));
    tokio::spawn(super::lit::running::watch(server.clone(), uri.clone(), open.clone()));
    super::unknown_words::ask_opt(server, &uri);
    tokio::spawn(diagnostics::push(server.clone(), uri, open));
}

pub fn change(server: &Server, params: DidChangeTextDocumentParams) {
    let (uri, version) = (params.text_document.uri, params.text_document.version);
    let Ok(open) = server.open_document(&uri) else { return };
    let mut text = lock(&open.text);
    for change in params.content_changes {
        let (span, inserted) = match change.range {
            Some(range) => (
                convert::span(text.document.lines(), range, server.encoding()),
                change.text.as_str(),
            ),
            // A client that sends the whole text has still changed only a little of it.
            None => {
                let (removed, inserted) =
                    Span::difference(&text.document.module().text(), &change.text);
                (removed, &change.text.as_str()[inserted])
            }
        };
        match text.document.edit(span, inserted) {
            Ok(change) => text.changes.push(change),
            Err(error) => return refuse(server, &uri, &error),
        }
    }
    text.document.version = version;
    text.extra.clear();
    text.fixes.clear();
    open.events.send_replace(Event::Version(version));
}

pub fn save(server: &Server, uri: &Uri) {
    super::hand_edits::saved(server, uri);
    super::llvm::verify(server, uri);
    super::unknown_words::ask_opt(server, uri);
}

pub fn close(server: &Server, uri: &Uri) {
    live::close(server, uri);
    lock(&server.diffs).remove(uri);
    if let Some(open) = lock(&server.documents).remove(uri) {
        open.events.send_replace(Event::Closed);
    }
}

/// Lets go of a document that can no longer be kept in step.
pub fn refuse(server: &Server, uri: &Uri, error: &dyn Display) {
    close(server, uri);
    server.tell(MessageType::ERROR, format!("cannot work on {}: {error}", uri.as_str()));
}
