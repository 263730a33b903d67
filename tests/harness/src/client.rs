//! An LSP client over the server's standard input and output.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Encoding, Text};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// The `result` of a response, or its `error`.
pub type Reply = Result<Value, Value>;

/// It answers the server's requests as an editor would, and panics on a response that it did not
/// ask for, on a second one, and on a request that it has not declared.
pub struct Client {
    child: Child,
    stdin: Option<ChildStdin>,
    incoming: Receiver<Value>,
    next_id: u64,
    unanswered: HashSet<u64>,
    replies: HashMap<u64, Reply>,
    encoding: Encoding,
    /// The parameters of `initialize`.
    declared: Value,
    /// Notifications and requests from the server that nothing has waited for yet.
    pub inbox: Vec<Value>,
    /// The result of `initialize`.
    pub server: Value,
    /// The answer to `workspace/configuration`.
    pub settings: Value,
    pub documents: HashMap<String, Text>,
}

fn read_message(reader: &mut impl BufRead) -> Option<Value> {
    let (mut length, mut line) = (0, String::new());
    while reader.read_line(&mut line).ok()? > 2 {
        length = line
            .strip_prefix("Content-Length: ")
            .map_or(Some(length), |text| text.trim().parse().ok())?;
        line.clear();
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

fn overlay(below: &mut Value, above: Value) {
    match above {
        Value::Object(fields) if below.is_object() => {
            fields.into_iter().for_each(|(key, field)| overlay(&mut below[key], field));
        }
        above => *below = above,
    }
}

impl Client {
    /// Starts `command` and initialises it with `params`, added to what most editors declare.
    pub fn start(command: Command, params: Value) -> Client {
        let mut usual = json!({"capabilities": {
            "window": {"showDocument": {"support": true}},
            "workspace": {"applyEdit": true},
            "textDocument": {
                "codeAction": {
                    "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor"]}},
                    "honorsChangeAnnotations": true,
                },
                "publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1]}},
            },
        }});
        overlay(&mut usual, params);
        Client::start_with_only(command, usual)
    }

    /// Starts `command` and initialises it with `params` as they are.
    pub fn start_with_only(command: Command, params: Value) -> Client {
        let mut client = Client::connect(command);
        client.initialize(params);
        client
    }

    /// Starts `command` and sends it nothing.
    pub fn connect(mut command: Command) -> Client {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the server starts");
        let mut reader =
            BufReader::with_capacity(1 << 16, child.stdout.take().expect("it is piped"));
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut reader))
                .try_for_each(|message| sender.send(message))
        });
        let (stdin, encoding) = (child.stdin.take(), Encoding::Utf16);
        let (next_id, unanswered, replies, inbox, server, settings, documents) = Default::default();
        Client {
            declared: Value::Null,
            child,
            stdin,
            incoming,
            next_id,
            unanswered,
            replies,
            encoding,
            inbox,
            server,
            settings,
            documents,
        }
    }

    pub fn initialize(&mut self, params: Value) {
        self.declared = params.clone();
        self.server = self.request("initialize", params);
        self.encoding = match self.server["capabilities"]["positionEncoding"].as_str() {
            Some("utf-8") => Encoding::Utf8,
            Some("utf-32") => Encoding::Utf32,
            _ => Encoding::Utf16,
        };
        self.notify("initialized", json!({}));
    }

    fn has_declared(&self, request: &str) -> bool {
        let declared = |path: &str| self.declared["capabilities"].pointer(&format!("/{path}"));
        let capability = match request {
            // These only carry out a command that the client ran.
            "window/showDocument" => {
                return declared("window/showDocument/support") != Some(&json!(false));
            }
            "workspace/applyEdit" => return declared(request) != Some(&json!(false)),
            "window/showMessageRequest" => return true,
            "workspace/diagnostic/refresh" => "workspace/diagnostics/refreshSupport".to_owned(),
            _ => request.replace("/refresh", "/refreshSupport"),
        };
        declared(&capability) == Some(&json!(true))
    }

    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    /// A size in bytes from Linux's status of the server: `VmRSS` now, or `VmHWM` at its peak.
    pub fn memory(&self, field: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))
            .expect("this is Linux");
        let kilobytes =
            |line: &str| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse::<u64>().ok();
        status.lines().find_map(kilobytes).expect("the status has that field") << 10
    }

    /// Sends `body` as one message, whatever it holds.
    pub fn send_raw(&mut self, body: &str) {
        let stdin = self.stdin.as_mut().expect("the client is connected");
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        // A small message goes in one write, as an editor's would.
        let sent = match body.len() < 1 << 16 {
            true => stdin.write_all((header + body).as_bytes()),
            false => {
                stdin.write_all(header.as_bytes()).and_then(|()| stdin.write_all(body.as_bytes()))
            }
        };
        sent.expect("the server is listening");
    }

    fn send(&mut self, mut message: Value, key: &str, payload: Value) {
        message["jsonrpc"] = json!("2.0");
        if key != "params" || !payload.is_null() {
            message[key] = payload;
        }
        self.send_raw(&message.to_string());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method}), "params", params);
    }

    /// Sends a request without waiting, and returns its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        self.unanswered.insert(self.next_id);
        self.send(json!({"id": self.next_id, "method": method}), "params", params);
        self.next_id
    }

    pub fn reply(&mut self, id: u64) -> Reply {
        loop {
            match self.replies.remove(&id) {
                Some(reply) => return reply,
                None => self.receive(),
            }
        }
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Reply {
        let id = self.begin(method, params);
        self.reply(id)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    fn receive(&mut self) {
        let mut message = self
            .incoming
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|error| panic!("no message from the server: {error}"));
        let Some(method) = message["method"].as_str() else {
            let Some(id) = message["id"].as_u64() else { return self.inbox.push(message) };
            assert!(self.unanswered.remove(&id), "a response that nobody waits for: {message}");
            let reply = if message["error"].is_null() {
                Ok(message["result"].take())
            } else {
                Err(message["error"].take())
            };
            self.replies.insert(id, reply);
            return;
        };
        if let Some(id) = message.get("id") {
            assert!(self.has_declared(method), "the client has not declared `{method}`");
            let result = match method {
                "workspace/configuration" => json!([self.settings]),
                "workspace/applyEdit" => json!({"applied": self.apply(&message["params"]["edit"])}),
                "window/showMessageRequest" => message["params"]["actions"][0].clone(),
                "window/showDocument" => json!({"success": true}),
                _ => Value::Null,
            };
            self.send(json!({"id": id}), "result", result);
        }
        self.inbox.push(message);
    }

    /// Takes the parameters of the first message of `method` that is `wanted`, waiting if need be.
    pub fn wait_for(&mut self, method: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let mut seen = 0;
        loop {
            match self.inbox[seen..]
                .iter()
                .position(|message| message["method"] == method && wanted(&message["params"]))
            {
                Some(index) => return self.inbox.remove(seen + index)["params"].take(),
                None => seen = self.inbox.len(),
            }
            self.receive();
        }
    }

    /// Closes the connection, and returns the server's exit status.
    pub fn hang_up(mut self) -> Option<i32> {
        self.stdin = None;
        self.child.wait().expect("the server can be waited for").code()
    }

    /// The server's exit status, if it has ended by itself.
    pub fn status(&mut self) -> Option<i32> {
        self.child.try_wait().expect("the server can be waited for")?.code()
    }

    /// Waits for every reply, ends the session properly, and returns the server's exit status.
    pub fn shut_down(mut self) -> Option<i32> {
        while !self.unanswered.is_empty() {
            self.receive();
        }
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.child.wait().expect("the server can be waited for").code()
    }
}

/// Documents.
impl Client {
    pub fn open(&mut self, uri: &str, text: &str) {
        self.track(uri, text);
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": uri, "languageId": "llvm", "version": 1, "text": text}}),
        );
    }

    /// Starts a copy of a document, at version 1, without telling the server.
    pub fn track(&mut self, uri: &str, text: &str) {
        self.documents.insert(
            uri.to_owned(),
            Text { text: text.to_owned(), version: 1, encoding: self.encoding },
        );
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(uri);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    pub fn text(&self, uri: &str) -> &Text {
        &self.documents[uri]
    }

    /// Edits the client's copy, and returns the parameters of the `didChange` that tells of it.
    pub fn prepare_edit(&mut self, uri: &str, bytes: Range<usize>, inserted: &str) -> Value {
        let text = self.documents.get_mut(uri).expect("the document is open");
        let range = json!({"start": text.position(bytes.start), "end": text.position(bytes.end)});
        text.text.replace_range(bytes, inserted);
        text.version += 1;
        json!({"textDocument": {"uri": uri, "version": text.version}, "contentChanges": [{"range": range, "text": inserted}]})
    }

    pub fn edit(&mut self, uri: &str, bytes: Range<usize>, inserted: &str) {
        let params = self.prepare_edit(uri, bytes, inserted);
        self.notify("textDocument/didChange", params);
    }

    /// Replaces the first `old`.
    #[track_caller]
    pub fn replace(&mut self, uri: &str, old: &str, new: &str) {
        let start =
            self.text(uri).text.find(old).unwrap_or_else(|| panic!("no `{old}` in the text"));
        self.edit(uri, start..start + old.len(), new);
    }

    /// Applies a `WorkspaceEdit` to open documents, unless it is for another version.
    pub fn apply(&mut self, edit: &Value) -> bool {
        let plain = edit["changes"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(uri, edits)| (uri.as_str(), None, edits));
        let versioned =
            edit["documentChanges"].as_array().into_iter().flatten().filter_map(|change| {
                Some((
                    change["textDocument"]["uri"].as_str()?,
                    change["textDocument"]["version"].as_i64(),
                    &change["edits"],
                ))
            });
        for (uri, version, edits) in plain.chain(versioned) {
            let Some(text) = self
                .documents
                .get(uri)
                .filter(|text| version.is_none_or(|version| version == text.version))
            else {
                return false;
            };
            let (length, changed) = (text.text.len(), text.with_edits(edits));
            self.edit(uri, 0..length, &changed);
        }
        true
    }

    /// Waits for the diagnostics of the document's current version, and forgets earlier ones.
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.diagnostics_of(uri, self.text(uri).version)
    }

    pub fn diagnostics_of(&mut self, uri: &str, version: i64) -> Vec<Value> {
        const METHOD: &str = "textDocument/publishDiagnostics";
        let mut params =
            self.wait_for(METHOD, |params| params["uri"] == uri && params["version"] == version);
        let is_older =
            |params: &Value| params["uri"] == uri && params["version"].as_i64() < Some(version);
        self.inbox.retain(|message| !(message["method"] == METHOD && is_older(&message["params"])));
        params["diagnostics"].as_array_mut().map(std::mem::take).expect("diagnostics are a list")
    }

    /// `textDocument` and `position`, for the first `needle`.
    #[track_caller]
    pub fn at(&self, uri: &str, needle: &str) -> Value {
        json!({"textDocument": {"uri": uri}, "position": self.text(uri).find(needle)})
    }

    /// The code actions at the first `needle`.
    #[track_caller]
    pub fn actions(&mut self, uri: &str, needle: &str) -> Vec<Value> {
        let position = self.text(uri).find(needle);
        let params = json!({"textDocument": {"uri": uri}, "range": {"start": position, "end": position}, "context": {"diagnostics": []}});
        self.request("textDocument/codeAction", params).as_array().cloned().unwrap_or_default()
    }

    /// Picks the code action called `title` at the first `needle`, and carries it out.
    #[track_caller]
    pub fn run_action(&mut self, uri: &str, needle: &str, title: &str) {
        let actions = self.actions(uri, needle);
        let titles: Vec<&Value> = actions.iter().map(|action| &action["title"]).collect();
        let mut action = actions
            .iter()
            .find(|action| action["title"] == title)
            .unwrap_or_else(|| panic!("no `{title}` in {titles:?}"))
            .clone();
        if action["command"].is_string() {
            self.request("workspace/executeCommand", action);
            return;
        }
        if action["edit"].is_null() && !action["data"].is_null() {
            action = self.request("codeAction/resolve", action);
        }
        assert!(self.apply(&action["edit"]), "the edit of `{title}` is for another version");
        if !action["command"].is_null() {
            self.request("workspace/executeCommand", action["command"].take());
        }
    }
}

impl Drop for Client {
    /// A server is never left running after a failed test.
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
