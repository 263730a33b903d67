//! A word that irlens does not know is no error once the user's `opt` has read the document.

use std::sync::Arc;

use irlens_driver::opt_accepts;
use tower_lsp::ls_types::Uri;

use super::lock::lock;
use super::open_document::Event;
use super::server::Server;
use super::{diagnostics, work};

/// Runs the `opt` that the user has named, if any, on a document that shows unknown words.
pub fn ask_opt(server: &Server, uri: &Uri) {
    let Some(snapshot) = server.snapshot(uri).ok().filter(|it| it.settings.names_opt()) else {
        return;
    };
    let Ok(open) = server.open_document(uri) else { return };
    let (server, uri, mut events) = (server.clone(), uri.clone(), open.events.subscribe());
    let ask = async move {
        diagnostics::with_current(&server, &uri, &open, |_, _| ()).await.ok()?;
        let (checked, settings) = (open.clone(), snapshot.settings.clone());
        let accepted = work::run(move |cancel| {
            let (version, words) = lock(&checked.diagnostics).unknown_words.clone();
            let is_accepted = version == snapshot.document.version
                && !words.is_empty()
                && opt_accepts(
                    snapshot.document.module(),
                    &*snapshot.settings.find_opt()?,
                    cancel,
                )?;
            Ok(is_accepted.then_some(words))
        });
        // Where `opt` cannot be run the words stay errors, and a save says why.
        let words = accepted.await.ok()??;
        (server.settings().opt == settings.opt).then(|| {
            Arc::make_mut(&mut lock(&open.text).accepted_words).extend(words);
            diagnostics::refresh(&server);
        })
    };
    tokio::spawn(async move {
        tokio::select! {
            _ = events.wait_for(|event: &Event| *event == Event::Closed) => {}
            _ = ask => {}
        }
    });
}

/// For when `opt` may be another than before.
pub fn ask_again(server: &Server) {
    let documents = lock(&server.documents).clone();
    for (uri, open) in documents {
        let forgotten = std::mem::take(&mut lock(&open.text).accepted_words);
        if !forgotten.is_empty() {
            diagnostics::refresh(server);
        }
        ask_opt(server, &uri);
    }
}
