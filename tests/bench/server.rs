//! The language server. Each time runs from sending a message to having parsed the answer.

use std::ops::Range;
use std::time::Duration;

use irlens_harness::{Client, Value, irlens, json};
use irlens_ir::Span;

use crate::measure::{Cost, RUNS, command, cost_rows, median, percentile, time_row, timed};
use crate::subject::{Subject, spread};

const URI: &str = "file:///subject.ll";
const TYPED: &str = "%typed = add i32 1, 2\n  ";

/// A server that has not been told of the text yet, and the message that tells it.
fn start(subject: &Subject) -> (Client, String) {
    let capabilities =
        json!({"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}});
    let mut client = irlens!().server_with(
        json!({"capabilities": capabilities, "initializationOptions": {"opt": "opt-22"}}),
    );
    // Learning the release of `opt` is part of starting up, and would have an open file checked again.
    client.request("irlens/passes", json!({}));
    client.track(URI, &subject.text);
    let document = json!({"uri": URI, "languageId": "llvm", "version": 1, "text": subject.text});
    (client, json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}}).to_string())
}

pub fn opened(subject: &Subject) -> (Client, Cost) {
    let (mut client, message) = start(subject);
    let (time, _) = timed(|| {
        client.send_raw(&message);
        client.diagnostics(URI)
    });
    let bytes = client.memory("VmHWM");
    (client, Cost { time, bytes })
}

/// Where the function's last instruction, its terminator, starts.
fn last_line(subject: &Subject, function: Span) -> usize {
    let body = subject.text[function.range()].trim_end_matches(['}', '\n']);
    let line = body
        .lines()
        .rev()
        .find(|line| line.starts_with("  ") && !line[2..].starts_with([' ', ']']));
    line.map_or(0, |line| line.as_ptr().addr() - subject.text.as_ptr().addr() + 2)
}

/// A use of a local value in the function, or else its name.
fn cursor(subject: &Subject, function: Span) -> usize {
    let text = &subject.text[function.range()];
    function.start as usize
        + text.rfind("ptr %").map_or_else(|| text.find('@').unwrap_or(0) + 1, |start| start + 5)
}

pub fn open(subject: &Subject) {
    let costs = (0..RUNS).map(|_| opened(subject).1).collect();
    cost_rows(&subject.name, "Open to diagnostics", median(costs), subject.verify());
    let first_definition = |_| {
        let (mut client, message) = start(subject);
        let position = client.text(URI).position(cursor(subject, subject.median_functions()[0].1));
        let params = json!({"textDocument": {"uri": URI}, "position": position});
        let (time, _) = timed(|| {
            client.send_raw(&message);
            client.request("textDocument/definition", params)
        });
        time
    };
    time_row(
        &subject.name,
        "Open to first definition",
        percentile((0..RUNS).map(first_definition), 50),
        subject.verify().time,
    );
}

/// The 95th percentile from a keystroke to its diagnostics.
///
/// The client takes time in proportion to the file to prepare an edit, and flushes the processor's
/// caches meanwhile. So all are prepared first.
fn keystrokes<'a>(
    client: &mut Client,
    edits: impl Iterator<Item = (Range<usize>, &'a str)>,
) -> Duration {
    let prepared: Vec<Value> =
        edits.map(|(bytes, inserted)| client.prepare_edit(URI, bytes, inserted)).collect();
    let send = |params: Value| {
        let version = params["textDocument"]["version"].as_i64().expect("an edit has a version");
        // Long enough for every thread of the server to go to sleep, as between real keystrokes.
        std::thread::sleep(Duration::from_millis(2));
        let (time, _) = timed(|| {
            client.notify("textDocument/didChange", params);
            client.diagnostics_of(URI, version)
        });
        time
    };
    percentile(prepared.into_iter().map(send), 95)
}

/// Types an instruction into each function, a character at a time, and takes it out again.
pub fn type_into<'a>(
    client: &mut Client,
    subject: &Subject,
    functions: impl Iterator<Item = &'a (String, Span)>,
) -> Duration {
    let edits = functions.map(|function| last_line(subject, function.1)).flat_map(|start| {
        let letter = move |index: usize| (start + index..start + index, &TYPED[index..=index]);
        let letters = (0..TYPED.trim_end().len()).map(letter);
        [(start..start, "\n  ")]
            .into_iter()
            .chain(letters)
            .chain([(start..start + TYPED.len(), "")])
    });
    keystrokes(client, edits)
}

pub fn typing(subject: &Subject) {
    let (mut client, _) = opened(subject);
    let row =
        |work: &str, time: Duration| time_row(&subject.name, work, time, subject.verify().time);
    row("Keystroke", type_into(&mut client, subject, spread(&subject.functions, 20)));
    row(
        "Keystroke, largest function",
        type_into(&mut client, subject, subject.largest_function().iter().cycle().take(3)),
    );
    // The closing bracket is deleted and typed again, which breaks the node and mends it.
    let retype = |line: &Span| {
        let last = line.end as usize - 1;
        [(last..last + 1, ""), (last..last, &subject.text[last..=last])]
    };
    if !subject.metadata.is_empty() {
        let edits = spread(&subject.metadata, 100).flat_map(retype);
        row("Keystroke, metadata line", keystrokes(&mut client, edits));
    }
}

/// The median time of a request on each function, made just after an edit of that function.
fn request(
    client: &mut Client,
    subject: &Subject,
    functions: &[(String, Span)],
    method: &str,
    extra: &Value,
) -> Duration {
    let once = |&(_, function): &(String, Span)| {
        let (end, offset) = (last_line(subject, function), cursor(subject, function));
        let is_space = client.text(URI).text[..end].ends_with(' ');
        keystrokes(client, [(end - 1..end, if is_space { "\t" } else { " " })].into_iter());
        let position = client.text(URI).position(offset);
        let line = position["line"].as_u64().unwrap_or(0);
        let visible = json!({"start": {"line": line.saturating_sub(30), "character": 0}, "end": {"line": line + 30, "character": 0}});
        let range = if method.ends_with("codeAction") {
            json!({"start": position, "end": position})
        } else {
            visible
        };
        let mut params = json!({"textDocument": {"uri": URI}, "position": position, "positions": [position], "range": range});
        extra
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| params[key] = value.clone());
        timed(|| client.request(method, params)).0
    };
    percentile(functions.iter().cycle().take(functions.len().max(RUNS)).map(once), 50)
}

pub fn requests(subject: &Subject) {
    let (mut client, _) = opened(subject);
    let extra = json!({
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        "options": {"tabSize": 2, "insertSpaces": true}, "newName": "renamed", "query": "main",
    });
    let near = "definition references documentHighlight hover completion signatureHelp prepareRename rename selectionRange prepareCallHierarchy codeAction inlayHint semanticTokens/range";
    let whole = "documentSymbol foldingRange documentLink codeLens formatting semanticTokens/full diagnostic";
    let mut row = |method: &str, place: &str, functions: &[(String, Span)]| {
        let time = request(&mut client, subject, functions, method, &extra);
        time_row(&subject.name, &format!("`{method}`{place}"), time, subject.verify().time);
    };
    for method in near.split(' ').map(|name| format!("textDocument/{name}")) {
        row(&method, "", subject.median_functions());
        row(&method, ", largest function", subject.largest_function());
    }
    for method in whole
        .split(' ')
        .map(|name| format!("textDocument/{name}"))
        .chain(["workspace/symbol".to_owned()])
    {
        row(&method, "", &subject.median_functions()[..1]);
    }
}

pub fn preview(subject: &Subject) {
    let (mut client, _) = opened(subject);
    for pass in ["mem2reg", "loop-rotate"] {
        let theirs = command("opt-22", &["-S", &format!("-passes={pass}"), &subject.path], 3).time;
        let mut row = |work: &str, functions: &[(String, Span)], engine: &str, quick: bool| {
            let extra = json!({"pipeline": pass, "engine": engine, "quick": quick});
            time_row(
                &subject.name,
                &format!("{work}, {pass}"),
                request(&mut client, subject, functions, "irlens/preview", &extra),
                theirs,
            );
        };
        row("Built-in preview with audit", subject.median_functions(), "builtin", false);
        row("Preview through opt", subject.median_functions(), "opt", false);
        row("Largest function, diff", subject.largest_function(), "builtin", true);
        row("Largest function, diff and audit", subject.largest_function(), "builtin", false);
        let ours = command(
            crate::measure::IRLENS,
            &["preview", &subject.path, "-p", pass, "--function", &subject.median_functions()[0].0],
            3,
        );
        time_row(&subject.name, &format!("`preview --function`, {pass}"), ours.time, theirs);
    }
}

/// The early answer to a blame of one function, beside LLVM's own way of following one.
pub fn provisional_blame(subject: &Subject) {
    let (mut client, _) = opened(subject);
    let functions = subject.median_functions();
    let filter = format!("-filter-print-funcs={}", functions[0].0);
    let arguments = ["-O2", "-print-changed", &filter, "-disable-output", &subject.path];
    let extra = json!({"pipeline": "default<O2>", "quick": true});
    let ours = request(&mut client, subject, functions, "irlens/blame", &extra);
    let theirs = command("opt-22", &arguments, 1).time;
    time_row(&subject.name, "Provisional blame of one function under -O2", ours, theirs);
}
