//! The user's settings: `initializationOptions`, overlaid with the `irlens` section.

use std::sync::Arc;

use irlens_ide::Settings;
use serde_json::{Map, Value};
use tower_lsp::ls_types::{ConfigurationItem, MessageType};

use super::server::{Server, lock};
use super::{diagnostics, llvm};

const SECTION: &str = "irlens";

#[derive(Default)]
pub struct Configuration {
    pub settings: Arc<Settings>,
}

/// Takes the settings that a notification carried. If it had none, asks the client for them.
pub fn changed(server: &Server, sent: Value) {
    let section = sent.get(SECTION);
    apply(server, section.unwrap_or(&sent));
    if section.is_none() && server.supports(|client| client.workspace.as_ref()?.configuration) {
        let server = server.clone();
        tokio::spawn(async move {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
            let answer = server.client.configuration(vec![item]).await.unwrap_or_default();
            answer
                .iter()
                .filter(|section| section.is_object())
                .for_each(|section| apply(&server, section));
        });
    }
}

fn apply(server: &Server, section: &Value) {
    let initial = server.peer.get().and_then(|peer| peer.initialization_options.as_ref());
    let layers = [initial.map(|initial| initial.get(SECTION).unwrap_or(initial)), Some(section)];
    let entries = layers.into_iter().flatten().filter_map(Value::as_object).flatten();
    let is_set = |value: &Value| !value.is_null() && value.as_str() != Some("");
    let mut merged = Map::new();
    for (key, value) in entries.filter(|entry| is_set(entry.1)) {
        // One bad setting must not cost the user the others.
        match serde_json::from_value::<Settings>(
            Map::from_iter([(key.clone(), value.clone())]).into(),
        ) {
            Ok(_) => drop(merged.insert(key.clone(), value.clone())),
            Err(error) => server
                .tell(MessageType::WARNING, format!("the setting `{key}` is ignored: {error}")),
        }
    }
    let settings: Arc<Settings> =
        Arc::new(serde_json::from_value(merged.into()).unwrap_or_default());
    let old = std::mem::replace(&mut lock(&server.configuration).settings, settings.clone());
    if old.inlay_hints != settings.inlay_hints {
        super::editing::inlay_hint::refresh(server);
    }
    if old != settings {
        diagnostics::refresh(server);
        llvm::settings_changed(server);
    }
}

impl Server {
    /// Shows a message to the user, without waiting for it to be sent.
    pub fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, format!("irlens: {message}")).await });
    }
}
