//! Small pairs of functions, each for one rule of the audit.
//!
//! In a fixture, `x = i32 %a` is a value record of the `int x`, and `x = i32 %a; DW_OP_neg` gives it
//! an expression. `x in %slot` is a declare. `p` is a pointer, and `s` a struct of a `short` and an `int`.

mod behaviour;
mod library;
mod limits;
mod lines;
mod scalable;
mod values;

use irlens_audit::{Audit, License, Options, Side, Verdict, audit};
use irlens_ir::{Module, Severity};

const METADATA: &str = r#"
declare void @use(i32)
declare void @take(ptr)
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DISubprogram(name: "f")
!2 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!3 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !2, size: 64)
!4 = !DICompositeType(tag: DW_TAG_structure_type, size: 64, elements: !{!5, !6})
!5 = !DIDerivedType(tag: DW_TAG_member, name: "tag", baseType: !2, size: 16)
!6 = !DIDerivedType(tag: DW_TAG_member, name: "count", baseType: !2, size: 32, offset: 32)
!10 = !DILocalVariable(name: "x", scope: !1, type: !2)
!11 = !DILocalVariable(name: "p", scope: !1, type: !3)
!12 = !DILocalVariable(name: "s", scope: !1, type: !4)
!20 = distinct !DIAssignID()
!21 = distinct !DIAssignID()
!22 = distinct !DIAssignID()
"#;

fn expand(line: &str) -> String {
    // Equal instructions get equal lines, as a pass would leave them.
    let number = line.bytes().fold(1u32, |number, byte| (number * 31 + u32::from(byte)) % 100_003);
    let location = format!("!DILocation(line: {}, scope: !1)", number + 1);
    let variable =
        |name: &str| ["x", "p", "s"].iter().position(|known| *known == name).map(|at| at + 10);
    let record = |separator: &str, kind: &str, ty: &str| {
        let (name, rest) = line.split_once(separator)?;
        let (value, operations) = rest.split_once("; ").unwrap_or((rest, ""));
        Some(format!(
            "#dbg_{kind}({ty}{value}, !{}, !DIExpression({operations}), {location})",
            variable(name)?
        ))
    };
    match line {
        _ if line.starts_with("define") => line.replace(" {", " !dbg !1 {"),
        _ if line.starts_with("#dbg") => format!("{}, {location})", &line[..line.len() - 1]),
        _ if line.is_empty()
            || line.contains("!dbg")
            || line.starts_with(['}', '@'])
            || line.starts_with("declare")
            || line.starts_with("target")
            || line.ends_with(':') =>
        {
            line.to_owned()
        }
        _ => record(" = ", "value", "")
            .or_else(|| record(" in ", "declare", "ptr "))
            .unwrap_or_else(|| format!("{line}, !dbg {location}")),
    }
}

fn module(fixture: &str) -> Module {
    let lines: Vec<String> = fixture.lines().map(|line| expand(line.trim())).collect();
    Module::parse(lines.join("\n") + METADATA)
}

fn audit_of(before: &str, after: &str, name: &str) -> Audit {
    audit_modules([module(before), module(after)], name)
}

fn audit_modules(modules: [Module; 2], name: &str) -> Audit {
    let functions = modules.each_ref().map(|module| module.function(&name.into()).unwrap());
    functions.iter().for_each(|function| assert_eq!(function.diagnostics, []));
    let [before, after] = [0, 1].map(|at| Side { module: &modules[at], function: &functions[at] });
    let options = Options { license: License::OPTIMISER, ..Options::default() };
    let mut audit = audit(before, after, &options);
    // An edit gives an instruction a new line here. Lines have fixtures of their own.
    audit.findings.retain(|found| !found.code.is_of_lines());
    audit
}

fn edited(before: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(before.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

/// The warnings about `@f` after these replacements, which must let it be compared.
fn warnings(before: &str, edits: &[(&str, &str)]) -> String {
    let audit = audit_of(before, &edited(before, edits), "f");
    assert!(!matches!(audit.verdict, Verdict::Unchecked(_)), "{:?}", audit.verdict);
    let warnings = audit.findings.iter().filter(|found| found.code.severity() == Severity::Warning);
    warnings.map(|found| format!("{}: {}\n", found.code.text(), found.evidence)).collect()
}
