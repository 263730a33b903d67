//! The audit in an editor.

use irlens_harness::{Client, Value, irlens, json};

const URI: &str = "file:///a.ll";
const SINK: &str = include_str!("../../cases/instcombine-sink-resurrects/before.ll");
const NAIVE: &str = "instcombine-sink<naive>";

fn wait_for_codes(client: &mut Client, codes: &[&str]) -> Value {
    client.wait_for("textDocument/publishDiagnostics", |params| {
        params["diagnostics"].as_array().unwrap().iter().map(|found| &found["code"]).eq(codes)
    })
}

#[test]
fn moving_a_record_by_hand_warns_until_the_next_save() {
    let mut client = irlens!().server();
    client.open(URI, SINK);
    assert_eq!(client.diagnostics(URI), [json!(null); 0]);
    let record = SINK.lines().find(|line| line.contains("metadata i32 100")).unwrap();
    let call = SINK.lines().find(|line| line.contains("@use(i32 1)")).unwrap();
    client.replace(URI, &format!("{record}\n{call}"), &format!("{call}\n{record}"));
    let found = &wait_for_codes(&mut client, &["dbg-order"])["diagnostics"][0];
    assert!(
        found["message"]
            .as_str()
            .unwrap()
            .ends_with("at `call @use(i32 1)`, `state` shows 42 but is 100 (before.ll:7)")
    );
    assert!(client.text(URI).slice(&found["range"]).contains("metadata i32 %prod"));
    client.notify("textDocument/didSave", json!({"textDocument": {"uri": URI}}));
    wait_for_codes(&mut client, &[]);
}

fn apply_action(capabilities: Value) -> (Client, Value) {
    let mut client = irlens!().server_with(
        json!({"capabilities": capabilities, "initializationOptions": {"pipelines": [NAIVE]}}),
    );
    client.open(URI, SINK);
    let actions = client.actions(URI, "%prod = mul");
    assert!(actions.iter().any(|action| action["title"] == "Apply instcombine-sink"));
    let is_naive =
        |action: &Value| action["title"].as_str().unwrap().starts_with(&format!("Apply {NAIVE}"));
    (client, actions.into_iter().find(is_naive).unwrap())
}

#[test]
fn an_apply_action_with_warnings_says_so_in_its_title() {
    let (_, action) = apply_action(json!({}));
    assert_eq!(action["title"], format!("Apply {NAIVE} (1 warning)"));
    assert_eq!(action["diagnostics"][0]["code"], "dbg-order");
}

#[test]
fn an_editor_that_can_ask_is_told_to() {
    let (mut client, action) = apply_action(json!({
        "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
        "workspace": {"workspaceEdit": {"documentChanges": true, "changeAnnotationSupport": {}}},
    }));
    let edit = &client.request("codeAction/resolve", action)["edit"];
    assert_eq!(edit["documentChanges"][0]["edits"][0]["annotationId"], "warnings");
    assert_eq!(edit["changeAnnotations"]["warnings"]["needsConfirmation"], true);
}

#[test]
fn the_diff_of_a_large_function_comes_before_its_findings() {
    let mut client = irlens!().server();
    client.open(
        URI,
        &SINK.replace(
            "done:\n",
            &format!("done:\n{}", "  call void @use(i32 2), !dbg !7\n".repeat(2000)),
        ),
    );
    let mut params = client.at(URI, "%prod = mul");
    (params["pipeline"], params["quick"]) = (json!(NAIVE), json!(true));
    let first = client.request("irlens/preview", params.clone());
    params["quick"] = json!(false);
    let second = client.request("irlens/preview", params);
    assert_eq!((&first["provisional"], &first["checked"]), (&json!(true), &json!(0)));
    assert_eq!((&second["provisional"], &second["checked"]), (&json!(false), &json!(1)));
    assert_eq!(
        (&first["diff"], &second["findings"][0]["code"]),
        (&second["diff"], &json!("dbg-order"))
    );
}
