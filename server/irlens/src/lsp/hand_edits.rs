//! Auditing what is written by hand: edits to debug records and locations against the text that was last saved,
//! and each `@tgt` against its `@src`. The steps of a pass log are audited on the same terms.

use std::sync::Arc;
use std::time::Duration;

use irlens_driver::{
    BlameOptions, Cancel, CompareOptions, Error, Finding, Fix, FixKind, Step, audit_edits,
    blame_log, followed_rewrites, is_pass_log,
};
use tower_lsp::ls_types::Uri;

use super::lock::lock;
use super::open_document::{Event, OpenDocument};
use super::server::{Server, Snapshot};
use super::{diagnostics, work};

/// The audit waits for a pause in the typing, so that it never competes with a keystroke.
const PAUSE: Duration = Duration::from_millis(120);

/// The steps of a larger pass log would keep every core busy for long, unasked.
const LARGEST_AUDITED_LOG: u32 = 8 << 20;

/// What is wrong, and the fixes. A lost variable is shown only with its fix.
type Found = (Vec<Finding>, Vec<Fix>);

/// Runs until the document is closed.
pub async fn watch(server: Server, uri: Uri, open: Arc<OpenDocument>) {
    let mut events = open.events.subscribe();
    let mut audited = None;
    while let Ok(event @ Event::Version(version)) =
        events.wait_for(|event| Some(*event) != audited).await.map(|event| *event)
    {
        audited = Some(event);
        let audit = async {
            tokio::time::sleep(PAUSE).await;
            let (saved, snapshot) = {
                let text = lock(&open.text);
                (text.saved.clone(), server.snapshot_of(&uri, text.document.clone()))
            };
            if is_pass_log(snapshot.document.module()) {
                let found = work::run(move |cancel| audit_log(&snapshot, cancel)).await;
                show(&server, &uri, "log", version, (found.unwrap_or_default(), Vec::new()));
                return None;
            }
            let (base, current) = (saved.clone(), snapshot.document.module().clone());
            let found = work::run(move |cancel| audit_rewrites(&snapshot, cancel)).await;
            show(&server, &uri, "rewrites", version, found.unwrap_or_default());
            if Arc::ptr_eq(&saved, &current) {
                return None;
            }
            let found = work::run(move |cancel| audit_edits(&saved, &current, cancel));
            found.await.ok().filter(|_| Arc::ptr_eq(&base, &lock(&open.text).saved))
        };
        tokio::select! {
            _ = events.wait_for(|event| Some(*event) != audited) => {}
            found = audit => show(&server, &uri, "edits", version, found.unwrap_or_default()),
        }
    }
}

fn audit_log(snapshot: &Snapshot, cancel: &Cancel) -> Result<Vec<Finding>, Error> {
    let module = snapshot.document.module();
    if module.len() > LARGEST_AUDITED_LOG {
        return Ok(Vec::new());
    }
    let compare = CompareOptions { cancel: cancel.clone(), ..CompareOptions::default() };
    let options = BlameOptions { compare: &compare, progress: &|_| {} };
    let keep = |step: Step| step.comparison.findings.into_iter().filter(Finding::is_problem);
    Ok(blame_log(module, None, options, keep)?.steps.into_iter().flatten().collect())
}

fn audit_rewrites(snapshot: &Snapshot, cancel: &Cancel) -> Result<Found, Error> {
    let mut found = Found::default();
    for (rewrite, _) in followed_rewrites(snapshot.document.module()) {
        let judged = snapshot.judge(&rewrite, cancel)?;
        found.0.extend_from_slice(&judged.findings);
        found.1.extend_from_slice(&judged.fixes);
    }
    Ok(found)
}

fn show(
    server: &Server,
    uri: &Uri,
    source: &'static str,
    version: i32,
    (mut findings, fixes): Found,
) {
    let lost = fixes.iter().filter(|it| it.kind == FixKind::KeepRecord);
    findings.extend(lost.map(|it| it.finding.clone()));
    if let Ok(open) = server.open_document(uri) {
        let mut text = lock(&open.text);
        if text.document.version == version {
            text.fixes.insert(source, fixes);
        }
    }
    diagnostics::set_extra(server, uri, source, version, findings);
}

/// Takes the document as it is for the truth.
pub fn saved(server: &Server, uri: &Uri) {
    let Ok(open) = server.open_document(uri) else { return };
    let mut text = lock(&open.text);
    text.saved = text.document.module().clone();
    let version = text.document.version;
    drop(text);
    show(server, uri, "edits", version, Found::default());
}
