use expect_test::{Expect, expect};
use irlens_driver::survey;
use irlens_ide::Document;
use irlens_ide::features::assists;
use irlens_ir::Span;

use crate::{SUM, at, changes, edited, open};

/// Shows each assist whose title starts with one of `verbs`. Each must leave no error behind.
#[track_caller]
fn check(fixture: &str, verbs: &[&str], expected: Expect) {
    let (document, offset) = open(fixture);
    let mut shown = String::new();
    for assist in assists(&document, Span::new(offset, offset), &|_| true) {
        if verbs.iter().any(|verb| assist.title.starts_with(verb)) {
            let edits = assist.edits.unwrap().unwrap();
            let after = Document::new(edited(&document, &edits), 0).unwrap();
            let left = survey(after.module(), None, Default::default())
                .findings
                .into_iter()
                .find(|found| found.is_problem());
            assert_eq!(left, None, "after `{}`", assist.title);
            shown += &format!("{}\n{}", assist.title, changes(&document, &edits));
        }
    }
    expected.assert_eq(&shown);
}

#[test]
fn renumbering_follows_an_inserted_value() {
    let text = "define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  %2$0 = mul i8 %2, 2\n  br label %3\n3: ; preds = %1\n  %4 = phi i8 [ %2, %1 ]\n  ret i8 %4\n}";
    check(
        text,
        &["Renumber"],
        expect![[r#"
        Renumber unnamed values
        -  %2 = mul i8 %2, 2
        -  br label %3
        -3: ; preds = %1
        -  %4 = phi i8 [ %2, %1 ]
        -  ret i8 %4
        +  %3 = mul i8 %2, 2
        +  br label %4
        +4: ; preds = %1
        +  %5 = phi i8 [ %3, %1 ]
        +  ret i8 %5
    "#]],
    );
    let text = "define i8 @f() {\n  %1$0 = add i8 0, 1\n  br label %1\n1:\n  ret i8 %1\n}";
    check(
        text,
        &["Renumber"],
        expect![[r#"
        Renumber unnamed values
        -  br label %1
        -1:
        +  br label %2
        +2:
    "#]],
    );
    check(&at(SUM, "$0entry:"), &["Renumber", "Name"], expect![[""]]);
}

#[test]
fn naming_writes_out_what_was_implied() {
    check(
        "define i8 @f(i8, i8 %add) {\n  add$0 i8 %0, 1\n  br label %3\n  %4 = phi i8 [ %2, %1 ]\n  ret i8 %4\n}",
        &["Name"],
        expect![[r#"
        Name all unnamed values
        -define i8 @f(i8, i8 %add) {
        -  add i8 %0, 1
        -  br label %3
        -  %4 = phi i8 [ %2, %1 ]
        -  ret i8 %4
        +define i8 @f(i8 %arg, i8 %add) {
        +entry:
        +  %add1 = add i8 %arg, 1
        +  br label %bb
        +bb:
        +  %phi = phi i8 [ %add1, %entry ]
        +  ret i8 %phi
    "#]],
    );
}

#[test]
fn naming_leaves_a_result_that_an_upgrade_may_take_away() {
    check(
        "define void @f(i1) {$0\nentry:\n  call i1 @llvm.coro.end(ptr null, i1 %0)\n  ret void\n}",
        &["Name"],
        expect![[r#"
            Name all unnamed values
            -define void @f(i1) {
            -  call i1 @llvm.coro.end(ptr null, i1 %0)
            +define void @f(i1 %arg) {
            +  call i1 @llvm.coro.end(ptr null, i1 %arg)
        "#]],
    );
}

#[test]
fn a_missing_callee_is_declared() {
    let caller =
        |line: &str| format!("define void @f(ptr %p) {{\n  {line}$0\n  ret void\n}} ; end\n");
    check(
        &caller("call i32 (ptr, ...) @printf(ptr %p, i8 1)"),
        &["Declare"],
        expect![[r#"
        Declare `@printf`
        +
        +declare i32 @printf(ptr, ...)
    "#]],
    );
    check(
        &caller("call i8 @llvm.smax.i8(i8 1, i8 2)"),
        &["Declare"],
        expect![[r#"
        Declare `@llvm.smax.i8`
        +
        +declare i8 @llvm.smax.i8(i8, i8)
    "#]],
    );
}

#[test]
fn a_phi_gets_an_entry_for_each_edge() {
    let text = "define i8 @f(i8 %a) {\ne:\n  switch i8 %a, label %j [ i8 0, label %j i8 1, label %o ]\no:\n  br label %j\nj:\n  %p = phi$0 i8 [ %a, %e ], !x !{}\n  ret i8 %p\n}";
    check(
        text,
        &["Add"],
        expect![[r#"
        Add 2 missing phi entries
        -  %p = phi i8 [ %a, %e ], !x !{}
        +  %p = phi i8 [ %a, %e ], [ %a, %e ], [ poison, %o ], !x !{}
    "#]],
    );
}

#[test]
fn a_misspelling_is_changed() {
    for (right, wrong, expected) in [
        (
            "add nsw",
            "a$0d nsw",
            expect![[r#"
            Change to `add`
            -  %next = ad nsw i32 %i, 1, !dbg !10
            +  %next = add nsw i32 %i, 1, !dbg !10
        "#]],
        ),
        (
            "ret i32 %next",
            "ret i32 %nxet$0",
            expect![[r#"
            Change to `%next`
            -  ret i32 %nxet
            +  ret i32 %next
        "#]],
        ),
        (
            "call void @use",
            "call void @uze$0",
            expect![[r#"
            Change to `@use`
            -  call void @uze(ptr @"grüße", i32 %next), !dbg !9
            +  call void @use(ptr @"grüße", i32 %next), !dbg !9
        "#]],
        ),
        (
            "global %pair",
            "global %piar$0",
            expect![[r#"
            Change to `%pair`
            -@"grüße" = global %piar zeroinitializer ; é😀
            +@"grüße" = global %pair zeroinitializer ; é😀
        "#]],
        ),
        (
            "!DILocation(line: 3",
            "!DILocaton$0(line: 3",
            expect![[r#"
            Change to `DILocation`
            -!9 = !DILocaton(line: 3, column: 5, scope: !4)
            +!9 = !DILocation(line: 3, column: 5, scope: !4)
        "#]],
        ),
        (
            "line: 3, column",
            "line: 3, colum$0",
            expect![[r#"
            Change to `column`
            -!9 = !DILocation(line: 3, colum: 5, scope: !4)
            +!9 = !DILocation(line: 3, column: 5, scope: !4)
        "#]],
        ),
    ] {
        check(&SUM.replacen(right, wrong, 1), &["Change"], expected);
    }
}

const DOMINANCE: [&str; 3] = ["Salvage", "Move", "End"];

/// `SUM`, with `lines` before its `ret`.
fn ending(lines: &str) -> String {
    SUM.replace("    #dbg_value(i32 poison, !8, !DIExpression(), !9)\n", lines)
}

#[test]
fn a_late_operand_is_salvaged_moved_or_ended() {
    let fixture = ending(
        "    #dbg_value(i32 %late, !8,$0 !DIExpression(), !9)\n  %late = add i32 %n, 5 ; why\n",
    );
    check(
        &fixture,
        &DOMINANCE,
        expect![[r#"
        Salvage the record of `i`
        -    #dbg_value(i32 %late, !8, !DIExpression(), !9)
        +    #dbg_value(i32 %n, !8, !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value), !9)
        Move the record of `i` below the definition
        End the record of `i`: the variable has no value here
        -    #dbg_value(i32 %late, !8, !DIExpression(), !9)
        +    #dbg_value(i32 poison, !8, !DIExpression(), !9)
    "#]],
    );
    let (document, offset) = open(&fixture);
    let edits =
        assists(&document, Span::new(offset, offset), &|_| false).remove(1).edits.unwrap().unwrap();
    assert!(edited(&document, &edits).contains("%loop\n  %late = add i32 %n, 5 ; why\n    #dbg_value(i32 %late, !8, !DIExpression(), !9)\n  ret"));
}

#[test]
fn a_move_reorders_no_assignment_and_shows_no_stale_value() {
    let record = "    #dbg_value(i32 %late, !8,$0 !DIExpression(), !9)\n";
    let load = "  %late = load i32, ptr %out\n";
    check(
        &ending(&format!(
            "{record}  store i8 0, ptr %out\n    #dbg_value(i32 7, !8, !DIExpression(), !9)\n{load}"
        )),
        &DOMINANCE,
        expect![[r#"
        End the record of `i`: the variable has no value here
        -    #dbg_value(i32 %late, !8, !DIExpression(), !9)
        +    #dbg_value(i32 poison, !8, !DIExpression(), !9)
    "#]],
    );
    check(
        &ending(&format!("{record}  call void @use(ptr %out, i32 0)\n{load}")),
        &["Move"],
        expect![[r#"
        Move the record of `i` below the definition
        +    #dbg_value(i32 poison, !8, !DIExpression(), !9)
    "#]],
    );
}

#[test]
fn a_redundant_record_is_removed() {
    let lines = "    #dbg_value(i32 1, !8,$0 !DIExpression(), !9)\n    #dbg_value(i32 2, !8, !DIExpression(), !9) ; two\n    #dbg_value(i32 3, !8, !DIExpression(), !9)\n";
    check(
        &ending(lines),
        &["Remove"],
        expect![[r#"
        Remove the redundant record of `i`
        -    #dbg_value(i32 1, !8, !DIExpression(), !9)
        Remove all redundant records of this function
        -    #dbg_value(i32 1, !8, !DIExpression(), !9)
        -    #dbg_value(i32 2, !8, !DIExpression(), !9) ; two
        +    ; two
    "#]],
    );
}

#[test]
fn records_become_calls_and_come_back() {
    check(
        &at(SUM, "#dbg_$0declare"),
        &["Convert"],
        expect![[r#"
        Convert debug records to intrinsic calls
        -    #dbg_declare(ptr %pair, !12, !DIExpression(), !9)
        -    #dbg_value(!DIArgList(i32 %i, i32 %n), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_consts, 18446744073709551615, DW_OP_div, DW_OP_stack_value), !9)
        -    #dbg_value(i32 poison, !8, !DIExpression(), !9)
        +  call void @llvm.dbg.declare(metadata ptr %pair, metadata !12, metadata !DIExpression()), !dbg !9
        +  call void @llvm.dbg.value(metadata !DIArgList(i32 %i, i32 %n), metadata !8, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_consts, 18446744073709551615, DW_OP_div, DW_OP_stack_value)), !dbg !9
        +  call void @llvm.dbg.value(metadata i32 poison, metadata !8, metadata !DIExpression()), !dbg !9
        +declare void @llvm.dbg.declare(metadata, metadata, metadata)
        +declare void @llvm.dbg.value(metadata, metadata, metadata)
        +
    "#]],
    );
    let convert = |fixture: &str| {
        let (document, offset) = open(fixture);
        let edits =
            assists(&document, Span::new(offset, offset), &|_| true).pop().unwrap().edits.unwrap();
        edits.map(|edits| edited(&document, &edits))
    };
    let calls = at(&convert(&at(SUM, "#dbg_$0declare")).unwrap(), "call$0 void @llvm.dbg.declare");
    assert_eq!(convert(&calls).unwrap(), SUM);
    assert!(
        convert(&calls.replacen(
            "metadata !DIExpression()), !dbg !9",
            "metadata !DIExpression())",
            1
        ))
        .is_err()
    );
}
