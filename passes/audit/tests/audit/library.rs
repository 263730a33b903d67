//! Library calls, intrinsics, and what has no meaning here.

use irlens_audit::{Options, Side, Verdict, audit};
use irlens_ir::Code;

use crate::{audit_of, edited};

const DECLARED: &str = r#"
@line = constant [4 x i8] c"%s\0A\00"
@number = constant [3 x i8] c"%d\00"
@text = constant [3 x i8] c"%s\00"
@x = constant [2 x i8] c"x\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @putchar(i32)
declare i32 @fputc(i32, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
declare i32 @sprintf(ptr, ptr, ...)
declare ptr @strcpy(ptr, ptr)
declare i32 @ffs(i32)
declare i32 @strcmp(ptr, ptr)
declare double @remainder(double, double)
declare void @other_chk(i32)
"#;

/// `differs`, or else the verdict, for two bodies of a function with this result and these parameters.
fn judged(header: &str, before: &str, after: &str) -> &'static str {
    let [before, after] = [before, after]
        .map(|body| format!("define {header} {{\n{}\n}}{DECLARED}", body.replace("; ", "\n")));
    let audit = audit_of(&before, &after, "f");
    let differs = audit.findings.iter().any(|found| found.code == Code::BehaviourDiffers);
    if differs { "differs" } else { audit.verdict.word() }
}

/// As [`judged`], and a proof counts as a test.
#[track_caller]
fn check(header: &str, before: &str, afters: &[(&str, &str)]) {
    for (after, expected) in afters {
        assert_eq!(judged(header, before, after).replace("proved", "tested"), *expected, "{after}");
    }
}

#[test]
fn calls_that_print_are_compared_by_what_they_print() {
    let header = "void @f(ptr %p, ptr %q, i32 %n)";
    check(
        header,
        "call i32 (ptr, ...) @printf(ptr @line, ptr %p); ret void",
        &[
            ("call i32 @puts(ptr %p); ret void", "tested"),
            ("call i32 @puts(ptr %q); ret void", "differs"),
            ("ret void", "differs"),
        ],
    );
    check(
        header,
        "call i32 (ptr, ...) @printf(ptr @x); ret void",
        &[
            ("call i32 @putchar(i32 120); ret void", "tested"),
            ("call i32 @puts(ptr @x); ret void", "differs"),
        ],
    );
    check(
        header,
        "call i32 (ptr, ...) @printf(ptr @number, i32 %n); ret void",
        &[("call i32 (ptr, ...) @printf(ptr @number, i32 0); ret void", "differs")],
    );
    check(
        header,
        "call i64 @fwrite(ptr @x, i64 1, i64 1, ptr %p); ret void",
        &[
            ("call i32 @fputc(i32 120, ptr %p); ret void", "tested"),
            ("call i32 @fputc(i32 120, ptr %q); ret void", "differs"),
        ],
    );
}

#[test]
fn library_calls_are_run() {
    check(
        "void @f(ptr %p)",
        "call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @text, ptr @x); ret void",
        &[
            ("call ptr @strcpy(ptr %p, ptr @x); ret void", "tested"),
            ("call ptr @strcpy(ptr %p, ptr @text); ret void", "differs"),
        ],
    );
    check(
        "i32 @f()",
        "%r = call i32 @ffs(i32 40); ret i32 %r",
        &[("ret i32 4", "tested"), ("ret i32 3", "differs")],
    );
}

#[test]
fn only_the_sign_of_a_comparison_counts() {
    let before = "%r = call i32 @strcmp(ptr @x, ptr @text); ret i32 %r";
    check(
        "i32 @f()",
        before,
        &[("ret i32 83", "tested"), ("ret i32 0", "differs"), ("ret i32 -1", "differs")],
    );
}

#[test]
fn part_of_a_name_excuses_nothing() {
    check("void @f()", "call void @other_chk(i32 1); ret void", &[("ret void", "differs")]);
}

#[test]
fn a_folded_call_without_a_meaning_is_no_warning() {
    let before = "call void @use(i32 0); %r = call double @remainder(double 7.0, double 4.0) memory(none); ret double %r";
    check("double @f()", before, &[("call void @use(i32 0); ret double -1.0", "partial")]);
    let call =
        "call void @use(i32 0); %r = call i32 @llvm.x86.bmi.pext.32(i32 %a, i32 0) memory(none)";
    check(
        "i32 @f(i32 %a)",
        &format!("{call}; ret i32 %r"),
        &[
            ("call void @use(i32 0); ret i32 0", "partial"),
            (&format!("{call}; %s = add i32 %r, 0; ret i32 %s"), "tested"),
        ],
    );
}

#[test]
fn x86_shifts_take_any_count() {
    let shift = |count: u32| {
        format!(
            "%r = call <2 x i64> @llvm.x86.sse2.psrl.q(<2 x i64> %v, <2 x i64> <i64 {count}, i64 9>); ret <2 x i64> %r"
        )
    };
    let (header, zero) = ("<2 x i64> @f(<2 x i64> %v)", "ret <2 x i64> zeroinitializer");
    check(header, &shift(64), &[(zero, "tested")]);
    check(
        header,
        &shift(1),
        &[("%r = lshr <2 x i64> %v, splat (i64 1); ret <2 x i64> %r", "tested"), (zero, "differs")],
    );
}

#[test]
fn a_carryless_product_takes_the_lanes_that_it_is_told() {
    let before = "%r = call <2 x i64> @llvm.x86.pclmulqdq(<2 x i64> <i64 9, i64 3>, <2 x i64> <i64 3, i64 9>, i8 1); ret <2 x i64> %r";
    check(
        "<2 x i64> @f()",
        before,
        &[("ret <2 x i64> <i64 5, i64 0>", "tested"), ("ret <2 x i64> <i64 9, i64 0>", "differs")],
    );
}

#[test]
fn constrained_floats_have_a_meaning_only_in_the_default_environment() {
    let sum = |rounding: &str| {
        format!(
            r#"%r = call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 2.0, metadata !"round.{rounding}", metadata !"fpexcept.ignore"); ret float %r"#
        )
    };
    check(
        "float @f()",
        &sum("tonearest"),
        &[("ret float 3.0", "tested"), ("ret float 2.0", "differs")],
    );
    check("float @f()", &sum("dynamic"), &[("ret float 3.0", "unchecked")]);
}

#[test]
fn the_upper_half_of_a_wide_product() {
    let product =
        |sign: &str| format!("%r = call i128 @llvm.{sign}mulh.i128(i128 -1, i128 -2); ret i128 %r");
    check("i128 @f()", &product("u"), &[("ret i128 -3", "tested"), ("ret i128 0", "differs")]);
    check("i128 @f()", &product("s"), &[("ret i128 0", "tested"), ("ret i128 -3", "differs")]);
}

#[test]
fn changed_code_on_bytes_is_never_called_fine() {
    let field = |offset: u32| format!("%x = bitextract i8, b32 %b, i32 {offset}; ret i8 %x");
    check("i8 @f(b32 %b)", &field(8), &[(&field(16), "partial")]);
}

#[test]
fn a_field_of_bits_has_its_value() {
    let before = "define void @f() {\n%b = bitcast i32 287454020 to b32\n%c = bitinsert b32 %b, i8 1, i32 8\n\
        %v = bitextract i16, b32 %c, i32 8\n%w = zext i16 %v to i32\nx = i32 %w\ncall void @use(i32 0)\nret void\n}";
    let findings = |value: u32| {
        audit_of(before, &edited(before, &[("x = i32 %w", &format!("x = i32 {value}"))]), "f")
            .findings
            .len()
    };
    assert_eq!((findings(0x2201), findings(0x2233)), (0, 1));
}

#[test]
fn what_llvm_reads_into_a_function_is_no_new_claim() {
    check(
        "i32 @f(ptr %p)",
        "%v = load i32, ptr %p; ret i32 %v",
        &[
            ("%v = load i32, ptr %p, align 4; ret i32 %v", "tested"),
            ("%v = load i32, ptr %p, align 8; ret i32 %v", "differs"),
        ],
    );
    let (before, after) =
        ("call void @use(i32 0); ret void", "call void @use(i32 0) nounwind; ret void");
    check("void @f() nounwind", before, &[(after, "tested")]);
    check("void @f()", before, &[(after, "differs")]);
}

#[test]
fn a_cast_that_says_nonnull_makes_poison_of_null() {
    let cast = |flag: &str| {
        format!("%q = addrspacecast {flag} ptr null to ptr addrspace(1); ret ptr addrspace(1) %q")
    };
    check(
        "ptr addrspace(1) @f()",
        "ret ptr addrspace(1) null",
        &[(&cast("nonnull"), "differs"), (&cast(""), "partial")],
    );
}

#[test]
fn a_comment_takes_no_address() {
    let before = "define internal i32 @f(i32 %a) {\n; @f is called once\nret i32 %a\n}\n\
        define i32 @g() {\n%r = call i32 @f(i32 1)\nret i32 %r\n}";
    let audit = audit_of(before, &edited(before, &[("ret i32 %a", "ret i32 1")]), "f");
    assert_eq!((audit.findings.len(), audit.verdict), (0, Verdict::Tested));
}

#[test]
fn what_has_no_meaning_here_leaves_a_gap() {
    let reason = |before: &str, edits: &[(&str, &str)]| {
        let modules = [before.to_owned(), edited(before, edits)].map(irlens_ir::Module::parse);
        let functions = modules.each_ref().map(|module| module.function(&"f".into()).unwrap());
        let [before, after] =
            [0, 1].map(|at| Side { module: &modules[at], function: &functions[at] });
        let audit = audit(before, after, &Options::default());
        assert!(audit.findings.is_empty());
        audit.verdict.reason().unwrap_or_default()
    };
    let plain = "define i32 @f(ptr %p, i32 %a) {\n%r = add i32 %a, 1\nret i32 %r\n}";
    assert_eq!(reason(plain, &[("add", "add zqx")]), "what `zqx` means is not known");
    let odd = "target datalayout = \"po1:64:64\"\n\
        define i64 @f() {\n%r = ptrtoint ptr addrspace(1) null to i64\nret i64 %r\n}";
    assert!(
        reason(odd, &[("ret i64 %r", "ret i64 -1")]).contains("a null pointer that is not zero")
    );
    assert_eq!(
        reason(plain, &[("ptr %p", "ptr nofreeobj %p")]),
        "its new `nofreeobj` could not be checked"
    );
}
