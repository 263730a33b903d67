//! The user's settings: `initializationOptions`, overlaid with the `irlens` section.

use std::sync::Arc;

use irlens_driver::Settings;
use serde_json::{Map, Value};
use tower_lsp::ls_types::{ConfigurationItem, MessageType};

use super::lock::lock;
use super::server::Server;
use super::{client, diagnostics, llvm};

const SECTION: &str = "irlens";

pub fn start(server: &Server) {
    apply(server, &Value::Null);
    changed(server, Value::Null);
}

/// Takes the settings that a notification carried. Unless it had our section, asks for that too.
pub fn changed(server: &Server, sent: Value) {
    let change = {
        let mut configuration = lock(&server.configuration);
        configuration.changes += 1;
        configuration.changes
    };
    if let Some(section) = sent.get(SECTION) {
        return apply(server, section);
    }
    let has_settings = |value: &Value| value.as_object().is_some_and(|all| !all.is_empty());
    let can_ask = client::takes_request(server, "workspace/configuration");
    // Helix sends the section's content alone. An empty notification is only a cue to ask.
    if has_settings(&sent) || (sent.is_object() && !can_ask) {
        apply(server, &sent);
    }
    let server = server.clone();
    tokio::spawn(async move {
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
        let Ok(answer) = server.client.configuration(vec![item]).await else { return };
        if lock(&server.configuration).changes == change {
            apply(&server, answer.first().filter(|it| has_settings(it)).unwrap_or(&sent));
        }
    });
}

fn apply(server: &Server, section: &Value) {
    let initial = server.peer.get().and_then(|peer| peer.initialization_options.as_ref());
    let layers = [initial.map(|initial| initial.get(SECTION).unwrap_or(initial)), Some(section)];
    let entries = layers.into_iter().flatten().filter_map(Value::as_object).flatten();
    let mut merged = Map::new();
    for (key, value) in entries {
        // This is how editors send a setting that the user has cleared.
        if value.is_null() || value.as_str() == Some("") {
            merged.remove(key);
            continue;
        }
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
        let client = server.client.clone();
        tokio::spawn(async move { client.inlay_hint_refresh().await });
    }
    if old != settings {
        tracing::info!(?settings);
        super::editing::code_lens::refresh(server);
        diagnostics::refresh(server);
        llvm::settings_changed(server);
    }
}
