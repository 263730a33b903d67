use expect_test::{Expect, expect};
use irlens_driver::Settings;
use irlens_ide::features::{Completion, completions};

use crate::{SUM, changes, open};

const DIAMOND: &str = "\
@g = global i32 0
declare i32 @f(ptr, i8)
declare void @v()
declare i32 @printf(ptr, ...)
define i32 @main(i32 %a, i64 %wide, ptr %p) {
entry:
  %e = add i32 %a, 1
  %c = icmp eq i32 %e, 0
  br i1 %c, label %left, label %right
left:
  %l = add i32 %a, 2
  br label %join
right:
  %r = add i32 %a, 3
  br label %join
join:
  HERE
  %later = add i32 %a, 4
  ret i32 %later
}
";

fn items(fixture: &str) -> Vec<Completion> {
    let (document, offset) = open(fixture);
    completions(&document, offset, &Settings::default()).items
}

#[track_caller]
fn check(fixture: &str, expected: Expect) {
    let shown: Vec<String> =
        items(fixture).iter().take(14).map(|item| item.pieces.join("_")).collect();
    expected.assert_eq(&shown.join(" | "));
}

fn typing(line: &str) -> String {
    DIAMOND.replace("HERE", line)
}

#[test]
fn only_values_of_the_type_that_dominate() {
    check(&typing("%x = add i32 %$0"), expect!["%e | %a"]);
    check(
        &typing("%j = add i32 0, 0\n  %x = add i32 %a, $0"),
        expect!["%j | %e | %a | ptrtoint | undef | poison"],
    );
    check(&typing("%x = add i64 1, %$0"), expect!["%wide"]);
    check(&typing("br i1 $0"), expect!["%c | ptrtoint | true | false | undef | poison"]);
    check(
        &typing("store i32 0, ptr $0"),
        expect![
            "%p | @g | @f | @v | @printf | @main | inttoptr | getelementptr | null | undef | poison | addrspace | blockaddress"
        ],
    );
    check(&typing("call i32 @f(ptr noundef %$0, i8 0)"), expect!["%p"]);
    check(
        "define void @f(i8 %a) {\n  %e = add i8 1, 1\n  ret void\nnew:\n  %n = add i8 1, 1\n  store i8 %$0",
        expect!["%n | %e | %a"],
    );
}

#[test]
fn an_invoke_does_not_reach_its_pad() {
    let text = "define void @f() personality ptr @f {\n  %r = invoke i8 @g() to label %ok unwind label %pad\nok:\n  OK\n  ret void\n\
        pad:\n  landingpad i32 cleanup\n  PAD\n  ret void\n}";
    check(&text.replace("OK", "store i8 %$0").replace("PAD", ""), expect!["%r"]);
    check(&text.replace("PAD", "store i8 %$0").replace("OK", ""), expect![[""]]);
}

#[test]
fn phis_and_labels() {
    check(&typing("%x = phi i32 [ %$0, %left ]"), expect!["%l | %e | %a"]);
    check(&typing("%x = phi i32 [ %$0"), expect!["%l | %e | %r | %a"]);
    check(&typing("%x = phi i32 [ %l, $0"), expect!["%left | %right"]);
    check(&typing("br label %$0"), expect!["%left | %right | %join"]);
    check(&typing("switch i32 %a, label %left [\n    i32 1, label %r$0"), expect!["%right"]);
}

#[test]
fn callees_and_intrinsics() {
    check(
        &typing("%x = call i32 @$0"),
        expect!["@f(ptr _, i8 _) | @printf(ptr _) | @main(i32 _, i64 _, ptr _)"],
    );
    check(
        &typing("call @pr$0"),
        expect![
            "i32 (ptr, ...) @printf(ptr _) | ptr @llvm.call.preallocated.arg(token _, i32 _) | token @llvm.call.preallocated.setup(i32 _) | void @llvm.call.preallocated.teardown(token _) | ptr @llvm.coro.prepare.async(ptr _) | ptr @llvm.coro.prepare.retcon(ptr _) | ptr @llvm.coro.promise(ptr _, i32 _, i1 _) | i32 (...) @llvm.coro.suspend.retcon.i32() | ptr (...) @llvm.coro.suspend.retcon.p0() | double (...) @llvm.coro.suspend.retcon.f64() | ptr @llvm.eh.exceptionpointer.p0(token _) | i32 @llvm.eh.typeid.for.p0(ptr _) | i32 @llvm.expect.with.probability.i32(i32 _, i32 _, double _) | double @llvm.experimental.constrained.acos.f64(double _, metadata _, metadata _)"
        ],
    );
    check(
        &typing("call void @llvm.memcp$0"),
        expect![
            "@llvm.memcpy.p0.p0.i64(ptr _, ptr _, i64 _, i1 _) | @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr _, ptr _, i64 _, i32 _) | @llvm.memcpy.inline.p0.p0.i64(ptr _, ptr _, i64 _, i1 _)"
        ],
    );
    let fixture = typing("%x = call i64 @llvm.smax$0");
    let item = items(&fixture).remove(0);
    expect![[r#"
        @llvm.smax.i64(i64 _, i64 _)
        +
        +declare i64 @llvm.smax.i64(i64, i64)
    "#]]
    .assert_eq(&format!(
        "{}\n{}",
        item.pieces.join("_"),
        changes(&open(&fixture).0, item.declaration.as_slice())
    ));
}

#[test]
fn the_grammar_picks_the_words() {
    check(
        &typing("%x = ad$0"),
        expect![
            "add | addrspacecast | fadd | and | ptrtoaddr | load | landingpad | catchpad | cleanuppad"
        ],
    );
    check(&typing("%x = add n$0"), expect!["nuw | nsw | token"]);
    check(
        &typing("%x = icmp $0"),
        expect!["samesign | eq | ne | ugt | uge | ult | ule | sgt | sge | slt | sle"],
    );
    check(&typing("%x = zext i32 %a $0"), expect!["to"]);
    check(&typing("%x = load i32, ptr %p, $0"), expect!["align"]);
    check(
        &typing("call i32 @f(ptr %p, $0"),
        expect![
            "i8 | i32 | i64 | ptr | i1 | i16 | i128 | void | half | bfloat | float | double | x86_fp80 | fp128"
        ],
    );
    check(
        &typing("%y = add i32 1, 1\n  sto$0"),
        expect!["store | sitofp | shufflevector | uselistorder"],
    );
    check(&typing("%x = add i32 1$0"), expect![[""]]);
    check(
        "@g = global i8 0\nde$0",
        expect!["define | declare | module | uselistorder | uselistorder_bb"],
    );
    check("%t = type {}\n@g = global %$0", expect!["%t"]);
    check("declare void @f() nounw$0", expect!["nounwind"]);
    check("attributes #3 = { cold }\ndeclare void @f() #$0", expect!["#3"]);
}

#[test]
fn metadata() {
    let in_body =
        |line: &str| SUM.replace("  ret i32 %next", &format!("  {line}\n  ret i32 %next"));
    check(
        &in_body("#$0"),
        expect![
            "#dbg_value(_, _, !DIExpression(), _) | #dbg_declare(_, _, !DIExpression(), _) | #dbg_assign(_, _, !DIExpression(), _, _, !DIExpression(), _) | #dbg_label(_, _)"
        ],
    );
    check(&in_body("#dbg_value(i32 %$0"), expect!["%next | %i | %n"]);
    check(&in_body("#dbg_value(i32 0, !$0"), expect!["!8 | !12 | !DILocalVariable(scope: _)"]);
    check(
        &in_body("#dbg_value(i32 0, !8, !DIExpression(DW_OP_pl$0"),
        expect![
            "DW_OP_plus | DW_OP_plus_uconst | DW_OP_implicit_value | DW_OP_implicit_pointer | DW_OP_GNU_push_tls_address | DW_OP_LLVM_implicit_pointer"
        ],
    );
    check(&in_body("#dbg_value(i32 0, !8, !DIExpression(DW_OP_constu, $0"), expect![[""]]);
    check(
        &in_body("store i8 0, ptr %out, !d$0"),
        expect!["!dbg | !DIAssignID | !noundef | !invariant.load"],
    );
    check(
        &in_body("store i8 0, ptr %out, !dbg $0"),
        expect!["!9 | !10 | !11 | !DILocation(scope: _)"],
    );
    check(
        &format!("{SUM}!20 = !DILoc$0"),
        expect![
            "!DILocation(scope: _) | !DILocalVariable(scope: _) | !DILexicalBlock(scope: _) | !DILexicalBlockFile(scope: _, discriminator: _) | !DICommonBlock(scope: _) | !DILayerLocList(_) | !DILayerLoc(_)"
        ],
    );
    check(
        &format!("{SUM}!20 = !DILocation(line: 1, $0, scope: !4)"),
        expect![
            "column:  | inlinedAt:  | isImplicitCode:  | atomGroup:  | atomRank:  | irlayers: "
        ],
    );
    check(
        &format!("{SUM}!20 = !DILocation(scope: !$0"),
        expect![
            "!4 | !7 | !DISubprogram(_) | !DILexicalBlock(scope: _) | !DILexicalBlockFile(scope: _, discriminator: _)"
        ],
    );
    check(
        &format!("{SUM}!20 = !DIBasicType(encoding: DW_ATE_si$0"),
        expect![
            "DW_ATE_signed | DW_ATE_signed_char | DW_ATE_signed_fixed | DW_ATE_unsigned | DW_ATE_unsigned_char | DW_ATE_numeric_string | DW_ATE_unsigned_fixed | DW_ATE_ASCII"
        ],
    );
    check(&format!("{SUM}!20 = !DIBasicType(name: \"a$0"), expect![[""]]);
}

#[test]
fn lit_lines() {
    let has_pass = |line: &str| items(line).iter().any(|item| item.label == "mem2reg");
    assert!(has_pass("; RUN: opt -passes='dce,mem$0"));
    assert!(has_pass("; RUN: opt -p $0"));
    assert!(!has_pass("; RUN: opt -passes=dce mem$0"));
    assert!(!has_pass("; opt -passes=mem$0"));
    check("; CHECK: [[A:.*]] [[B:.*]]\n; CHECK: [[$0\n; CHECK: [[C:.*]]", expect!["B | A"]);
}
