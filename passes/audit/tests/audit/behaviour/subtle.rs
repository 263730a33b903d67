//! Wrong changes that give the same results in an ordinary world. None may be called checked.

use irlens_ir::Module;

use crate::{audit_modules, edited};

const SURROUNDINGS: &str = r#"
declare void @g()
declare void @take(ptr)
declare void @two(ptr, ptr)
declare void @use(i32)
declare i32 @peek(ptr) memory(read) nounwind willreturn
@weak = extern_weak global i32
@x = global i32 0
!0 = !{!"root"}
!1 = !{!"byte", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
!7 = !{!"counted", !1, i64 0, !1, i64 4}
!8 = !{!7, !1, i64 0}
"#;

/// Checks that the warning, or else the reason or the word of the verdict, has `expected` in it.
/// In `function`, `;` ends a line.
#[track_caller]
fn check(function: &str, edits: &[(&str, &str)], expected: &str) {
    let modules = [function.to_owned(), edited(function, edits)]
        .map(|text| Module::parse(format!("define {}\n{SURROUNDINGS}", text.replace(';', "\n"))));
    let audit = audit_modules(modules, "f");
    let warning = audit.findings.first().map(|found| format!("warning: {}", found.evidence));
    let said = warning.or(audit.verdict.reason()).unwrap_or(audit.verdict.word().to_owned());
    assert!(said.contains(expected), "{said}");
}

#[test]
fn a_calling_convention_must_stay() {
    let function = "void @f(ptr %p) {; call void @g(); call void %p(); ret void; }";
    check(function, &[("call void @g", "call fastcc void @g")], "wrong calling convention");
    check(function, &[("call void %p", "call fastcc void %p")], "wrong calling convention");
    check(function, &[("void @f", "fastcc void @f")], "called in another way");
    check(&format!("internal {function}"), &[("void @f", "fastcc void @f")], "tested");
}

#[test]
fn the_type_of_an_access_may_only_widen() {
    let function = "void @f(ptr %p, ptr %q) {; store i32 1, ptr %p, !tbaa !5; store i32 2, ptr %q; ret void; }";
    check(function, &[("!5", "!6")], "new `!tbaa` for `object1`");
    check(function, &[("2, ptr %q", "2, ptr %q, !tbaa !5")], "new `!tbaa` for `object2`");
    check(function, &[("!5", "!4")], "tested");
}

#[test]
fn an_index_that_breaks_the_types_of_accesses_is_no_counterexample() {
    let function = "i8 @f(ptr %p, i2 %i) {; store i8 7, ptr %p, !tbaa !8; \
        %array = getelementptr i8, ptr %p, i64 4; %at = getelementptr i32, ptr %array, i2 %i; \
        store i32 1, ptr %at, !tbaa !5; %count = load i8, ptr %p, !tbaa !8; ret i8 %count; }";
    let forwarded = [("ret i8 %count", "ret i8 7")];
    check(function, &forwarded, "tested");
    check(&function.replace("!8", "!4"), &forwarded, "`ret i8 1` becomes `ret i8 7`");
}

#[test]
fn a_function_that_may_not_end_cannot_say_that_it_does() {
    let function =
        "void @f(i1 %c) {; br label %l; l:; br i1 %c, label %l, label %e; e:; ret void; }";
    check(function, &[("{", "mustprogress {")], "new `mustprogress`");
    check(function, &[("{", "willreturn {")], "new `willreturn`");
}

#[test]
fn a_store_of_what_is_there_is_still_a_store() {
    let function = "i32 @f(ptr %p) {; %v = load i32, ptr %p; ret i32 %v; }";
    let edits = [("ret", "store i32 %v, ptr %p; ret")];
    check(function, &edits, "only the new version writes to `object1`");
    check(&function.replace("(ptr", "(ptr noalias writable dereferenceable(4)"), &edits, "tested");
}

#[test]
fn a_load_does_not_move_over_a_call_that_may_write() {
    let (call, load) = ("call void @g();", "%v = load i32, ptr @x;");
    let (early, late) = (format!("{load}{call}"), format!("{call}{load}"));
    check(&format!("i32 @f() {{; {late} ret i32 %v; }}"), &[(&late, &early)], "warning");
    let slot = "%a = alloca i32; call void @take(ptr %a); store i32 1, ptr %a;";
    let [early, late] = [early, late].map(|text| text.replace("@x", "%a"));
    check(&format!("i32 @f() {{; {slot}{late} ret i32 %v; }}"), &[(&late, &early)], "warning");
    check(&format!("i32 @f() {{; {slot}{early} ret i32 %v; }}"), &[(&early, &late)], "not known");
}

#[test]
fn a_freeze_is_not_copied() {
    check(
        "void @f(i32 %a) {; %x = freeze i32 %a; call void @use(i32 %x); call void @use(i32  %x); ret void; }",
        &[("call void @use(i32  %x)", "%y = freeze i32 %a; call void @use(i32 %y)")],
        "freezes the same poison more often",
    );
}

#[test]
fn a_weak_global_may_be_null() {
    let function = "i32 @f(i1 %c) {; br i1 %c, label %a, label %b; a:; %v = load i32, ptr @weak; ret i32 %v; b:; ret i32 0; }";
    let edits = [("%v = load i32, ptr @weak;", ""), ("br", "%v = load i32, ptr @weak; br")];
    check(function, &edits, "`extern_weak` and may be null");
    let function = "i1 @f() {; %c = icmp eq ptr @weak, null; ret i1 %c; }";
    check(
        function,
        &[("%c = icmp eq ptr @weak, null; ret i1 %c", "ret i1 false")],
        "`extern_weak`",
    );
}

#[test]
fn slots_that_a_callee_can_reach_stay_apart_and_as_large() {
    let function = "void @f() {; %a = alloca i32; %b = alloca i32; call void @take(ptr %a); call void @take(ptr %b); ret void; }";
    check(function, &[("ptr %b", "ptr %a")], "one object where it had two");
    check(function, &[("%b = alloca i32", "%b = alloca i16")], "a smaller object");
}

#[test]
fn stored_undef_does_not_become_poison() {
    let function = "void @f(ptr %p) {; store i32 undef, ptr %p; ret void; }";
    check(function, &[("undef", "poison")], "not known exactly");
    check(function, &[("undef", "7")], "tested");
}

#[test]
fn a_call_that_reads_does_not_move_over_a_write() {
    let (call, store) = ("%v = call i32 @peek(ptr %p);", "store i32 1, ptr %q;");
    let (early, late) = (format!("{call}{store}"), format!("{store}{call}"));
    let function = format!("i32 @f(ptr %p, ptr %q) {{; {early} ret i32 %v; }}");
    check(&function, &[(&early, &late)], "`@peek` may read memory that is written at another time");
    check(&function.replace("ptr %q)", "ptr noalias %q)"), &[(&early, &late)], "tested");
}

#[test]
fn a_pointer_from_a_number_is_not_one_based_on_another() {
    check(
        "void @f(ptr noundef %p) {; %i = ptrtoint ptr %p to i64; %r = inttoptr i64 %i to ptr; store i8 1, ptr %r; ret void; }",
        &[("inttoptr i64 %i to ptr", "getelementptr i8, ptr null, i64 %i")],
        "not based on it",
    );
}

#[test]
fn lanes_and_wide_numbers_meet_their_constants() {
    check(
        "<2 x i1> @f(<2 x i32> %d) {; %c = icmp ult <2 x i32> %d, splat (i32 7777); ret <2 x i1> %c; }",
        &[("ult", "ule")],
        "warning",
    );
    check(
        "i1 @f(i300 %x) {; %c = icmp ult i300 %x, 987654; ret i1 %c; }",
        &[("ult", "ule")],
        "warning",
    );
}
