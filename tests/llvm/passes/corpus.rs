//! Every pass on every file of the corpus that LLVM accepts.

use std::path::{Path, PathBuf};

use irlens_harness::{corpus, root, tool};
use irlens_ir::{Module, Numbering};
use rayon::prelude::*;

use crate::{
    FIVE, adds_undominated, applied, first_variant, outcome, stripped, text, transforms,
    undominated, verify,
};

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned()
}

fn build_verifier(folder: &Path) -> String {
    let (source, program) = (root().join("tests/llvm/passes/verify.c"), folder.join("verify"));
    let flags = tool("llvm-config-22", &["--cflags", "--ldflags", "--libs"], "").success();
    let files = [source.to_str().unwrap(), "-o", program.to_str().unwrap()];
    tool("clang-22", &files.into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>(), "")
        .success();
    program.to_str().unwrap().to_owned()
}

/// What `opt` holds against `after` and did not hold against `before`.
fn new_complaint(release: u32, before: &str, after: &str) -> Option<String> {
    let said = verify(release, after);
    let is_new = !said.stderr.is_empty() && {
        let had = verify(release, before);
        had.status == 0 && (said.status != 0 || had.stderr.is_empty())
    };
    is_new.then(|| format!("{:.300}", said.stderr))
}

/// The distinct results of all passes on one file, as it is and with synthetic debug info.
fn results(path: &Path, faults: &mut Vec<String>) -> Vec<(String, String)> {
    let original = Module::parse(read(path));
    let (described, bare) = (applied(&original, "debugify"), stripped(&original));
    let mut results =
        vec![("debugify".to_owned(), described.text()), ("strip-debug".to_owned(), bare.text())];
    let is_new = described.len() != original.len();
    for (prefix, module) in
        [("", &original), ("debugify,", &described)].into_iter().take(1 + usize::from(is_new))
    {
        let had = undominated(module);
        for pipeline in transforms().chain([FIVE]) {
            let done = outcome(module, pipeline, Numbering::Portable);
            let mut fault = |what: String| {
                faults.push(format!("{} under {prefix}{pipeline}: {what}", path.display()))
            };
            let is_whole = done.reports.iter().all(|report| report.declined.is_none());
            if let Some(function) = first_variant(module, &bare, pipeline).filter(|_| is_whole) {
                fault(format!("debug info changes the code of {function}"));
            }
            if !done.edits.is_empty() {
                if adds_undominated(&had, &Module::parse(text(&done))) {
                    fault("a new dbg-dominance".to_owned());
                }
                results.push((format!("{prefix}{pipeline}"), text(&done)));
            }
        }
    }
    results
}

#[test]
fn every_pass_gives_valid_ir_whatever_the_debug_info() {
    let folder = tempfile::tempdir().unwrap();
    let verifier = build_verifier(folder.path());
    let valid: Vec<PathBuf> =
        corpus().into_iter().filter(|file| file.1[0] == "valid").map(|file| file.0).collect();
    assert!(!valid.is_empty());
    let check = |paths: &[PathBuf]| {
        let (mut faults, mut all) = (Vec::new(), Vec::new());
        for path in paths {
            all.extend(results(path, &mut faults).into_iter().map(|result| (path, result)));
        }
        let input: String =
            all.iter().flat_map(|(_, (_, text))| [text.replace('\0', " "), "\0".into()]).collect();
        let verdicts = tool(&verifier, &[""; 0], input).success();
        assert_eq!(verdicts.len(), all.len());
        for ((path, (pipeline, text)), _) in
            all.iter().zip(verdicts.chars()).filter(|pair| pair.1 != '0')
        {
            let complaint = new_complaint(22, &read(path), text);
            faults.extend(
                complaint.map(|said| format!("{} under {pipeline}: {said}", path.display())),
            );
        }
        faults
    };
    let faults: Vec<String> = valid.par_chunks(64).flat_map(check).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn typed_pointer_files_stay_valid_for_old_releases() {
    let has_typed_pointers = |text: &str| text.contains("i8* ") || text.contains("i32* ");
    let check = |(path, columns): (PathBuf, Vec<String>)| {
        let before = read(&path);
        (columns[0].starts_with("valid") && has_typed_pointers(&before)).then_some(())?;
        let after = applied(&Module::parse(&*before), &format!("debugify,{FIVE},dce")).text();
        Some(new_complaint(14, &before, &after).map(|said| format!("{}: {said}", path.display())))
    };
    let checked: Vec<Option<String>> = corpus().into_par_iter().filter_map(check).collect();
    assert!(!checked.is_empty());
    let faults: Vec<String> = checked.into_iter().flatten().collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
