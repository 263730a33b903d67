//! A long, seeded session of random edits, requests, cancellations, previews, closes and reopens.
//! The harness itself fails on a request that is answered twice or never.

use std::collections::VecDeque;

use irlens_harness::{Client, Value, irlens, json};

const EDITS: usize = 100_000;
const URI: &str = "file:///soak.ll";
const TEXTS: [&str; 3] = [
    include_str!("../../examples/count.ll"),
    include_str!("../../examples/dominance.ll"),
    include_str!("../../../syntax/tests/tour.ll"),
];
const SCRAPS: [&str; 16] =
    [" ", "\n", "\r\n", "\r", "\"", "{", "}", "%", "!", ",", ";", "1", "x", "é", "😀", ""];
const METHODS: &str = "definition references documentHighlight hover completion signatureHelp prepareRename \
    selectionRange prepareCallHierarchy codeAction inlayHint semanticTokens/range semanticTokens/full \
    documentSymbol foldingRange documentLink codeLens formatting diagnostic rename";
const PIPELINES: [&str; 3] = ["mem2reg", "mem2reg,loop-rotate,loop-reduce", "instcombine-sink,dce"];
/// Cancelled, content modified, and declined with a reason.
const EXPECTED_ERRORS: [i64; 3] = [-32800, -32801, -32803];

/// A place that a position can name: not inside a character or a CRLF.
fn place(text: &str, offset: usize) -> usize {
    let offset = text.floor_char_boundary(offset);
    offset - usize::from(text[..offset].ends_with('\r') && text[offset..].starts_with('\n'))
}

fn random_request(client: &mut Client, random: &mut fastrand::Rng) -> (String, u64) {
    let text = client.text(URI);
    let mut position = || match random.u8(..20) {
        0 => json!({"line": random.u32(..1 << 31), "character": random.u32(..1 << 31)}),
        _ => text.position(place(&text.text, random.usize(..=text.text.len()))),
    };
    let (start, end) = (position(), position());
    let mut params = json!({
        "textDocument": {"uri": URI}, "position": start, "positions": [start], "range": {"start": start, "end": end},
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        "options": {"tabSize": 2, "insertSpaces": true}, "newName": "renamed", "pipeline": random.choice(PIPELINES),
    });
    let methods: Vec<&str> = METHODS.split(' ').collect();
    let method = match random.u8(..5) {
        0 => {
            params["options"] = json!([]);
            "irlens/preview".to_owned()
        }
        _ => format!("textDocument/{}", random.choice(methods).unwrap()),
    };
    let id = client.begin(&method, params);
    (method, id)
}

/// The server's text equals the client's if a fresh copy of the client's gives the same answers.
fn assert_in_step(client: &mut Client) {
    const FRESH: &str = "file:///fresh.ll";
    client.open(FRESH, &client.text(URI).text.clone());
    for method in
        ["textDocument/diagnostic", "textDocument/semanticTokens/full", "textDocument/formatting"]
    {
        let [edited, fresh] = [URI, FRESH].map(|uri| {
            let params = json!({"textDocument": {"uri": uri}, "options": {"tabSize": 2, "insertSpaces": true}});
            let mut reply = client.try_request(method, params).unwrap_or_else(|error| error);
            reply.as_object_mut().and_then(|reply| reply.remove("resultId"));
            reply.to_string().replace(uri, "")
        });
        assert_eq!(edited, fresh, "{method} of {:?}", client.text(URI).text);
    }
    client.close(FRESH);
}

#[test]
fn a_long_session_stays_right_and_flat() {
    let mut random = fastrand::Rng::with_seed(9);
    // Or else the freed pages that the allocator keeps would hide a small leak.
    let mut command = std::process::Command::new(irlens!().0);
    command.env("MIMALLOC_PURGE_DELAY", "0");
    let mut client = Client::start(command, json!({"capabilities": {}}));
    let mut pending: VecDeque<(String, u64, String)> = VecDeque::new();
    let mut sizes = Vec::new();
    let mut undo = Vec::new();
    client.open(URI, TEXTS[0]);
    for step in 1..=EDITS {
        // Most edits are soon taken back, so that the text is often whole and previews run.
        match undo.pop_if(|_| random.u8(..3) > 0) {
            Some((range, removed)) => client.edit(URI, range, String::as_str(&removed)),
            None => {
                let text = &client.text(URI).text;
                let start = place(text, random.usize(..=text.len()));
                let end = place(text, start + random.choice([0, 0, 1, 2, 40]).unwrap());
                let inserted = random.choice(SCRAPS).unwrap();
                let changed = [&text[..start], inserted, &text[end..]].concat();
                if [start, start + inserted.len()]
                    .iter()
                    .all(|&offset| place(&changed, offset) == offset)
                {
                    undo.push((start..start + inserted.len(), text[start..end].to_owned()));
                } else {
                    undo.clear();
                }
                client.edit(URI, start..end, inserted);
            }
        }
        if random.bool() {
            let (method, id) = random_request(&mut client, &mut random);
            if random.u8(..4) == 0 {
                client.notify("$/cancelRequest", json!({"id": id}));
            }
            pending.push_back((method, id, client.text(URI).text.clone()));
        }
        while pending.len() > 8 {
            let (method, id, text) = pending.pop_front().unwrap();
            let error = client.reply(id).err().unwrap_or(Value::Null);
            assert!(
                error["code"].as_i64().is_none_or(|code| EXPECTED_ERRORS.contains(&code)),
                "{method}: {error} on {text:?}"
            );
        }
        if step % 200 == 0 {
            assert_in_step(&mut client);
            assert!(
                client.inbox.iter().all(|message| message["method"] != "window/showMessage"),
                "{:?}",
                client.inbox
            );
            client.inbox.clear();
            let (length, whole) = (client.text(URI).text.len(), random.choice(TEXTS).unwrap());
            if random.u8(..10) == 0 {
                client.close(URI);
                client.open(URI, whole);
            } else {
                client.edit(URI, 0..length, whole);
            }
            undo.clear();
            sizes.push(client.memory("VmRSS") >> 20);
        }
    }
    let quarters: Vec<u64> =
        sizes.chunks(sizes.len() / 4).map(|quarter| *quarter.iter().min().unwrap()).collect();
    println!("least resident memory in each quarter, in MB: {quarters:?}");
    assert!(quarters[3] <= quarters[1] + quarters[1] / 4 + 8, "memory grew: {quarters:?}");
    assert_eq!(client.shut_down(), Some(0));
}
