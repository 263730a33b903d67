use expect_test::{Expect, expect};
use irlens_ide::features::*;

use crate::{SUM, at, changes, marked, open};

const TEST: &str = "\
; RUN: opt %s | FileCheck %s --check-prefixes=CHECK,A -DW=4
; RUN: opt %s | FileCheck %s -check-prefix CHECK \\
; RUN:   --check-prefix=B
; A: [[X:%[a-z]]] = load i[[W]]
; B: [[X:%.*]] = add
; CHECK-NEXT: ret [[X]] [[Y:.*]]
; CHECK: [[X:%.*]] = [[[X]]] [[Y]]
; CHECK: [[#%x,N:]] [[#add(N, 1)]] [[#@LINE+N]] {{[[N]]}}
; CHECK{LITERAL}: [[N]]
";

#[track_caller]
fn check(place: &str, expected: Expect) {
    let (document, offset) = open(&at(TEST, place));
    expected.assert_eq(&marked(
        &document,
        references(&document, offset).iter().map(|found| found.span),
    ));
}

#[test]
fn a_use_reads_the_last_definition_of_each_run() {
    check(
        "ret [[X$0]]",
        expect![[r#"
        ; A: [[«X»:%[a-z]]] = load i[[W]]
        ; B: [[«X»:%.*]] = add
        ; CHECK-NEXT: ret [[«X»]] [[Y:.*]]
    "#]],
    );
    check(
        "[[[$0X]]]",
        expect![[r#"
        ; CHECK: [[«X»:%.*]] = [[[X]]] [[Y]]
        ; CHECK: [[X:%.*]] = [[[«X»]]] [[Y]]
    "#]],
    );
    check(
        "N$0:]]",
        expect![[r#"
        ; CHECK: [[#%x,«N»:]] [[#add(N, 1)]] [[#@LINE+N]] {{[[N]]}}
        ; CHECK: [[#%x,N:]] [[#add(«N», 1)]] [[#@LINE+N]] {{[[N]]}}
        ; CHECK: [[#%x,N:]] [[#add(N, 1)]] [[#@LINE+«N»]] {{[[N]]}}
    "#]],
    );
    check(
        "i[[W$0",
        expect![[r#"
        ; RUN: opt %s | FileCheck %s --check-prefixes=CHECK,A -D«W»=4
        ; A: [[X:%[a-z]]] = load i[[«W»]]
    "#]],
    );
    let (document, offset) = open(&at(TEST, "ret [[X$0]]"));
    expect![[r#"
        ; B: [[«X»:%.*]] = add
    "#]]
    .assert_eq(&marked(&document, definition(&document, offset).map(|found| found.name)));
}

#[test]
fn a_rename_keeps_what_each_pattern_means() {
    let (document, offset) = open(&at(TEST, "[[Y$0]]"));
    expect![[r#"
        -; CHECK-NEXT: ret [[X]] [[Y:.*]]
        -; CHECK: [[X:%.*]] = [[[X]]] [[Y]]
        +; CHECK-NEXT: ret [[X]] [[SUM:.*]]
        +; CHECK: [[X:%.*]] = [[[X]]] [[SUM]]
    "#]]
    .assert_eq(&changes(&document, &rename(&document, offset, "SUM").unwrap()));
    assert!(rename(&document, offset, "X").is_err());
    assert!(rename(&document, offset, "a b").is_err());
}

#[test]
fn directives_are_highlighted_and_other_comments_are_not() {
    let (document, _) = open(&format!("; Note: [[N]]\n{SUM}"));
    let tokens =
        semantic_tokens(&document, irlens_ir::Span::new(0, document.lines().line_span(3).end));
    let shown = tokens
        .iter()
        .map(|token| format!("{:?} {:?}\n", token.kind, document.module().slice(token.span)));
    expect![[r#"
        Comment "; Note: [[N]]"
        Comment "; "
        Keyword "RUN:"
        String " opt -passes=mem2reg -S %s | FileCheck %s"
        Comment "; "
        Keyword "CHECK:"
        Comment " [["
        Variable "N"
        Comment ":"
        Pattern "%.*"
        Comment "]] = add i32 "
        Pattern "{{.*}}"
        Comment ", 1"
        Comment "; "
        Keyword "CHECK-NEXT:"
        Comment " icmp slt i32 [["
        Variable "N"
        Comment "]]"
    "#]]
    .assert_eq(&shown.collect::<String>());
}

#[test]
fn marks_only_what_is_meant_for_file_check_and_ignored() {
    let first_fix = |comment: &str| {
        let head = "; RUN: opt %s | FileCheck %s --check-prefixes=CHECK,CHECK-A\r\n; RUNX: FileCheck --check-prefix=OFF\r\n";
        let (document, _) = open(&format!("{head}\t; {comment}\r\n$0"));
        ignored_checks(document.module()).first().map(|ignored| ignored.fixes[0].0.clone())
    };
    for (comment, meant) in [
        ("CHECK-NXT: ret", "CHECK-NEXT"),
        ("CHECK_LABEL: @f", "CHECK-LABEL"),
        ("CHEKC-SAME: x", "CHECK-SAME"),
        ("CHECk: x", "CHECK"),
        ("CHECK-NEXT ret", "CHECK-NEXT"),
        ("CHECK : ret", "CHECK"),
        ("CHECK-A-DAG-NEXT: x", "CHECK-A-DAG"),
    ] {
        assert_eq!(first_fix(comment), Some(format!("Change to `{meant}:`")), "{comment}");
    }
    assert_eq!(first_fix("CHECK-B: x").unwrap(), "Check `CHECK-B` in the run of line 1");
    for comment in [
        "CHECK-A-NOT: x",
        "CHECK-COUNT-2: x",
        "CHECK-NEXT{LITERAL}: [[x]]",
        "Check: that it folds",
        "NOTE: prose",
        "FIXME-CHECK-NEXT: x",
        "XCHECK: x",
        "OFF-NEXT: x",
        "COM: CHECK-NXT: x",
        "CHECK-NOT lines follow",
    ] {
        assert_eq!(first_fix(comment), None, "{comment}");
    }
}
