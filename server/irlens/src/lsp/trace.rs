//! LSP's trace setting, which sends the log to the client as `$/logTrace`.

use serde_json::json;
use tower_lsp::ls_types::{SetTraceParams, TraceValue};

use super::server::Server;
use crate::log;

impl Server {
    pub async fn set_trace(&self, params: SetTraceParams) {
        let outbox = self.outbox.clone();
        let send = move |line: &str| outbox.notify("$/logTrace", json!({"message": line}));
        log::send_to((params.value != TraceValue::Off).then(|| Box::new(send) as log::Listener));
        // The log may start in the middle of a session.
        let settings = self.settings();
        tracing::info!(
            client = ?self.peer.get().and_then(|peer| peer.client_info.as_ref()),
            opt = settings.known_opt().map(|opt| opt.name()),
            ?settings,
        );
    }
}
