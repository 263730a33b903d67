//! What LLVM gets right raises no warning.

use irlens_audit::Verdict;
use irlens_ir::Module;

use crate::{audit_all, compile, generate, is_thorough, read, through_opt, warnings};

/// Every fourth function of SQLite, or with `IRLENS_THOROUGH` all.
#[test]
fn real_code_is_checked_and_clean_after_mem2reg() {
    for (name, step) in [("lua.O0", 1), ("sqlite.O0", if is_thorough() { 1 } else { 4 })] {
        let text = read(name);
        let after = through_opt(&text, "mem2reg");
        let audits = audit_all(&Module::parse(text), &after, step);
        let unchecked =
            audits.iter().filter(|it| matches!(it.1.verdict, Verdict::Unchecked(_))).count();
        println!("{name}: {unchecked} unchecked");
        assert_eq!(warnings(&audits, 75), [""; 0], "{name}");
        assert!(100 * unchecked <= 2 * audits.len(), "{name}: {unchecked} of {}", audits.len());
    }
}

/// An idle instruction in each function makes the interpreter run both versions.
#[test]
fn a_module_agrees_with_itself() {
    let text = read("lua.O2");
    let idle = |line: &str| if line.starts_with("define") { "%idle = add i8 1, 2\n" } else { "" };
    let padded: String = text.split_inclusive('\n').flat_map(|line| [line, idle(line)]).collect();
    let audits = audit_all(&Module::parse(text), &Module::parse(padded), 3);
    assert_eq!(warnings(&audits, 95), [""; 0]);
    assert!(audits.iter().all(|(_, audit)| audit.findings.is_empty()));
}

#[test]
fn promotion_and_inlining_raise_no_warning() {
    for name in ["lua.O2-unoptimised", "cpp.O2-unoptimised", "rust.O2-unoptimised"] {
        let text = read(name);
        let before = Module::parse(&*text);
        for (pipeline, percent) in [("mem2reg", 90), ("sroa", 70), ("cgscc(inline)", 12)] {
            let audits = audit_all(&before, &through_opt(&text, pipeline), 3);
            assert_eq!(warnings(&audits, percent), [""; 0], "{name} after {pipeline}");
        }
    }
}

/// The debug info has true faults after so many passes, but the code is right.
#[test]
fn the_whole_pipeline_changes_no_behaviour() {
    let generated = compile(&generate::program(7, 40), &["-O2", "-Xclang", "-disable-llvm-passes"]);
    // Most functions are partial, since so much of them changes.
    for (text, percent) in
        [(read("lua.O2-unoptimised"), 15), (read("cpp.O2-unoptimised"), 15), (generated, 5)]
    {
        let after = through_opt(&text, "default<O2>");
        let mut found = warnings(&audit_all(&Module::parse(text), &after, 3), percent);
        found.retain(|warning| !warning.contains(": dbg-"));
        assert_eq!(found, [""; 0]);
    }
}

#[test]
fn a_layout_that_only_opt_is_told_of_is_that_of_both_versions() {
    let text = "@m = constant i16 513\ndefine i8 @f() {\n  %a = load i8, ptr @m\n  ret i8 %a\n}\n";
    let arguments = [
        "preview",
        "-",
        "-p",
        "instcombine",
        "--opt",
        "opt-22",
        "--opt-arg=-data-layout=E",
        "--format=json",
    ];
    let report = irlens_harness::irlens!().run(&arguments, text).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 0);
    assert_eq!(report["checked"], 1, "{report}");
}
