use irlens_harness::{irlens, json};
use tower_lsp::ls_types::Uri;

use crate::SUM;

#[test]
fn a_file_on_disk_is_listed_shown_and_previewed_until_it_is_closed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a large file.ll");
    let file = json!({"uri": Uri::from_file_path(&path).unwrap()});
    let mut client = irlens!().server();
    let missing = client.try_request("irlens/open", file.clone()).unwrap_err();
    assert!(missing["message"].as_str().unwrap().contains("a large file.ll"));

    std::fs::write(&path, format!("\u{feff}; one\r\n; two\r\n{}", SUM.replace('\n', "\r\n")))
        .unwrap();
    assert_eq!(
        client.request("irlens/open", file.clone())["functions"],
        json!([{"name": "sum", "demangled": null, "line": 3, "lines": 28}])
    );
    let params = json!({"textDocument": file, "function": "sum", "pipeline": "mem2reg"});
    let shown = client.request("irlens/function", params.clone());
    assert!(shown["text"].as_str().unwrap().starts_with("define i32 @sum"));
    assert_eq!(shown["findings"][0]["code"], "dbg-dominance");
    assert_eq!(shown["findings"][0]["line"], 27);
    let preview = client.request("irlens/preview", params.clone());
    assert!(preview["after"].as_str().unwrap().contains("phi"));

    let position = json!({"line": 35, "character": 0});
    let node =
        client.request("irlens/function", json!({"textDocument": file, "position": position}));
    assert_eq!(node["text"], r#"!1 = !DIFile(filename: "sum.c", directory: ".")"#);
    let by_name = json!({"textDocument": file, "function": node["function"]});
    assert_eq!(client.request("irlens/function", by_name), node);

    client.notify("irlens/close", file);
    assert!(client.try_request("irlens/preview", params).is_err());
}
