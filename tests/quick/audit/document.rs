//! The open document that the tests of quick fixes edit.

use irlens_harness::{Client, Value};

pub const URI: &str = "file:///a.ll";

/// The text that the next diagnostic with this `code` marks.
pub fn marked(client: &mut Client, code: &str) -> String {
    let has_code = |params: &Value| params["diagnostics"][0]["code"] == code;
    let found = client.wait_for("textDocument/publishDiagnostics", has_code);
    client.text(URI).slice(&found["diagnostics"][0]["range"]).to_owned()
}

pub fn whole_text(client: &Client) -> String {
    client.text(URI).with_edits(&Value::Array(Vec::new()))
}
