//! Messages that are odd, early or late, and what the server must not outlive.

use std::process::Command;

use irlens_harness::{Client, HeldOpt, Value, eventually, irlens, json, tool};

use crate::{COUNT, DOMINANCE, URI, codes, preview_params};

fn error_code(client: &mut Client, method: &str) -> Value {
    client.try_request(method, json!({})).unwrap_err()["code"].take()
}

#[test]
fn every_request_is_answered_in_every_phase() {
    let methods = ["$/unknown", "$/cancelRequest", "irlens/nothing"];
    let mut client = Client::connect(Command::new(irlens!().0));
    assert_eq!(methods.map(|method| error_code(&mut client, method)), [-32002; 3]);
    client.initialize(json!({"capabilities": {}}));
    client.notify("$/unknown", json!({}));
    assert_eq!(methods.map(|method| error_code(&mut client, method)), [-32601; 3]);
    assert_eq!(client.request("shutdown", json!({})), Value::Null);
    assert_eq!(methods.map(|method| error_code(&mut client, method)), [-32600; 3]);
    assert_eq!(client.inbox, [] as [Value; 0]);
    client.notify("exit", Value::Null);
    assert_eq!(client.hang_up(), Some(0));
}

#[test]
fn an_invalid_request_is_answered_by_its_id_and_a_response_never_is() {
    let mut client = irlens!().server();
    client.send_raw(r#"{"id": null, "error": {"code": -32700, "message": "?"}}"#);
    client.send_raw(r#"{"id": 99, "error": {"code": 1, "message": "?", "stack": "?"}}"#);
    client.send_raw(r#"{"id": "mine", "method": 3}"#);
    error_code(&mut client, "$/unknown");
    let [refusal] = &client.inbox[..] else { panic!("{:?}", client.inbox) };
    assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&json!("mine"), &json!(-32600)));
}

#[test]
fn values_from_a_later_protocol_do_not_fail_the_start() {
    let mut client = irlens!().server_with(json!({"trace": "compact", "capabilities": {
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}},
        "textDocument": {
            "hover": {"contentFormat": ["html", "markdown"]},
            "foldingRange": {"foldingRangeKind": {"valueSet": ["docstring"]}},
        },
    }}));
    client.open(URI, COUNT);
    let hover = client.request("textDocument/hover", client.at(URI, "%cmp"));
    assert_eq!(hover["contents"]["kind"], "markdown");
}

#[test]
fn a_lone_surrogate_is_one_unit_wide() {
    let filler = "; a comment of some length\n".repeat(50_000);
    for filler in ["", &filler] {
        let mut client = irlens!().server();
        client.track(URI, &format!("{filler}/* \u{fffd} */ @g = global ptr @missing\n"));
        let text = &client.text(URI).text;
        let item = json!({"uri": URI, "languageId": "llvm", "version": 1, "text": text});
        let open = json!({"method": "textDocument/didOpen", "params": {"textDocument": item}});
        client.send_raw(&open.to_string().replace('\u{fffd}', r"\udc00"));
        let edit = client.prepare_edit(URI, filler.len() + 2..filler.len() + 2, "\u{fffd}");
        let edit = json!({"method": "textDocument/didChange", "params": edit});
        client.send_raw(&edit.to_string().replace('\u{fffd}', r"\ud83d"));
        let found = client.diagnostics(URI);
        assert_eq!(client.text(URI).slice(&found[0]["range"]), "@missing");
    }
}

#[test]
fn a_uri_that_is_not_encoded_comes_back_as_it_was_sent() {
    for uri in ["file:///my file.ll", "file:///é [1] 100%.ll", "file:///a%20b \"c\"#1.ll"] {
        let mut client = irlens!().server_with(json!({"rootUri": "file:///my folder"}));
        client.open(uri, DOMINANCE);
        assert_eq!(client.diagnostics(uri)[0]["relatedInformation"][0]["location"]["uri"], uri);
        client.replace(uri, DOMINANCE, COUNT);
        client.run_action(uri, "%cmp", "Apply mem2reg");
        assert!(client.text(uri).text.contains("phi i32"));
    }
}

#[test]
fn a_document_whose_edit_cannot_be_read_is_given_up() {
    let mut client = irlens!().server();
    client.open(URI, COUNT);
    let mut edit = client.prepare_edit(URI, 0..0, "\n");
    edit["contentChanges"][0]["range"]["start"]["line"] = json!(-1);
    client.notify("textDocument/didChange", edit);
    let told = client.wait_for("window/showMessage", |_| true);
    assert!(told["message"].as_str().unwrap().contains("an edit cannot be read"), "{told}");
    assert!(client.try_request("irlens/preview", preview_params(&client)).is_err());

    client.open(URI, DOMINANCE);
    client.edit(URI, 0..0, "\n");
    assert_eq!(codes(&client.diagnostics(URI)), ["dbg-dominance"]);
}

#[test]
fn an_open_diff_has_no_results_rather_than_errors() {
    let (mut client, uri) = (irlens!().server(), "file:///a.patch");
    let item = json!({"uri": uri, "languageId": "diff", "version": 1, "text": "+a\n"});
    client.notify("textDocument/didOpen", json!({"textDocument": item}));
    let params = json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": 0}});
    assert_eq!(client.request("textDocument/hover", params), Value::Null);
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_process_that_it_was_given() {
    let mut editor = Command::new("sleep").arg("60").spawn().unwrap();
    let mut client = irlens!().server_with(json!({"processId": editor.id()}));
    // An editor outside the server's container names a process that is not to be seen.
    let mut remote = irlens!().server_with(json!({"processId": i32::MAX}));
    client.open(URI, DOMINANCE);
    assert_eq!(client.diagnostics(URI).len(), 1);
    editor.kill().unwrap();
    eventually("the server ended", || client.status().is_some());
    assert_eq!((client.status(), remote.status()), (Some(1), None));
    editor.wait().unwrap();
}

#[cfg(unix)]
#[test]
fn closing_a_document_stops_its_opt() {
    let folder = tempfile::tempdir().unwrap();
    let opt = HeldOpt::install(folder.path());
    opt.hold();
    let mut client = irlens!().server_with(json!({"initializationOptions": {"opt": opt.path}}));
    client.open(URI, COUNT);
    let mut params = preview_params(&client);
    params["pipeline"] = json!("gvn");
    let id = client.begin("irlens/preview", params);
    let probe = format!("kill -0 {}", opt.held_process());
    let is_running = || tool("/bin/sh", &["-c", &probe], "").status == 0;
    assert!(is_running());
    client.close(URI);
    assert_eq!(client.reply(id).unwrap_err()["code"], -32801);
    eventually("opt ended", || !is_running());
}
