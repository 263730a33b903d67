//! Running a lit test: as the user types, and for `irlens/test`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use irlens_driver::{Cancel, Error, Finding, Source, TestResult, lit_script, run_test, survey};
use irlens_ide::Document;
use irlens_ide::features::{DETAIL_BYTES, ignored_checks};
use irlens_ir::Severity;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::{Diagnostic, TextDocumentIdentifier, Uri};

use crate::lsp::lock::lock;
use crate::lsp::open_document::{Event, OpenDocument};
use crate::lsp::server::{Server, Snapshot};
use crate::lsp::{diagnostics, work};

/// A test waits for a pause in the typing, so that it never competes with a keystroke.
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestParams {
    text_document: TextDocumentIdentifier,
}

#[derive(Serialize)]
pub struct TestReply {
    #[serde(flatten)]
    result: TestResult,
    diagnostics: Vec<Diagnostic>,
}

impl Server {
    /// `irlens/test`. A file that is not open is read from disk.
    pub async fn test(&self, params: TestParams) -> Result<TestReply> {
        let (server, uri) = (self.clone(), params.text_document.uri);
        let open = self.snapshot(&uri).ok();
        work::run(move |cancel| {
            let path = path_of(&uri);
            let snapshot = match open {
                Some(snapshot) => snapshot,
                None => {
                    let text = Source::open(&path)?.module.text();
                    server.snapshot_of(&uri, Document::new(text, 0)?)
                }
            };
            let result = run_test(snapshot.document.module(), &path, &snapshot.settings, cancel)?;
            let findings = result.findings.iter().cloned();
            Ok(TestReply {
                diagnostics: findings.map(|it| snapshot.diagnostic(it)).collect(),
                result,
            })
        })
        .await
    }
}

pub fn path_of(uri: &Uri) -> PathBuf {
    let path = uri.to_file_path().filter(|_| uri.scheme().as_str() == "file");
    path.map_or_else(|| "untitled.ll".into(), PathBuf::from)
}

/// Runs until the document is closed.
pub async fn watch(server: Server, uri: Uri, open: Arc<OpenDocument>) {
    let mut events = open.events.subscribe();
    loop {
        let event @ Event::Version(version) = *events.borrow_and_update() else { return };
        let reruns = open.test_reruns.notified();
        let check = async {
            tokio::time::sleep(PAUSE).await;
            let snapshot = || server.snapshot_of(&uri, open.current());
            if open.current().module().len() <= DETAIL_BYTES {
                let document = open.current();
                let ignored = work::run(move |_| Ok(ignored_checks(document.module()))).await;
                let ignored = ignored.into_iter().flatten().map(|it| it.finding).collect();
                diagnostics::set_extra(&server, &uri, "directives", version, ignored);
                let snapshot = snapshot();
                // Without an `opt` or a FileCheck there is nothing to show. `irlens/test` says why.
                let failures = work::run(move |cancel| failures(&snapshot, cancel)).await;
                diagnostics::set_extra(
                    &server,
                    &uri,
                    "test",
                    version,
                    failures.unwrap_or_default(),
                );
            }
            std::future::pending::<()>().await;
        };
        tokio::select! {
            biased;
            _ = events.wait_for(|newer| *newer != event) => {}
            () = reruns => diagnostics::set_extra(&server, &uri, "test", version, Vec::new()),
            () = check => {}
        }
    }
}

/// For when `opt` or its settings may be others than before.
pub fn run_again(server: &Server) {
    lock(&server.documents).values().for_each(|open| open.test_reruns.notify_waiters());
}

fn failures(snapshot: &Snapshot, cancel: &Cancel) -> std::result::Result<Vec<Finding>, Error> {
    let (module, settings) = (snapshot.document.module(), &snapshot.settings);
    let is_checked = || lit_script(module).steps.iter().any(|step| step.file_check().is_some());
    if settings.live_tests == Some(false) || !is_checked() {
        return Ok(Vec::new());
    }
    let mut findings = run_test(module, &path_of(&snapshot.uri), settings, cancel)?.findings;
    // That `opt` rejects a file is no news where its errors are shown already.
    let is_of_directive = |finding: &Finding| finding.related.is_some();
    if !findings.iter().all(is_of_directive) {
        let found = survey(module, None, settings.check_options()).findings;
        if found.iter().any(|it| it.severity() == Severity::Error) {
            findings.retain(is_of_directive);
        }
    }
    Ok(findings)
}
