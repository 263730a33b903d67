//! What LLVM gets right raises no warning.

use irlens_ir::Module;

use crate::{audit_all, compile, generate, read, through_opt, warnings};

#[test]
fn sqlite_is_checked_and_clean_after_mem2reg() {
    let text = read("sqlite.O0");
    let after = through_opt(&text, "mem2reg");
    let audits = audit_all(&Module::parse(text), &after, 1);
    assert_eq!(warnings(&audits, 95), [""; 0]);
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
        for pipeline in ["mem2reg", "sroa", "cgscc(inline)"] {
            let audits = audit_all(&before, &through_opt(&text, pipeline), 3);
            assert_eq!(warnings(&audits, 90), [""; 0], "{name} after {pipeline}");
        }
    }
}

/// The debug info has true faults after so many passes, but the code is right.
#[test]
fn the_whole_pipeline_changes_no_behaviour() {
    let generated = compile(&generate::program(7, 40), &["-O2", "-Xclang", "-disable-llvm-passes"]);
    for text in [read("lua.O2-unoptimised"), read("cpp.O2-unoptimised"), generated] {
        let after = through_opt(&text, "default<O2>");
        let mut found = warnings(&audit_all(&Module::parse(text), &after, 2), 80);
        found.retain(|warning| warning.contains("behaviour-differs"));
        assert_eq!(found, [""; 0]);
    }
}
