//! The rules for lines. In a fixture, `; 4` gives an instruction line 4, and what follows the number
//! goes into the location. `!1` is `f`, `!2` is `g`, `!3` a block of `f`, and `!7` and `!8` are calls.

use expect_test::expect;
use irlens_audit::{Audit, License, Options, Side, Verdict, audit};
use irlens_ir::Module;

use crate::edited;

const METADATA: &str = r#"
declare void @use(i32)
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DISubprogram(name: "f", line: 1, scopeLine: 1)
!2 = distinct !DISubprogram(name: "g", line: 20, scopeLine: 20)
!3 = distinct !DILexicalBlock(scope: !1, line: 3)
!7 = distinct !DILocation(line: 7, scope: !1)
!8 = distinct !DILocation(line: 8, scope: !1)
"#;

fn module(fixture: &str, metadata: &str) -> Module {
    let expand = |line: &str| match line.split_once(" ; ") {
        Some((code, place)) => {
            let scope = if place.contains("scope") { "" } else { ", scope: !1" };
            format!("{code}, !dbg !DILocation(line: {place}{scope})\n")
        }
        None => format!("{line}\n"),
    };
    Module::parse(fixture.lines().map(expand).collect::<String>() + metadata)
}

fn audit_with(texts: [&str; 2], metadata: [&str; 2]) -> Audit {
    let modules = [0, 1].map(|side| module(texts[side], metadata[side]));
    let functions = modules.each_ref().map(|module| module.function(&"f".into()).unwrap());
    functions.iter().for_each(|function| assert_eq!(function.diagnostics, []));
    let [before, after] = [0, 1].map(|at| Side { module: &modules[at], function: &functions[at] });
    let options = Options { license: License::OPTIMISER, conflicts: 5000, ..Options::default() };
    audit(before, after, &options)
}

fn told(audit: &Audit) -> String {
    assert!(!matches!(audit.verdict, Verdict::Unchecked(_)), "{:?}", audit.verdict);
    let found = audit.findings.iter();
    found.map(|it| format!("{} [{:?}]: {}\n", it.code.text(), it.cause, it.evidence)).collect()
}

fn findings(before: &str, edits: &[(&str, &str)]) -> String {
    told(&audit_with([before, &edited(before, edits)], [METADATA; 2]))
}

const ARM: &str = "define i32 @f(i32 %a, ptr dereferenceable(4) align 4 %p) !dbg !1 {
entry:
  %c = icmp eq i32 %a, 99 ; 2
  br i1 %c, label %arm, label %done ; 2
arm:
  %x = mul i32 %a, 3 ; 3
  call void @use(i32 %x) ; 4
  br label %done ; 4
done:
  %r = add i32 %a, 1 ; 5
  ret i32 %r ; 6
}";

/// `ARM` with `old` for its product, and with `new` in the entry block instead.
fn hoisted(old: &str, new: &str) -> [String; 2] {
    let product = "%x = mul i32 %a, 3 ; 3";
    let after = edited(ARM, &[(product, ""), ("entry:", &format!("entry:\n{new}"))]);
    [edited(ARM, &[(product, old)]), after]
}

fn after_hoisting(old: &str, new: &str) -> String {
    let [before, after] = hoisted(old, new);
    told(&audit_with([&before, &after], [METADATA; 2]))
}

#[test]
fn a_hoisted_instruction_must_not_keep_its_line_though_the_code_is_proved() {
    let product = "%x = mul i32 %a, 3 ; 3";
    let audit = |new| audit_with([ARM, &hoisted(product, new)[1]], [METADATA; 2]);
    expect![[r#"
        dbg-line-wrong [SpeculatedLine]: with f(7, object1), a debugger steps through lines 3, 2, 5, 6; the program runs 2, 5, 6, and never 3
    "#]].assert_eq(&told(&audit(product)));
    assert_eq!(audit(product).verdict, Verdict::Tested);
    for right in ["%x = mul i32 %a, 3", "%x = mul i32 %a, 3 ; 0", "%x = mul i32 %a, 3 ; 2"] {
        assert_eq!((audit(right).verdict, audit(right).findings), (Verdict::Proved, vec![]));
    }
    assert_eq!(audit("%x = mul i32 %a, 3").line_coverage, Some((1.0, 6.0 / 7.0)));
}

#[test]
fn a_change_of_locations_alone_is_judged() {
    expect![[r#"
        dbg-line-wrong [BorrowedLine]: with f(7, object1), a debugger steps through lines 2, 3, 6; the program runs 2, 5, 6, and never 3
    "#]].assert_eq(&findings(ARM, &[("1 ; 5", "1 ; 3")]));
    // Each of these lines runs whenever the instruction does.
    for line in ["1", "2", "6", "5, column: 9, scope: !3"] {
        let audit = audit_with([ARM, &ARM.replace("1 ; 5", &format!("1 ; {line}"))], [METADATA; 2]);
        assert_eq!(audit.findings, []);
        assert!(audit.verdict.is_checked());
    }
}

#[test]
fn versions_of_different_sources_are_not_compared_by_line() {
    let moved = METADATA.replace("line: 1,", "line: 40,");
    assert_eq!(told(&audit_with([ARM, &ARM.replace("; ", "; 4")], [METADATA, &moved])), "");
}

#[test]
fn what_keeps_its_line_on_purpose_or_becomes_no_code_is_not_wrong() {
    let (load, cast) = ("%x = load i32, ptr %p ; 3", "%x = bitcast i32 %a to i32 ; 3");
    assert_eq!(after_hoisting(load, load), "");
    assert_eq!(after_hoisting(cast, cast), "");
    let call = "%x = call i32 @same(i32 %a) ; 3";
    let callee =
        "define i32 @same(i32 %a) memory(none) nounwind willreturn speculatable {\nret i32 %a\n}";
    let [before, after] = hoisted(call, call).map(|text| format!("{text}\n{callee}"));
    assert_eq!(told(&audit_with([&before, &after], [METADATA; 2])), "");
}

#[test]
fn merged_accesses_need_a_line_that_both_arms_run() {
    let before = "define void @f(i1 %c, ptr %p) !dbg !1 {
entry:
  br i1 %c, label %one, label %other ; 2
one:
  store i32 1, ptr %p ; 3, column: 4, scope: !3
  br label %done
other:
  store i32 1, ptr %p ; OTHER, column: 9
  br label %done
done:
  ret void ; 6
}";
    let merged = |other: &str, line: &str| {
        let after = format!(
            "define void @f(i1 %c, ptr %p) !dbg !1 {{\nstore i32 1, ptr %p ; {line}\nret void ; 6\n}}"
        );
        told(&audit_with([&before.replace("OTHER", other), &after], [METADATA; 2]))
    };
    expect![[r#"
        dbg-line-wrong [LineOfOneArm]: with f(false, object1), a debugger steps through lines 3, 6; the program runs 2, 5, 6, and never 3
    "#]].assert_eq(&merged("5", "3, column: 4, scope: !3"));
    assert_eq!([merged("5", "0"), merged("3", "3")], ["", ""]);
}

#[test]
fn with_key_instructions_only_the_best_of_an_atom_is_a_stop() {
    let keyed = METADATA.replace("scopeLine: 1", "scopeLine: 1, keyInstructions: true");
    let count = |atom: &str, edits: &[(&str, &str)]| {
        let product = format!("%x = mul i32 %a, 3 ; 3{atom}");
        let [before, after] = hoisted(&product, &product).map(|text| edited(&text, edits));
        audit_with([&before, &after], [&keyed; 2]).findings.len()
    };
    let better = [("label %done ; 4", "label %done ; 4, atomGroup: 1, atomRank: 1")];
    assert_eq!(count("", &[]), 0);
    assert_eq!(count(", atomGroup: 1, atomRank: 2", &better), 0);
    assert_eq!(count(", atomGroup: 1, atomRank: 2", &[]), 1);
}

#[test]
fn a_line_that_a_run_could_still_reach_is_no_evidence() {
    let before = "define i32 @f(i32 %a) !dbg !1 {
entry:
  call void @use(i32 %a) ; 2
  %q = udiv i32 1, %a ; 3
  br label %next ; 3
next:
  %x = mul i32 %a, 3 ; 4
  %r = add i32 %x, %q ; 5
  ret i32 %r ; 5
}";
    let product = "%x = mul i32 %a, 3 ; 4";
    assert_eq!(findings(before, &[(product, ""), ("entry:", &format!("entry:\n{product}"))]), "");
}

#[test]
fn inlined_lines_go_by_their_calls() {
    let callee = "define i32 @g(i32 %a) !dbg !2 {
  %x = mul i32 %a, 3 ; 21, scope: !2
  ret i32 %x ; 21, scope: !2
}";
    let before = format!(
        "define i32 @f(i32 %a, i1 %c) !dbg !1 {{
entry:
  %x = call i32 @g(i32 %a) ; 7
  br i1 %c, label %arm, label %done ; 7
arm:
  %y = call i32 @g(i32 %x) ; 8
  call void @use(i32 %y) ; 9
  br label %done ; 9
done:
  ret i32 %x ; 10
}}\n{callee}"
    );
    let second = "%y = mul i32 %x, 3 ; 21, scope: !2, inlinedAt: !8";
    let inlined = edited(
        &before,
        &[
            ("%x = call i32 @g(i32 %a) ; 7", "%x = mul i32 %a, 3 ; 21, scope: !2, inlinedAt: !7"),
            ("%y = call i32 @g(i32 %x) ; 8", second),
        ],
    );
    let hoisted = edited(&inlined, &[(second, ""), ("  br i1", &format!("{second}\n  br i1"))]);
    assert_eq!(told(&audit_with([&before, &inlined], [METADATA; 2])), "");
    let found =
        [&before, &inlined].map(|first| told(&audit_with([first, &hoisted], [METADATA; 2])));
    expect![[r#"
        dbg-line-wrong [BorrowedLine]: with f(7, false), a debugger steps through lines g:21, g:21, 7, 10; the program runs 7, g:21, 7, 10, and never g:21 as called from line 8
        dbg-line-wrong [SpeculatedLine]: with f(7, false), a debugger steps through lines g:21, g:21, 7, 10; the program runs g:21, 7, 10, and never g:21 as called from line 8
    "#]].assert_eq(&found.concat());
    let merged = hoisted.replace("inlinedAt: !8", "inlinedAt: !DILocation(line: 0, scope: !1)");
    assert_eq!(told(&audit_with([&inlined, &merged], [METADATA; 2])), "");
}

#[test]
fn the_search_keeps_every_trip_of_a_loop_away_from_the_line() {
    let before = "define void @f(ptr %p) !dbg !1 {
entry:
  br label %loop ; 2
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %p, i64 %i ; 3
  %v = load i32, ptr %at ; 3
  %c = icmp ne i32 %v, 77777 ; 3
  br i1 %c, label %arm, label %latch ; 3
arm:
  %x = mul i32 %v, 3 ; 4
  call void @use(i32 %x) ; 5
  br label %latch ; 5
latch:
  %next = add i64 %i, 1 ; 6
  %more = icmp ult i64 %next, 4 ; 6
  br i1 %more, label %loop, label %done ; 6
done:
  ret void ; 7
}";
    let product = "%x = mul i32 %v, 3 ; 4";
    let found =
        findings(before, &[(product, ""), ("  br i1 %c", &format!("{product}\n  br i1 %c"))]);
    assert!(found.starts_with("dbg-line-wrong") && found.ends_with("never 4\n"), "{found}");
}

#[test]
fn a_line_is_lost_only_while_its_work_is_done_in_place() {
    let sum = "%r = add i32 %a, 1 ; 5";
    expect![[r#"
        dbg-line-lost [NoLocation]: with f(7, object1), a debugger steps through lines 2, 6; the program runs 2, 5, 6, but no instruction has line 5 any more
    "#]]
        .assert_eq(&findings(ARM, &[(sum, "%s = sub i32 %a, -1"), ("ret i32 %r", "ret i32 %s")]));
    assert_eq!(findings(ARM, &[(sum, "%r = sub i32 %a, -1 ; 0")]), "");
    assert_eq!(
        findings(
            &ARM.replace("%a, 1 ;", "%a, 0 ;"),
            &[("%r = add i32 %a, 0 ; 5", ""), ("ret i32 %r", "ret i32 %a")]
        ),
        ""
    );
    let jump = ARM.replace("label %done ; 4", "label %more ; 9\nmore:\nbr label %done");
    assert_eq!(findings(&jump, &[("br label %more ; 9\nmore:\n", "")]), "");
    // The branch still has the line.
    assert_eq!(findings(ARM, &[("99 ; 2", "99")]), "");
}
