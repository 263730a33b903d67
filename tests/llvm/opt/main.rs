//! The opt engine against LLVM 13 to 22, and against a pass plugin.

mod baseline;
mod blame;
mod cases;
mod crashes;
mod failures;
mod lit;
mod lit_corpus;
mod pass_facts;
mod plugin;
mod plugin_build;
mod previews;
mod slices;
mod source_files;
mod update;

use irlens_harness::{Client, Value, irlens, json, root};

const URI: &str = "file:///a.ll";
const RELEASES: [&str; 6] = ["opt-13", "opt-14", "opt-15", "opt-16", "opt-19", "opt-22"];

fn case(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/cases").join(name).join("before.ll")).unwrap()
}

/// A server with `settings` that has `text` open.
fn server(settings: Value, text: &str) -> Client {
    let mut client =
        irlens!().server_with(json!({"capabilities": {}, "initializationOptions": settings}));
    client.open(URI, text);
    client
}

/// The parameters of a request about `@f`.
fn on_f(pipeline: &str) -> Value {
    json!({"textDocument": {"uri": URI}, "function": "f", "pipeline": pipeline, "engine": "opt"})
}

/// The text of `key` in each element of a JSON array.
fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap_or("")).collect()
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
