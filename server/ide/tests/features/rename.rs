use expect_test::{Expect, expect};
use irlens_ide::features::{prepare_rename, rename};

use crate::{SUM, at, changes, open};

const NUMBERED: &str = "define i8 @f(i8, i8 %1) {\n  %3 = add i8 %0, %1\n  br label %4\n\n4: ; preds = %2\n  %5 = phi i8 [ %3, %2 ]\n  ret i8 %5\n}\n";

#[track_caller]
fn check(fixture: &str, name: &str, expected: Expect) {
    let (document, offset) = open(fixture);
    expected.assert_eq(
        &rename(&document, offset, name)
            .map_or_else(|error| error.to_string(), |edits| changes(&document, &edits)),
    );
}

#[test]
fn values_types_and_labels() {
    check(
        &at(SUM, "ptr %pair$0"),
        "%größe",
        expect![[r#"
            -  %pair = alloca %pair
            -    #dbg_declare(ptr %pair, !12, !DIExpression(), !9)
            +  %"größe" = alloca %pair
            +    #dbg_declare(ptr %"größe", !12, !DIExpression(), !9)
        "#]],
    );
    check(
        &at(SUM, "alloca %pair$0"),
        "my pair",
        expect![[r#"
        -%pair = type { i8, i64, i16 }
        -@"grüße" = global %pair zeroinitializer ; é😀
        -  %pair = alloca %pair
        +%"my pair" = type { i8, i64, i16 }
        +@"grüße" = global %"my pair" zeroinitializer ; é😀
        +  %pair = alloca %"my pair"
    "#]],
    );
    check(
        &at(SUM, "$0entry:"),
        "start:",
        expect![[r#"
        -entry:
        -loop:                                             ; preds = %loop, %entry
        -  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        +start:
        +loop:                                             ; preds = %loop, %start
        +  %i = phi i32 [ 0, %start ], [ %next, %loop ]
    "#]],
    );
}

#[test]
fn naming_a_number_closes_the_gap() {
    check(
        &at(NUMBERED, "%3$0 ="),
        "sum",
        expect![[r#"
        -  %3 = add i8 %0, %1
        -  br label %4
        -4: ; preds = %2
        -  %5 = phi i8 [ %3, %2 ]
        -  ret i8 %5
        +  %sum = add i8 %0, %1
        +  br label %3
        +3: ; preds = %2
        +  %4 = phi i8 [ %sum, %2 ]
        +  ret i8 %4
    "#]],
    );
    check(
        &at(NUMBERED, "%0$0,"),
        "a",
        expect![[r#"
        -define i8 @f(i8, i8 %1) {
        -  %3 = add i8 %0, %1
        -  br label %4
        -4: ; preds = %2
        -  %5 = phi i8 [ %3, %2 ]
        -  ret i8 %5
        +define i8 @f(i8 %a, i8 %0) {
        +  %2 = add i8 %a, %0
        +  br label %3
        +3: ; preds = %1
        +  %4 = phi i8 [ %2, %1 ]
        +  ret i8 %4
    "#]],
    );
    check(
        &at(NUMBERED, "%3, %2$0"),
        "entry",
        expect![[r#"
        -  %3 = add i8 %0, %1
        -  br label %4
        -4: ; preds = %2
        -  %5 = phi i8 [ %3, %2 ]
        -  ret i8 %5
        +entry:
        +  %2 = add i8 %0, %1
        +  br label %3
        +3: ; preds = %entry
        +  %4 = phi i8 [ %2, %entry ]
        +  ret i8 %4
    "#]],
    );
    check(
        "@0$0 = global ptr @1\n@1 = global ptr @0\n",
        "g",
        expect![[r#"
        -@0 = global ptr @1
        -@1 = global ptr @0
        +@g = global ptr @0
        +@0 = global ptr @g
    "#]],
    );
}

#[test]
fn numbers_stay_where_gaps_are_allowed() {
    check(
        &at(&NUMBERED.replace("%5", "%9"), "%3$0 ="),
        "sum",
        expect![[r#"
        -  %3 = add i8 %0, %1
        -  %9 = phi i8 [ %3, %2 ]
        +  %sum = add i8 %0, %1
        +  %9 = phi i8 [ %sum, %2 ]
    "#]],
    );
}

#[test]
fn an_implied_comdat_is_written_out() {
    check(
        &at(SUM, "i32 @_Z3sumi$0"),
        "sum",
        expect![[r#"
        -define i32 @_Z3sumi(i32 %n, ptr %out) #0 comdat !dbg !4 {
        +define i32 @sum(i32 %n, ptr %out) #0 comdat($_Z3sumi) !dbg !4 {
    "#]],
    );
    check(
        &at(SUM, "$_Z3$0sumi ="),
        "group",
        expect![[r#"
        -$_Z3sumi = comdat any
        -define i32 @_Z3sumi(i32 %n, ptr %out) #0 comdat !dbg !4 {
        +$group = comdat any
        +define i32 @_Z3sumi(i32 %n, ptr %out) #0 comdat($group) !dbg !4 {
    "#]],
    );
}

#[test]
fn metadata_takes_another_number() {
    check(
        &at(SUM, "!11$0 ="),
        "!50",
        expect![[r#"
        -!10 = !DILocation(line: 21, column: 9, scope: !7, inlinedAt: !11)
        -!11 = distinct !DILocation(line: 4, column: 7, scope: !4)
        +!10 = !DILocation(line: 21, column: 9, scope: !7, inlinedAt: !50)
        +!50 = distinct !DILocation(line: 4, column: 7, scope: !4)
    "#]],
    );
}

#[test]
fn what_would_change_the_module_is_refused() {
    check(
        "@\"\"$0 = global i8 0\n@\"\" = global ptr @0",
        "first",
        expect![[
            r#"a global written as `@""` takes its number from its place; write that number first"#
        ]],
    );
    check(&at(SUM, "%more$0 ="), "exit", expect!["`%exit` is already defined"]);
    check(
        &at(SUM, "%more$0 ="),
        "7",
        expect!["a number follows from its place in the text; choose a name"],
    );
    check(&at(SUM, "%more$0 ="), "", expect!["a name cannot be empty or hold a null byte"]);
    check(&at(SUM, "@use$0"), "grüße", expect![[r#"`@"gr\C3\BC\C3\9Fe"` is already defined"#]]);
    check(&at(SUM, "@use$0"), "llvm.trap", expect!["names that start with `llvm.` belong to LLVM"]);
    check(&at(SUM, "!11$0 ="), "x", expect!["`!11` can only be given another number"]);
    for place in ["!llvm.dbg$0.cu", "a$0dd nsw", "#0 com$0dat"] {
        let (document, offset) = open(&at(SUM, place));
        assert_eq!(prepare_rename(&document, offset), None);
    }
}
