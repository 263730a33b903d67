//! Auditing what is written by hand: edits to debug records against the text that was last saved,
//! and each `@tgt` against its `@src`.

use std::sync::Arc;
use std::time::Duration;

use irlens_driver::{Cancel, Error, Finding, audit_edits, followed_rewrites};
use irlens_ir::Module;
use tower_lsp::ls_types::Uri;

use super::lock::lock;
use super::open_document::{Event, OpenDocument};
use super::server::Server;
use super::{diagnostics, work};

/// The audit waits for a pause in the typing, so that it never competes with a keystroke.
const PAUSE: Duration = Duration::from_millis(120);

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
            let (saved, current) = {
                let text = lock(&open.text);
                (text.saved.clone(), text.document.module().clone())
            };
            let (base, module) = (saved.clone(), current.clone());
            let wrong = work::run(move |cancel| audit_rewrites(&module, cancel)).await;
            diagnostics::set_extra(&server, &uri, "rewrites", version, wrong.unwrap_or_default());
            if Arc::ptr_eq(&saved, &current) {
                return None;
            }
            let found = work::run(move |cancel| audit_edits(&saved, &current, cancel)).await;
            found.ok().filter(|_| Arc::ptr_eq(&base, &lock(&open.text).saved))
        };
        tokio::select! {
            _ = events.wait_for(|event| Some(*event) != audited) => {}
            found = audit => diagnostics::set_extra(&server, &uri, "edits", version, found.unwrap_or_default()),
        }
    }
}

fn audit_rewrites(module: &Module, cancel: &Cancel) -> Result<Vec<Finding>, Error> {
    let mut findings = Vec::new();
    for (rewrite, _) in followed_rewrites(module) {
        findings.extend(rewrite.judge(module, cancel)?.findings);
    }
    Ok(findings)
}

/// Takes the document as it is for the truth.
pub fn saved(server: &Server, uri: &Uri) {
    let Ok(open) = server.open_document(uri) else { return };
    let mut text = lock(&open.text);
    text.saved = text.document.module().clone();
    let version = text.document.version;
    drop(text);
    diagnostics::set_extra(server, uri, "edits", version, Vec::new());
}
