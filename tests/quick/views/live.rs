use std::path::{Path, PathBuf};

use irlens_harness::{Client, HeldOpt, Value, eventually, irlens, json};
use tower_lsp::ls_types::Uri;

use crate::{SUM, URI};

const PUBLISH: &str = "textDocument/publishDiagnostics";

fn open_preview(editor: &str) -> (Client, String, PathBuf) {
    let mut client =
        irlens!().server_with(json!({"capabilities": {}, "clientInfo": {"name": editor}}));
    client.open(URI, SUM);
    client.run_action(URI, "%more", "Preview mem2reg");
    let shown = client.wait_for("window/showDocument", |_| true);
    assert_eq!(shown["takeFocus"], json!((editor != "Eglot").then_some(editor == "helix")));
    let uri = shown["uri"].as_str().unwrap().to_owned();
    let path = uri.parse::<Uri>().unwrap().to_file_path().unwrap().into_owned();
    client.wait_for(PUBLISH, |params| params["uri"] == uri);
    (client, uri, path)
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// Reads the file whenever the server says that it has written it, until it is `wanted`.
fn wait_for_page(client: &mut Client, path: &Path, wanted: impl Fn(&str) -> bool) {
    while !wanted(&read(path)) {
        client.wait_for(PUBLISH, |params| params["uri"] != URI);
    }
}

/// Previews `pipeline` on `function`, and returns the file.
fn preview(client: &mut Client, function: &str, pipeline: &str) -> PathBuf {
    let params = json!({"textDocument": {"uri": URI}, "function": function, "pipeline": pipeline});
    let command = json!({"command": "irlens.preview", "arguments": [params]});
    client.request("workspace/executeCommand", command);
    let uri = client.wait_for("window/showDocument", |_| true)["uri"].take();
    uri.as_str().unwrap().parse::<Uri>().unwrap().to_file_path().unwrap().into_owned()
}

#[test]
fn a_renamed_or_removed_function_makes_the_page_stale_until_it_is_back() {
    let (mut client, uri, path) = open_preview("Neovim");
    let current = read(&path);
    for changed in [SUM.replace("@sum", "@total"), "\n".to_owned()] {
        client.replace(URI, SUM, &changed);
        let is_marked = |params: &Value| {
            let message = params["diagnostics"][0]["message"].as_str().unwrap_or_default();
            params["uri"] == uri && message.starts_with("stale: no function `sum` is defined")
        };
        assert_eq!(client.wait_for(PUBLISH, is_marked)["diagnostics"][1], Value::Null);
        assert!(read(&path).starts_with("# stale: no function `sum`"), "{}", read(&path));
        client.replace(URI, &changed, SUM);
        wait_for_page(&mut client, &path, |page| page == current);
    }
}

#[cfg(unix)]
#[test]
fn a_page_says_when_its_run_is_slow_or_has_failed() {
    let folder = tempfile::tempdir().unwrap();
    let opt = HeldOpt::install(folder.path());
    let mut client = irlens!().server_with(json!({"initializationOptions": {"opt": opt.path}}));
    client.open(URI, SUM);
    let path = preview(&mut client, "sum", "gvn");
    let is_current = |page: &str| page.starts_with("# gvn on @sum (LLVM 22.1.0): ");
    assert!(is_current(&read(&path)), "{}", read(&path));

    opt.hold();
    client.replace(URI, "store i32 1000", "store i32 7");
    wait_for_page(&mut client, &path, |page| page.starts_with("# updating: "));
    opt.release();
    wait_for_page(&mut client, &path, is_current);

    let settings = json!({"irlens": {"opt": "no-such-opt"}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    wait_for_page(&mut client, &path, |page| {
        page.starts_with("# stale: ") && page.contains("no-such-opt")
    });
}

#[test]
fn a_page_that_is_not_yet_audited_says_so() {
    let mut client = irlens!().server_with(json!({"clientInfo": {"name": "helix"}}));
    let filler = "  store i32 1, ptr %p\n".repeat(2100);
    let text =
        format!("define i32 @f(ptr %p) {{\n  %dead = add i32 1, 2\n{filler}  ret i32 0\n}}\n");
    client.open(URI, &text);
    // For Helix, the file keeps the first page.
    let path = preview(&mut client, "f", "dce");
    assert!(read(&path).starts_with("# provisional: dce on @f"), "{}", read(&path));
    let edit = client.wait_for("workspace/applyEdit", |_| true);
    assert!(edit.to_string().contains("\"# dce on @f"), "{edit}");
}

#[cfg(unix)]
#[test]
fn the_page_shows_what_else_apply_changes() {
    let folder = tempfile::tempdir().unwrap();
    let opt = HeldOpt::install(folder.path());
    let mut client = irlens!().server_with(json!({"initializationOptions": {"opt": opt.path}}));
    client.open(URI, "@g = global i32 1234\n\ndefine ptr @f() {\n  ret ptr @g\n}\n");
    let path = preview(&mut client, "f", "globalopt");
    wait_for_page(&mut client, &path, |page| page.starts_with("# globalopt on @f"));
    let page = read(&path);
    assert!(page.contains("\n+@g = constant i32 1234\n") && !page.contains("no change"), "{page}");
}

#[test]
fn the_proof_follows_the_diff() {
    let mut client = irlens!().server();
    client.open(URI, "define i8 @f(i8 %a) {\n  %b = add i8 %a, 1\n  ret i8 %a\n}\n");
    let path = preview(&mut client, "f", "dce");
    wait_for_page(&mut client, &path, |page| {
        page.starts_with("# dce on @f (built-in): proved, no warnings")
    });
}

#[test]
fn a_partial_verdict_gives_its_reason_and_its_line() {
    let mut client = irlens!().server();
    let text =
        "define void @f(i256 %a) {\n  ret void\nnever:\n  %b = add i256 %a, 1\n  ret void\n}\n";
    let branch =
        "  %c = icmp ne i256 %a, %a\n  br i1 %c, label %never, label %end\nend:\n  ret void";
    client.open(URI, &text.replacen("  ret void", branch, 1));
    let path = preview(&mut client, "f", "dce");
    wait_for_page(&mut client, &path, |page| page.starts_with("# dce on @f"));
    let page = read(&path);
    assert!(page.starts_with("# dce on @f (built-in): partial: "), "{page}");
    assert!(page.contains("\n# not judged at line 7: ") && !page.contains("no warnings"), "{page}");
}

#[test]
fn the_file_follows_edits_and_keeps_the_last_good_diff() {
    let (mut client, _, path) = open_preview("Neovim");
    assert!(read(&path).starts_with("# mem2reg on @sum (built-in): "), "{}", read(&path));
    assert!(read(&path).contains("[ 1000, %entry ]"));

    client.replace(URI, "store i32 1000", "store i32 7");
    wait_for_page(&mut client, &path, |page| page.contains("[ 7, %entry ]"));

    client.replace(URI, "store i32 7", "stor i32 8");
    wait_for_page(&mut client, &path, |page| page.starts_with("# stale: "));
    assert!(read(&path).contains("[ 7, %entry ]"));

    // The function is found again wherever it has moved to.
    client.replace(URI, "define", &format!("{}define", "\n".repeat(100)));
    client.replace(URI, "stor i32 8", "store i32 9");
    wait_for_page(&mut client, &path, |page| page.contains("[ 9, %entry ]"));
    assert!(client.inbox.iter().all(|message| message["method"] != "workspace/applyEdit"));
    client.shut_down();
}

#[test]
fn helix_gets_edits_instead_of_a_rewritten_file() {
    let (mut client, uri, path) = open_preview("helix");
    let back = client.wait_for("window/showDocument", |params| params["uri"] == URI);
    assert_eq!(back["selection"]["start"], client.text(URI).find("%more"));
    let first = read(&path);
    client.open(&uri, &first);
    client.replace(URI, "store i32 1000", "store i32 7");
    while !client.text(&uri).text.contains("[ 7, %entry ]") {
        client.wait_for("workspace/applyEdit", |_| true);
    }
    assert_eq!(client.text(&uri).text, first.replace("1000", "7"));
    assert_eq!(read(&path), first);
    // The diff is not checked as if it were IR.
    assert_eq!(client.wait_for(PUBLISH, |params| params["uri"] == uri)["version"], json!(null));

    client.close(URI);
    client.wait_for("workspace/applyEdit", |edit| edit.to_string().contains("# stale: "));
    assert!(client.text(&uri).text.starts_with("# stale: the source was closed\n"));
    client.shut_down();
}

#[test]
fn no_file_outlives_the_diff_the_source_or_the_server() {
    for ending in ["diff", "source", "shutdown", "hang-up", "kill"] {
        let (mut client, uri, path) = open_preview("Eglot");
        let folder = path.parent().unwrap();
        match ending {
            "shutdown" => drop(client.shut_down()),
            "hang-up" => drop(client.hang_up()),
            "kill" => {
                drop(client);
                eventually("the folder went", || !cfg!(unix) || !folder.exists());
                continue;
            }
            _ => {
                client.close(if ending == "diff" { &uri } else { URI });
                let last = client.wait_for(PUBLISH, |params| params["uri"] == uri);
                assert_eq!(last["diagnostics"], json!([]));
            }
        }
        assert!(!folder.exists(), "{ending}");
    }
}

#[test]
fn a_second_preview_reuses_the_file_and_a_failed_one_leaves_it() {
    let (mut client, uri, path) = open_preview("Neovim");
    let mut preview = |pipeline: &str| {
        let params = json!({"textDocument": {"uri": URI}, "function": "sum", "pipeline": pipeline, "engine": "builtin"});
        let command = json!({"command": "irlens.preview", "arguments": [params]});
        client.try_request("workspace/executeCommand", command)
    };
    assert!(preview("mem2reg,mem2reg").is_ok());
    assert!(preview("no-such-pass").is_err());
    assert!(read(&path).starts_with("# mem2reg,mem2reg on @sum"));
    assert_eq!(client.wait_for("window/showDocument", |_| true)["uri"], uri);
    client.shut_down();
}
