//! Blame of the logs that real `opt`, clang and rustc write.

use std::collections::BTreeSet;

use irlens_harness::{Output, Value, irlens, json, root, tool};
use rayon::prelude::*;

const KINDS: [&str; 3] = ["-print-after-all", "-print-before-all", "-print-changed"];
const SCOPE: &str = "-print-module-scope";

fn blame(log: &str) -> Output {
    irlens!().run(&["blame", "-", "--all", "--format", "json"], log)
}

fn warnings(report: &Value) -> Vec<&Value> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|it| it["severity"] == "warning" || it["severity"] == "error").collect()
}

fn causes(report: &Value) -> BTreeSet<String> {
    let cause = |it: &&Value| format!("{} {} {}", it["pass"], it["code"], it["variable"]);
    warnings(report).iter().map(cause).collect()
}

/// Each case with this `opt` and one of these kinds: its name, its text and its passes.
fn cases(opt: u32, kinds: &[&str]) -> Vec<(String, String, String)> {
    let folders = root().join("tests/cases").read_dir().unwrap().map(|it| it.unwrap().path());
    let read = |folder: std::path::PathBuf| {
        let facts: Value =
            serde_json::from_slice(&std::fs::read(folder.join("case.json")).ok()?).ok()?;
        let text = std::fs::read_to_string(folder.join("before.ll")).ok()?;
        let (name, passes) = (folder.display().to_string(), facts["passes"].as_str()?.to_owned());
        (facts["opt"] == opt && kinds.contains(&facts["kind"].as_str()?))
            .then_some((name, text, passes))
    };
    folders.filter_map(read).collect()
}

/// As `opt -S … 2>&1` writes it. A pass in front gives `-print-after-all` the input to show.
fn log_of(opt: &str, text: &str, passes: &str, options: &[&str]) -> String {
    let level = if passes.starts_with("cgscc(") { "module" } else { "function" };
    let passes = format!("-passes=no-op-module,{level}({passes})");
    let output = tool(opt, &[&["-S", &passes], options].concat(), text);
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.stderr + &output.stdout
}

#[test]
fn each_kind_of_log_names_the_pass_that_blame_of_the_input_names() {
    let cases = cases(22, &["wrong-value", "order"]);
    assert!(cases.len() >= 15);
    cases.par_iter().for_each(|(name, text, passes)| {
        let direct = ["blame", "-", "-p", passes, "--opt", "opt-22", "--all", "--format", "json"];
        let expected = causes(&irlens!().run(&direct, text).json());
        assert!(!expected.is_empty(), "{name}");
        for kind in KINDS {
            let log = log_of("opt-22", text, passes, &[kind, SCOPE]);
            let output = blame(&log);
            assert_eq!(
                (causes(&output.json()), output.status),
                (expected.clone(), 1),
                "{name} {kind}"
            );
        }
    });
}

#[test]
fn a_log_without_its_module_warns_of_nothing_and_names_the_option() {
    cases(22, &["wrong-value", "order", "clean"]).par_iter().for_each(|(name, text, passes)| {
        let output = blame(&log_of("opt-22", text, passes, &["-print-after-all"]));
        assert_eq!(warnings(&output.json()), [] as [&Value; 0], "{name}");
        assert_eq!(output.json()["checked"], 0, "{name}");
        assert!(output.stdout.contains(SCOPE), "{name}: {}", output.stdout);
    });
}

#[test]
fn the_logs_of_compilers_are_followed_and_have_no_miscompile() {
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("out.o").display().to_string();
    let c = "int g, next(int);\nstatic int square(int x) { return x * x; }\n\
             int f(int *p, int n) { int s = 0; while (n-- > 0) s += square(*p) + g; return next(s); }\n\
             int h(int a) { int b = a + a; return b - a; }\n";
    let rust = "#[no_mangle] pub fn h(a: u32) -> u32 { a.wrapping_add(a).wrapping_sub(a) }\n";
    let runs: Vec<_> = KINDS.iter().flat_map(|&kind| [vec![kind], vec![kind, SCOPE]]).collect();
    runs.par_iter().for_each(|options| {
        let clang = |program: &str| {
            let mut arguments =
                vec!["-O2", "-fno-strict-aliasing", "-xc", "-", "-c", "-o", &object];
            arguments.extend(options.iter().flat_map(|it| ["-mllvm", it]));
            tool(program, &arguments, c).stderr
        };
        let asked = format!("-Cllvm-args={}", options.join(" "));
        let rustc = ["-", "--crate-type=lib", "-O", "-Ccodegen-units=1", "--emit=asm=-", &asked];
        for log in [clang("clang-22"), clang("clang-16"), tool("rustc", &rustc, rust).stderr] {
            let report = blame(&log).json();
            assert_eq!(warnings(&report), [] as [&Value; 0], "{options:?}");
            assert!(report["checked"].as_u64() >= Some(1), "{options:?}: {report}");
        }
    });
}

#[test]
fn a_log_of_100_megabytes_opens() {
    let one = std::fs::read_to_string(root().join("tests/examples/passes.log")).unwrap();
    let (copies, uri) = ((100 << 20) / one.len(), "file:///passes.ll");
    let mut client = irlens!().server();
    client.open(uri, &one.repeat(copies));
    assert_eq!(client.diagnostics(uri), [] as [Value; 0]);
    let lenses = client.request("textDocument/codeLens", json!({"textDocument": {"uri": uri}}));
    assert_eq!(lenses.as_array().unwrap().len(), copies);
    let step =
        client.request("irlens/logStep", lenses[copies - 1]["command"]["arguments"][0].clone());
    assert_eq!(step["title"], "bdce on @f");
    assert!(client.memory("VmHWM") < 1200 << 20);
}
