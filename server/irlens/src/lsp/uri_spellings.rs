//! URIs that a client has not percent-encoded, such as `file:///my file.ll`.
//!
//! Each is encoded on the way in. On the way out it gets its spelling back, since a client may know
//! its document by that alone.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;
use tower_lsp::ls_types::Uri;

use super::lock::lock;

/// What RFC 3986 does not allow in a path, but for `%`.
const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// The client's spelling, by the encoded one.
#[derive(Clone, Default)]
pub struct Spellings(Arc<Mutex<HashMap<String, String>>>);

impl Spellings {
    /// Makes each URI in a message valid.
    pub fn encode(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.encode(item)),
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(key, field)| match (key.as_str(), field) {
                    ("uri" | "rootUri", Value::String(uri)) => self.encode_uri(uri),
                    (_, field) => self.encode(field),
                });
            }
            _ => {}
        }
    }

    fn encode_uri(&self, uri: &mut String) {
        if uri.parse::<Uri>().is_ok() {
            lock(&self.0).remove(uri.as_str());
            return;
        }
        let mut encoded = String::new();
        for (index, part) in uri.split('%').enumerate() {
            if index > 0 {
                let digits = part.bytes().take(2).filter(u8::is_ascii_hexdigit).count();
                encoded += if digits == 2 { "%" } else { "%25" };
            }
            encoded.extend(utf8_percent_encode(part, FORBIDDEN));
        }
        lock(&self.0).insert(encoded.clone(), std::mem::replace(uri, encoded));
    }

    /// A message as JSON, with the client's own spellings.
    pub fn restore(&self, json: String) -> String {
        let quoted = |text: &str| Value::from(text).to_string();
        let spellings = lock(&self.0);
        spellings.iter().fold(json, |json, (ours, own)| json.replace(&quoted(ours), &quoted(own)))
    }
}
