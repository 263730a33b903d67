//! The server's life cycle, text synchronisation, diagnostics, previews and Apply.

mod base_protocol;
mod capabilities;
mod settings;
mod trace;

use irlens_harness::{Client, Value, irlens, json};

const COUNT: &str = include_str!("../../examples/count.ll");
const DOMINANCE: &str = include_str!("../../examples/dominance.ll");
const URI: &str = "file:///a.ll";

fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

fn preview_params(client: &Client) -> Value {
    let mut params = client.at(URI, "%cmp");
    params["pipeline"] = json!("mem2reg");
    params
}

fn lazy_client() -> Client {
    irlens!().server_with(json!({"capabilities": {
        "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
        "workspace": {"workspaceEdit": {"documentChanges": true}},
    }}))
}

#[test]
fn a_dominance_warning_points_at_the_definition_in_every_encoding() {
    let text =
        DOMINANCE.replace("  %product = mul", "  /* é😀 */ %product = mul").replace('\n', "\r\n");
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        let mut client = irlens!()
            .server_with(json!({"capabilities": {"general": {"positionEncodings": [encoding]}}}));
        assert_eq!(client.server["capabilities"]["positionEncoding"], encoding);
        client.open(URI, &text);
        let found = client.diagnostics(URI);
        assert_eq!(codes(&found), ["dbg-dominance"]);
        assert!(client.text(URI).slice(&found[0]["range"]).starts_with("#dbg_value(i32 %product"));
        assert_eq!(
            client.text(URI).slice(&found[0]["relatedInformation"][0]["location"]["range"]),
            "%product"
        );

        client.replace(URI, "mul i32 %width", "mul i32 %widht");
        let found = client.diagnostics(URI);
        assert_eq!(codes(&found), ["invalid-ir", "dbg-dominance"]);
        assert_eq!(client.text(URI).slice(&found[0]["range"]), "%widht");
        assert_eq!(client.shut_down(), Some(0));
    }
}

#[test]
fn edits_are_applied_in_order_however_fast_they_come() {
    let mut client = irlens!().server();
    client.open(URI, COUNT);
    let start = COUNT.find("  %cmp").unwrap();
    let comment = format!("; {}\n", "0123456789".repeat(50));
    for (index, character) in comment.char_indices() {
        client.edit(URI, start + index..start + index, &character.to_string());
    }
    assert_eq!(codes(&client.diagnostics(URI)), [""; 0]);
    let preview = client.request("irlens/preview", preview_params(&client));
    assert!(preview["before"].as_str().unwrap().contains(&comment));
}

#[test]
fn at_most_a_thousand_diagnostics_come_and_the_most_severe_first() {
    let mut client = irlens!().server();
    let errors: String =
        (0..1200).map(|index| format!("@g{index} = global ptr @missing\n")).collect();
    client.open(URI, &format!("{DOMINANCE}{errors}"));
    assert_eq!(codes(&client.diagnostics(URI)), ["invalid-ir"; 1000]);
}

#[test]
fn a_kept_diagnostic_moves_with_its_function_and_with_what_it_points_at() {
    let text = format!(
        "@g = global i8 0\ndefine void @gap() {{\n  ret void\n}}\n{DOMINANCE}@g = global i8 1\n"
    );
    let mut client = irlens!().server();
    client.open(URI, &text);
    assert_eq!(client.diagnostics(URI).len(), 2);
    for (old, new) in [("  ret void", "\n\n  ret void"), ("@g =", "\n@g ="), ("\n\n  ret", "ret")] {
        client.replace(URI, old, new);
        let mut fresh = irlens!().server();
        fresh.open(URI, &client.text(URI).text);
        assert_eq!(client.diagnostics(URI), fresh.diagnostics(URI));
    }
}

#[test]
fn a_large_file_arrives_whole() {
    let filler = "; \"é\" \\ 😀\t a comment of some length\r\n".repeat(50_000);
    let mut client = irlens!().server();
    client.open(URI, &(filler + DOMINANCE));
    assert_eq!(
        client.diagnostics(URI)[0]["range"]["start"],
        json!({"line": 50_003, "character": 4})
    );
}

#[test]
fn closing_clears_the_diagnostics() {
    let mut client = irlens!().server();
    client.open(URI, DOMINANCE);
    assert_eq!(client.diagnostics(URI).len(), 1);
    client.close(URI);
    assert_eq!(
        client.wait_for("textDocument/publishDiagnostics", |_| true)["diagnostics"],
        json!([])
    );
}

#[test]
fn a_client_that_pulls_is_not_also_pushed_to() {
    let mut client =
        irlens!().server_with(json!({"capabilities": {"textDocument": {"diagnostic": {}}}}));
    client.open(URI, DOMINANCE);
    assert_eq!(client.diagnostics(URI).len(), 1);
    let report = client.request("textDocument/diagnostic", json!({"textDocument": {"uri": URI}}));
    assert_eq!(codes(report["items"].as_array().unwrap()), ["dbg-dominance"]);
    assert_eq!(
        client.wait_for("textDocument/publishDiagnostics", |_| true)["diagnostics"],
        json!([])
    );
}

#[test]
fn a_preview_follows_the_text_and_declines_while_it_is_broken() {
    let mut client = irlens!().server();
    client.open(URI, COUNT);
    let preview = client.request("irlens/preview", preview_params(&client));
    assert_eq!((&preview["engine"], &preview["function"]), (&json!("builtin"), &json!("count")));
    assert!(preview["after"].as_str().unwrap().contains("phi i32"));

    client.replace(URI, "%2, 1,", "%2, ,");
    let error = client.try_request("irlens/preview", preview_params(&client)).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("expected a value"), "{error}");
    client.replace(URI, "%2, ,", "%2, 7,");
    let preview = client.request("irlens/preview", preview_params(&client));
    assert!(
        preview["diff"].as_str().unwrap().contains("+  %inc = add nsw i32 %i.0, 7"),
        "{}",
        preview["diff"]
    );
}

#[test]
fn apply_gives_what_the_command_line_gives() {
    let expected = irlens!().run(&["apply", "-", "-p", "mem2reg"], COUNT).success();
    for mut client in [irlens!().server(), lazy_client()] {
        client.open(URI, COUNT);
        client.run_action(URI, "%cmp", "Apply mem2reg");
        assert_eq!(client.text(URI).text, expected);
        assert!(
            client.actions(URI, "%cmp").iter().all(|action| action["title"] != "Apply mem2reg")
        );
    }
}

#[test]
fn an_edit_for_an_older_version_is_refused() {
    let mut client = lazy_client();
    client.open(URI, COUNT);
    let action = client
        .actions(URI, "%cmp")
        .into_iter()
        .find(|action| action["title"] == "Apply mem2reg")
        .unwrap();
    client.edit(URI, 0..0, "\n");
    assert_eq!(client.try_request("codeAction/resolve", action).unwrap_err()["code"], -32801);
}

#[test]
fn a_range_past_the_end_is_clamped() {
    let mut client = irlens!().server();
    client.open(URI, "declare void @f(");
    let far = json!({"line": 99, "character": u32::MAX});
    let change = json!({"range": {"start": far, "end": far}, "text": ")"});
    client.notify(
        "textDocument/didChange",
        json!({"textDocument": {"uri": URI, "version": 2}, "contentChanges": [change]}),
    );
    assert_eq!(
        client.wait_for("textDocument/publishDiagnostics", |params| params["version"] == 2)["diagnostics"],
        json!([])
    );
}

#[test]
fn bad_requests_get_errors_and_the_server_carries_on() {
    let mut client = irlens!().server();
    client.open(URI, COUNT);
    assert_eq!(client.try_request("irlens/nothing", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(
        client.try_request("irlens/preview", json!({"pipeline": 3})).unwrap_err()["code"],
        -32602
    );
    let closed = json!({"textDocument": {"uri": "file:///b.ll"}, "function": "count", "pipeline": "mem2reg"});
    assert_eq!(client.try_request("irlens/preview", closed).unwrap_err()["code"], -32803);
    assert_eq!(client.shut_down(), Some(0));
}

#[test]
fn a_vanished_client_ends_the_server() {
    let mut client = irlens!().server();
    client.open(URI, COUNT);
    client.begin("irlens/preview", preview_params(&client));
    assert_eq!(client.hang_up(), Some(1));
}

#[test]
fn a_malformed_message_gets_an_error_and_the_server_carries_on() {
    let mut client = irlens!().server();
    for body in ["{", "", "[1]", r#"{"jsonrpc": "2.0"}"#] {
        client.send_raw(body);
    }
    client.open(URI, DOMINANCE);
    assert_eq!(client.diagnostics(URI).len(), 1);
    let codes: Vec<_> =
        client.inbox.iter().filter_map(|message| message["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [-32700, -32700, -32600, -32600]);
    assert_eq!(client.shut_down(), Some(0));
}

#[test]
fn a_message_that_cannot_be_followed_ends_the_session_with_the_reason() {
    let edit = r#"{"method": "textDocument/didChange", "params": "\x"}"#;
    let unreadable = format!("Content-Length: {}\r\n\r\n{edit}", edit.len());
    for (input, reason) in [
        ("Content-Length: 99999999999\r\n\r\n", "over the limit"),
        (&unreadable, "an edit cannot be read"),
    ] {
        let output = irlens!().run(&["lsp"], input);
        assert_eq!(output.status, 1);
        assert!(output.stderr.contains(reason), "{output:?}");
    }
}
