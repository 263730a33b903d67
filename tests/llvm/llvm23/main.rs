//! irlens beside LLVM 23, which has no `opt` here: `install` builds an oracle on its library.

mod floats;
mod real_inputs;

use irlens_harness::{corpus, llvm_23};
use irlens_ir::{Code, Module};
use irlens_verify::{CheckOptions, check_segment};
use rayon::prelude::*;

fn is_thorough() -> bool {
    std::env::var_os("IRLENS_THOROUGH").is_some()
}

/// The errors and the malformed debug info that irlens finds, with LLVM 23 chosen and with none.
fn complaints(module: &Module) -> Vec<String> {
    let found = [Some(23), None].into_iter().flat_map(|llvm_version| {
        let options = CheckOptions { llvm_version };
        module.segment_ids().iter().flat_map(move |&id| check_segment(module, id, options))
    });
    // What LLVM keeps and a debugger misreads is no claim about LLVM.
    let is_discarded = |message: &str| !message.contains("a debugger cannot");
    found
        .filter(|it| it.is_error() || (it.code == Code::DbgMalformed && is_discarded(&it.message)))
        .map(|found| found.message)
        .collect()
}

/// Every fourth file, or with `IRLENS_THOROUGH` all of them.
#[test]
fn the_corpus_as_llvm_23_prints_it_has_no_error() {
    let files: Vec<_> = corpus().into_iter().step_by(if is_thorough() { 1 } else { 4 }).collect();
    let check = |(path, _): &(std::path::PathBuf, _)| {
        let printed = llvm_23(std::fs::read(path).unwrap());
        let found = (printed.status == 0).then(|| complaints(&Module::parse(printed.stdout)))?;
        Some(found.first().map(|message| format!("{}: {message}", path.display())))
    };
    let results: Vec<Option<String>> = files.par_iter().filter_map(check).collect();
    println!("LLVM 23 reads {} of {} files", results.len(), files.len());
    assert!(results.len() * 2 > files.len());
    let failures: Vec<String> = results.into_iter().flatten().collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
