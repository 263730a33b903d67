//! Diagnostics. They are pushed after every edit until the client first pulls them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use irlens_driver::{Cancel, Error, Finding};
use serde::Serialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::diagnostic_cache::DiagnosticCache;
use super::lock::lock;
use super::open_document::{Event, OpenDocument};
use super::server::Server;
use super::{client, work};

/// Publishes the diagnostics of one document for as long as it is open. Edits that arrive during a
/// check are checked together next.
pub async fn push(server: Server, uri: Uri, open: Arc<OpenDocument>) {
    let mut events = open.events.subscribe();
    let mut has_published = false;
    while *events.borrow_and_update() != Event::Closed {
        if !server.pulls_diagnostics.load(Ordering::Relaxed) {
            let (to, name, edits) = (server.clone(), uri.clone(), events.clone());
            let send = move |version: i32, found: &[&Diagnostic]| {
                let is_newest = !edits.has_changed().unwrap_or(true);
                is_newest.then(|| publish(&to, &name, found, Some(version))).is_some()
            };
            match with_current(&server, &uri, &open, send).await {
                Ok(is_sent) => has_published |= is_sent,
                Err(error) => server.tell(
                    MessageType::ERROR,
                    format!("cannot check {}: {}", uri.as_str(), error.message),
                ),
            }
        } else {
            let (version, late) = late_diagnostics(&server, &uri, &open);
            if std::mem::replace(&mut has_published, !late.is_empty()) || has_published {
                publish(&server, &uri, &Vec::from_iter(&late), Some(version));
            }
        }
        events.changed().await.ok();
    }
    // If it was opened again, the new task may already have published.
    if has_published && server.open_document(&uri).is_err() {
        publish(&server, &uri, &[], None);
    }
}

/// A client that pulls, but cannot be asked to pull again, would never see what slower checks find.
/// So that alone is still pushed.
fn pushes_extra_apart(server: &Server) -> bool {
    server.pulls_diagnostics.load(Ordering::Relaxed)
        && !client::takes_request(server, "workspace/diagnostic/refresh")
}

/// The current version, and what is pushed for it to a client that pulls.
fn late_diagnostics(server: &Server, uri: &Uri, open: &OpenDocument) -> (i32, Vec<Diagnostic>) {
    let text = lock(&open.text);
    let snapshot = server.snapshot_of(uri, text.document.clone());
    let extra = text.extra.values().flatten().filter(|_| pushes_extra_apart(server));
    (text.document.version, extra.map(|finding| snapshot.diagnostic(finding.clone())).collect())
}

/// tower-lsp would first copy the diagnostics into a tree of JSON values.
fn publish(server: &Server, uri: &Uri, diagnostics: &[&Diagnostic], version: Option<i32>) {
    #[derive(Serialize)]
    struct Params<'a> {
        uri: &'a Uri,
        diagnostics: &'a [&'a Diagnostic],
        #[serde(skip_serializing_if = "Option::is_none")]
        version: Option<i32>,
    }
    server.outbox.notify("textDocument/publishDiagnostics", Params { uri, diagnostics, version });
}

pub async fn pull(server: &Server, uri: Uri) -> Result<DocumentDiagnosticReportResult> {
    // A client that shows both kinds would show each diagnostic twice.
    let shows_both =
        server.supports(|client| Some(client.text_document.as_ref()?.diagnostic.is_some()));
    if shows_both && !server.pulls_diagnostics.swap(true, Ordering::Relaxed) {
        wake_all(server);
    }
    let items = match server.open_document(&uri) {
        Ok(open) => {
            let copy = |_, found: &[&Diagnostic]| found.iter().copied().cloned().collect();
            with_current(server, &uri, &open, copy).await?
        }
        Err(_) => Vec::new(),
    };
    let full_document_diagnostic_report = FullDocumentDiagnosticReport { result_id: None, items };
    let report = RelatedFullDocumentDiagnosticReport {
        related_documents: None,
        full_document_diagnostic_report,
    };
    Ok(DocumentDiagnosticReport::Full(report).into())
}

/// Shows what a slower check found in `version`, unless the document has moved on.
pub fn set_extra(
    server: &Server,
    uri: &Uri,
    source: &'static str,
    version: i32,
    findings: Vec<Finding>,
) {
    let Ok(open) = server.open_document(uri) else { return };
    let mut text = lock(&open.text);
    if text.document.version == version
        && text.extra.get(source).map_or(&[][..], Vec::as_slice) != findings
    {
        text.extra.insert(source, findings);
        refresh(server);
    }
}

/// Brings the client up to date when diagnostics may have changed with no edit.
pub fn refresh(server: &Server) {
    wake_all(server);
    if server.pulls_diagnostics.load(Ordering::Relaxed) {
        let client = server.client.clone();
        tokio::spawn(async move { client.workspace_diagnostic_refresh().await });
    }
}

fn wake_all(server: &Server) {
    lock(&server.documents).values().for_each(|open| open.events.send_modify(|_| {}));
}

/// Hands the newest version, and its diagnostics, to `take`.
pub async fn with_current<T: Send + 'static>(
    server: &Server,
    uri: &Uri,
    open: &Arc<OpenDocument>,
    take: impl FnOnce(i32, &[&Diagnostic]) -> T + Send + 'static,
) -> Result<T> {
    let (server, uri, open) = (server.clone(), uri.clone(), open.clone());
    work::run(move |cancel: &Cancel| -> std::result::Result<T, Error> {
        // A check that panicked may have left it half updated.
        let mut cache = open.diagnostics.lock().unwrap_or_else(|poisoned| {
            open.diagnostics.clear_poison();
            let mut cache = poisoned.into_inner();
            *cache = DiagnosticCache::default();
            cache
        });
        let mut text = lock(&open.text);
        let (snapshot, changes) =
            (server.snapshot_of(&uri, text.document.clone()), std::mem::take(&mut text.changes));
        let extra = text.extra.values().flatten().filter(|_| !pushes_extra_apart(&server));
        let extra: Vec<Finding> = extra.cloned().collect();
        cache.accepted_words = text.accepted_words.clone();
        drop(text);
        let (document, convert) = (&snapshot.document, |finding| snapshot.diagnostic(finding));
        let version = document.version;
        let _stage = tracing::info_span!("check", uri = uri.as_str(), version).entered();
        let found = cache.update(document, &snapshot.settings, &changes, extra, convert, cancel)?;
        // The next edit would have to copy a module that a snapshot still holds.
        drop(snapshot);
        Ok(take(version, &found))
    })
    .await
}
