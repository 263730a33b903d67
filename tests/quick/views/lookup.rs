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
    assert!(hover.contains("%total.0 = phi"), "{hover}");
    assert_eq!(look_up("%done").unwrap().1, "done");
    let (home, defined, hover) = look_up("!7").unwrap();
    assert_eq!((home, defined.as_str()), (URI, "!7"));
    assert!(hover.contains("total"), "{hover}");
    assert_eq!(look_up("icmp"), None);
}
