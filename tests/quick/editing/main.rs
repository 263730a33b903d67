//! The editing requests, through the binary.

mod tour;
mod typing;

use irlens_harness::{Value, irlens, json};

#[test]
fn a_client_with_few_capabilities() {
    tour::tour(&irlens!(), json!({"capabilities": {}}));
}

#[test]
fn a_client_with_every_capability_in_each_encoding() {
    let (link, markdown) = (json!({"linkSupport": true}), json!(["markdown"]));
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        let capabilities = json!({
            "general": {"positionEncodings": [encoding]},
            "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]}, "inlayHint": {"refreshSupport": true}},
            "textDocument": {
                "definition": link, "declaration": link, "typeDefinition": link,
                "hover": {"contentFormat": markdown},
                "completion": {"completionItem": {"snippetSupport": true, "insertReplaceSupport": true, "documentationFormat": markdown}},
                "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
                "foldingRange": {"lineFoldingOnly": true},
                "rename": {"prepareSupport": true},
                "codeAction": {"dataSupport": true, "isPreferredSupport": true, "resolveSupport": {"properties": ["edit"]}},
            },
        });
        tour::tour(&irlens!(), json!({"capabilities": capabilities}));
    }
}

#[test]
fn typing_a_function_disturbs_nothing() {
    let (uri, above) = ("file:///typed.ll", "%t = type { i8 }\n@s = constant [1 x i8] c\"a\"\n\n");
    let below = "\n\ndefine i8 @next(ptr %p) {\n  %v = load i8, ptr @s\n  ret i8 %v\n}\n!0 = !{}\nattributes #0 = { cold }\n";
    let function = "define i8 @typed(i8, ptr %\"é😀\") #0 {\n  %t = alloca %t ; slot\n  switch i8 %0, label %x [ i8 1, label %x ]\n\
        x:\n  %2 = phi i8 [ 0, %1 ], [ 0, %1 ], !m !0\n  %r = call i8 @next(ptr @s) \"k\"\n  ret i8 %r\n}";
    let mut client = irlens!().server();
    client.open(uri, &format!("{above}{below}"));
    typing::type_function(&mut client, uri, above.len(), function);
}

#[test]
fn a_large_file_gets_detail_only_on_screen() {
    let uri = "file:///large.ll";
    let mut client = irlens!().server();
    let padding = format!("; {}\n", "-".repeat(1000)).repeat(1100);
    client.open(uri, &format!("define i8 @f() {{\n  %p = alloca i8\n  %v = load i8, ptr %p\n  ret i8 %v\n}}\n{padding}"));
    let mut params = client.at(uri, "%v");
    params["range"] =
        json!({"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 0}});
    assert_eq!(client.request("textDocument/semanticTokens/full", params.clone()), Value::Null);
    assert_eq!(
        client.request("textDocument/semanticTokens/range", params.clone())["data"]
            .as_array()
            .unwrap()
            .len(),
        15
    );
    let lens = client.request("textDocument/codeLens", params)[0].take();
    assert!(lens["command"].is_null());
    assert_eq!(client.request("codeLens/resolve", lens)["command"]["title"], "Preview mem2reg");
}

#[test]
fn a_refactor_of_an_older_version_is_refused() {
    let uri = "file:///stale.ll";
    let resolves =
        json!({"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}});
    let mut client = irlens!().server_with(json!({"capabilities": resolves}));
    client.open(uri, "define void @f() {\n  ret void\n}\n");
    let action = client
        .actions(uri, "ret")
        .into_iter()
        .find(|action| action["title"] == "Name all unnamed values")
        .unwrap();
    client.edit(uri, 0..0, "\n");
    assert_eq!(client.try_request("codeAction/resolve", action).unwrap_err()["code"], -32801);
}
