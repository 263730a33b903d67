//! A client gets only the forms that it has declared. The harness refuses any other request.

use irlens_harness::{Client, Value, irlens, json};

use crate::{COUNT, DOMINANCE, URI, preview_params};

const SINK: &str = include_str!("../../cases/instcombine-sink-resurrects/before.ll");
const PUBLISH: &str = "textDocument/publishDiagnostics";

fn with_only(capabilities: Value, text: &str) -> Client {
    let mut client = irlens!().server_with_only(json!({"capabilities": capabilities}));
    client.open(URI, text);
    client
}

#[test]
fn without_literals_every_action_is_a_command() {
    let mut client = with_only(json!({}), COUNT);
    assert_eq!(client.server["capabilities"]["codeActionProvider"], true);
    for action in client.actions(URI, "%cmp") {
        let keys: Vec<&String> = action.as_object().unwrap().keys().collect();
        assert!(action["command"].is_string() && keys.len() == 3, "{action}");
    }
    client.run_action(URI, "%cmp", "Apply mem2reg");
    let expected = irlens!().run(&["apply", "-", "-p", "mem2reg"], COUNT).success();
    assert_eq!(client.text(URI).text, expected);

    client.open(URI, "define void @f() {\n  ret void\n}\n");
    client.run_action(URI, "ret", "Name all unnamed values");
    assert_eq!(client.text(URI).text, "define void @f() {\nentry:\n  ret void\n}\n");
}

#[test]
fn a_client_that_takes_no_request_is_sent_none() {
    let no =
        json!({"workspace": {"applyEdit": false}, "window": {"showDocument": {"support": false}}});
    let mut client = with_only(no, COUNT);
    let titles: Vec<Value> =
        client.actions(URI, "%cmp").iter().map(|it| it["title"].clone()).collect();
    assert!(
        titles.contains(&json!("Preview mem2reg")) && !titles.contains(&json!("Apply mem2reg"))
    );

    client.run_action(URI, "%cmp", "Preview mem2reg");
    let told = client.wait_for("window/showMessage", |_| true);
    assert!(told["message"].as_str().unwrap().ends_with(".irlens.diff to see the preview"));

    let apply = json!({"command": "irlens.apply", "arguments": [preview_params(&client)]});
    let refusal = client.try_request("workspace/executeCommand", apply).unwrap_err();
    assert_eq!(refusal["message"], "the editor does not take `workspace/applyEdit`");
}

#[test]
fn a_diagnostic_has_tags_and_related_places_only_if_declared() {
    let record = DOMINANCE.lines().find(|line| line.contains("#dbg_value")).unwrap();
    let text = DOMINANCE.replace(record, &format!("{record}\n{record}"));
    let all = json!({"relatedInformation": true, "tagSupport": {"valueSet": [1]}});
    for (declared, is_expected) in [(all, true), (json!({}), false)] {
        let mut client =
            with_only(json!({"textDocument": {"publishDiagnostics": declared}}), &text);
        let found = client.diagnostics(URI);
        let has = |field: &str| found.iter().any(|diagnostic| diagnostic.get(field).is_some());
        assert_eq!([has("relatedInformation"), has("tags")], [is_expected; 2], "{found:?}");
    }
}

#[test]
fn new_settings_refresh_what_the_client_can_refresh() {
    let can = json!({"refreshSupport": true});
    let mut client = with_only(
        json!({"textDocument": {"diagnostic": {}}, "workspace": {"codeLens": can, "inlayHint": can, "diagnostics": can}}),
        COUNT,
    );
    client.request("textDocument/diagnostic", json!({"textDocument": {"uri": URI}}));
    let settings = json!({"irlens": {"inlayHints": {"types": false}}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    for kind in ["codeLens", "inlayHint", "diagnostic"] {
        client.wait_for(&format!("workspace/{kind}/refresh"), |_| true);
    }
}

#[test]
fn a_client_that_cannot_be_asked_to_pull_again_is_pushed_what_comes_late() {
    let text = irlens!().run(&["apply", "-", "-p", "mem2reg"], COUNT).success();
    let mut client = with_only(json!({"textDocument": {"diagnostic": {}}}), &text);
    let document = json!({"textDocument": {"uri": URI}});
    client.request("textDocument/diagnostic", document.clone());
    client.replace(URI, "#dbg_value(i32 %i.0", "#dbg_value(i32 -77777");
    let is_late = |it: &Value| it["version"] == 2 && it["diagnostics"] != json!([]);
    let late = client.wait_for(PUBLISH, is_late);
    let message = late["diagnostics"][0]["message"].as_str().unwrap();
    assert!(message.ends_with("`i` shows -77777 but is 0 (count.c:2)"), "{message}");
    assert_eq!(client.request("textDocument/diagnostic", document)["items"], json!([]));
}

#[test]
fn a_resolved_action_keeps_its_title_and_warns_in_a_way_that_the_client_honours() {
    const TITLE: &str = "Apply instcombine-sink<naive>";
    let mut client = irlens!().server_with_only(json!({
        "initializationOptions": {"pipelines": ["instcombine-sink<naive>"]},
        "capabilities": {
            "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
            "workspace": {"workspaceEdit": {"documentChanges": true, "changeAnnotationSupport": {}}},
        },
    }));
    client.open(URI, SINK);
    let action = client.actions(URI, "%prod = mul").into_iter().find(|it| it["title"] == TITLE);
    let resolved = client.request("codeAction/resolve", action.unwrap());
    assert_eq!(resolved["title"], TITLE);
    assert_eq!(resolved["edit"]["changeAnnotations"], Value::Null);
    let told = client.wait_for("window/showMessage", |_| true);
    assert!(told["message"].as_str().unwrap().contains("has 1 warning"), "{told}");
}
