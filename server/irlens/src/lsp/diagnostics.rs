//! Diagnostics. They are pushed after every edit until the client first pulls them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use irlens_ide::{Cancel, Checker, Error, Finding};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::documents::{Event, OpenDocument};
use super::server::{Server, lock};
use super::work;

/// Editors slow down on more, and nobody reads them.
const MOST: usize = 1000;

/// Publishes the diagnostics of one document for as long as it is open. Edits that arrive during a
/// check are checked together next.
pub async fn push(server: Server, uri: Uri, open: Arc<OpenDocument>) {
    let mut events = open.events.subscribe();
    let mut has_published = false;
    while *events.borrow_and_update() != Event::Closed {
        if !server.pulls_diagnostics.load(Ordering::Relaxed) {
            match current(&server, &uri, &open).await {
                Ok(_) if events.has_changed().unwrap_or(true) => {}
                Ok((version, found)) => {
                    has_published = true;
                    server.client.publish_diagnostics(uri.clone(), found, Some(version)).await;
                }
                Err(error) => server.tell(
                    MessageType::ERROR,
                    format!("cannot check {}: {}", uri.as_str(), error.message),
                ),
            }
        } else if std::mem::take(&mut has_published) {
            server.client.publish_diagnostics(uri.clone(), Vec::new(), None).await;
        }
        events.changed().await.ok();
    }
    // If it was opened again, the new task may already have published.
    if has_published && server.open_document(&uri).is_err() {
        server.client.publish_diagnostics(uri, Vec::new(), None).await;
    }
}

pub async fn pull(server: &Server, uri: Uri) -> Result<DocumentDiagnosticReportResult> {
    // A client that shows both kinds would show each diagnostic twice.
    let shows_both =
        server.supports(|client| Some(client.text_document.as_ref()?.diagnostic.is_some()));
    if shows_both && !server.pulls_diagnostics.swap(true, Ordering::Relaxed) {
        wake_all(server);
    }
    let items = match server.open_document(&uri) {
        Ok(open) => current(server, &uri, &open).await?.1,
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

/// The diagnostics of the newest version, and that version.
async fn current(
    server: &Server,
    uri: &Uri,
    open: &Arc<OpenDocument>,
) -> Result<(i32, Vec<Diagnostic>)> {
    let (server, uri, open) = (server.clone(), uri.clone(), open.clone());
    work::run(move |cancel: &Cancel| -> std::result::Result<_, Error> {
        // A check that panicked may have left the checker half updated.
        let mut checker = open.checker.lock().unwrap_or_else(|poisoned| {
            open.checker.clear_poison();
            let mut checker = poisoned.into_inner();
            *checker = Checker::default();
            checker
        });
        let mut text = lock(&open.text);
        let (snapshot, changes) =
            (server.snapshot_of(&uri, text.document.clone()), std::mem::take(&mut text.changes));
        let extra: Vec<Finding> = text.extra.values().flatten().cloned().collect();
        drop(text);
        let module = snapshot.document.module();
        changes.iter().for_each(|change| checker.note(change));
        checker.update(&snapshot.document, snapshot.settings.check_options(), cancel)?;
        let mut findings = checker.findings(module, MOST);
        findings.extend(extra);
        findings.sort_by_key(Finding::severity);
        let diagnostics =
            findings.into_iter().take(MOST).map(|finding| snapshot.diagnostic(finding));
        Ok((snapshot.document.version, diagnostics.collect()))
    })
    .await
}
