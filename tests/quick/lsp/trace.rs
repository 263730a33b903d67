//! The log as `$/logTrace`.

use irlens_harness::{Client, irlens, json};

use super::{COUNT, URI, preview_params};

/// Previews, and takes the lines that were logged before the answer.
fn log_of_preview(client: &mut Client) -> String {
    assert_eq!(client.request("irlens/preview", preview_params(client))["checked"], 1);
    let lines = client.inbox.extract_if(.., |message| message["method"] == "$/logTrace");
    lines.map(|line| format!("{}\n", line["params"]["message"].as_str().unwrap())).collect()
}

#[test]
fn the_trace_has_the_settings_each_request_and_its_stages() {
    let settings = json!({"llvmVersion": 21});
    let mut client =
        irlens!().server_with(json!({"trace": "messages", "initializationOptions": settings}));
    client.open(URI, COUNT);
    let log = log_of_preview(&mut client);
    let version = concat!("irlens ", env!("CARGO_PKG_VERSION"));
    for part in [version, "llvm_version: Some(21)", "didOpen\"}:parse{", "id=2}:engine{"] {
        assert!(log.contains(part), "no `{part}` in:\n{log}");
    }
    assert!(log.contains(":audit: close time.busy="), "{log}");
    assert!(!log.contains("alloca"), "{log}");
}

#[test]
fn the_trace_is_switched_on_and_off() {
    let mut client = irlens!().server();
    client.open(URI, COUNT);
    for value in ["verbose", "messages"] {
        assert_eq!(log_of_preview(&mut client), "");
        client.notify("$/setTrace", json!({"value": value}));
        assert!(log_of_preview(&mut client).contains(":diff: close"));
        client.notify("$/setTrace", json!({"value": "off"}));
        // Lines from before the switch may still be on their way.
        log_of_preview(&mut client);
    }
}
