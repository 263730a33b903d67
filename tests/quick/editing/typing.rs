//! Typing a function one character at a time, with every request at every step.

use irlens_harness::{Client, Value, json};

const AT_CURSOR: [&str; 11] = [
    "hover",
    "definition",
    "declaration",
    "typeDefinition",
    "references",
    "documentHighlight",
    "completion",
    "signatureHelp",
    "prepareRename",
    "rename",
    "prepareCallHierarchy",
];
const ON_SCREEN: [&str; 4] =
    ["inlayHint", "semanticTokens/range", "rangeFormatting", "selectionRange"];
const WHOLE_FILE: [&str; 7] = [
    "documentSymbol",
    "foldingRange",
    "documentLink",
    "codeLens",
    "formatting",
    "semanticTokens/full",
    "semanticTokens/full/delta",
];

/// Types `function` on the empty line at `start`. No request may fail, no diagnostic may come or go
/// outside the typed lines, and the finished function must have none.
pub fn type_function(client: &mut Client, uri: &str, start: usize, function: &str) {
    let first_line = client.text(uri).position(start)["line"].as_u64().unwrap();
    let elsewhere = client.diagnostics(uri);
    for (index, character) in function.char_indices() {
        client.edit(uri, start + index..start + index, &character.to_string());
        let position = client.text(uri).position(start + index + character.len_utf8());
        let last_line = position["line"].as_u64().unwrap();
        let screen = json!({"start": {"line": first_line.saturating_sub(20), "character": 0}, "end": {"line": last_line + 20, "character": 0}});
        let mut params = json!({
            "textDocument": {"uri": uri}, "position": position, "positions": [position], "range": screen, "newName": "not.taken",
            "options": {"tabSize": 2, "insertSpaces": true}, "previousResultId": "", "query": "typed",
            "context": {"includeDeclaration": true, "triggerKind": 1, "isRetrigger": false, "diagnostics": []},
        });
        let mut ask = |method: &str, params: Value| match client.try_request(method, params) {
            Ok(result) => result,
            // A metadata node or an attribute group takes only a number.
            Err(error)
                if method.ends_with("rename")
                    && error["message"].as_str().unwrap().ends_with("another number") =>
            {
                Value::Null
            }
            Err(error) => panic!("{method} after `{}`: {error}", &function[..index]),
        };
        for method in AT_CURSOR.iter().chain(&ON_SCREEN).chain(&WHOLE_FILE) {
            let result = ask(&format!("textDocument/{method}"), params.clone());
            if *method == "prepareCallHierarchy" && !result.is_null() {
                ask("callHierarchy/incomingCalls", json!({"item": result[0]}));
                ask("callHierarchy/outgoingCalls", json!({"item": result[0]}));
            } else if *method == "codeLens" {
                let lenses = result
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|lens| lens["range"]["start"]["line"] == first_line);
                lenses.for_each(|lens| drop(ask("codeLens/resolve", lens.clone())));
            }
        }
        ask("workspace/symbol", params.clone());
        params["range"] = json!({"start": position, "end": position});
        ask("textDocument/codeAction", params);

        // A report is cut off at a thousand, so the last of the others may drop out of it.
        let is_outside = |found: &&Value| {
            !(first_line..=last_line).contains(&found["range"]["start"]["line"].as_u64().unwrap())
        };
        let found = client.diagnostics(uri);
        let outside: Vec<&Value> =
            found.iter().filter(is_outside).map(|found| &found["message"]).collect();
        let before: Vec<&Value> = elsewhere.iter().map(|found| &found["message"]).collect();
        assert!(
            before.starts_with(&outside) && found.len() >= before.len(),
            "after `{}`: {outside:?}",
            &function[..index]
        );
        if index + character.len_utf8() == function.len() {
            assert_eq!(outside.len(), found.len(), "{found:?}");
        }
    }
}
