//! The quick fixes of `dbg-line-wrong`, and its steps against the source text.

use irlens_harness::{irlens, json};

use crate::document::{URI, marked, whole_text};

const DROP: &str = "Drop the location";
const MERGE: &str = "Merge the location to line 0";
const LOOP: &str = include_str!("../../passes/loop-reduce/lines.ll");
const NAIVE: &str = "loop-reduce<naive>";

/// Line 4 is in an arm, in a block of its own inside that of the test on line 3.
fn module(first: &str) -> String {
    format!(
        "define i32 @f(i32 %a, i1 %c) !dbg !10 {{\nentry:\n{first}  br i1 %c, label %then, label %else, !dbg !13\n\
         then:\n  ret i32 %m, !dbg !14\nelse:\n  ret i32 0, !dbg !15\n}}\n\
         declare i32 @g(i32)\n!llvm.dbg.cu = !{{!1}}\n!llvm.module.flags = !{{!0}}\n\
         !0 = !{{i32 2, !\"Debug Info Version\", i32 3}}\n\
         !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)\n\
         !2 = !DIFile(filename: \"a.c\", directory: \"\")\n\
         !10 = distinct !DISubprogram(name: \"f\", file: !2, line: 1, unit: !1, spFlags: DISPFlagDefinition)\n\
         !11 = distinct !DILexicalBlock(scope: !10, file: !2, line: 3)\n\
         !12 = distinct !DILexicalBlock(scope: !11, file: !2, line: 4)\n\
         !13 = !DILocation(line: 3, scope: !11)\n!14 = !DILocation(line: 4, scope: !12)\n\
         !15 = !DILocation(line: 6, scope: !10)\n!16 = !DILocation(line: 2, scope: !10)\n"
    )
}

#[test]
fn a_location_that_is_edited_by_hand_can_be_dropped_or_merged() {
    let code = |location: &str| {
        format!("  %n = xor i32 %a, 1{location} ; stays\n  %m = mul i32 %n, 3{location}\n")
    };
    for (title, mended) in [(DROP, ""), (MERGE, ", !dbg !DILocation(line: 0, scope: !11)")] {
        for newline in ["\n", "\r\n"] {
            let own = |text: String| text.replace('\n', newline);
            let mut client = irlens!().server();
            client.open(URI, &own(module(&code(", !dbg !16"))));
            client.replace(URI, &own(code(", !dbg !16")), &own(code(", !dbg !14")));
            let line = marked(&mut client, "dbg-line-wrong");
            client.run_action(URI, &line, title);
            assert_eq!(whole_text(&client), own(module(&code(mended))));
        }
    }
}

#[test]
fn an_edit_of_the_node_is_audited_and_a_call_keeps_a_scope() {
    let mut client = irlens!().server();
    let padding =
        "; This puts the function and the nodes into segments of their own.\n".repeat(200);
    let text = module("  %m = call i32 @g(i32 %a), !dbg !16\n");
    client.open(URI, &text.replace("declare", &format!("{padding}declare")));
    client.replace(URI, "line: 2, scope: !10", "line: 4, scope: !12");
    let line = marked(&mut client, "dbg-line-wrong");
    assert!(client.actions(URI, &line).iter().all(|action| action["title"] != DROP));
    client.run_action(URI, &line, MERGE);
    assert!(whole_text(&client).contains("@g(i32 %a), !dbg !DILocation(line: 0, scope: !11)\n"));
}

#[test]
fn a_target_with_a_wrong_line_gets_the_fixes() {
    let source = module("  %m = mul i32 %a, 3, !dbg !16\n").replace("@f(", "@src(");
    let own = source.lines().filter(|it| !it.starts_with(['!', 'd']) || it.contains("!1"));
    let own = own.filter(|it| !["!llvm", "!1 "].iter().any(|shared| it.starts_with(shared)));
    let target: String = own.map(|line| line.replace("!1", "!2") + "\n").collect();
    let target = target.replace("unit: !2", "unit: !1").replace("@src(", "@tgt(");
    let mut client = irlens!().server();
    client.open(URI, &(source.clone() + &target.replace("3, !dbg !26", "3, !dbg !24")));
    let line = marked(&mut client, "dbg-line-wrong");
    client.run_action(URI, &line, DROP);
    assert_eq!(whole_text(&client), source + &target.replace("3, !dbg !26", "3"));
}

#[test]
fn a_preview_is_applied_without_its_wrong_lines() {
    for (index, location) in ["", ", !dbg !DILocation(line: 0, scope: !4)"].iter().enumerate() {
        let mut client = irlens!().server();
        client.open(URI, LOOP);
        let mut params =
            json!({"textDocument": {"uri": URI}, "function": "arm", "pipeline": NAIVE});
        let fixes = client.request("irlens/fixes", params.clone());
        client.request("workspace/executeCommand", fixes[index].clone());
        assert!(whole_text(&client).contains(&format!("= add i64 %lsr.iv, 7{location}\n")));
        params["function"] = json!("always");
        assert_eq!(client.request("irlens/fixes", params), json!([]));
    }
}

#[test]
fn a_live_diff_has_the_steps_the_line_coverage_and_the_fixes() {
    let mut client = irlens!().server();
    client.open(URI, LOOP);
    let params = json!({"textDocument": {"uri": URI}, "function": "arm", "pipeline": NAIVE});
    let preview = json!({"command": "irlens.preview", "arguments": [params]});
    client.request("workspace/executeCommand", preview);
    let uri = client.wait_for("window/showDocument", |_| true)["uri"].take();
    let found = client.wait_for("textDocument/publishDiagnostics", |it| it["uri"] == uri);
    let file: tower_lsp::ls_types::Uri = uri.as_str().unwrap().parse().unwrap();
    let page = std::fs::read_to_string(file.to_file_path().unwrap()).unwrap();
    assert!(page.lines().next().unwrap().ends_with("; line coverage 100% -> 100%"), "{page}");
    assert!(page.contains("\n# >                  4\n"), "{page}");
    let range = &found["diagnostics"][0]["range"];
    let params =
        json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": []}});
    let mut action = client.request("textDocument/codeAction", params)[0].take();
    assert_eq!(action["title"], format!("Apply {NAIVE} and drop the wrong locations"));
    let command = if action["command"].is_string() { action } else { action["command"].take() };
    client.request("workspace/executeCommand", command);
    assert!(whole_text(&client).contains("= add i64 %lsr.iv, 7\n"));
}

/// What `preview --steps` prints when `prepare` has made `lines.c` beside the IR.
fn steps(prepare: impl Fn(&std::path::Path)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.ll");
    std::fs::write(&file, LOOP).unwrap();
    prepare(&folder.path().join("lines.c"));
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_irlens"));
    let output = command.arg("preview").arg(file).args(["-p", NAIVE, "--steps"]).output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

#[test]
fn only_stepped_lines_of_a_plain_source_file_are_shown() {
    let source = "\u{feff}secret\r\nfor\r\n\tif\r\nstore \x1b[2J\r\nreturn\r\nsecret\r\n";
    let shown = steps(|path| std::fs::write(path, source).unwrap());
    assert!(shown.contains("\n>                  4 | store \u{fffd}[2J\n"), "{shown}");
    assert!(shown.contains("\n         3         3 |     if\n"), "{shown}");
    assert!(!shown.contains("secret"), "{shown}");

    let large =
        |path: &std::path::Path| std::fs::File::create(path).unwrap().set_len(1 << 25).unwrap();
    for (shown, reason) in [
        (steps(|_| ()), "no regular file"),
        (steps(|path| std::fs::create_dir(path).unwrap()), "no regular file"),
        (steps(|path| std::fs::write(path, "a\nb\n").unwrap()), "it is too short"),
        (steps(|path| std::fs::write(path, "\0\n".repeat(9)).unwrap()), "it is not text"),
        (steps(large), "it is larger than 16 MiB"),
    ] {
        assert!(shown.contains(&format!("`lines.c` is not shown: {reason}")), "{shown}");
        assert!(shown.contains("\n>                  4\n"), "{shown}");
    }
}
