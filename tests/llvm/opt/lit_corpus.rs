//! `irlens test` beside lit itself, which runs the same lines through bash.

use std::collections::HashMap;
use std::path::PathBuf;

use irlens_harness::{Value, corpus, irlens, tool};

/// The features are those of Debian's builds for x86-64.
const CONFIGURATION: &str = r#"
import lit.formats, os
config.name = "corpus"
config.suffixes = [".ll"]
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = os.environ["IRLENS_CORPUS"]
config.test_exec_root = os.path.dirname(__file__)
tools = lit_config.params["tools"]
config.environment["PATH"] = tools + ":/usr/bin:/bin"
config.environment["LLVM_DISABLE_SYMBOLIZATION"] = "1"
ask = lambda question: os.popen(tools + "/llvm-config " + question).read().lower().split()
config.available_features.update(target + "-registered-target" for target in ask("--targets-built"))
config.available_features.update(["target=" + ask("--host-target")[0], "default_triple"])
config.available_features.update(["x86_64-linux", "system-linux", "zlib"])
"#;

/// Whether each RUN line is `opt ... | FileCheck ...`, perhaps after `not`.
fn is_plain(text: &str) -> bool {
    let lines = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim()));
    let script = lines.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
    let is_plain = |line: &str| {
        line.split_once(" |").is_some_and(|(first, second)| {
            first.trim_start_matches("not ").starts_with("opt ")
                && second.trim_start().starts_with("FileCheck ")
                && !second.contains('|')
                && !line.contains("&&")
        })
    };
    !script.is_empty() && script.lines().all(is_plain)
}

fn agrees_with_lit(major: u32) {
    let folder = PathBuf::from(std::env::var_os("IRLENS_CORPUS").unwrap());
    let step = if std::env::var_os("IRLENS_THOROUGH").is_some() { 1 } else { 16 };
    let text = |path: &PathBuf| String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let files = corpus().into_iter().map(|row| row.0).filter(|path| is_plain(&text(path)));
    let files: Vec<PathBuf> = files.step_by(step).collect();
    let names = || files.iter().map(|path| path.strip_prefix(&folder).unwrap());

    let scratch = tempfile::tempdir().unwrap();
    std::fs::write(scratch.path().join("lit.cfg.py"), CONFIGURATION).unwrap();
    let (tools, results) = (format!("/usr/lib/llvm-{major}/bin"), scratch.path().join("results"));
    let mut arguments: Vec<PathBuf> =
        vec![format!("-Dtools={tools}").into(), "-o".into(), results.clone()];
    arguments.extend(names().map(|name| scratch.path().join(name)));
    let lit = tool("/usr/lib/llvm-22/bin/lit", &arguments, "");
    let results: Value =
        serde_json::from_slice(&std::fs::read(results).expect(&lit.stderr)).unwrap();
    let codes = results["tests"].as_array().unwrap().iter().map(|test| {
        (
            test["name"].as_str().unwrap().trim_start_matches("corpus :: "),
            test["code"].as_str().unwrap(),
        )
    });
    let codes: HashMap<&str, &str> = codes.collect();

    let words = ["test", "--no-audit", "--format=json", "--opt", &tools].map(PathBuf::from);
    let report = irlens!().run(&[&words[..], &files].concat(), "").json();
    let tests = report["tests"].as_array().unwrap();
    assert_eq!(tests.len(), files.len(), "{}", report["failures"]);
    let mut left_out = 0;
    for (name, test) in names().zip(tests) {
        let code = codes[name.to_str().unwrap()];
        match (code, test["status"].as_str().unwrap()) {
            ("PASS", "passed")
            | ("FAIL" | "XPASS", "failed")
            | ("XFAIL", "expected-failure")
            | ("UNSUPPORTED", "skipped") => {}
            (_, "skipped") => {
                println!("{}: {code}, but {}", name.display(), test["reason"]);
                left_out += 1;
            }
            _ => panic!("lit says {code} of {test}"),
        }
    }
    let passed = codes.values().filter(|code| **code == "PASS").count();
    println!(
        "LLVM {major}: {} tests, of which lit passes {passed}; {left_out} left out",
        files.len()
    );
    assert!(passed * 3 > files.len() && left_out * 50 <= files.len());
}

#[test]
fn verdicts_are_those_of_lit_on_llvm_19() {
    agrees_with_lit(19);
}

#[test]
fn verdicts_are_those_of_lit_on_llvm_22() {
    agrees_with_lit(22);
}

/// LLVM's own listing says which options take text, which could be a path.
#[test]
fn no_option_that_takes_a_path_is_let_through() {
    let listing = tool("opt-22", &["--help-list-hidden"], "").success();
    let takes_text =
        |word: &&str| ["=<string>", "=<file", "=<dir", "=<path"].iter().any(|it| word.contains(it));
    let options =
        listing.lines().filter_map(|line| line.split_whitespace().next()).filter(takes_text);
    let names: Vec<&str> =
        options.filter_map(|it| it.trim_start_matches('-').split(['=', '[']).next()).collect();
    let text: String =
        names.iter().map(|name| format!("; RUN: opt -disable-output -{name}=1 %s\n")).collect();
    let report =
        irlens!().run(&["test", "--no-audit", "--format=json", "--opt=opt-22", "-"], text).json();
    let runs = names.iter().zip(report["tests"][0]["runs"].as_array().unwrap());
    let run: Vec<&str> =
        runs.filter(|(_, run)| run["status"] != "skipped").map(|it| *it.0).collect();
    let no_paths = "aa-pipeline amdgpu-sched-strategy amdgpu-use-native asan-debug-func \
        asan-memory-access-callback-prefix disable-builtin enable-builtin force-attribute \
        force-remove-attribute hotcoldsplit-cold-section-name hwasan-memory-access-callback-prefix \
        icp-ignored-base-types march memprof-debug-func memprof-memory-access-callback-prefix \
        memprof-runtime-default-options mtriple passes print-after print-before \
        print-bfi-func-name print-bpi-func-name profile-context-root sve-tail-folding target-abi \
        verify-pseudo-probe-funcs x86-align-branch";
    assert_eq!(run.join(" "), no_paths);
}
