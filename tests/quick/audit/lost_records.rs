//! The quick fix of `dbg-lost`.

use irlens_harness::{Value, irlens};

use crate::document::{URI, marked, whole_text};

const TITLE: &str = "Write the record that keeps `last` (proved)";
const COMPUTED: &str =
    "  %last = add i32 %len, 5\n    #dbg_value(i32 %last, !11, !DIExpression(), !12)\n";
const KILLED: &str = "    #dbg_value(i32 poison, !11, !DIExpression(), !12)\n";
const SALVAGED: &str =
    "#dbg_value(i32 %len, !11, !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value), !12)";

/// A function that starts with `body`, and whose metadata is numbered from `!10`.
fn function(name: &str, body: &str) -> String {
    format!(
        "define void @{name}(i32 %len) !dbg !10 {{\n{body}  call void @use(i32 %len), !dbg !12\n  ret void, !dbg !12\n}}\n\
         !10 = distinct !DISubprogram(name: \"f\", file: !2, unit: !1, spFlags: DISPFlagDefinition)\n\
         !11 = !DILocalVariable(name: \"last\", scope: !10, type: !3)\n\
         !12 = !DILocation(line: 1, scope: !10)\n"
    )
}

fn module(functions: &str) -> String {
    format!(
        "{functions}declare void @use(i32)\n!llvm.dbg.cu = !{{!1}}\n!llvm.module.flags = !{{!0}}\n\
         !0 = !{{i32 2, !\"Debug Info Version\", i32 3}}\n\
         !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)\n\
         !2 = !DIFile(filename: \"a.c\", directory: \"\")\n\
         !3 = !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)\n"
    )
}

#[test]
fn a_record_that_a_hand_edit_kills_or_drops_is_written_back() {
    for newline in ["\n", "\r\n"] {
        for (left, indent) in [(KILLED, "    "), ("", "  ")] {
            let own = |text: &str| text.replace('\n', newline);
            let mut client = irlens!().server();
            client.open(URI, &own(&module(&function("f", COMPUTED))));
            client.replace(URI, &own(COMPUTED), &own(left));
            let line = marked(&mut client, "dbg-lost");
            client.run_action(URI, &line, TITLE);
            let expected = module(&function("f", &format!("{indent}{SALVAGED}\n")));
            assert_eq!(whole_text(&client), own(&expected));
        }
    }
}

#[test]
fn only_a_target_that_is_then_proved_gets_its_record() {
    let renumbered =
        |text: &str| text.replace("!10", "!20").replace("!11", "!21").replace("!12", "!22");
    let text =
        |target: &str| module(&(function("src", COMPUTED) + &renumbered(&function("tgt", target))));
    let mut client = irlens!().server();
    client.open(URI, &text(KILLED));
    let line = marked(&mut client, "dbg-lost");
    client.run_action(URI, &line, TITLE);
    assert_eq!(whole_text(&client), text(&format!("    {SALVAGED}\n")));

    // The prover does not cover `i256`, and the second target shows when the file has been judged.
    let mut client = irlens!().server();
    let wrong = "define i8 @src_b() {\nret i8 0\n}\ndefine i8 @tgt_b() {\nret i8 1\n}\n";
    client.open(URI, &(text(&format!("  %wide = zext i32 %len to i256\n{KILLED}")) + wrong));
    let is_judged = |params: &Value| !params["diagnostics"][0].is_null();
    let found = client.wait_for("textDocument/publishDiagnostics", is_judged);
    assert_eq!(found["diagnostics"].as_array().unwrap().len(), 1, "{found}");
    assert!(client.actions(URI, "i32 poison").iter().all(|it| it["title"] != TITLE));
}

#[cfg(unix)]
#[test]
fn a_preview_through_opt_is_proved_and_can_be_applied_with_the_record_kept() {
    use irlens_harness::{HeldOpt, json};
    use tower_lsp::ls_types::Uri;

    let folder = tempfile::tempdir().unwrap();
    let opt = HeldOpt::install(folder.path());
    let mut client = irlens!().server_with(json!({"initializationOptions": {"opt": opt.path}}));
    client.open(URI, &module(&function("f", COMPUTED)));
    let params = json!({"textDocument": {"uri": URI}, "function": "f", "pipeline": "adce"});
    client.request(
        "workspace/executeCommand",
        json!({"command": "irlens.preview", "arguments": [params]}),
    );
    let uri = client.wait_for("window/showDocument", |_| true)["uri"].take();
    let path = uri.as_str().unwrap().parse::<Uri>().unwrap().to_file_path().unwrap().into_owned();
    let lost = loop {
        let mut found = client.wait_for("textDocument/publishDiagnostics", |it| it["uri"] == uri);
        if std::fs::read_to_string(&path).unwrap().contains("(LLVM 22.1.0): proved, no warnings") {
            break found["diagnostics"][0].take();
        }
    };
    let params = json!({"textDocument": {"uri": uri}, "range": lost["range"], "context": {"diagnostics": []}});
    let mut action = client.request("textDocument/codeAction", params)[0].take();
    let title = action["title"].as_str().unwrap();
    assert!(title.starts_with("Apply adce") && title.ends_with("keep `last` (proved)"), "{title}");
    let command = if action["command"].is_string() { action } else { action["command"].take() };
    client.request("workspace/executeCommand", command);
    assert_eq!(whole_text(&client), module(&function("f", &format!("    {SALVAGED}\n"))));
}
