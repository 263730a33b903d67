use std::path::{Path, PathBuf};

use irlens_harness::{Client, irlens, json};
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

#[test]
fn the_file_follows_edits_and_keeps_the_last_good_diff() {
    let (mut client, uri, path) = open_preview("Neovim");
    assert!(read(&path).starts_with("# mem2reg on @sum (built-in): "), "{}", read(&path));
    assert!(read(&path).contains("[ 1000, %entry ]"));

    client.replace(URI, "store i32 1000", "store i32 7");
    client.wait_for(PUBLISH, |params| params["uri"] == uri);
    assert!(read(&path).contains("[ 7, %entry ]"));

    client.replace(URI, "store i32 7", "stor i32 8");
    client.wait_for(PUBLISH, |params| params["uri"] == uri);
    assert!(read(&path).starts_with("# stale: ") && read(&path).contains("[ 7, %entry ]"));

    // The function is found again wherever it has moved to.
    client.replace(URI, "define", &format!("{}define", "\n".repeat(100)));
    client.replace(URI, "stor i32 8", "store i32 9");
    while !read(&path).contains("[ 9, %entry ]") {
        client.wait_for(PUBLISH, |params| params["uri"] == uri);
    }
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
    client.wait_for("workspace/applyEdit", |_| true);
    assert_eq!(client.text(&uri).text, first.replace("1000", "7"));
    assert_eq!(read(&path), first);
    // The diff is not checked as if it were IR.
    assert_eq!(client.wait_for(PUBLISH, |params| params["uri"] == uri)["version"], json!(null));
    client.shut_down();
}

#[test]
fn no_file_outlives_the_diff_the_source_or_the_server() {
    for ending in ["diff", "source", "shutdown", "hang-up"] {
        let (mut client, uri, path) = open_preview("Eglot");
        let folder = path.parent().unwrap();
        match ending {
            "shutdown" => drop(client.shut_down()),
            "hang-up" => drop(client.hang_up()),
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
