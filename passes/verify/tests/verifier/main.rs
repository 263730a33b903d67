//! The verifier and `dbg-malformed`.

mod samples;

use std::path::Path;

use irlens_ir::{Code, Intrinsic, Module};
use irlens_verify::{CheckOptions, check_segment, first_error};

/// The line, the code and the message of each error and each `dbg-malformed`.
fn findings(text: &str, llvm_version: Option<u32>) -> Vec<(usize, Code, String)> {
    let module = Module::parse(text);
    let mut all = Vec::new();
    for &id in module.segment_ids() {
        let found = check_segment(&module, id, CheckOptions { llvm_version }).into_iter();
        for found in found.filter(|it| it.is_error() || it.code == Code::DbgMalformed) {
            let before = &text[..(module.start_of(id) + found.span.start) as usize];
            all.push((before.matches('\n').count() + 1, found.code, found.message));
        }
    }
    all
}

fn lines(text: &str, llvm_version: Option<u32>) -> Vec<usize> {
    findings(text, llvm_version).into_iter().map(|found| found.0).collect()
}

fn all_samples() -> Vec<samples::Sample> {
    samples::samples(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
}

#[test]
fn each_sample_has_its_one_finding() {
    let mut failures = Vec::new();
    for sample in all_samples() {
        for release in sample.releases() {
            let found = findings(&sample.text, Some(release));
            let is_error = sample.is_rejected_by(release);
            let is_warning = sample.rejected_by.is_none() && !sample.message.is_empty();
            let holds = match &found[..] {
                [] => !is_error && !is_warning,
                [(line, code, message)] => {
                    (*line == sample.line && message.contains(&sample.message))
                        && if *code == Code::DbgMalformed { is_warning } else { is_error }
                }
                _ => false,
            };
            if !holds {
                failures.push(format!("{} in LLVM {release}: {found:?}", sample.name));
                break;
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn with_no_release_chosen_what_llvm_22_accepts_has_no_error() {
    for sample in all_samples().iter().filter(|sample| !sample.is_rejected_by(22)) {
        let found = findings(&sample.text, None);
        assert!(found.iter().all(|it| it.1 == Code::DbgMalformed), "{}: {found:?}", sample.name);
    }
}

#[test]
fn line_ends_change_no_finding() {
    for sample in all_samples().iter().step_by(5) {
        let windows = format!("\u{feff}{}", sample.text.replace('\n', "\r\n"));
        assert_eq!(findings(&windows, None), findings(&sample.text, None), "{}", sample.name);
    }
}

#[test]
fn a_newer_rule_applies_where_the_text_needs_a_newer_release() {
    let function = |flag: &str| {
        format!(
            "@g = global i8 0\ndefine i1 @f(i8 %a) {{\n  %b = icmp {flag} ult i8 %a, 1\n  \
             ret i1 icmp eq (i8* @g, i8* null)\n}}\n"
        )
    };
    assert_eq!(lines(&function(""), None), []);
    assert_eq!(lines(&function("samesign"), None), [4]);
}

#[test]
fn a_word_that_the_release_lacks_is_reported_once_for_each_entity() {
    let text = "declare ptr @f(ptr, ptr)\ndeclare ptr @g()\n";
    assert_eq!(lines(text, Some(14)), [1, 2]);
    assert_eq!(lines(text, Some(15)), []);
}

#[test]
fn before_opaque_pointers_a_call_has_the_type_of_its_callee() {
    let text = "declare void @g(i8)\ndefine void @f() {\n  call void @g(i16 0)\n  ret void\n}\n";
    assert_eq!(lines(text, Some(14)), [3]);
    assert_eq!(lines(text, None), []);
}

#[test]
fn every_error_is_reported_at_once() {
    let text = "@g = common global i8 1
declare void @h(i8 nonnull)
define i8 @f(float %x) {
  %a = add float %x, %x
  %b = load i8, ptr @g, align 3
  %c = ad i8 %b, 1
  %d = trunc i8 %b to i16
  ret i16 %d
}
!0 = !DIFile(filename: \"a\")
";
    assert_eq!(lines(text, None), [1, 2, 4, 5, 6, 7, 8, 10]);
    let module = Module::parse(text);
    let function = module.function(&"f".into()).unwrap();
    let first = first_error(&module, &function).unwrap();
    assert_eq!(first.message, "`add` takes integers, not `float`");
}

#[test]
fn a_half_typed_sample_has_errors_only_on_its_line() {
    let is_whole_line = |sample: &&samples::Sample| {
        let line = sample.text.lines().nth(sample.line - 1).unwrap();
        sample.message.is_empty() && !line.contains("  ") && !line.contains("target")
    };
    for sample in all_samples().iter().filter(is_whole_line) {
        let mut lines: Vec<&str> = sample.text.lines().collect();
        let whole = lines[sample.line - 1];
        // An open quote or brace pairs with a later one of its function.
        let is_closed = |start: &str| {
            start.matches('"').count().is_multiple_of(2)
                && start.matches('{').count() == start.matches('}').count()
        };
        for end in (0..whole.len()).filter(|&end| is_closed(&whole[..end])) {
            lines[sample.line - 1] = &whole[..end];
            let found = findings(&lines.join("\n"), None);
            let is_local = found.iter().all(|found| found.0 == sample.line);
            assert!(is_local, "{} as `{}`: {found:?}", sample.name, &whole[..end]);
        }
    }
}

#[test]
fn debug_info_needs_its_version_flag() {
    let text = include_str!("samples/debug-info.ll").replace("!llvm.module.flags = !{!2}", "");
    let found = findings(&text, None);
    assert_eq!(found.len(), 1, "{found:?}");
    assert!(found[0].1 == Code::DbgMalformed && found[0].2.contains("Debug Info Version"));
}

#[test]
fn malformed_debug_info_that_outlives_stripping_is_an_error() {
    let codes = |name: &str| {
        let text = format!("!{name} = !{{!0}}\n!0 = !{{!1}}\n!1 = !DIExpression(DW_OP_swap)\n");
        findings(&text, None).into_iter().map(|found| (found.0, found.1)).collect::<Vec<_>>()
    };
    assert_eq!(codes("kept"), [(1, Code::InvalidIr), (3, Code::DbgMalformed)]);
    assert_eq!(codes("llvm.gcov"), [(3, Code::DbgMalformed)]);
}

#[test]
fn long_chains_of_types_aliases_and_scopes_are_checked() {
    let mut text = String::from(
        "%t0 = type { i8 }\n@a0 = global i8 0\n!0 = !DIFile(filename: \"\", directory: \"\")\n",
    );
    for next in 1..5_000 {
        let last = next - 1;
        text += &format!(
            "%t{next} = type {{ %t{last}, %t{last} }}\n@a{next} = alias %t{next}, ptr @a{last}\n"
        );
        text += &format!("!{next} = !DINamespace(scope: !{last})\n");
    }
    text += "!kept = !{!4999}\ndefine void @f() {\n  %a = alloca %t4999, align 3\n  ret void\n}\n";
    assert_eq!(lines(&text, None), [15_003]);
}

#[test]
fn an_intrinsic_has_the_type_that_its_name_spells() {
    let ty = |name: &str, release| {
        Some(Intrinsic::named(name, release)?.function_type(name)?.to_string())
    };
    assert_eq!(ty("llvm.memcpy.p0.p1.i64", None).unwrap(), "void (ptr, ptr addrspace(1), i64, i1)");
    assert_eq!(
        ty("llvm.uadd.with.overflow.v2i8", None).unwrap(),
        "{ <2 x i8>, <2 x i1> } (<2 x i8>, <2 x i8>)"
    );
    assert_eq!(ty("llvm.lifetime.end.p0", Some(19)).unwrap(), "void (i64, ptr)");
    assert_eq!(ty("llvm.lifetime.end.p0", None).unwrap(), "void (ptr)");
    assert_eq!(ty("llvm.sqrt.i32", None), None);
    assert_eq!(ty("llvm.scmp.i8.i32", Some(18)), None);
}
