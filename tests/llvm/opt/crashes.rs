//! Reducing what makes the plugin's passes assert, trap, hang or leave invalid IR.

use irlens_harness::{Output, irlens, json, tool};

use crate::plugin_build::PLUGIN;
use crate::{URI, assert_has, on_f, server};

/// Only once its slot is promoted does the last function divide a phi.
const PROGRAM: &str = r#"
declare void @log(i32)

define i32 @first(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}

define i32 @"the mean"(i32 %count, i32 %by, i1 %wanted) {
entry:
  %sum = alloca i32
  store i32 %count, ptr %sum
  br i1 %wanted, label %more, label %done
more:
  %tripled = call i32 @first(i32 %count)
  call void @log(i32 %tripled)
  store i32 %tripled, ptr %sum
  br label %done
done:
  %total = load i32, ptr %sum
  %mean = sdiv i32 %total, %by
  call void @log(i32 %mean)
  ret i32 %mean
}
"#;

fn run(command: &str, pipeline: &str, text: &str) -> Output {
    let llvm = ["--opt", "opt-22", "--plugin", &PLUGIN, "--opt-timeout", "3"];
    irlens!().run(&[&[command, "-", "-p", pipeline], &llvm[..]].concat(), text)
}

/// What the RUN line of `test` does, and its pipeline.
fn rerun(test: &str) -> (Output, &str) {
    let line = test.lines().next().unwrap().strip_prefix("; RUN: opt ").unwrap();
    let words = line.strip_suffix(" %s -o %t").unwrap().split(' ').map(|it| it.replace('\'', ""));
    let words: Vec<String> = ["3", "opt-22"].map(String::from).into_iter().chain(words).collect();
    let passes = line.split(' ').find_map(|word| word.strip_prefix("-passes=")).unwrap();
    (tool("timeout", &words, test), passes.trim_matches('\''))
}

#[test]
fn each_kind_of_failure_comes_back_from_one_pass_and_a_few_instructions() {
    for (pipeline, pass, words) in [
        ("default<O2>", "fragile-division", "cannot divide a phi"),
        ("default<O1>,trapping", "trapping", "Stack dump"),
        ("dce,sroa,breaking,dce", "breaking", "does not dominate all uses"),
        ("sroa,stalling,dce", "stalling", ""),
    ] {
        let test = run("reduce", pipeline, PROGRAM).success();
        let (output, passes) = rerun(&test);
        assert_eq!((passes, output.status == 124), (pass, pass == "stalling"), "{test}");
        assert_ne!(output.status, 0, "{test}");
        assert_has(output.stderr, words);
        assert!(test.lines().filter(|line| line.starts_with("  ")).count() <= 6, "{test}");
        assert_eq!(test.matches("define ").count(), 1, "{test}");
    }
}

#[test]
fn a_pass_stays_if_the_crash_needs_what_it_leaves_in_memory() {
    let test = run("reduce", "function(dce,mem2reg,dce,trusting,gvn)", PROGRAM).success();
    let (output, passes) = rerun(&test);
    assert_eq!(passes, "function(mem2reg,trusting)");
    assert_has(output.stderr, "getCachedResult");
}

#[test]
fn the_error_of_a_preview_offers_the_reduction() {
    let refusal = run("preview", "sroa,breaking", PROGRAM).stderr;
    let command = refusal.split_once("to reduce it to a test: irlens ").unwrap().1;
    let words: Vec<String> = command.trim().split(' ').map(|it| it.replace('\'', "")).collect();
    assert_has(irlens!().run(&words, PROGRAM).success(), "-passes=breaking ");

    let text = PROGRAM.replace("\"the mean\"", "f").replace("sdiv", "udiv");
    let mut client = server(json!({"opt": "opt-22", "plugins": [*PLUGIN]}), &text);
    let params = on_f("sroa,breaking");
    client.request(
        "workspace/executeCommand",
        json!({"command": "irlens.preview", "arguments": [params]}),
    );
    client.replace(URI, "udiv", "sdiv");
    assert_eq!(client.try_request("irlens/preview", params).unwrap_err()["data"]["isCrash"], true);
    let stale =
        client.wait_for("textDocument/publishDiagnostics", |it| it.to_string().contains("stale"));
    let (page, range) = (json!({"uri": stale["uri"]}), &stale["diagnostics"][0]["range"]);
    let asked = json!({"textDocument": page, "range": range, "context": {"diagnostics": []}});
    let action = client.request("textDocument/codeAction", asked)[0].take();
    assert_eq!(action["title"], "Reduce crash to a lit test");
    let mut command = action["command"].clone();
    command["arguments"][0]["into"] = json!("untitled:test");
    client.track("untitled:test", "");
    client.request("workspace/executeCommand", command);
    let inserted = client.wait_for("workspace/applyEdit", |_| true);
    assert_has(inserted, "-passes=breaking ");
}
