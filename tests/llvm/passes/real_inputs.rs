//! The passes on what compilers emit.

use irlens_harness::{input, inputs, tool};
use irlens_ir::{Module, Numbering};

use crate::{
    FIVE, adds_undominated, applied, first_variant, outcome, stripped, text, undominated, verify,
};

fn read(name: &str) -> String {
    std::fs::read_to_string(input(name)).unwrap()
}

#[test]
fn all_passes_give_valid_ir_whatever_the_debug_info() {
    let pipeline = format!("{FIVE},loop-simplify,lcssa,dce,redundant-dbg-inst-elim");
    for name in inputs() {
        let module = Module::parse(read(&name));
        let done = outcome(&module, &pipeline, Numbering::Portable);
        assert_eq!(done.reports.iter().find_map(|report| report.declined.as_ref()), None, "{name}");
        let after = text(&done);
        assert_eq!(verify(22, &after).stderr, "", "{name}");
        assert!(!adds_undominated(&undominated(&module), &Module::parse(after)), "{name}");
        assert_eq!(first_variant(&module, &stripped(&module), &pipeline), None, "{name}");
    }
}

#[test]
fn mem2reg_leaves_no_more_allocas_than_llvm() {
    for name in ["sqlite.O0", "lua.O2-unoptimised", "cpp.O0", "rust.O0"] {
        let (before, allocas) = (read(name), |text: &str| text.matches(" = alloca ").count());
        let theirs = allocas(&tool("opt-22", &["-S", "-passes=mem2reg"], &before).success());
        let ours = allocas(&applied(&Module::parse(before), "mem2reg").text());
        assert!(ours <= theirs, "{name}: {ours} allocas, and {theirs} with LLVM");
    }
}

#[test]
fn strip_debug_leaves_what_llvm_leaves() {
    // LLVM drops a loop's identity if that held only its source range, so numbers differ.
    let code = |text: &str, flags: &[&str]| -> Vec<String> {
        let printed = tool("opt-22", flags, text).success();
        let lines = printed.lines().filter(|line| !line.starts_with('!') && !line.is_empty());
        lines
            .map(|line| line.split('!').next().unwrap().trim_end_matches([',', ' ']).to_owned())
            .collect()
    };
    let before = read("cpp.O2");
    let ours = applied(&Module::parse(&*before), "strip-debug").text();
    assert!(!ours.contains("!DI") && !ours.contains("!dbg"));
    let (ours, theirs) = (code(&ours, &["-S"]), code(&before, &["-S", "-strip-debug"]));
    assert_eq!(ours.iter().zip(&theirs).find(|pair| pair.0 != pair.1), None);
    assert_eq!(ours.len(), theirs.len());
}
