//! Pass logs, on the command line and in an editor, with no LLVM at hand.

use irlens_harness::{Output, Value, irlens, json, root};
use tower_lsp::ls_types::Uri;

const URI: &str = "file:///passes.ll";

fn example() -> String {
    std::fs::read_to_string(root().join("tests/examples/passes.log")).unwrap()
}

fn blame(log: &str) -> Output {
    irlens!().run(&["blame", "-", "--format", "json"], log)
}

/// A log of `-print-after-all` in which `gvn` turns one body into another.
fn log_of(header: &str, [before, after]: [&str; 2]) -> String {
    format!(
        "; *** IR Dump After SROAPass on f ***\n{header} {{\n{before}\n}}\n\
         ; *** IR Dump After GVNPass on f ***\n{header} {{\n{after}\n}}\n"
    )
}

fn warnings(report: &Value) -> Vec<Value> {
    let findings = report["findings"].as_array().unwrap().iter();
    let grave = findings.filter(|it| it["severity"] == "warning" || it["severity"] == "error");
    grave.map(|it| json!([it["code"], it["pass"], it["line"]])).collect()
}

#[test]
fn a_finding_points_into_the_log_whatever_its_line_ends() {
    let found = warnings(&blame(&example()).json());
    assert_eq!((&found[0][0], &found[0][1]), (&json!("dbg-wrong-value"), &json!("bdce")));
    let line = found[0][2].as_u64().unwrap() as usize;
    assert!(example().lines().nth(line - 1).unwrap().contains("#dbg_value"));
    assert_eq!(warnings(&blame(&example().replace('\n', "\r\n")).json()), found);
}

#[test]
fn check_says_once_what_the_file_is() {
    let report = irlens!().run(&["check", "-", "--format", "json"], example()).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("irlens blame"));
    let kept = "; Two versions.\n".to_owned()
        + &log_of("define void @f()", ["ret void"; 2]).replacen("@f", "@g", 1);
    assert_eq!(irlens!().run(&["check", "-"], kept).status, 0);
}

#[test]
fn a_function_alone_is_run_only_if_nothing_unseen_could_justify_the_change() {
    let header = "define i32 @f(i32 %x)";
    let wrong = log_of(header, ["  %y = add i32 %x, 1\n  ret i32 %y", "  ret i32 %x"]);
    assert_eq!(warnings(&blame(&wrong).json()), [json!(["behaviour-differs", "gvn", 8])]);
    for (source, unseen) in [
        ("call i32 @one()", "`@one`"),
        ("load i32, ptr @constant", "the data layout"),
        ("call i32 @llvm.ctpop.i32(i32 %x), !range !4", "`!range`"),
        ("call i32 @llvm.ctpop.i32(i32 %x) #2", "attributes of a call"),
    ] {
        let output =
            blame(&log_of(header, [&format!("  %y = {source}\n  ret i32 %y"), "  ret i32 1"]));
        let reason = output.json()["unchecked"][0]["reason"].to_string();
        assert!(reason.contains(unseen) && reason.contains("-print-module-scope"), "{reason}");
        assert_eq!((warnings(&output.json()), output.status), (Vec::new(), 2));
    }
}

#[test]
fn a_record_above_its_value_needs_no_metadata_to_be_found() {
    let [value, record] =
        ["  %y = add i32 %x, 1\n", "    #dbg_value(i32 %y, !7, !DIExpression(), !8)\n"];
    let bodies = [[value, record], [record, value]].map(|it| it.concat() + "  ret i32 %y, !dbg !8");
    let log = log_of("define i32 @f(i32 %x) !dbg !3", [&bodies[0], &bodies[1]]);
    assert_eq!(warnings(&blame(&log).json()), [json!(["dbg-dominance", "gvn", 9])]);
}

#[test]
fn a_log_that_is_cut_short_or_has_other_output_in_it_gets_no_new_warning() {
    let (whole, mut random) = (example(), fastrand::Rng::with_seed(20));
    let kinds = |log: &str| -> Vec<Value> {
        let output = blame(log);
        assert!(!output.stderr.contains("panicked"), "{}\n{log}", output.stderr);
        warnings(&output.json()).iter().map(|it| json!([it[0], it[1]])).collect()
    };
    let known = kinds(&whole);
    for round in 0..60 {
        let at = random.usize(whole.find('\n').unwrap()..whole.len());
        let line = whole[..at].rfind('\n').map_or(0, |it| it + 1);
        let log = match round % 2 {
            0 => whole[..at].to_owned(),
            _ => [&whole[..line], "make[1]: Entering directory 'x'\n", &whole[line..]].concat(),
        };
        assert!(kinds(&log).iter().all(|it| known.contains(it)), "{:?}\n{log}", kinds(&log));
    }
}

#[test]
fn an_editor_gets_an_outline_folds_and_a_diff_for_each_step() {
    let mut client = irlens!().server();
    client.open(URI, &example());
    let is_audited = |params: &Value| params["diagnostics"] != json!([]);
    let published = client.wait_for("textDocument/publishDiagnostics", is_audited);
    let codes = published["diagnostics"].as_array().unwrap().iter().map(|it| &it["code"]);
    assert_eq!(codes.collect::<Vec<_>>(), ["dbg-wrong-value"]);

    let document = json!({"textDocument": {"uri": URI}});
    let outline = client.request("textDocument/documentSymbol", document.clone());
    let names = outline.as_array().unwrap().iter().map(|it| &it["name"]);
    assert_eq!(names.collect::<Vec<_>>(), ["at the start", "after bdce on @f"]);
    let folds = client.request("textDocument/foldingRange", document.clone());
    assert_eq!((folds.as_array().unwrap().len(), &folds[0]["startLine"]), (4, &json!(0)));
    let lenses = client.request("textDocument/codeLens", document);
    assert_eq!(lenses[0]["command"]["title"], "Diff bdce on @f");

    client.run_action(URI, "IR Dump After BDCEPass", "Diff bdce on @f");
    let shown = client.wait_for("window/showDocument", |_| true);
    let uri: Uri = shown["uri"].as_str().unwrap().parse().unwrap();
    let diff = std::fs::read_to_string(uri.to_file_path().unwrap()).unwrap();
    let changed: Vec<&str> = diff.lines().skip(2).filter(|it| it.starts_with(['+', '-'])).collect();
    assert!(changed[0].contains("sext") && changed.iter().any(|it| it.contains("zext")), "{diff}");
    client.shut_down();
}
