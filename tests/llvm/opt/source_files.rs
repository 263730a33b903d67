//! The requests about a C, C++ or Rust file, with real compilers.

use std::fs;
use std::path::{Path, PathBuf};

use irlens_harness::{Client, Value, json};
use tower_lsp::ls_types::Uri;

use crate::{assert_has, each, server};

const WALK: &str = "void note(long);
void walk(long *a, int n) {
  for (int i = 0; i < n; i++) {
    int idx = 3 * i + 1;
    int left = n - i;
    note(a[idx]);
  }
}
";

const SHAPES: &str = "void note(long);
template <class T> T twice(T x) {
  note(x);
  return 2 * x;
}

long both(int a, long b) {
  auto add = [](long x, long y) {
    return x + y;
  };
  return add(twice(a), twice(b));
}
static int unused() { return 1; }
";

const SCORE: &str = "fn half(x: u32) -> u32 {
    std::hint::black_box(x) / 2
}
#[inline(never)]
pub fn score(x: u32) -> u32 {
    half(x) + 1
}
";

fn write(folder: &Path, name: &str, text: &str) -> Uri {
    fs::write(folder.join(name), text).unwrap();
    Uri::from_file_path(folder.join(name)).unwrap()
}

fn path_of(place: &Value) -> PathBuf {
    place["uri"].as_str().unwrap().parse::<Uri>().unwrap().to_file_path().unwrap().into_owned()
}

/// The line that the result points at and its notes, or else the error.
fn source_ir(client: &mut Client, uri: &Uri, line: u32, optimised: bool, command: &str) -> String {
    let params = json!({"textDocument": {"uri": uri}, "line": line, "optimised": optimised, "command": command});
    match client.try_request("irlens/sourceIr", params) {
        Ok(place) => {
            let text = fs::read_to_string(path_of(&place)).unwrap();
            let line = text.lines().nth(place["line"].as_u64().unwrap() as usize - 1).unwrap();
            format!("{line} {}", place["notes"])
        }
        Err(error) => format!("{error:?}"),
    }
}

#[test]
fn the_step_of_an_answer_shows_the_fault_in_a_preview() {
    let folder = tempfile::tempdir().unwrap();
    let mut client = server(json!({"opt": "opt-22"}), "");
    let params = json!({"textDocument": {"uri": write(folder.path(), "a b.c", WALK)}, "line": 6,
        "variable": "idx", "command": "clang-22 -g -O2", "workDoneToken": 7});
    let answer = client.request("irlens/why", params);
    assert_eq!([&answer["state"], &answer["pass"]], ["wrong", "loop-reduce"], "{answer}");
    for kind in ["begin", "report", "end"] {
        client.wait_for("$/progress", |it| it["token"] == 7 && it["value"]["kind"] == kind);
    }

    let step = &answer["step"];
    client.open(step["uri"].as_str().unwrap(), &fs::read_to_string(path_of(step)).unwrap());
    let params = json!({"textDocument": {"uri": step["uri"]}, "function": step["function"],
        "pipeline": step["pipeline"], "engine": "opt"});
    let preview = client.request("irlens/preview", params);
    assert!(each(&preview["findings"], "variable").contains(&"idx"), "{preview}");
    client.shut_down();
    assert!(!path_of(step).exists());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn the_ir_is_that_of_the_innermost_function_around_the_line() {
    let folder = tempfile::tempdir().unwrap();
    let (mut client, uri) = (server(json!({}), ""), write(folder.path(), "shapes.cpp", SHAPES));
    let mut ask =
        |line, optimised| source_ir(&mut client, &uri, line, optimised, "clang++-22 -g -O2");
    assert_has(ask(11, false), "@_Z4bothil(");
    assert_has(ask(12, false), "@_Z4bothil(");
    assert_has(ask(9, false), "@\"_ZZ4bothilENK3$_0clEll\"(");
    assert_has(ask(2, false), "the first of 2 instances of `twice`");
    assert_has(ask(5, true), "`twice` is inlined into `both`");
    assert_has(ask(6, false), "no function has code at shapes.cpp:6");
    assert_has(ask(13, false), "one that is never used");
}

#[test]
fn rustc_gives_its_ir_before_and_after_optimisation() {
    let folder = tempfile::tempdir().unwrap();
    let (mut client, uri) = (server(json!({}), ""), write(folder.path(), "score.rs", SCORE));
    let before = source_ir(&mut client, &uri, 6, false, "");
    assert!(before.starts_with("define ") && before.contains("5score5score"), "{before}");
    assert_has(before, "no compile command was given");
    assert_has(source_ir(&mut client, &uri, 2, true, ""), "`half` is inlined into `score::score`");
}

#[test]
fn a_command_that_cannot_serve_is_told_what_it_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let (mut client, uri) = (server(json!({}), ""), write(folder.path(), "walk.c", WALK));
    for (command, message) in [
        ("clang-22 -O2", "add `-g`"),
        ("no-such-clang -g", "in the setting `irlens.compileCommand`"),
        ("clang-22 -g '-O2", "a quote that is not closed"),
        ("clang-22 -g -Didx=1", "error: expected identifier"),
    ] {
        assert_has(source_ir(&mut client, &uri, 4, false, command), message);
    }
    let unsaved = "untitled:Untitled-1".parse().unwrap();
    assert_has(source_ir(&mut client, &unsaved, 1, false, ""), "save this text as a file");
}
