//! Blame over files and folders, the report formats, and reduction, all with built-in passes.

mod page;
mod reading;

use std::fs;

use irlens_harness::{Client, Value, irlens, json};
use tower_lsp::ls_types::Uri;

const DOMINANCE: &str = include_str!("../../examples/dominance.ll");
const SINK: &str = "tests/cases/instcombine-sink-resurrects/before.ll";
const NAIVE: &str = "dce,instcombine-sink<naive>,dce";
const URI: &str = "file:///work.ll";

fn folder_of(text: &str, copies: usize) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for index in 0..copies {
        fs::write(folder.path().join(format!("{index:02} a.ll")), text).unwrap();
    }
    folder
}

fn sink() -> String {
    fs::read_to_string(irlens_harness::root().join(SINK)).unwrap()
}

#[test]
fn a_long_list_is_ranked_unless_all_is_asked_for() {
    let folder = folder_of(DOMINANCE, 40);
    let path = folder.path().to_str().unwrap();
    let ranked = irlens!().run(&["check", path], "");
    assert_eq!((ranked.status, ranked.stderr.as_str()), (1, ""));
    assert_eq!(ranked.stdout.matches("warning[dbg-dominance]").count(), 1, "{}", ranked.stdout);
    assert!(ranked.stdout.contains("     40  dbg-dominance"), "{}", ranked.stdout);
    let all = irlens!().run(&["check", path, "--all"], "").stdout;
    assert_eq!(all.matches("warning[dbg-dominance]").count(), 40);
}

#[test]
fn errors_are_never_folded_away() {
    let folder = folder_of("define void @f() {\n  ret i32 %missing\n}\n", 40);
    let output = irlens!().run(&["check", folder.path().to_str().unwrap()], "").stdout;
    assert!((0..40).all(|index| output.contains(&format!("{index:02} a.ll:2"))), "{output}");
}

#[test]
fn blame_of_a_folder_groups_by_pass_and_carries_on_past_a_bad_file() {
    let folder = folder_of(&sink(), 3);
    fs::write(folder.path().join("01 b.ll"), "define void @f() {\n  frobnicate\n}\n").unwrap();
    let output = irlens!()
        .run(&["blame", folder.path().to_str().unwrap(), "-p", NAIVE, "--format", "json"], "");
    let report = output.json();
    assert_eq!((output.status, &report["checked"]), (2, &json!(3)));
    assert!(report["failures"][0].as_str().unwrap().contains("01 b.ll"), "{report}");
    let group = &report["groups"][0];
    assert_eq!([&group["code"], &group["pass"]], ["dbg-order", "instcombine-sink"]);
    assert_eq!([&group["count"], &group["functions"]], [3, 3]);
}

#[test]
fn a_short_list_names_the_pass_of_each_minor_finding() {
    let folder = folder_of(include_str!("../../examples/count.ll"), 2);
    let arguments = ["blame", folder.path().to_str().unwrap(), "-p", "mem2reg,loop-rotate"];
    let output = irlens!().run(&arguments, "").stdout;
    let lost: Vec<&str> = output.lines().filter(|line| line.contains("info[dbg-lost]")).collect();
    assert_eq!(lost.len(), 2, "{output}");
    assert!(lost.iter().all(|line| line.ends_with(" (pass: loop-rotate)")), "{output}");
}

#[test]
fn blame_of_one_function_shows_each_step() {
    let report = irlens!().run(&["blame", SINK, "-p", NAIVE, "--format", "json"], "").json();
    let [step] = &report["steps"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(step["pass"], "instcombine-sink");
    assert!(step["diff"].as_str().unwrap().contains("+  %prod = mul"), "{step}");
}

#[test]
fn a_saved_test_shows_its_finding_again() {
    let folder = tempfile::tempdir().unwrap();
    let arguments =
        ["blame", SINK, "-p", NAIVE, "--format", "json", "--save", folder.path().to_str().unwrap()];
    let report = irlens!().run(&arguments, "").json();
    let test = report["groups"][0]["first"]["test"].as_str().unwrap();
    let again = irlens!().run(&["preview", test, "-p", "instcombine-sink<naive>"], "");
    assert!(again.stdout.contains("warning[dbg-order]"), "{again:?}");
}

#[test]
fn sarif_places_each_result() {
    let log = irlens!()
        .run(&["check", "./tests/examples/dominance.ll", "no such.ll", "--format", "sarif"], "")
        .json();
    let run = &log["runs"][0];
    assert_eq!(
        [&log["version"], &run["tool"]["driver"]["rules"][0]["id"]],
        ["2.1.0", "dbg-dominance"]
    );
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let result = &run["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["dbg-dominance", "warning"]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "tests/examples/dominance.ll");
    assert_eq!(
        place["region"],
        json!({"startLine": 4, "startColumn": 5, "endLine": 4, "endColumn": 54})
    );

    let folder = folder_of(DOMINANCE, 1);
    let log =
        irlens!().run(&["check", folder.path().to_str().unwrap(), "--format", "sarif"], "").json();
    let uri = log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]
        ["uri"]
        .as_str()
        .unwrap();
    assert!(uri.starts_with("file:///") && uri.ends_with("/00%20a.ll"), "{uri}");
}

#[test]
fn sarif_takes_no_text_for_a_placeholder_or_a_link() {
    let text = DOMINANCE.replace("name: \"size\"", "name: \"{0}[a](1)[2]\"");
    let log = irlens!().run(&["check", "-", "{no}.ll", "--format", "sarif"], text).json();
    let run = &log["runs"][0];
    let failure = &run["invocations"][0]["toolExecutionNotifications"][0];
    for (it, part) in [(&run["results"][0], "`{{0}}[a] (1)[2]`"), (failure, " {{no}}.ll")] {
        assert!(it["message"]["text"].as_str().unwrap().contains(part), "{it}");
    }
    assert_eq!(run["results"][0]["properties"]["variable"], "{0}[a](1)[2]");
}

#[test]
fn text_from_a_file_stays_text_in_the_page() {
    let hostile = sink()
        .replace("name: \"state\"", "name: \"<img src=x>`<a href=y>\"")
        .replace("@f(", "@\"<script>\"(");
    for command in ["blame", "preview"] {
        let page = irlens!().run(&[command, "-", "-p", NAIVE, "--format", "html"], &hostile).stdout;
        assert!(
            page.contains("&lt;img src=x&gt;") && page.contains("<ins>+  %prod = mul"),
            "{page}"
        );
        assert!(!["<img", "<a ", "<script"].iter().any(|tag| page.contains(tag)), "{page}");
    }
}

#[test]
fn a_reduced_test_has_the_guilty_pass_alone_and_fails_again() {
    let test = irlens!().run(&["reduce", SINK, "-p", NAIVE], "").success();
    assert!(
        test.starts_with("; RUN: irlens preview %s --passes='instcombine-sink<naive>'\n; END.\n"),
        "{test}"
    );
    assert!(test.contains("; warning[dbg-order]: ") && test.len() < sink().len(), "{test}");
    assert_eq!(irlens!().run(&["check", "-"], &test).status, 0);
    assert_eq!(irlens!().run(&["preview", "-", "-p", "instcombine-sink<naive>"], &test).status, 1);
}

#[test]
fn nothing_to_reduce_is_a_failure() {
    for filter in [["--code", "dbg-variance"], ["--guilty", "dce"], ["--line", "1"]] {
        let output = irlens!().run(&[&["reduce", SINK, "-p", NAIVE], &filter[..]].concat(), "");
        assert!(output.status == 2 && output.stderr.contains("nothing to reduce"), "{output:?}");
    }
}

/// Runs the reduction that is offered for `diagnostic`, and returns the test that the editor is shown.
fn reduce(client: &mut Client, uri: &str, diagnostic: &Value) -> String {
    let params = json!({"textDocument": {"uri": uri}, "range": diagnostic["range"], "context": {"diagnostics": [diagnostic]}});
    let actions = client.request("textDocument/codeAction", params);
    let title = format!("Reduce {} to a lit test", diagnostic["code"].as_str().unwrap());
    let action = actions.as_array().unwrap().iter().find(|it| it["title"] == title);
    client.request("workspace/executeCommand", action.unwrap()["command"].clone());
    let shown = client.wait_for("window/showDocument", |_| true);
    let path =
        shown["uri"].as_str().unwrap().parse::<Uri>().unwrap().to_file_path().unwrap().into_owned();
    let test = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    test
}

#[test]
fn a_diagnostic_of_the_document_can_be_reduced() {
    let mut client = irlens!().server();
    client.open(URI, DOMINANCE);
    let diagnostic = client.diagnostics(URI).remove(0);
    let test = reduce(&mut client, URI, &diagnostic);
    assert!(test.starts_with("; RUN: irlens check %s\n") && !test.contains("call"), "{test}");
    assert_eq!(irlens!().run(&["check", "-"], &test).status, 1);
    client.shut_down();
}

#[test]
fn a_finding_of_a_live_preview_can_be_reduced() {
    let mut client = irlens!().server();
    client.open(URI, &sink());
    let target = json!({"textDocument": {"uri": URI}, "function": "f", "pipeline": NAIVE});
    client.request(
        "workspace/executeCommand",
        json!({"command": "irlens.preview", "arguments": [target]}),
    );
    let page = client.wait_for("window/showDocument", |_| true)["uri"].as_str().unwrap().to_owned();
    let misorder = |params: &Value| {
        params["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["code"] == "dbg-order")
            .cloned()
    };
    let published = client.wait_for("textDocument/publishDiagnostics", |it| {
        it["uri"] == page && misorder(it).is_some()
    });
    let test = reduce(&mut client, &page, &misorder(&published).unwrap());
    assert!(test.contains("--passes='instcombine-sink<naive>'\n"), "{test}");
    client.shut_down();
}
