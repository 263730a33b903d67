//! The native verifier, held against LLVM's own verdicts.

#[path = "../../../passes/verify/tests/verifier/samples.rs"]
mod samples;

use std::collections::HashMap;
use std::fs;

use irlens_harness::{Value, corpus, irlens, llvm_23, root, tool};
use irlens_ir::{Intrinsic, Type};
use irlens_syntax::{ItemTree, items};
use rayon::prelude::*;

const INSTALLED: [u32; 7] = [13, 14, 15, 16, 19, 22, 23];

fn assemble(release: u32, text: &str) -> irlens_harness::Output {
    if release == 23 {
        return llvm_23(text);
    }
    tool(&format!("llvm-as-{release}"), &["--disable-output"], text)
}

#[test]
fn the_corpus_round_trips() {
    corpus().par_iter().for_each(|(path, _)| {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        let tree = |item: irlens_syntax::ItemExtent| ItemTree::parse(&text.as_str()[item.span]);
        let rebuilt: String = items(&text).map(|item| tree(item).syntax().to_string()).collect();
        assert!(rebuilt == text, "{} does not round-trip", path.display());
    });
}

#[test]
fn the_corpus_gets_the_verdicts_of_llvm() {
    let corpus = corpus();
    let check = |files: &[(std::path::PathBuf, Vec<String>)]| {
        let mut arguments = vec!["check", "--format", "json"];
        arguments.extend(files.iter().map(|file| file.0.to_str().unwrap()));
        irlens!().run(&arguments, "").json()["findings"].as_array().unwrap().clone()
    };
    let mut by_file: HashMap<String, Vec<Value>> = HashMap::new();
    for finding in corpus.chunks(500).flat_map(check) {
        by_file.entry(finding["file"].as_str().unwrap().to_owned()).or_default().push(finding);
    }
    // Each is a count of hits and of chances.
    let (mut rejected, mut on_line, mut warned) = ((0, 0), (0, 0), (0, 0));
    let count = |rate: &mut (u32, u32), hit: bool| *rate = (rate.0 + u32::from(hit), rate.1 + 1);
    let mut false_errors = Vec::new();
    for (path, row) in &corpus {
        let found = by_file.remove(path.to_str().unwrap()).unwrap_or_default();
        let mut errors = found.iter().filter(|finding| finding["severity"] == "error").peekable();
        match row[0].as_str() {
            "invalid" => {
                count(&mut rejected, errors.peek().is_some());
                if let Some(line) = row.get(2).and_then(|line| line.parse::<u64>().ok()) {
                    count(&mut on_line, errors.any(|error| error["line"] == line));
                }
            }
            "valid-older" => false_errors.extend(errors.find(|it| it["code"] == "syntax").cloned()),
            verdict => {
                false_errors.extend(errors.next().cloned());
                if verdict == "bad-debug-info" {
                    count(&mut warned, found.iter().any(|it| it["code"] == "dbg-malformed"));
                }
            }
        }
    }
    println!("invalid {rejected:?}, on LLVM's line {on_line:?}, bad debug info {warned:?}");
    assert!(false_errors.is_empty(), "{false_errors:#?}");
    for ((hits, chances), percent) in [(rejected, 95), (on_line, 90), (warned, 95)] {
        assert!(chances > 0 && hits * 100 >= chances * percent, "{hits} of {chances}");
    }
}

#[test]
fn llvm_agrees_with_every_sample() {
    let disagreement = |sample: &samples::Sample| {
        // Only the two newest releases, or the two on either side of a change, are asked.
        let installed: Vec<u32> = sample.releases().filter(|it| INSTALLED.contains(it)).collect();
        let is_change =
            |pair: &&[u32]| sample.is_rejected_by(pair[0]) != sample.is_rejected_by(pair[1]);
        let newest = &installed[installed.len().saturating_sub(2)..];
        let mut asked = installed.windows(2).find(is_change).unwrap_or(newest).iter();
        asked.find_map(|&release| {
            let output = assemble(release, &sample.text);
            let is_misread = sample.message.contains("a debugger cannot");
            let is_discarded =
                sample.rejected_by.is_none() && !sample.message.is_empty() && !is_misread;
            let agrees = (output.status != 0) == sample.is_rejected_by(release)
                && (output.status != 0
                    || output.stderr.contains("ignoring invalid") == is_discarded);
            let place = format!("{} (line {})", sample.name, sample.line);
            (!agrees).then(|| format!("{place}, LLVM {release}: {}", output.stderr))
        })
    };
    let failures: Vec<String> =
        samples::samples(root()).par_iter().filter_map(disagreement).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// LLVM checks a signature only where it is called, but it gives each declaration that it knows
/// its `immarg` attributes, and respells the types in its name.
#[test]
fn llvm_knows_every_listed_intrinsic() {
    knows_every_listed_intrinsic(22, |module| tool("opt-22", &["-S"], module));
    knows_every_listed_intrinsic(23, |module| llvm_23(module));
}

fn knows_every_listed_intrinsic(release: u32, read: impl Fn(&str) -> irlens_harness::Output) {
    const TYPES: [&str; 6] = ["i32", "f32", "p0", "v4i32", "v4f32", "v4p0"];
    let mut expected = Vec::new();
    for intrinsic in Intrinsic::all(Some(release)).filter(|it| !it.name.starts_with("llvm.dbg.")) {
        let longer = |names: &Vec<String>| {
            Some(names.iter().flat_map(|name| TYPES.map(|ty| format!("{name}.{ty}"))).collect())
        };
        let mut names =
            std::iter::successors(Some(vec![intrinsic.name.clone()]), longer).take(4).flatten();
        let found = names.find_map(|name| Some((intrinsic.function_type(&name)?, name)));
        let Some((Type::Function(ty), name)) = found else {
            panic!("{} has no type", intrinsic.name)
        };
        let declaration = |is_marked: bool| {
            let parameters = ty.parameters.iter().enumerate().map(|(index, ty)| {
                format!(
                    "{ty}{}",
                    if is_marked && intrinsic.is_immediate(index) { " immarg" } else { "" }
                )
            });
            let parameters: Vec<String> =
                parameters.chain(ty.variadic.then(|| "...".into())).collect();
            format!("declare {} @{name}({})\n", ty.result, parameters.join(", "))
        };
        expected.push((
            declaration(false),
            name.clone(),
            declaration(true).matches("immarg").count(),
        ));
    }
    let module: String = expected.iter().map(|row| row.0.as_str()).collect();
    // LLVM 23 checks declarations too. The table leaves the kind of some lanes to a rule, so
    // those that it makes of integers are wrong.
    let faults = read(&module).stderr;
    let lines: Vec<&str> = faults.lines().collect();
    let is_of_lanes =
        |fault: &str| fault.contains("any fp vector") || fault.contains("any pointer vector");
    expected
        .retain(|row| !lines.windows(2).any(|it| is_of_lanes(it[0]) && it[1] == row.0.trim_end()));
    let printed = read(&expected.iter().map(|row| row.0.as_str()).collect::<String>()).success();
    assert!(!printed.contains("Unknown intrinsic"), "{printed}");
    expected.retain(|(_, name, immediates)| {
        let line = printed.lines().find(|line| line.contains(&format!("@{name}(")));
        line.map(|line| line.matches("immarg").count()) != Some(*immediates)
    });
    assert!(expected.is_empty(), "LLVM {release} differs on {expected:?}");
}
