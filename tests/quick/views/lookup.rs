use irlens_harness::{irlens, json};

use crate::{SUM, URI};

#[test]
fn locals_are_found_in_the_preview_and_metadata_in_the_document() {
    const AFTER: &str = "untracked:after";
    let mut client = irlens!().server();
    client.open(URI, SUM);
    let params = json!({"textDocument": {"uri": URI}, "function": "sum", "pipeline": "mem2reg"});
    let after = client.request("irlens/preview", params)["after"].as_str().unwrap().to_owned();
    client.track(AFTER, &after);
    let mut look_up = |needle: &str| {
        let position = client.text(AFTER).find(needle);
        let params = json!({"textDocument": {"uri": URI}, "text": after, "position": position});
        let found = client.request("irlens/lookup", params);
        let home = if found["definition"]["inText"].as_bool()? { AFTER } else { URI };
        let defined = client.text(home).slice(&found["definition"]["range"]).to_owned();
        Some((home, defined, found["hover"].as_str()?.to_owned()))
    };

    let (home, defined, hover) = look_up("%total.0, !7").unwrap();
    assert_eq!((home, defined.as_str()), (AFTER, "%total.0"));
    assert!(hover.contains("phi i32"), "{hover}");
    assert_eq!(look_up("%done").unwrap().1, "done");
    let (home, defined, hover) = look_up("!7").unwrap();
    assert_eq!((home, defined.as_str()), (URI, "!7"));
    assert!(hover.contains("total"), "{hover}");
    assert_eq!(look_up("icmp"), None);
}

#[test]
fn text_apart_from_the_document_has_the_hover_that_the_document_has() {
    const APART: &str = "untracked:apart";
    let mut client = irlens!().server();
    client.open(URI, SUM);
    let text = &SUM[..SUM.find("!llvm.dbg.cu").unwrap()];
    client.track(APART, text);
    for (needle, expected) in
        [("icmp", "ompar"), ("#dbg_value", "last = %new"), ("!7", "Variable `total` of type `int`")]
    {
        let position = client.text(APART).find(needle);
        let params = json!({"textDocument": {"uri": URI}, "text": text, "position": position});
        let found = client.request("irlens/lookup", params);
        assert!(found["hover"].as_str().unwrap().contains(expected), "{found}");
    }
}
