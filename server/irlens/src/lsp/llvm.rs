//! The user's LLVM over LSP: its passes, its verdict on save, and noticing that it was rebuilt.

use std::sync::Arc;
use std::time::Duration;

use irlens_driver::{Passes, verify_with_opt};
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::notification::Notification;
use tower_lsp::ls_types::{MessageType, Uri};

use super::editing::code_lens;
use super::lock::lock;
use super::open_document::Event;
use super::server::Server;
use super::{diagnostics, lit, unknown_words, work};

/// How often the files of `opt` and its plugins are looked at, once they have been used.
const WATCH_PERIOD: Duration = Duration::from_millis(500);

enum Refresh {}

impl Notification for Refresh {
    type Params = Value;
    const METHOD: &str = "irlens/refresh";
}

impl Server {
    pub async fn passes(&self, _: Value) -> Result<Passes> {
        let settings = self.settings();
        work::run(move |_| Ok(Passes::list(&settings))).await
    }
}

/// Runs for as long as the server does.
pub async fn watch(server: Server) {
    let mut seen = None;
    loop {
        tokio::time::sleep(WATCH_PERIOD).await;
        let settings = server.settings();
        let known = settings.known_opt();
        let last = seen.take().filter(|(same, _)| Arc::ptr_eq(same, &settings)).map(|(_, opt)| opt);
        // A request may have found the new build first, and other previews still show the old.
        let Some(watched) = last.or(known) else { continue };
        seen = Some((settings.clone(), watched.clone()));
        if watched.is_stale() {
            // In the middle of a build this fails, and the next round tries again.
            let finder = settings.clone();
            if let Ok(rebuilt) = work::run(move |_| finder.find_opt()).await {
                seen = Some((settings, rebuilt));
                unknown_words::ask_again(&server);
                lit::running::run_again(&server);
                diagnostics::refresh(&server);
                refresh_previews(&server).await;
            }
        }
    }
}

/// Looks for a newly named `opt` at once, to say so if there is none and to learn its release.
pub fn settings_changed(server: &Server) {
    let (server, settings) = (server.clone(), server.settings());
    unknown_words::ask_again(&server);
    lit::running::run_again(&server);
    let has_previews = !lock(&server.documents).is_empty();
    tokio::spawn(async move {
        if has_previews {
            refresh_previews(&server).await;
        }
        if settings.names_opt() {
            let (release, finder) = (settings.check_options().llvm_version, settings.clone());
            match work::run(move |_| finder.find_opt()).await {
                Err(error) => server.tell(MessageType::WARNING, error.message.into_owned()),
                Ok(_) => {
                    code_lens::refresh(&server);
                    if settings.check_options().llvm_version != release {
                        diagnostics::refresh(&server);
                    }
                }
            }
        }
    });
}

async fn refresh_previews(server: &Server) {
    server.client.send_notification::<Refresh>(serde_json::json!({})).await;
}

/// Adds the verdict of the `opt` that the user has named, if any, to a saved document's diagnostics.
pub fn verify(server: &Server, uri: &Uri) {
    let snapshot = server.snapshot(uri).ok().filter(|it| it.settings.names_opt());
    let Some(snapshot) = snapshot.filter(|it| !irlens_driver::is_pass_log(it.document.module()))
    else {
        return;
    };
    let Ok(mut events) = server.open_document(uri).map(|open| open.events.subscribe()) else {
        return;
    };
    let (server, uri, version) = (server.clone(), uri.clone(), snapshot.document.version);
    let verdict = work::run(move |cancel| {
        verify_with_opt(snapshot.document.module(), &*snapshot.settings.find_opt()?, cancel)
    });
    tokio::spawn(async move {
        let is_overtaken = |event: &Event| *event != Event::Version(version);
        tokio::select! {
            _ = events.wait_for(is_overtaken) => {}
            verdict = verdict => match verdict {
                Ok(found) => diagnostics::set_extra(&server, &uri, "opt", version, Vec::from_iter(found)),
                Err(error) => server.tell(MessageType::WARNING, error.message.into_owned()),
            },
        }
    });
}
